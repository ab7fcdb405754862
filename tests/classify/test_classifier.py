import pickle
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from contract import CONTAINERS, LABELS, PROBES, TEXTS, check_saved_files
from samples import topical_texts
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score

import termspace as ts

NEW_TEXTS, NEW_LABELS = topical_texts(80, seed=9)
IS_SPACE = [int(label == "space") for label in LABELS]


@pytest.fixture(scope="module")
def fitted():
    return ts.Classifier().fit(TEXTS, LABELS)


def noisy(count, seed):
    """Texts of which three in ten have a label drawn by chance."""
    chance, (texts, labels) = random.Random(seed), topical_texts(count, seed)
    return texts, [chance.choice(labels[:4]) if chance.random() < 0.3 else label for label in labels]


def test_it_labels_new_texts_and_its_three_answers_agree(fitted):
    assert fitted.predict(NEW_TEXTS).tolist() == NEW_LABELS
    odds, logits = fitted.predict_proba(PROBES), fitted.decision_function(PROBES)
    np.testing.assert_allclose(odds.sum(axis=1), 1)
    known = fitted.model_.coverage(PROBES) > 0.5
    np.testing.assert_array_equal(odds[known].argsort(axis=1), logits[known].argsort(axis=1))
    assert fitted.classes_[odds.argmax(axis=1)].tolist() == fitted.predict(PROBES).tolist()
    assert fitted.score(NEW_TEXTS, ["space"] * 80) == 0.25
    assert (fitted.predict([]).shape, fitted.predict_proba([]).shape) == ((0,), (0, 4))


def test_probabilities_match_how_often_it_is_right():
    classifier, (texts, labels) = ts.Classifier().fit(*noisy(1500, 1)), noisy(3000, 2)
    assert classifier.predict_proba(texts).max(axis=1).mean() == pytest.approx(
        classifier.score(texts, labels), abs=0.04
    )
    guessing = ts.Classifier().fit(TEXTS, random.Random(0).choices("ab", k=400))
    assert abs(guessing.predict_proba(TEXTS) - 0.5).mean() < 0.06


def test_a_small_class_is_as_probable_as_it_is_common():
    chance = random.Random(0)
    texts, labels = topical_texts(3000)
    rare = [chance.random() < (0.2 if label == "space" else 0.04) for label in labels]
    odds = ts.Classifier().fit(texts, rare).predict_proba(topical_texts(2000, seed=2)[0])
    assert odds[:, 1].mean() == pytest.approx(np.mean(rare), abs=0.015)


@pytest.mark.parametrize("labels", [LABELS, IS_SPACE], ids=["four", "two"])
def test_decisions_are_the_terms_vectors_times_the_coefficients(labels):
    classifier = ts.Classifier().fit(TEXTS, labels)
    expected = classifier.model_.transform(PROBES) @ classifier.coef_.T + classifier.intercept_
    np.testing.assert_allclose(classifier.decision_function(PROBES), expected.squeeze(), atol=1e-4)


@pytest.mark.parametrize("models", [[], [ts.LSA(n_components=5), ts.BM25()]], ids=["alone", "stacked"])
@pytest.mark.parametrize("labels", [LABELS, IS_SPACE], ids=["four", "two"])
def test_an_explanation_adds_up_to_the_decision(labels, models):
    classifier = ts.Classifier(models=models).fit(TEXTS, labels)
    for text, decision in zip(PROBES, classifier.decision_function(PROBES), strict=True):
        expected = decision if decision.ndim else [-decision, decision]
        totals = [
            sum(dict(classifier.explain(text, None, label=label)).values()) for label in classifier.classes_
        ]
        np.testing.assert_allclose(totals, expected, atol=1e-4)
        everything = classifier.explain(text, None)
        assert sum(weight for _, weight in everything) == pytest.approx(max(expected), abs=1e-4)
        assert classifier.explain(text, 3) == sorted(everything, key=lambda pair: -abs(pair[1]))[:3]


def test_explanations_and_top_terms_name_the_telling_words(fitted):
    assert "rocket" in dict(fitted.explain("de la rocket", n=3))
    assert dict(fitted.explain("de la rocket", None, label="comida"))["rocket"] < 0
    for label, terms in fitted.top_terms(5).items():
        assert fitted.predict([term for term, _ in terms]).tolist() == [label] * 5
    with pytest.raises(ValueError, match="no class 'spice'"):
        fitted.explain("moon", label="spice")


def test_a_stacked_model_brings_what_it_learned_from_unlabelled_texts_and_is_left_alone(tmp_path):
    knowing = ts.LSA(n_components=4, min_df=10).fit(TEXTS).set_output(transform="pandas")
    before, unfitted = knowing.transform(PROBES), ts.BagOfWords()
    words = ["tacos", "salsa", "queso", "caja", "pedido", "correo", "moon", "orbit", "crew"] * 4
    labels = np.repeat([0, 1, 2], 3).tolist() * 4
    texts, expected = ["picante", "cena", "semana", "entrega", "planet", "launch"], [0, 0, 1, 1, 2, 2]
    plain = ts.Analyzer()
    stacked = clone(ts.Classifier(plain, models=[knowing, unfitted])).fit(iter(words), labels)
    assert stacked.predict(iter(texts)).tolist() == expected
    assert ts.Classifier(plain).fit(words, labels).score(texts, expected) < 0.5
    assert stacked.explain("planet")[0][0].startswith("LSA: ")
    assert knowing.transform(PROBES).equals(before)
    assert not hasattr(stacked.models[1], "terms_")
    stacked.save(tmp_path / "stacked")
    knowing.fit(NEW_TEXTS)
    loaded = ts.load(tmp_path / "stacked")
    np.testing.assert_array_equal(loaded.predict_proba(texts), stacked.predict_proba(texts))
    assert loaded.fit(words, labels).predict(texts).tolist() == expected


def test_hundreds_of_classes_of_one_to_three_texts():
    chance = random.Random(0)
    names = ["".join(chance.choices("abcdefghijklmnop", k=8)) for _ in range(200)]
    labels = [number for number in range(200) for _ in range(1 + number % 3)]
    classifier = ts.Classifier().fit([f"{names[n]} {chance.choice(TEXTS)[:12]}" for n in labels], labels)
    assert classifier.score(names, range(200)) > 0.98


def test_a_class_of_one_text_holds_its_own_against_large_ones_with_the_same_words():
    chance = random.Random(0)

    def text(label):
        """Three words of its own, and five of one of the four large classes."""
        own = [f"c{label}w{n}" for n in range(3)] + [f"g{label % 4}w{n}" for n in chance.sample(range(30), 5)]
        return " ".join(own + [f"w{chance.randrange(3000)}" for _ in range(25)])

    labels = [*range(4)] * 60 + [*range(4, 24)] * 3 + [*range(24, 44)]
    classifier, new = ts.Classifier(ts.Analyzer()).fit(list(map(text, labels)), labels), [*range(24, 44)] * 5
    assert classifier.score(list(map(text, new)), new) > 0.95


def test_a_rare_class_and_a_class_of_one_text_are_predicted():
    texts = [*TEXTS, "refund my money", "I want a refund", "refund please", "broken zipper"]
    classifier = ts.Classifier().fit(texts, ["other"] * 400 + ["refund"] * 3 + ["zipper"])
    assert (
        classifier.predict(["a refund", "broken zipper", *NEW_TEXTS]).tolist()
        == ["refund", "zipper"] + ["other"] * 80
    )


@pytest.mark.parametrize("repeats", [1, 2])
def test_one_or_two_texts_a_class_are_enough(repeats):
    texts = ["muy bueno", "qué horror", "me encanta", "fatal"][: 2 * repeats]
    classifier = ts.Classifier("es").fit(texts, [True, False] * repeats)
    assert classifier.predict(texts).tolist() == [True, False] * repeats
    assert classifier.predict_proba(texts).max() < 0.95


@pytest.mark.parametrize("container", ["generator", "pandas", "polars frame", "arrow chunks"])
def test_any_container_gives_the_same_classifier(fitted, container):
    classifier = ts.Classifier().fit(CONTAINERS[container](TEXTS), CONTAINERS[container](LABELS))
    np.testing.assert_array_equal(classifier.coef_, fitted.coef_)


def test_counts_and_a_labelled_corpus_stand_for_their_texts(fitted, tmp_path):
    pq.write_table(pa.table({"text": TEXTS, "topic": LABELS}), tmp_path / "texts.parquet")
    corpus, counts = (
        ts.read(tmp_path / "texts.parquet", text="text", label="topic"),
        fitted.analyzer_.count(TEXTS),
    )
    for classifier in (ts.Classifier().fit(corpus), ts.Classifier().fit(counts, LABELS)):
        np.testing.assert_array_equal(classifier.predict_proba(counts), fitted.predict_proba(corpus))
    assert fitted.score(corpus) == 1


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_threads_and_batches_do_not_change_the_result(fitted, n_jobs, small_batches):
    np.testing.assert_array_equal(ts.Classifier(n_jobs=n_jobs).fit(TEXTS, LABELS).coef_, fitted.coef_)


def test_cross_validation_scores_unseen_texts_and_leaves_the_classifier_unfitted():
    classifier = ts.Classifier()
    scores = classifier.cross_validate(iter(TEXTS), LABELS, folds=3)
    assert (scores.classes, scores.support.tolist()) == (sorted(set(LABELS)), [100] * 4)
    assert scores.macro_f1 > 0.98
    assert classifier.cross_validate(TEXTS, random.Random(0).choices("ab", k=400)).accuracy < 0.6
    assert classifier.cross_validate(["a b", "a c", "z"], [0, 0, 1]).recall.tolist()[1] == 0
    assert not hasattr(classifier, "classes_")


def test_it_is_a_scikit_learn_classifier(fitted):
    assert is_classifier(fitted)
    assert not hasattr(clone(fitted), "classes_")
    search = GridSearchCV(ts.Classifier("es"), {"lang__chars": [None, (3, 3)]}, cv=2, error_score="raise")
    assert search.fit(TEXTS, LABELS).best_score_ > 0.95
    assert cross_val_score(ts.Classifier(), TEXTS, IS_SPACE, cv=2, scoring="roc_auc").min() > 0.99
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(fitted)).predict_proba(PROBES), fitted.predict_proba(PROBES)
    )


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["a", "b"], None, "There are no labels"),
        (["a", "b", "c"], [None] * 3, "None of the 3 texts has a label"),
        (["a", "b"], ["x", "x"], "Every label is 'x'"),
        (["a", "b", "c"], ["x", "y"], "3 texts but 2 labels"),
        (["", None], ["x", "y"], "all 2 texts are empty"),
        ([], [], "no labels"),
        (["a"] * 5001, range(5001), "5,001 classes, and the limit is 5,000"),
    ],
)
def test_bad_input_is_named_and_leaves_the_classifier_as_it_was(fitted, texts, labels, message):
    with pytest.raises(ValueError, match=message):
        fitted.fit(texts, labels)
    assert fitted.score(NEW_TEXTS, NEW_LABELS) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lang": ts.TfIdf()}, "lang must be"),
        ({"models": ts.TfIdf()}, "models must be a list"),
        ({"models": [ts.ClassTfIdf()]}, "cannot be stacked"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ts.Classifier(**options).fit(TEXTS, LABELS)


def test_an_unfitted_classifier_says_so(tmp_path):
    for use in (lambda c: c.predict(["a"]), lambda c: c.explain("a"), lambda c: c.save(tmp_path / "x")):
        with pytest.raises(ValueError, match="not fitted"):
            use(ts.Classifier())


def test_a_saved_classifier_is_the_same_and_gives_the_same_bytes(fitted, tmp_path):
    fitted.save(tmp_path / "first")
    loaded = ts.load(tmp_path / "first")
    assert (loaded.get_params(), loaded.explain(TEXTS[0])) == (fitted.get_params(), fitted.explain(TEXTS[0]))
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_files_of_every_release_open(request):
    def make():
        analyzer = ts.Analyzer("es", reduce="stem", numbers="drop")
        return ts.Classifier(analyzer, models=[ts.TfIdf(max_features=10)]).fit(TEXTS[:16], LABELS[:16])

    check_saved_files(request, "Classifier", make, lambda classifier: classifier.predict_proba(PROBES))


def copied_noise():
    """Texts whose labels are random, each three times, in three spellings that give the same terms."""
    draw = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in draw.integers(0, 3000, 8)) for _ in range(200)]
    labels = draw.choice(["a", "b"], 200).tolist()
    return [*texts, *map(str.upper, texts), *(f" {text} " for text in texts)], labels * 3


def test_copies_of_a_text_do_not_raise_the_cross_validated_score():
    assert ts.Classifier().cross_validate(*copied_noise()).accuracy < 0.6


def test_copies_of_a_text_do_not_make_it_confident():
    texts, labels = copied_noise()
    unseen = [" ".join(texts[n].split()[:4] + texts[n + 1].split()[4:]) for n in range(100)]
    assert ts.Classifier().fit(texts, labels).predict_proba(unseen).max(axis=1).mean() < 0.65


def test_texts_that_are_all_the_same_cannot_be_cross_validated():
    with pytest.raises(ValueError, match="same terms"):
        ts.Classifier().cross_validate(["hi"] * 10, ["a", "b"] * 5)
    assert ts.Classifier().fit(["hi"] * 10, list("aaaaaaabbb")).predict_proba(["hi"]).max() < 0.9


def test_changing_its_model_or_options_does_not_change_a_classifier():
    classifier = ts.Classifier(models=[ts.LSA(n_components=3)]).fit(TEXTS, LABELS)
    expected = classifier.decision_function(TEXTS)
    (
        classifier.model_.fit(["other words"]),
        classifier.models_[0].fit(TEXTS[:50]),
        classifier.set_params(models=()),
    )
    assert np.array_equal(classifier.decision_function(TEXTS), expected)
    with pytest.raises(ValueError, match="stacks other models"):
        ts.DenseBagOfWords().fit(TEXTS).extend(classifier)


def test_it_takes_scikit_learns_names_and_metadata_routing():
    from sklearn import config_context
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline

    assert ts.Classifier().fit(X=TEXTS, y=LABELS).score(X=TEXTS, y=LABELS) > 0.9
    with config_context(enable_metadata_routing=True):
        for estimator in (ts.Classifier(), make_pipeline(ts.Classifier()), make_pipeline(ts.ClassTfIdf())):
            assert cross_val_score(estimator, TEXTS, LABELS, cv=2, error_score="raise").mean() > 0.8


def test_scikit_learn_routes_weights_as_they_are_requested():
    from sklearn import config_context
    from sklearn.model_selection import cross_validate

    weights = np.array([label != "space" for label in LABELS], float)
    with config_context(enable_metadata_routing=True):
        asking = ts.Classifier().set_fit_request(sample_weight="w").set_score_request(sample_weight=False)
        found = cross_validate(clone(asking), TEXTS, LABELS, cv=2, params={"w": weights}, error_score="raise")
        assert found["test_score"] == pytest.approx(0.75, abs=0.02)
        found = cross_validate(ts.Classifier(), TEXTS, LABELS, cv=2, params={"sample_weight": weights})
        assert found["test_score"].min() > 0.97


def test_a_text_of_weight_zero_is_as_if_it_were_not_there(fitted):
    texts, labels = [*TEXTS, "secret moon", "rocket"], [*LABELS, "gone", "comida"]
    weighted = ts.Classifier().fit(texts, labels, sample_weight=[3] * 400 + [0, 0])
    np.testing.assert_array_equal(weighted.predict_proba(PROBES), fitted.predict_proba(PROBES))
    assert fitted.score(texts, labels, sample_weight=[1] * 400 + [0, 400]) == 0.5


def test_weights_settle_a_dispute_and_move_the_probabilities():
    texts, labels = [f"same words {n // 2}" for n in range(200)], ["a", "b"] * 100
    for weights, expected in (([4, 1], "a"), ([1, 4], "b")):
        classifier = ts.Classifier().fit(texts, labels, sample_weight=weights * 100)
        assert classifier.predict(["same words"]).tolist() == [expected]
        assert classifier.predict_proba(["same words"]).max() == pytest.approx(0.8, abs=0.03)


def test_an_explanation_is_in_the_words_of_the_text(fitted):
    text = "ROCKETS, rockets &amp; el  Envío 我喜欢"
    words, terms = (dict(fitted.explain(text, None, by_term=by_term)) for by_term in (False, True))
    assert all(word in text for word in words.keys() - {"(baseline)"})
    assert "rockets" not in words.keys() | terms.keys()
    grams = [part for term, part in terms.items() if term.startswith("q:") and term[2:] in "~rockets~"]
    assert words["ROCKETS"] == pytest.approx(sum(grams), rel=0.2)
    assert sum(words.values()) == pytest.approx(sum(terms.values()), abs=1e-5)


def test_only_the_heaviest_weights_are_kept_and_they_are_enough(monkeypatch):
    monkeypatch.setattr("termspace.classify.weights._MOST_WEIGHTS", 0)
    monkeypatch.setattr("termspace.classify.weights._WEIGHTS_A_CLASS", 300)
    classifier = ts.Classifier().fit(TEXTS, LABELS)
    assert np.count_nonzero(classifier.coef_, axis=1).max() <= 350 < len(classifier.terms_) / 5
    assert classifier.score(NEW_TEXTS, NEW_LABELS) == 1


def test_the_memory_of_predict_does_not_follow_texts_times_classes():
    import tracemalloc

    labels = list(range(500)) * 2
    classifier = ts.Classifier(ts.Analyzer(), n_jobs=1).fit([f"c{n} w{n}" for n in labels], labels)
    texts = [f"c{n}" for n in labels] * 30
    classifier.predict(texts[:1])
    tracemalloc.start()
    predicted = classifier.predict(texts, min_probability=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert predicted.tolist() == labels * 30
    assert peak < 4 * 500 * len(texts) * 0.6


def test_labels_that_are_joined_in_one_string_are_not_taken_in_silence():
    with pytest.warns(UserWarning, match="'a; b' seem to hold several"):
        ts.Classifier().fit(["x", "y", "x y"], ["a", "b", "a; b"])
