"""What every format gives: named columns, in batches.

Nothing here hands Arrow a Python value (`pyarrow.array`, a scalar in a comparison): that imports pandas.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Column = Any  # an Arrow array, or a list of Python values

LAST_ROW = -1
TOTALS = re.compile(
    r"\W*((grand |sub)?tota(l|ls|les|le|ux|al)( general| général| geral)?|sum|suma|soma|summe|gesamt\w*|toplam"
    r"|razem|итого|всего|合计|总计|合計|総計|합계|المجموع)(\W[\W\d]*)?",
    re.IGNORECASE,
)


class Table:
    """A file's columns. `read` sets `text_place` once it has chosen the column of texts."""

    options: Sequence[str] = ()  # those of `read` that only some formats have
    skipped_files: Sequence[Path] = ()
    other_names: Sequence[Sequence[str]] = ()  # further rows of the header
    text_place: int | None = None
    has_encoding = True
    checks_utf8 = False
    trims_values = True
    may_end_in_totals = False
    on_skip: Callable[[dict[int, str]], object] | None = None

    def __init__(self, names: list[str], skipped_lines: dict[int, str] | None = None) -> None:
        self.names = names
        self.skipped_lines = dict(skipped_lines or {})

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        """The values of the columns at these places, a few MB of rows at a time."""
        raise NotImplementedError

    def without_totals(self, batches: Iterable[list[Column]]) -> Iterator[list[Column]]:
        """Leave out a last row that has no text, and only numbers after the word "Total"."""
        totals, row = None, ""
        for batch in (batch for batch in batches if len(batch[0])):
            if totals:  # it was not the last row after all
                yield totals
            totals = None
            if self.may_end_in_totals and self.text_place is not None:
                cells = [(column[-1].as_py() or "").strip() for column in batch]
                if not cells[self.text_place] and TOTALS.fullmatch(row := ", ".join(filter(None, cells))):
                    batch, totals = [column[:-1] for column in batch], [column[-1:] for column in batch]
            yield batch
        if totals and LAST_ROW not in self.skipped_lines:
            self.skipped_lines[LAST_ROW] = row
            if self.on_skip:
                self.on_skip({LAST_ROW: row})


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


def without_empty_rows(batches: Iterable[list[Column]], one_column: bool) -> Iterator[list[Column]]:
    """Drop rows that hold nothing. In a one-column table they are blank answers, up to the last answer."""
    held: list[list[Column]] = []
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


def filled_rows(batch: list[Column], quoted_counts: bool = False) -> Any:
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
