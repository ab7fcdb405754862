"""A small matrix as a pandas table with named rows and columns."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from termspace.support.arrays import Array
from termspace.support.extras import require
from termspace.text.inputs import Texts, batches

#: Every zero of a table takes room: this many cells are 400 MB.
MOST_CELLS = 100_000_000
_NAME_LENGTH = 40


def table_of_texts(
    transform: Callable[[list[str]], Any], texts: Texts, columns: Array, index: Iterable[Any] | None
) -> Any:
    """The texts' vectors. A table that would be too large is refused before it is worked out."""
    pandas = _pandas()
    listed = list(_while_they_fit(texts, len(columns)))
    if index is None:
        is_pandas = isinstance(texts, pandas.Series | pandas.DataFrame)
        index = getattr(texts, "index" if is_pandas else "ids", None)
    return table(
        lambda: transform(listed), len(listed), columns, map(_name, listed) if index is None else index
    )


def table(
    values: Callable[[], csr_array | Array], height: int, columns: Any, index: Iterable[Any] | None
) -> Any:
    """`values()`, with a name for each of its `height` rows and for each column."""
    pandas = _pandas()
    _check_size(height, len(columns))
    names = pandas.RangeIndex(height) if index is None else index
    if not isinstance(names, pandas.Index):
        names = pandas.Index(list(names))
    if len(names) != height:
        raise ValueError(f"index has {len(names):,} names for {height:,} texts. Give one name a text.")
    matrix: Any = values()
    dense = matrix.toarray() if issparse(matrix) else np.asarray(matrix)
    return pandas.DataFrame(dense, index=names, columns=columns, copy=False)


def _pandas() -> Any:
    return require("pandas", extra="pandas", needed_for="to_frame")


def _while_they_fit(texts: Texts, width: int) -> Iterator[str]:
    height = 0
    for batch in batches(texts):
        height += len(batch)
        _check_size(height, width)
        yield from batch.to_list()


def _check_size(height: int, width: int) -> None:
    if height * width > MOST_CELLS:
        raise ValueError(
            f"A table of {height:,} or more texts × {width:,} columns is past the limit of "
            f"{MOST_CELLS:,} cells, because it stores every zero. Pass fewer texts, set max_features, "
            "or use the matrix itself."
        )


def _name(text: str) -> str:
    line = " ".join(text[: 10 * _NAME_LENGTH].split()).encode(errors="replace").decode()
    return line if len(line) <= _NAME_LENGTH else line[: _NAME_LENGTH - 1] + "…"
