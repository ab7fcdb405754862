from collections import Counter

import numpy as np
from contract import SparseContract
from samples import AWKWARD

import termspace as ts


class TestBagOfWords(SparseContract):
    model = ts.BagOfWords
    dtype = np.int32


def test_each_cell_counts_the_analyzers_terms():
    analyzer, texts = ts.Analyzer(words=(1, 2), chars=(1, 3)), [*AWKWARD, "la la la land"]
    model = ts.BagOfWords(analyzer)
    for text, row in zip(texts, model.fit_transform(texts).toarray(), strict=True):
        assert {term: count for term, count in zip(model.terms_, row, strict=True) if count} == Counter(
            analyzer(text)
        )


def test_binary_says_only_whether_a_term_occurs():
    assert ts.BagOfWords(binary=True).fit_transform(["b b b a", "b"]).toarray().tolist() == [[1, 1], [0, 1]]


def test_coverage_is_the_share_of_terms_that_are_known():
    model = ts.BagOfWords().fit(["red fox"])
    assert model.coverage(["red red red owl", "owl", "", "Fox!"]).tolist() == [0.75, 0, 0, 1]
