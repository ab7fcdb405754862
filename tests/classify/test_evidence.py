import random

import numpy as np
import pytest
from samples import topical_texts

import termspace as ts

TEXTS, LABELS = topical_texts(600)
#: Tickets, of which most are about food, and some begin with a greeting.
ROWS = [row for row, label in enumerate(LABELS) if label == "comida" or row < 200]
SHARES = np.array([150, 50, 50, 50]) / 300


@pytest.fixture(scope="module")
def router():
    texts = ["hi " * (row % 7 == 0) + TEXTS[row] for row in ROWS]
    return ts.Classifier().fit(texts, [LABELS[row] for row in ROWS])


@pytest.mark.parametrize("text", ["", "hi", "de la", "zzqx", "?"])
def test_a_text_with_no_telling_term_gets_nearly_the_shares(router, text):
    np.testing.assert_allclose(router.predict_proba([text])[0], SHARES, atol=0.05)
    assert router.predict([text]).tolist() == ["comida"]


def test_one_telling_word_still_decides(router):
    assert router.predict(["rocket", "paquete"]).tolist() == ["space", "envío"]
    assert router.predict_proba(["hi, the rocket launch"]).max() > 0.8


def test_min_probability_gives_none_in_place_of_a_guess(router):
    texts = ["hi", "the rocket launch", ""]
    assert router.predict(texts, min_probability=0.7).tolist() == [None, "space", None]
    labels, odds = router.predict_with_probability(texts, 0)
    assert labels.tolist() == router.predict(texts).tolist()
    np.testing.assert_array_equal(odds, router.predict_proba(texts).max(axis=1))
    with pytest.raises(ValueError, match="min_probability must be from 0 to 1"):
        router.predict(texts, min_probability=80)


def test_predict_is_the_largest_probability_where_a_small_class_wins_by_its_shift():
    chance = random.Random(0)
    rare = [chance.random() < (0.35 if label == "space" else 0.02) for label in LABELS]
    classifier, texts = ts.Classifier().fit(TEXTS, rare), topical_texts(400, seed=3)[0]
    odds, predicted = classifier.predict_proba(texts)[:, 1], classifier.predict(texts)
    assert ((odds > 0.5) & (odds < 0.51)).any()
    np.testing.assert_array_equal(odds > 0.5, predicted)
    np.testing.assert_array_equal(classifier.decision_function(texts) > 0, predicted)


def test_with_two_texts_a_class_confidence_is_near_accuracy():
    chance = random.Random(0)

    def text(label):
        own = [f"c{label}w{chance.randrange(8)}" for _ in range(2)]
        return " ".join(own + [f"w{chance.randrange(60)}" for _ in range(5)])

    known, new = list(range(80)) * 2, list(range(80)) * 10
    classifier = ts.Classifier(ts.Analyzer()).fit(list(map(text, known)), known)
    predicted, odds = classifier.predict_with_probability(list(map(text, new)))
    assert 0.3 < (predicted == new).mean() == pytest.approx(odds.mean(), abs=0.12)
