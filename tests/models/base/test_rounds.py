import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from samples import topical_texts

import termspace as ts

TEXTS, HELD_OUT = topical_texts(1500)[0], topical_texts(1000, seed=1)[0]


@pytest.fixture
def cut(monkeypatch):
    return lambda size=40_000: monkeypatch.setattr("termspace.models.base.rounds.PART_BYTES", size)


def test_parts_are_cut_at_the_same_texts_whatever_holds_them(cut, small_batches):
    cut()
    analyzer = ts.Analyzer()
    sizes = [
        list(ts.LSA().in_parts(texts).collect(lambda part: len(analyzer.count(part))))
        for texts in (TEXTS, iter(TEXTS), pd.Series(TEXTS, dtype="string[pyarrow]"))
    ]
    assert sizes[0] == sizes[1] == sizes[2]
    assert (sum(sizes[0]), len(sizes[0]) > 3) == (len(TEXTS), True)


@pytest.mark.parametrize(
    ("analyzer", "n_texts"),
    [
        (None, 1500),
        (ts.Analyzer(words=(1, 2)), 300),
        (ts.Analyzer(words=(1, 2)), 600),
        (ts.Analyzer(chars=(2, 3)), 1500),
    ],
)
def test_lsa_in_parts_is_lsa_whichever_side_is_shorter(cut, analyzer, n_texts):
    whole, model = (ts.LSA(analyzer, n_components=3, min_df=1) for _ in range(2))
    expected = whole.fit_transform(TEXTS[:n_texts])
    cut(20_000)
    np.testing.assert_allclose(model.fit_transform(iter(TEXTS[:n_texts])), expected, atol=2e-4)
    np.testing.assert_allclose(model.explained_variance_ratio_, whole.explained_variance_ratio_, rtol=1e-4)


def test_dense_in_parts_draws_the_same_sample_of_each_keywords_texts(cut, monkeypatch):
    monkeypatch.setattr("termspace.models.dense.learning._MOST_TEXTS", 50)
    monkeypatch.setattr("termspace.models.dense.learning._CELLS_PER_ROUND", 1000)
    expected = ts.DenseBagOfWords().fit_transform(TEXTS)
    cut()
    np.testing.assert_allclose(ts.DenseBagOfWords().fit_transform(iter(TEXTS)), expected, atol=2e-4)


def test_lda_is_refined_on_all_the_texts_to_the_perplexity_of_one_fit(cut, monkeypatch):
    texts = [*TEXTS, *[""] * 1000]  # Some parts hold no token.
    whole = ts.LDA(n_topics=4).fit(texts)
    cut()
    np.testing.assert_array_equal(ts.LDA(n_topics=4).fit(texts).components_, whole.components_)
    monkeypatch.setattr("termspace.models.topics.refining.SAMPLE_TOKENS", 4000)
    model = ts.LDA(n_topics=4)
    np.testing.assert_array_equal(model.fit_transform(iter(texts)), model.transform(texts))
    np.testing.assert_allclose(
        model.state_.sampled.counts.sum(axis=1), whole.vocabulary_.totals.counts, rtol=1e-5
    )
    assert model.perplexity(HELD_OUT) == pytest.approx(whole.perplexity(HELD_OUT), rel=0.02)
    assert model.converged_


@pytest.mark.parametrize(
    "kind", [partial(ts.LSA, n_components=3), partial(ts.LDA, n_topics=4, max_iter=4), ts.DenseBagOfWords]
)
def test_memory_does_not_follow_the_number_of_texts(cut, monkeypatch, kind):
    cut(500_000)
    monkeypatch.setattr("termspace.models.topics.refining.SAMPLE_TOKENS", 50_000)
    monkeypatch.setattr("termspace.engine.sparse.counting._SLAB", 1 << 12)
    monkeypatch.setattr("termspace.models.dense.learning._CELLS_PER_ROUND", 1 << 19)
    kind().fit(TEXTS * 4)

    def peak(copies):
        tracemalloc.start()
        try:
            kind(n_jobs=1).fit(text for _ in range(copies) for text in TEXTS)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(32) < 1.5 * peak(8)


def test_texts_without_terms_get_their_diagnosis(cut):
    cut(500)
    with pytest.raises(ValueError, match="numbers"):
        ts.LSA().fit(str(number) for number in range(100))


def test_a_subclass_that_fits_in_its_own_way_is_not_fitted_in_its_parents():
    class Backwards(ts.TfIdf):
        def fit(self, texts, labels=None):
            return super().fit([text[::-1] for text in texts])

    with pytest.raises(TypeError, match="Backwards cannot learn from texts in parts"):
        Backwards().fit_parts(ts.Parts([TEXTS]))
