import numpy as np
import pytest
from sklearn import metrics

from termspace.models.classes.scores import evaluate


def test_scores_agree_with_scikit_learn_also_for_classes_on_one_side_only():
    chance = np.random.default_rng(0)
    true, guessed = chance.integers(0, 4, 200), chance.integers(1, 5, 200)
    scores = evaluate(guessed, true)
    expected = metrics.precision_recall_fscore_support(true, guessed, zero_division=0)
    np.testing.assert_allclose([scores.precision, scores.recall, scores.f1, scores.support], expected)
    np.testing.assert_array_equal(scores.confusion, metrics.confusion_matrix(true, guessed))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(true, guessed, average="macro"))
    assert (scores.accuracy, scores.baseline) == ((true == guessed).mean(), np.bincount(true).max() / 200)
    assert f"macro-F1 {scores.macro_f1:.3f}" in str(scores)


def test_labels_that_cannot_be_scored_are_refused():
    with pytest.raises(TypeError, match="like '1', but the classes are like 1"):
        evaluate(np.array([1, 2]), ["1", "2"])
    with pytest.raises(ValueError, match="2 texts but 1 labels"):
        evaluate(np.array([1, 2]), [1])
    with pytest.raises(ValueError, match="no texts"):
        evaluate(np.array([]), [])


def test_weighted_scores_agree_with_scikit_learn():
    chance = np.random.default_rng(0)
    true, guessed, weights = *chance.integers(0, 4, (2, 200)), chance.random(200) / 100
    scores = evaluate(guessed, true, sample_weight=weights)
    expected = metrics.precision_recall_fscore_support(true, guessed, sample_weight=weights)
    np.testing.assert_allclose([scores.precision, scores.recall, scores.f1, scores.support], expected)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(true, guessed, sample_weight=weights))


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 2, 200)])
def test_scores_of_lists_agree_with_scikit_learn(weights):
    true, guessed = np.random.default_rng(0).random((2, 200, 4)) < 0.3
    scores = evaluate(*([np.flatnonzero(row) for row in side] for side in (guessed, true)), None, weights)
    options = {"y_true": true, "y_pred": guessed, "sample_weight": weights}
    expected = metrics.precision_recall_fscore_support(**options)
    np.testing.assert_allclose([scores.precision, scores.recall, scores.f1, scores.support], expected)
    np.testing.assert_allclose(scores.confusion, metrics.multilabel_confusion_matrix(**options))
    assert scores.micro_f1 == pytest.approx(metrics.f1_score(**options, average="micro"))
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(**options))
    assert scores.baseline == pytest.approx(np.average(~true.any(axis=1), weights=weights))


def test_unlabelled_texts_do_not_count_and_unanswered_ones_are_told_apart():
    scores = evaluate(["a", "c", None, "b", "b"], ["a", None, "a", "a", "b"])
    assert (scores.classes, scores.accuracy, scores.answered) == (["a", "b"], 2 / 3, 0.75)
    assert "75.0% answered" in str(scores)
