import numpy as np
import pytest
from scipy.special import softmax

from termspace.tasks.calibration import calibrate


def test_it_finds_the_weights_that_made_the_labels_and_gives_noise_none():
    chance = np.random.default_rng(0)
    decisions = chance.normal(size=(3, 20_000, 4)).astype(np.float32)
    odds = softmax(2 * decisions[0] + 0.5 * decisions[1], axis=1)
    classes = (odds.cumsum(axis=1) < chance.random((20_000, 1))).sum(axis=1)
    weights, offsets = calibrate(decisions, classes)
    np.testing.assert_allclose([*weights, *offsets], [2, 0.5, 0, 0, 0, 0, 0], atol=0.06)


def test_of_two_classes_the_offset_is_in_log_odds_and_leans_a_little_to_the_smaller():
    chance = np.random.default_rng(0)
    decisions = chance.normal(size=(1, 40_000, 1)).astype(np.float32)
    classes = (chance.logistic(size=40_000) < 4 * decisions[0, :, 0] - 3).astype(np.int32)
    weights, offsets = calibrate(decisions, classes)
    lean = 0.3 * np.log((1 - classes.mean()) / classes.mean())
    assert [*weights, *offsets] == pytest.approx([4, -3 + lean], abs=0.1)


def test_a_few_separable_texts_do_not_make_it_certain_nor_misleading_ones_reverse_it():
    decisions = np.array([[[-0.5], [0.5], [-0.4], [0.6]]], np.float32)
    assert 3 < calibrate(decisions, np.array([0, 1, 0, 1]))[0][0] < 6
    assert calibrate(np.tile(decisions, (1, 50, 1)), np.array([1, 0] * 100))[0][0] > 0
