"""What `Clusters` is given: texts, embeddings, or both."""

from typing import Any

import numpy as np

from termspace.cluster.sample import totals_of
from termspace.counts.counts import Counts
from termspace.models.topics.themes import in_memory
from termspace.support.arrays import Floats, Int64s


def split_input(texts: Any, embeddings: Any) -> tuple[Any, Floats | None]:
    """The texts in memory, or None if `texts` is a matrix of numbers; and the embeddings, if any."""
    if embeddings is None:
        return (None, read_embeddings(texts)) if _is_matrix(texts) else (in_memory(texts), None)
    texts, matrix = in_memory(texts), read_embeddings(embeddings)
    if len(texts) != len(matrix):
        raise ValueError(
            f"There are {len(texts):,} texts, but {len(matrix):,} embeddings. Give one for each."
        )
    return texts, matrix


def read_embeddings(embeddings: Any, width: int | None = None) -> Floats:
    """A matrix of finite numbers, as wide as the one that a model was fitted on."""
    if not _is_matrix(embeddings):
        cause = "This model was fitted on embeddings, so it takes" if width else "embeddings must be"
        raise TypeError(
            f"{cause} a dense matrix of numbers, with a row for each text; got {embeddings!r:.60}."
        )
    matrix: Floats = np.ascontiguousarray(embeddings, np.float32)
    if width not in (None, matrix.shape[1]):
        raise ValueError(
            f"These embeddings have {matrix.shape[1]:,} columns, but those of the fit had {width:,}."
        )
    if len(bad := np.flatnonzero(~np.isfinite(matrix).all(axis=1))):
        raise ValueError(
            f"Row {bad[0]:,} of the embeddings holds NaN or infinity. Give zeros for a missing text."
        )
    return matrix


def rows_of(texts: Any, rows: Int64s) -> Any:
    """Some texts of a list, of Tokens or of Counts."""
    if isinstance(texts, Counts):
        matrix = texts.matrix[rows]
        held = np.unique(matrix.indices)
        return Counts(texts.analyzer, totals_of(matrix, texts.totals).take(held), matrix[:, held])
    return [texts[row] for row in rows.tolist()] if isinstance(texts, list) else texts[rows]


def _is_matrix(given: Any) -> bool:
    """An array, a tensor, a frame or a list of rows, of numbers."""
    if isinstance(given, list | tuple):
        return bool(given) and np.ndim(given[0]) == 1 and np.asarray(given[0]).dtype.kind in "fiu"
    is_table = len(getattr(given, "shape", ())) == 2 and hasattr(given, "__array__")
    return is_table and np.asarray(given[:1]).dtype.kind in "fiu"
