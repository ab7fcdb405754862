import pickle
import random

import numpy as np
import pytest
from samples import TOPICS, topical_texts

import termspace as ts


def coded(count, seed):
    """Texts about none, one or two topics."""
    chance, (parts, topics) = random.Random(seed), topical_texts(4 * count, seed)
    picks = [chance.sample(range(4 * n, 4 * n + 4), chance.choice([0, 1, 1, 2])) for n in range(count)]
    texts = [" ".join(["de la", *(parts[at] for at in pick), f"x{n}"]) for n, pick in enumerate(picks)]
    return texts, [sorted(topics[at] for at in pick) for pick in picks]


TEXTS, LABELS = coded(400, 0)
NEW_TEXTS, NEW_LABELS = coded(200, 1)


@pytest.fixture(scope="module")
def fitted():
    return ts.Classifier().fit(TEXTS, LABELS)


def test_lists_give_lists_and_every_answer_agrees(fitted):
    predicted = fitted.predict(NEW_TEXTS).tolist()
    assert np.mean([a == b for a, b in zip(predicted, NEW_LABELS, strict=True)]) > 0.95
    assert fitted.classes_.tolist() == sorted(TOPICS)
    flags = np.array([[label in some for label in fitted.classes_] for some in predicted])
    np.testing.assert_array_equal(fitted.decision_function(NEW_TEXTS) > 0, flags)
    np.testing.assert_array_equal(fitted.predict_proba(NEW_TEXTS) >= fitted.thresholds_, flags)
    assert fitted.evaluate(NEW_TEXTS, NEW_LABELS).micro_f1 > 0.97
    assert fitted.predict([]).shape == (0,)


def test_a_blank_text_has_no_label_and_the_labels_shares(fitted):
    assert fitted.predict(["", "ééé"]).tolist() == [[], []]
    shares = [np.mean([label in some for some in LABELS]) for label in fitted.classes_]
    np.testing.assert_allclose(fitted.predict_proba([""])[0], shares, atol=1e-6)
    assert fitted.predict(["", "de la rocket moon orbit crew"], min_probability=0.6).tolist() == [
        None,
        ["space"],
    ]


@pytest.mark.parametrize("kept", [{"space"}, {"space", "comida"}])
def test_one_or_two_labels_are_not_taken_for_two_classes(kept, tmp_path):
    ts.Classifier().fit(TEXTS, [kept.intersection(some) for some in LABELS]).save(tmp_path / "model")
    classifier, text = ts.load(tmp_path / "model"), "tacos salsa queso cena rocket moon orbit crew"
    assert classifier.predict([text]).tolist() == [sorted(kept)]
    for label, decision in zip(classifier.classes_, classifier.decision_function([text])[0], strict=True):
        assert sum(dict(classifier.explain(text, None, label=label)).values()) == pytest.approx(
            decision, abs=1e-4
        )
    dense = ts.DenseBagOfWords(keywords=["tacos"], emoji=False).fit(TEXTS).extend(classifier)
    assert dense.transform([text]).shape == (1, 1 + len(kept))


def test_a_pickle_keeps_the_thresholds(fitted):
    assert (
        pickle.loads(pickle.dumps(fitted)).predict(NEW_TEXTS).tolist() == fitted.predict(NEW_TEXTS).tolist()
    )


def test_cross_validation_takes_lists_weights_and_unlabelled_texts_together():
    labels = [some if row % 2 else None for row, some in enumerate(LABELS)]
    scores = ts.Classifier().cross_validate(TEXTS, labels, 2, sample_weight=[2] * 400)
    assert scores.support.sum() == 2 * sum(map(len, LABELS[1::2]))
    assert scores.macro_f1 > 0.9


def test_copies_do_not_raise_the_score_of_random_lists():
    draw = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in draw.integers(0, 3000, 8)) for _ in range(150)]
    labels = [np.flatnonzero(draw.random(3) < 0.3) for _ in texts]
    scores = ts.Classifier().cross_validate(
        texts * 3, [None] * 150 + labels * 2, 3, sample_weight=draw.random(450)
    )
    assert scores.micro_f1 < 0.55


def test_a_missing_and_a_wrong_label_are_suspected():
    labels, single = list(LABELS), [row for row, some in enumerate(LABELS) if some == ["space"]]
    labels[single[0]], labels[single[1]] = [], ["space", "comida"]
    assert set(ts.Classifier().suspect_labels(TEXTS, labels, 4, folds=3)["row"]) >= set(single[:2])
