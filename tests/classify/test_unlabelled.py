import numpy as np
import pandas as pd
import pytest
from samples import topical_texts

import termspace as ts

TEXTS, LABELS = topical_texts(400)
NEW_TEXTS, NEW_LABELS = topical_texts(200, seed=1)
SEEDS = ["tacos salsa", "caja pedido", "moon orbit", "книга автор", "queso", "correo", "crew", "роман"]
WORDS, TOPICS = ["picante cena", "semana entrega", "planet launch", "герой сюжет"], LABELS[:4]


@pytest.mark.parametrize("form", ["texts", "generator", "counts"])
def test_unlabelled_texts_teach_words_that_no_labelled_one_holds(form):
    analyzer, texts = ts.Analyzer(), TEXTS + SEEDS
    given = {"texts": texts, "generator": iter(texts), "counts": analyzer.count(texts)}[form]
    classifier = ts.Classifier(analyzer).fit(given, [None] * 400 + TOPICS * 2)
    assert classifier.predict(WORDS).tolist() == TOPICS
    assert ts.Classifier(analyzer).fit(SEEDS, TOPICS * 2).score(WORDS, TOPICS) < 0.5
    expected = classifier.model_.transform(WORDS) @ classifier.coef_.T + classifier.intercept_
    np.testing.assert_allclose(classifier.decision_function(WORDS), expected, atol=1e-4)


def test_a_few_unlabelled_texts_are_left_out():
    gaps = pd.Series([*LABELS, np.nan, None])
    with_gaps = ts.Classifier().fit([*TEXTS, "one", "two"], gaps)
    np.testing.assert_array_equal(with_gaps.coef_, ts.Classifier().fit(TEXTS, LABELS).coef_)


@pytest.mark.parametrize("others", [[""] * 30, ["same"] * 30, [f"w{n}" for n in range(30)]])
def test_unlabelled_texts_that_teach_nothing_do_no_harm(others):
    assert ts.Classifier().fit(SEEDS + others, TOPICS * 2 + [None] * 30).score(SEEDS, TOPICS * 2) == 1


def test_guesses_do_not_make_it_sure_of_random_labels():
    labels = np.random.default_rng(0).choice(["a", "b"], 100).tolist() + [None] * 300
    assert ts.Classifier().fit(TEXTS, labels).predict_proba(NEW_TEXTS).max(axis=1).mean() < 0.65


def test_threads_do_not_change_the_result():
    labels = LABELS[:20] + [None] * 380
    one, three = (ts.Classifier(models=[ts.LSA(n_components=4)], n_jobs=n).fit(TEXTS, labels) for n in (1, 3))
    np.testing.assert_array_equal(one.coef_, three.coef_)
    assert one.score(NEW_TEXTS, NEW_LABELS) > 0.98


def test_planted_errors_are_the_suspects_and_unlabelled_texts_never_are():
    labels = [None if row % 10 == 9 else label for row, label in enumerate(LABELS)]
    for row in (3, 50, 202):
        labels[row] = LABELS[row + 1]
    found = ts.Classifier().suspect_labels(iter(TEXTS), labels, folds=3)
    assert sorted(found["row"]) == [3, 50, 202]
    assert found["doubt"].is_monotonic_decreasing
    for row, label, predicted, _, text in found.itertuples(index=False):
        assert (label, predicted, text) == (labels[row], LABELS[row], TEXTS[row])
    assert ts.Classifier().suspect_labels(TEXTS, LABELS, folds=2).empty
