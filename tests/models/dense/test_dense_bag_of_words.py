import pickle
import random

import numpy as np
import pytest
from contract import LABELS, PROBES, TEXTS, ModelContract
from samples import TOPICS, topical_texts
from scipy.stats import kruskal

import termspace as ts

WORDS = sorted(word for words in TOPICS.values() for word in words.split() if word.isalpha())
EMOJI = sorted(word for words in TOPICS.values() for word in words.split() if not word.isalpha())


class TestDenseBagOfWords(ModelContract):
    model = ts.DenseBagOfWords
    sparse = False
    tolerance = 1e-5


def fit(*args, texts=TEXTS, **options):
    return ts.DenseBagOfWords(*args, **options).fit(texts)


def names(model):
    return model.get_feature_names_out().tolist()


def topic_of(word):
    return next((topic for topic, words in TOPICS.items() if word in words.split()), None)


@pytest.mark.parametrize("norm", ["l2", "l1", None])
@pytest.mark.parametrize("distance", [False, True])
def test_vectors_follow_the_formula(distance, norm):
    model = fit(ts.Analyzer(words=(1, 2), chars=(3, 3)), distance=distance, norm=norm)
    x = model.tfidf_.transform(TEXTS[:20]).toarray()
    np.testing.assert_allclose(np.linalg.norm(x, axis=1), 1, atol=1e-6)
    expected = x @ model.weights_.T + model.intercept_
    if distance:
        expected /= np.linalg.norm(model.weights_, axis=1)
    if norm:
        expected /= np.linalg.norm(expected, int(norm[1]), axis=1, keepdims=True)
    np.testing.assert_allclose(model.transform(TEXTS[:20]), expected, atol=1e-5)


def test_the_mean_text_scores_zero():
    np.testing.assert_allclose(fit(norm=None).transform(TEXTS).mean(axis=0), 0, atol=1e-5)


def test_keywords_and_emoji_come_together_or_alone():
    assert set(WORDS + EMOJI) <= set(names(fit()))
    assert names(fit(keywords=0)) == EMOJI
    assert not set(EMOJI) & set(names(fit(emoji=False)))
    assert len(names(fit(keywords=7, emoji=False))) == 7
    assert names(fit(keywords=7))[7:] == EMOJI


def test_numbers_rare_words_and_a_languages_function_words_are_not_chosen():
    texts = [f"{text} 2024 @ana http://a.mx" for text in TEXTS[:200]] + TEXTS[200:] + ["raro tacos"] * 4
    assert not {"2024", "@ana", "http://a.mx", "raro", "de", "la"} & set(names(fit("es", texts=texts)))


def test_listed_keywords_keep_their_order_and_spelling_and_need_not_be_among_the_terms():
    analyzer = ts.Analyzer("es", words=(1, 2), reduce="stem")
    listed = ["Tacos", "🚀", "paquetes", "caja roto"]
    model = fit(analyzer, keywords=listed, max_features=20)
    assert names(model) == listed + [emoji for emoji in EMOJI if emoji != "🚀"]
    assert model.select(listed[:3]).explain(TOPICS["envío"], 1)[0][0] == "paquetes"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"texts": ["uno dos", "uno tres"]}, "No word or emoji is frequent enough .* 2 texts"),
        ({"texts": ["uno dos", "tres"] * 9, "keywords": 0}, "No emoji is frequent enough"),
        ({"texts": ["uno", ""] * 9}, "nothing to learn them from"),
        ({"keywords": ["tacos", "sushi"]}, "No text holds 'sushi'"),
        ({"keywords": ["la tortilla"]}, "several terms"),
        ({"keywords": ["..."]}, "drops it"),
        ({"keywords": "tacos"}, "list of strings"),
        ({"keywords": 0.5}, "whole number"),
        ({"keywords": 10**6}, "limit of 20,000"),
        ({"keywords": 0, "emoji": False}, "no dimensions"),
        ({"analyzer": ts.Analyzer(words=None, chars=(3, 3))}, "only character n-grams"),
        ({"norm": "max"}, "norm must be one of"),
    ],
)
def test_what_cannot_be_learned_is_refused_with_its_cause(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fit(**options)


def test_explain_gives_the_texts_topic_or_the_others():
    model, text = fit(keywords=WORDS), "rocket to the moon"
    most, least = model.explain(text, 5), model.explain(text, 5, negative=True)
    assert {topic_of(name) for name, _ in most} == {"space"}
    assert "space" not in {topic_of(name) for name, _ in least}
    np.testing.assert_allclose([score for _, score in least], np.sort(model.transform([text])[0])[:5])
    assert model.explain("nothing known") == []


@pytest.mark.parametrize("chars", [None, (3, 4)])
def test_similar_terms_are_words_of_the_same_topic(chars):
    similar = fit(ts.Analyzer(chars=chars)).similar_terms("Queso", 5)
    assert {topic_of(word) for word, _ in similar} == {"comida"}
    assert "queso" not in dict(similar)
    with pytest.raises(ValueError, match="does not know 'xyzzy'"):
        fit(ts.Analyzer(chars=chars)).similar_terms("xyzzy")


def test_select_keeps_named_dimensions_in_the_order_given():
    whole, kept = fit(norm=None), ["🚀", "tacos", "caja"]
    columns = [names(whole).index(name) for name in kept]
    model = fit(norm=None).select(kept)
    assert names(model) == kept
    np.testing.assert_allclose(model.transform(PROBES), whole.transform(PROBES)[:, columns], atol=1e-6)
    np.testing.assert_allclose(model.weights_, whole.weights_[columns], atol=1e-6)
    with pytest.raises(ValueError, match="Did you mean 'tacos'"):
        model.select(["taco"])


def test_select_by_labels_is_the_kruskal_wallis_test():
    texts, labels = [*TEXTS[:60], "", ""], np.array(["queso" in text for text in TEXTS[:62]])
    whole = fit()
    scores = whole.transform(texts).astype(float)
    tests = kruskal(scores[labels], scores[~labels])
    expected = whole.get_feature_names_out()[tests.pvalue < 0.05].tolist()
    assert 3 < len(expected) < len(names(whole))
    assert names(fit().select(texts=texts, labels=labels)) == expected
    best = fit().select(texts=texts, labels=labels, n=3)
    assert (
        min(tests.statistic[names(whole).index(name)] for name in names(best)) == np.sort(tests.statistic)[-3]
    )
    with pytest.raises(ValueError, match="No dimension separates"):
        whole.select(texts=texts, labels=labels, p=1e-30)
    with pytest.raises(ValueError, match="62 texts but 400 labels"):
        whole.select(texts=texts, labels=LABELS)


def test_extend_appends_a_model_of_other_terms_and_the_result_saves(tmp_path):
    options = {"emoji": False, "norm": None}
    first = fit(keywords=["tacos", "moon"], **options)
    second = fit(
        ts.Analyzer(chars=(3, 3)), texts=topical_texts(99, seed=3)[0], keywords=["caja", "moon"], **options
    )
    expected = np.hstack([first.transform(TEXTS), second.transform(TEXTS)])
    x = np.hstack([model.tfidf_.transform(TEXTS).toarray() for model in (first, second)])
    assert names(first.extend(second)) == ["tacos", "moon", "caja", "moon (2)"]
    np.testing.assert_allclose(first.transform(iter(TEXTS)), expected, atol=1e-6)
    first.select(["moon (2)", "tacos", "caja"]).save(tmp_path / "model")
    for model in (first, ts.load(tmp_path / "model"), pickle.loads(pickle.dumps(first))):
        assert len(model.terms_) == x.shape[1]
        np.testing.assert_allclose(model.transform(TEXTS), expected[:, [3, 0, 2]], atol=1e-6)
        np.testing.assert_allclose(x @ model.weights_.T + model.intercept_, expected[:, [3, 0, 2]], atol=1e-5)


@pytest.mark.parametrize("labels", [LABELS, [label == "space" for label in LABELS]])
def test_extend_appends_a_classifiers_decision_function(labels):
    classifier = ts.Classifier().fit(TEXTS, labels)
    model = fit(keywords=["tacos"], emoji=False, norm=None).extend(classifier)
    expected = classifier.decision_function(TEXTS)
    expected = np.column_stack([-expected, expected]) if expected.ndim == 1 else expected
    assert names(model) == ["tacos", *map(str, classifier.classes_)]
    classifier.fit(TEXTS[:8], LABELS[:8])
    np.testing.assert_allclose(model.transform(TEXTS)[:, 1:], expected, atol=1e-4)


def test_extend_refuses_what_has_no_weights_on_terms():
    with pytest.raises(TypeError, match="got TfIdf"):
        fit().extend(ts.TfIdf())
    with pytest.raises(ValueError, match="not fitted"):
        fit().extend(ts.Classifier())
    with pytest.raises(ValueError, match="stacks other models"):
        fit().extend(ts.Classifier(models=[fit()]).fit(TEXTS, LABELS))


def test_a_classifier_with_few_labels_gains_from_a_stacked_dense_model():
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(800)]
    labels = [number % 4 for number in range(2500)]
    texts = [" ".join(chance.choices(words[label::4], k=6) + chance.choices(words, k=3)) for label in labels]
    stacks = [[], [fit(texts=texts[:2000])]]
    alone, stacked = (
        ts.Classifier(models=models).fit(texts[:24], labels[:24]).score(texts[2000:], labels[2000:])
        for models in stacks
    )
    assert stacked > max(0.85, alone + 0.15)
