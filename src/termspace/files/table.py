"""What every format gives: named columns, in batches.

Nothing here hands Arrow a Python value (`pyarrow.array`, a scalar in a comparison): that imports pandas.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Column = Any  # an Arrow array, or a list of Python values
Batch = list[Column]


class Table(Protocol):
    names: list[str]

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        """The values of these columns, a few MB of rows at a time."""


def strings(texts: Sequence[str | None]) -> Any:
    """An Arrow array of the texts. A lone surrogate, which JSON can hold and UTF-8 cannot, becomes U+FFFD."""
    try:
        encoded = [text.encode() if text else b"" for text in texts]
    except UnicodeEncodeError:
        return strings([t and t.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for t in texts])
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(texts)), out=offsets[1:])
    present = np.packbits(np.array([text is not None for text in texts], bool), bitorder="little")
    buffers = map(pa.py_buffer, (present, offsets, b"".join(encoded)))
    return pa.Array.from_buffers(pa.large_string(), len(texts), list(buffers))


def to_list(column: Column) -> list[Any]:
    return column if isinstance(column, list) else list(column.to_pylist())


def without_empty_rows(batches: Iterable[Batch], one_column: bool) -> Iterator[Batch]:
    """Drop rows that hold nothing. In a one-column table they are blank answers, up to the last answer."""
    held: list[Batch] = []
    for batch in batches:
        if not one_column:
            filled = filled_rows(batch)
            yield [column.filter(filled) for column in batch] if filled.false_count else batch
            continue
        answers = pc.indices_nonzero(filled_rows(batch, quoted_counts=len(batch) == 1))
        end = answers[-1].as_py() + 1 if len(answers) else 0
        if end:
            yield from held
            yield [column[:end] for column in batch]
            held = []
        if end < len(batch[0]):
            held.append([column[end:] for column in batch])


def filled_rows(batch: Batch, quoted_counts: bool = False) -> Any:
    """Which rows hold more than spaces. An empty text that is not null was written out as "", on purpose."""
    filled = None
    for column in batch:
        here = pc.and_not_kleene(column.is_valid(), pc.utf8_is_space(column))
        if not quoted_counts:
            here = pc.and_kleene(here, pc.binary_length(column).cast(pa.bool_()))
        filled = here if filled is None else pc.or_(filled, here)
        if not filled.false_count:
            break
    return filled
