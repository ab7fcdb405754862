import pickle
from collections import Counter
from fractions import Fraction
from types import MappingProxyType

import numpy as np
import pytest
from contract import TEXTS
from sklearn.base import clone

import termspace as ts

FEW = ["a b c", "a b", "a d", "a"]


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ({"min_df": 2}, "ab"),
        ({"min_df": 0.5}, "ab"),
        ({"min_df": 1.0}, "a"),
        ({"max_df": 1}, "cd"),
        ({"max_df": 0.5}, "bcd"),
        ({"max_features": 3}, "abc"),
        ({"max_df": 3, "max_features": 2}, "bc"),
        ({"vocabulary": {"d", "z", "a"}}, "adz"),
        ({"vocabulary": {"a": 1, "d": 0}}, "da"),
        ({"vocabulary": MappingProxyType({"a": 1, "d": 0})}, "da"),
    ],
)
def test_options_choose_the_terms(options, terms):
    assert ts.BagOfWords(**options).fit(FEW).terms_ == list(terms)


def test_max_features_weighs_each_term_against_its_own_kind():
    def kind(term):
        return -len(term) if term.startswith("q:") else term.count(" ")

    analyzer = ts.Analyzer(words=(1, 2), chars=(2, 3))
    df, sums = Counter(term for text in TEXTS for term in set(analyzer(text))), Counter()
    for term, texts in df.items():
        sums[kind(term)] += texts
    best = sorted(df, key=lambda term: (-Fraction(df[term], sums[kind(term)]), term))[:400]
    assert ts.BagOfWords(analyzer, max_features=400).fit(TEXTS).terms_ == sorted(best)


@pytest.mark.parametrize(
    ("analyzer", "options", "texts", "message"),
    [
        ({}, {"min_df": 5}, FEW, "min_df=5 removed all 4, because there are only 4 texts"),
        ({}, {"min_df": 2}, ["a", "b"], "min_df=2 removed all 2, because none"),
        ({}, {"max_df": 0.1}, FEW, "max_df=0.1 removed all"),
        ({}, {"min_df": 3, "max_df": 3}, FEW, "min_df=3 and max_df=3"),
        ({}, {}, [], "no texts"),
        ({}, {}, [" ", None], "all 2 texts are empty"),
        ({"punctuation": "keep"}, {}, ["\u200b"], "no word or symbol"),
        ({}, {}, ["?!"], "give punctuation='keep'"),
        ({"min_length": 2, "urls": "drop"}, {}, FEW, "min_length=2 removed"),
        ({"min_length": 2, "numbers": "drop"}, {}, ["42"], "numbers='drop' removed"),
        ({"lang": "en", "stop_words": True}, {}, ["the of"], "stop_words=True removed"),
        ({"words": (4, 4)}, {}, FEW, r"words=\(4, 4\) removed"),
        ({"html": "nav"}, {}, ["<p>text</p>"], "html='nav' removed"),
        ({}, {"vocabulary": ["a", "a"]}, FEW, "'a' more than once"),
        ({}, {"min_df": 1.5}, FEW, "share from 0.0 to 1.0"),
    ],
)
def test_an_error_names_the_step_that_left_no_terms(analyzer, options, texts, message):
    with pytest.raises(ValueError, match=message):
        ts.TfIdf(ts.Analyzer(**analyzer), **options).fit(iter(texts))


@pytest.mark.parametrize("whole", [np.uint8, np.int8, np.uint64])
def test_numpy_numbers_serve_as_options(whole):
    texts = FEW * 20_000 + [" ".join(map(str, range(300)))]
    model = ts.BagOfWords(max_features=whole(3), min_df=whole(1), max_df=np.float16(0.75)).fit(texts)
    assert model.terms_ == ["b", "c", "d"]
    assert model.explain("b c c d d d", whole(2)) == [("d", 3), ("c", 2)]


@pytest.mark.parametrize("container", [iter, lambda terms: dict.fromkeys(terms).keys()])
def test_a_generator_or_a_dicts_keys_last_as_a_vocabulary(container, tmp_path):
    for model in (ts.TfIdf(vocabulary=container("da")), ts.TfIdf().set_params(vocabulary=container("da"))):
        model.fit(FEW).save(tmp_path / "model")
        for again in (model, clone(model), pickle.loads(pickle.dumps(model)), ts.load(tmp_path / "model")):
            assert again.fit(FEW).terms_ == ["d", "a"]


def test_a_fitted_vocabulary_maps_terms_to_columns_and_serves_another_model():
    vocabulary = ts.TfIdf(vocabulary=["d", "a"]).fit(FEW).vocabulary_
    assert (dict(vocabulary), "b" in vocabulary) == ({"d": 0, "a": 1}, False)
    assert ts.BagOfWords(vocabulary=vocabulary).fit_transform(["a a d"]).toarray().tolist() == [[1, 2]]


def test_a_float32_share_means_what_it_prints():
    assert ts.BagOfWords(min_df=np.float32(0.1)).fit(["a"] * 9 + ["b"]).terms_ == ["a", "b"]


def test_ties_in_document_frequency_go_by_count():
    books = ["abad alma y y y que que zumo"] * 3
    assert ts.BagOfWords(max_features=3).fit(books).terms_ == ["abad", "que", "y"]
