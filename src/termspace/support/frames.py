"""Pandas tables: a small matrix as one with named rows and columns, and one of duplicates as groups."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from termspace.support.arrays import Array

#: Every zero of a table takes room: this many cells are 400 MB.
MOST_CELLS = 100_000_000


def table(
    values: Callable[[], csr_array | Array], height: int, columns: Any, index: Iterable[Any] | None
) -> Any:
    """`values()`, with a name for each of its `height` rows and for each column."""
    import pandas

    check_size(height, len(columns))
    names = pandas.RangeIndex(height) if index is None else index
    if not isinstance(names, pandas.Index):
        names = pandas.Index(list(names))
    if len(names) != height:
        raise ValueError(f"index has {len(names):,} names for {height:,} texts. Give one name a text.")
    matrix: Any = values()
    dense = matrix.toarray() if issparse(matrix) else np.asarray(matrix)
    return pandas.DataFrame(dense, index=names, columns=columns, copy=False)


def check_size(height: int, width: int) -> None:
    if height * width > MOST_CELLS:
        raise ValueError(
            f"A table of {height:,} or more texts × {width:,} columns is past the limit of "
            f"{MOST_CELLS:,} cells, because it stores every zero. Pass fewer texts, set max_features, "
            "or use the matrix itself."
        )


def duplicate_groups(found: Any) -> list[list[int]]:
    """From duplicates whose ids are positions: each kept text and then its duplicates, the largest group first."""
    groups: dict[int, list[int]] = {}
    for row, kept in zip(found["id"].tolist(), found["duplicate_of"].tolist(), strict=True):
        groups.setdefault(kept, [kept]).append(row)
    return sorted(groups.values(), key=lambda group: (-len(group), group[0]))
