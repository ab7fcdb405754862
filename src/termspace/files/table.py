"""What every format gives: named columns, in batches.

Nothing here hands Arrow a Python value (`pyarrow.array`, a scalar in a comparison): that imports pandas.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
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


@dataclass
class Rows:
    """A table on its way to a file. Its batches can be read once."""

    names: list[str]
    batches: Iterable[list[Column]]
    metadata: dict[bytes, bytes] | None = None  # Parquet's, from which pandas restores its index and types
    prose: Sequence[str] = ("text",)  # the columns of texts, which get the strictest guard against formulas
    count: Callable[[], int] = int  # may take a pass, so only a format with a limit asks


class Table:
    """A file's columns."""

    options: Sequence[str] = ()  # those of `read` that only some formats have
    other_names: Sequence[Sequence[str]] = ()  # further rows of the header
    text_places: Sequence[int] = ()
    label_place: int | None = None
    id_place: int | None = None
    encoding: str | None = None
    n_rows: int | None = None  # if it is known without reading
    checks_utf8 = False
    trims_values = True
    may_end_in_totals = False
    ends_file = True  # False for a piece that has more rows below it
    on_skip: Callable[[dict[int, str]], object] | None = None

    def __init__(self, names: list[str], skipped_lines: dict[int, str] | None = None) -> None:
        self.names = names
        self.skipped_lines = dict(skipped_lines or {})

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        """The values of the columns at these places, a few MB of rows at a time."""
        raise NotImplementedError

    def rows(self, *, typed: bool) -> Rows:
        """The same rows with every column, as the file stores them. `typed` is for a format with types."""
        return Rows(self.names, self.batches(range(len(self.names))))

    def row_numbers(self) -> Any:
        """The number that a spreadsheet shows beside each row of `batches`; None if none would open the file."""
        return None

    def choose(self, texts: Sequence[int], label: int | None, id: int | None, *, keeps_totals: bool) -> None:
        """Say which columns are the corpus's."""
        self.text_places, self.label_place, self.id_place = texts, label, id
        self.may_end_in_totals &= not keeps_totals

    def without_totals(self, batches: Iterable[list[Column]]) -> Iterator[list[Column]]:
        """Leave out a last row that has no text, and only numbers after the word "Total"."""
        totals, row = None, ""
        for batch in (batch for batch in batches if len(batch[0])):
            if totals:  # it was not the last row after all
                yield totals
            totals = None
            if self.may_end_in_totals and self.text_places:
                cells = [(column[-1].as_py() or "").strip() for column in batch]
                has_text = any(cells[place] for place in self.text_places)
                if not has_text and TOTALS.fullmatch(row := ", ".join(filter(None, cells))):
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
    return packed_strings([text is not None for text in texts], offsets, b"".join(encoded))


def packed_strings(present: Any, offsets: Any, data: Any) -> Any:
    """An Arrow array over consecutive strings, with null for those that are not `present`."""
    buffers = [flags(present).buffers()[1], pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(present), buffers)


def flags(values: Sequence[bool]) -> Any:
    bits = np.packbits(np.array(values, bool), bitorder="little")
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, pa.py_buffer(bits)])


def is_text(column: Column) -> bool:
    return not isinstance(column, list) and column.type in (pa.string(), pa.large_string())


def without_blanks(column: Any) -> Any:
    """Strings, with null for each that is empty or only spaces."""
    return pc.if_else(filled_rows([column]), column, pa.nulls(len(column), column.type))


def clock(time: timedelta) -> str:
    """A duration as a spreadsheet shows it: 26:05:00."""
    minutes, seconds = divmod(round(abs(time.total_seconds())), 60)
    return f"{'-' * (time.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"


def to_list(column: Column) -> list[Any]:
    return column if isinstance(column, list) else list(column.to_pylist())


def without_empty_rows(
    batches: Iterable[list[Column]], one_column: bool, ends_file: bool = True
) -> Iterator[list[Column]]:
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
    if not ends_file:
        yield from held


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
