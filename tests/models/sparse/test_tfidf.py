from collections import Counter
from math import log, sqrt

import numpy as np
import pytest
from contract import TEXTS, SparseContract
from sklearn.feature_extraction.text import TfidfVectorizer

import termspace as ts

TF = {
    "count": lambda f, row: f,
    "binary": lambda f, row: 1,
    "log": lambda f, row: 1 + log(f),
    "max": lambda f, row: f / max(row),
    "length": lambda f, row: f / sum(row),
}
IDF = {
    "smooth": lambda df, n: log((1 + n) / (1 + df)) + 1,
    "plain": lambda df, n: log(n / df),
    "shifted": lambda df, n: max(0, log(n / (1 + df))),
    None: lambda df, n: 1,
}
NORM = {"l2": lambda row: sqrt(sum(w * w for w in row)), "l1": sum, None: lambda row: 1}


class TestTfIdf(SparseContract):
    model = ts.TfIdf


@pytest.mark.parametrize("norm", NORM)
@pytest.mark.parametrize("idf", IDF)
@pytest.mark.parametrize("tf", TF)
def test_every_variant_follows_its_formula_over_the_kept_terms(tf, idf, norm):
    texts = ["a a a b c pruned pruned pruned pruned", "a b b", "a c " + "d " * 300, "a", "a d", "a e", "a e"]
    model = ts.TfIdf(tf=tf, idf=idf, norm=norm, min_df=2)
    matrix = model.fit_transform(texts)
    df = Counter(word for text in texts for word in set(text.split()))
    for text, row in zip(texts, matrix.toarray(), strict=True):
        counts = Counter(word for word in text.split() if df[word] >= 2)
        weights = {t: TF[tf](f, counts.values()) * IDF[idf](df[t], len(texts)) for t, f in counts.items()}
        length = NORM[norm](weights.values()) or 1
        np.testing.assert_allclose(row, [weights.get(term, 0) / length for term in "abcde"], rtol=1e-6)
    assert (model.transform(texts) != matrix).nnz == 0


def test_it_agrees_with_scikit_learn_where_the_term_rules_do():
    analyzer = ts.Analyzer(words=(1, 3), emoji="keep")
    texts = [text.rstrip(".") for text in TEXTS]
    ours, peer = ts.TfIdf(analyzer), TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 3))
    np.testing.assert_allclose(
        ours.fit_transform(texts).toarray(), peer.fit_transform(texts).toarray(), atol=1e-6
    )
    assert ours.terms_ == list(peer.get_feature_names_out())
    np.testing.assert_allclose(ours.idf_, peer.idf_)


def test_an_unseen_term_of_a_fixed_vocabulary_weighs_nothing_under_plain_idf():
    model = ts.TfIdf(idf="plain", vocabulary=["owl", "fox"]).fit(["fox", "cat"])
    assert model.explain("owl fox") == [("fox", 1.0)]


def test_a_misspelled_option_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'smooth'"):
        ts.TfIdf(idf="smoth").fit(["a"])


@pytest.mark.parametrize("name", ["idf_", "document_frequency_"])
def test_arithmetic_on_a_fitted_array_cannot_change_the_model(name):
    values = getattr(ts.TfIdf().fit(TEXTS), name)
    with pytest.raises(ValueError, match="read-only"):
        values *= 2


def test_partial_fit_fits_at_once_so_that_no_attribute_does():
    model = ts.TfIdf().partial_fit(["a b", "a c"]).set_params(tf="cubic", min_df=2)
    assert model.terms_ == ["a", "b", "c"]
    with pytest.raises(ValueError, match="tf must be"):
        model.partial_fit(["d"])


def test_a_first_batch_that_leaves_no_term_is_kept():
    model = ts.TfIdf(min_df=2).partial_fit(["a b"])
    with pytest.raises(ts.NotFittedError, match="No terms are left: min_df=2"):
        model.transform(["a"])
    assert model.partial_fit(["a c"]).terms_ == ["a"]
