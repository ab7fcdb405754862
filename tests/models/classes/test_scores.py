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
