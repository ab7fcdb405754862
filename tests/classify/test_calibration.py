import numpy as np
import pytest
from scipy.special import expit, softmax

from termspace.classify.calibration import calibrate, prior_shift, probabilities


def test_it_finds_the_weights_that_made_the_labels_and_gives_noise_none():
    chance = np.random.default_rng(0)
    decisions = chance.normal(size=(3, 20_000, 4)).astype(np.float32)
    odds = softmax(2 * decisions[0] + 0.5 * decisions[1], axis=1)
    classes = (odds.cumsum(axis=1) < chance.random((20_000, 1))).sum(axis=1)
    weights, offsets = calibrate(decisions, classes)
    np.testing.assert_allclose([*weights, *offsets], [2, 0.5, 0, 0, 0, 0, 0], atol=0.06)


def test_of_two_classes_the_offset_is_in_log_odds():
    chance = np.random.default_rng(0)
    decisions = chance.normal(size=(1, 40_000, 1)).astype(np.float32)
    classes = (chance.logistic(size=40_000) < 4 * decisions[0, :, 0] - 3).astype(np.int32)
    weights, offsets = calibrate(decisions, classes)
    assert [*weights, *offsets] == pytest.approx([4, -3], abs=0.1)


def test_probabilities_leave_the_lean_out_unless_that_would_change_the_winner():
    lean, logits = prior_shift(np.array([900, 100])), np.linspace(-4, 4, 81, dtype=np.float32)[:, None]
    odds, tipped = probabilities(logits + lean, lean)[:, 1], ((logits > -lean) & (logits < 0.05))[:, 0]
    assert lean == pytest.approx(0.4 * np.log(9))
    np.testing.assert_allclose(odds[~tipped], expit(logits[~tipped, 0]), rtol=1e-5)
    assert ((odds[tipped] > 0.5) & (odds[tipped] < 0.51)).all()
    assert (np.diff(odds) > 0).all()
    decisions = np.random.default_rng(0).normal(size=(500, 3)).astype(np.float32)
    odds = probabilities(decisions, prior_shift(np.array([1, 30, 1000])))
    np.testing.assert_array_equal(odds.argmax(axis=1), decisions.argmax(axis=1))


def test_a_few_separable_texts_do_not_make_it_certain_nor_misleading_ones_reverse_it():
    decisions = np.array([[[-0.5], [0.5], [-0.4], [0.6]]], np.float32)
    assert 3 < calibrate(decisions, np.array([0, 1, 0, 1]))[0][0] < 6
    assert calibrate(np.tile(decisions, (1, 50, 1)), np.array([1, 0] * 100))[0][0] > 0
