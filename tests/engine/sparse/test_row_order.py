from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from termspace.engine.sparse.row_order import first_seen, sorted_rows
from termspace.engine.strings import offsets_of


@pytest.mark.parametrize("width", [1, 2, 300, 2**22 + 1, 2**31 - 1])
@pytest.mark.parametrize("sizes", [[], [0, 0], [7], [3, 0, 20_000, 1, 0], [0, 1, 2] * 4000], ids=len)
def test_rows_are_sorted_with_repeats_added_and_unknown_ids_left_out(width, sizes):
    chance, offsets = np.random.default_rng(0), offsets_of(np.array(sizes, np.int64))
    ids = chance.choice([-1, -2, 0, width - 1, *chance.integers(0, width, 50)], offsets[-1]).astype(np.int32)
    counts = chance.integers(1, 9, len(ids), np.int32)
    block = sorted_rows(offsets, ids, counts, width)
    for (a, b), (c, d) in zip(pairwise(offsets), pairwise(block.offsets), strict=True):
        expected = Counter(item for item in ids[a:b].repeat(counts[a:b]).tolist() if item >= 0)
        assert list(zip(block.ids[c:d], block.counts[c:d], strict=True)) == sorted(expected.items())


def test_columns_are_listed_as_they_first_come():
    assert first_seen(np.array([2, 2, 0, 3, 0, 1, 2], np.int32), 4).tolist() == [2, 0, 3, 1]


def test_so_are_those_of_a_matrix_that_threads_share_out():
    columns = np.random.default_rng(0).zipf(1.5, 1_100_000).clip(max=50_000).astype(np.int32)
    assert first_seen(columns, 50_001).tolist() == list(dict.fromkeys(columns.tolist()))
