import numpy as np
import pytest
from scipy.special import expit, softmax

from termspace.classify.calibration import calibrate, calibrate_labels, thresholds


def test_it_finds_the_weights_that_made_the_labels_and_gives_noise_none():
    chance = np.random.default_rng(0)
    decisions = chance.normal(size=(3, 20_000, 4)).astype(np.float32)
    odds = softmax(2 * decisions[0] + 0.5 * decisions[1], axis=1)
    classes = (odds.cumsum(axis=1) < chance.random((20_000, 1))).sum(axis=1)
    weights, offsets = calibrate(decisions, classes, np.ones(len(classes)))
    np.testing.assert_allclose([*weights, *offsets], [2, 0.5, 0, 0, 0, 0, 0], atol=0.06)


def test_of_two_classes_the_offset_is_in_log_odds():
    chance = np.random.default_rng(0)
    decisions = chance.normal(size=(1, 40_000, 1)).astype(np.float32)
    classes = (chance.logistic(size=40_000) < 4 * decisions[0, :, 0] - 3).astype(np.int32)
    weights, offsets = calibrate(decisions, classes, np.ones(len(classes)))
    assert [*weights, *offsets] == pytest.approx([4, -3], abs=0.1)


def test_a_few_separable_texts_do_not_make_it_certain_nor_misleading_ones_reverse_it():
    decisions = np.array([[[-0.5], [0.5], [-0.4], [0.6]]], np.float32)
    assert 3 < calibrate(decisions, np.array([0, 1, 0, 1]), np.ones(4))[0][0] < 6
    assert calibrate(np.tile(decisions, (1, 50, 1)), np.array([1, 0] * 100), np.ones(200))[0][0] > 0


def test_each_of_several_labels_gets_its_own_slope_and_offset():
    chance = np.random.default_rng(0)
    decisions = chance.normal(size=(1, 30_000, 3)).astype(np.float32)
    truth = chance.logistic(size=(30_000, 3)) < decisions[0] * [2, 3, 4] + [0, -2, -4]
    weights, offsets = calibrate_labels(decisions, truth, np.ones(30_000))
    np.testing.assert_allclose([*weights[0], *offsets], [2, 3, 4, 0, -2, -4], atol=0.2)


def test_a_threshold_gives_nearly_the_best_f1():
    chance = np.random.default_rng(0)
    logits = chance.normal(-3, 1.5, size=(30_000, 1))
    truth = chance.random((30_000, 1)) < expit(logits)

    def f1(cut):
        return 2 * (truth & (logits > cut)).sum() / (truth.sum() + (logits > cut).sum())

    assert f1(thresholds(logits, truth, np.ones(30_000))) > max(map(f1, np.linspace(-4, 1, 51))) - 0.01
