"""From counts to weights: a function of the count, times a weight for the term, then the row's length."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.runtime.compiler import lean_kernel, vector_kernel
from termspace.engine.runtime.intrinsics import ahead, prefetch
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.support.arrays import Array, Doubles, Ids, Offsets

TF = ("count", "binary", "log", "max", "length", "bm25")
NORMS = (None, "l1", "l2")
_COUNT, _BINARY, _LOG, _MAX, _LENGTH, _BM25 = range(len(TF))
_LOGS = 1 + np.log(np.arange(256).clip(1))
_NO_IDF = np.empty(0, np.float64)


@dataclass(frozen=True, eq=False)
class Weighting:
    """`tf` is one of `TF` and `norm` one of `NORMS`. `k1`, `b` and `mean_length` are for "bm25" alone."""

    tf: str = "count"
    idf: Doubles | None = None
    norm: str | None = None
    k1: float = 0.0
    b: float = 0.0
    mean_length: float = 1.0
    dtype: str = "float32"

    def __post_init__(self) -> None:
        numeric = np.dtype(self.dtype).kind in "biuf" and math.isfinite(self.k1) and math.isfinite(self.b)
        if self.tf not in TF or self.norm not in NORMS or not numeric or not self.mean_length > 0:
            raise ValueError(
                f"there is no weighting with tf={self.tf!r}, norm={self.norm!r} and these numbers"
            )

    def write(self, offsets: Offsets, columns: Array, counts: Ids, weights: Array) -> None:
        """Fill `weights` for some CSR rows of counts."""
        _weigh(
            offsets, columns, counts, TF.index(self.tf), _NO_IDF if self.idf is None else self.idf,
            self.k1 * (1.0 - self.b), self.k1 * self.b / self.mean_length, weights,
        )  # fmt: skip
        if self.norm:
            normalize_spans(offsets, weights, self.norm == "l2")

    def __call__(self, counts: csr_array, n_jobs: int | None = 1) -> csr_array:
        """The weights of a matrix of int32 counts."""
        weights, offsets = np.empty(counts.nnz, self.dtype), counts.indptr.astype(np.int64)
        map_threads(
            lambda rows: self.write(offsets[rows[0] : rows[1] + 1], counts.indices, counts.data, weights),
            row_blocks(offsets, 1 << 18),
            n_jobs,
        )
        return csr_array((weights, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)


@lean_kernel
def _weigh(
    offsets: Offsets, columns: Array, counts: Ids, tf: int, idf: Doubles,
    saturation: float, per_length: float, weights: Array,
) -> None:  # fmt: skip
    # Where rows play no part, all are taken as one: the end of each short row is a mispredicted branch.
    rows = 1 if tf >= _MAX else max(len(offsets) - 1, 1)
    for row in range(0, len(offsets) - 1, rows):
        first, last = np.uint64(offsets[row]), np.uint64(offsets[row + rows])
        length = 0  # The row's largest count for "max", else their sum.
        if tf >= _MAX:
            for at in range(first, last):
                length = max(length, counts[at]) if tf == _MAX else length + counts[at]
        for at in range(first, last):
            weight = float(counts[at])
            if tf == _BINARY:
                weight = 1.0
            elif tf == _LOG:
                weight = _LOGS[np.uint32(counts[at])] if counts[at] < len(_LOGS) else 1 + np.log(weight)
            elif tf == _BM25:
                weight /= weight + saturation + per_length * length
            elif tf != _COUNT:
                weight /= length
            if len(idf):
                prefetch(idf, ahead(columns, np.int64(at)))
                weight *= idf[np.uint32(columns[at])]
            weights[at] = weight


@vector_kernel
def normalize_spans(offsets: Offsets, values: Array, euclidean: bool) -> None:
    """Scale the values between each two offsets to an L2 or L1 length of 1, in place. Zeros stay zeros."""
    for row in range(len(offsets) - 1):
        first, last = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        size = 0.0  # Summed in float64: a book-long row loses digits in float32.
        for at in range(first, last):
            value = np.float64(values[at])
            size += value * value if euclidean else abs(value)
        if size > 0:
            scale = 1 / (np.sqrt(size) if euclidean else size)
            for at in range(first, last):
                values[at] *= scale
