from collections import Counter

import numpy as np
import pytest

from termspace.engine.embeddings.pairs import keep_chances, subsample, text_pairs, window_pairs
from termspace.engine.embeddings.stream import END

SEED = np.uint64(1)


def test_chances_follow_word2vecs_formula_but_spare_a_small_corpus():
    assert keep_chances(np.array([9_000_000, 999_000, 1000]), 1e-4) == pytest.approx(
        [(1 / 9000) ** 0.5 + 1 / 9000, (1 / 999) ** 0.5 + 1 / 999, 1]
    )
    assert keep_chances(np.array([200, 5]), 1e-4).tolist() == [1, 1]
    assert keep_chances(np.array([10**9, 5]), 0).tolist() == [1, 1]


def test_subsampling_keeps_each_word_with_its_chance_and_every_end():
    stream = np.tile(np.int32([0, 1, 2, END]), 10_000)
    kept = Counter(subsample(stream, np.float32([1, 0.25, 0]), SEED).tolist())
    assert kept == {0: 10_000, 1: pytest.approx(2500, rel=0.06), END: 10_000}


def test_nearer_words_pair_more_often_and_none_across_the_end_of_a_text():
    stream = np.tile(np.int32([0, 1, 2, 3, 4, END, 5, END]), 6000)
    pairs = Counter(map(tuple, window_pairs(stream, 3, SEED).tolist()))
    near = [(a, b) for a in range(5) for b in range(5) if 1 <= abs(a - b) <= 3]
    assert pairs == pytest.approx({(a, b): 2000 * (4 - abs(a - b)) for a, b in near}, rel=0.06)


def test_each_word_pairs_with_its_text():
    assert text_pairs(np.int32([4, 5, END, END, 6]), 10).tolist() == [[10, 4], [10, 5], [12, 6]]
