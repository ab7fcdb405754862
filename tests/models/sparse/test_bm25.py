import math

import bm25s
import numpy as np
import pytest
from contract import TEXTS, SparseContract
from hypothesis import given
from hypothesis import strategies as st

import termspace as ts

WORDS = st.lists(st.sampled_from("abcdefg"), max_size=9)


class TestBM25(SparseContract):
    model = ts.BM25


def test_a_weight_follows_lucenes_formula():
    model = ts.BM25(k1=1.2, b=0.5).fit(["fox fox owl", "owl", ""])
    idf = math.log(1 + (3 - 1 + 0.5) / (1 + 0.5))
    assert model.idf_[0] == pytest.approx(idf)
    assert model.explain("fox fox owl unseen")[0] == (
        "fox",
        pytest.approx(idf * 2 / (2 + 1.2 * (0.5 + 0.5 * 3 / (4 / 3)))),
    )


@given(
    st.lists(WORDS, min_size=1, max_size=30).filter(any),
    WORDS.filter(len),
    st.sampled_from([0, 0.9, 1.5]),
    st.sampled_from([0, 0.75, 1]),
)
def test_scores_equal_those_of_bm25s(documents, query, k1, b):
    peer = bm25s.BM25(k1=k1, b=b, method="lucene")
    peer.index(documents, show_progress=False)
    index = ts.Index(ts.BM25(k1=k1, b=b)).add(map(" ".join, documents))
    scores = dict(index.search(" ".join(query), k=100))
    np.testing.assert_allclose([scores.get(n, 0) for n in index.ids_], peer.get_scores(query), rtol=2e-6)


def test_a_vocabulary_that_no_text_holds_gives_finite_weights():
    assert np.isfinite(ts.BM25(vocabulary=["unseen"]).fit(TEXTS).transform(["unseen"]).data).all()


@pytest.mark.parametrize("options", [{"k1": -1}, {"k1": math.inf}, {"b": 1.5}, {"b": math.nan}, {"b": "0.5"}])
def test_a_bad_option_is_named(options):
    with pytest.raises((ValueError, TypeError), match=f"{next(iter(options))} must be"):
        ts.BM25(**options).fit(TEXTS)


def test_idf_cannot_be_changed_under_the_model():
    with pytest.raises(ValueError, match="read-only"):
        ts.BM25().fit(TEXTS).idf_[0] = 0
