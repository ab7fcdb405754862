import numpy as np

from termspace.engine.scan.rows import GAP, GLUE, Rows
from termspace.engine.sparse import counting
from termspace.engine.sparse.weighting import Weighting


def block():
    return counting.RowCounter()(
        Rows(np.array([0, 6, 6, 7]), np.int32([2, GAP, 0, 2, GLUE, 2, 1])), 3, kept=True
    )


def test_marks_are_not_counted():
    assert counting.assemble([block()], 3).toarray().tolist() == [[1, 0, 3], [0, 0, 0], [0, 1, 0]]


def test_indices_widen_when_the_entries_no_longer_fit(monkeypatch):
    monkeypatch.setattr(counting, "INT32_MAX", 5)
    matrix = counting.assemble([block(), block()], 3, Weighting("max"))
    assert matrix.indices.dtype == matrix.indptr.dtype == np.int64
    np.testing.assert_allclose(matrix.toarray(), [[1 / 3, 0, 1], [0, 0, 0], [0, 1, 0]] * 2)


def test_totals_go_past_32_bits():
    totals = np.zeros((1, 2), np.int64)
    counting.add_totals(np.zeros(3, np.int32), np.full(3, 2**31 - 1, np.int32), totals)
    assert totals.tolist() == [[3, 3 * (2**31 - 1)]]
