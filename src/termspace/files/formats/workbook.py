"""Excel and OpenDocument workbooks."""

import zlib
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any
from zipfile import BadZipFile

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termspace.files.columns import fold, listing, numbered
from termspace.files.formats.xlsx import sheet_parts
from termspace.files.header import SAMPLE_ROWS, Header, HeaderHints, find_header
from termspace.files.streams import InputFile
from termspace.files.table import Column, Table, filled_rows, strings, without_empty_rows
from termspace.support.errors import Option, OptionError

# How the reader writes cells as text. A time or a duration is a date near the epoch; numbers have 9 decimals.
WHOLE_NUMBER = r"^-?\d{1,15}$"
ROUNDED_NUMBER = r"^-?(0|0\.000\d+|\d+\.\d{8,9})$"
TIME = r"^(1899-\d\d|1900-\d\d|1904-01)-\d\d \d\d:\d\d:\d\d"
MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"


class Sheet(Table):
    """One sheet, with every cell as text. An empty sheet has no names."""

    options = ("sheet", "header")
    has_encoding = False
    may_end_in_totals = True

    def __init__(self, book: Any, title: str, hints: HeaderHints) -> None:
        self.book, self.title = book, title
        sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        self.is_visible: bool = sheet.visible == "visible"
        cells = sheet.to_arrow().columns
        self.used = [place for place, column in enumerate(cells) if filled_rows([column]).true_count]
        self.cells = [cells[place] for place in self.used]
        self.header = Header([], 0, {})
        if self.cells:
            filled = np.flatnonzero(filled_rows(self.cells).to_pylist())[: SAMPLE_ROWS + (hints.line or 0)]
            rows = sorted({*filled.tolist(), *(filled[:-1] + 1).tolist()})  # one empty row stands for a gap
            sample = [[column[row].as_py() or "" for column in self.cells] for row in rows]
            self.header = find_header(sample, [row + 1 for row in (*rows, rows[-1] + 1)], hints)
        super().__init__(numbered(self.header.names or [""] * len(self.cells)), self.header.skipped_lines)
        self.other_names = self.header.rows[1:]

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        cells = [self.shown(place) if place in places else column for place, column in enumerate(self.cells)]
        data = [column[self.header.lines_above_data :] for column in cells]
        for batch in self.without_totals(without_empty_rows([data], one_column=len(data) == 1)):
            yield [self.typed(batch[place], place) for place in places]

    def load(self, place: int, dtype: str) -> list[Any]:
        """A column again, with None for each cell that is not of this type."""
        sheet = self.book.load_sheet(self.title, header_row=None, skip_rows=0, dtypes=dtype)
        return list(sheet.to_arrow().column(self.used[place]).to_pylist())

    def shown(self, place: int) -> Any:
        """A column with its dates, times, durations and small numbers as a spreadsheet shows them."""
        column = self.cells[place]
        if self.text_place is None:  # it is only being judged
            return column
        repairs: list[Any] = [(TIME, "duration", clock)]
        if place != self.text_place:
            repairs.append((ROUNDED_NUMBER, "float", unrounded))
        for pattern, dtype, write in repairs:
            if (found := pc.match_substring_regex(column, pattern)).true_count:
                cells = zip(column.to_pylist(), found.to_pylist(), self.load(place, dtype), strict=True)
                column = strings([write(value, text) if hit else text for text, hit, value in cells])
        return pc.replace_substring_regex(column, MIDNIGHT, r"\1")

    def typed(self, column: Any, place: int) -> Any:
        """Whole numbers as integers, if the sheet stores them as numbers: "007" typed as text stays text."""
        if (
            self.text_place in (None, place)
            or not pc.all(pc.match_substring_regex(column, WHOLE_NUMBER)).as_py()
        ):
            return column
        stored = self.load(place, "boolean")[self.header.lines_above_data :]  # a text is no truth value
        return (
            column.cast(pa.int64()) if len(stored) - stored.count(None) >= len(column.drop_null()) else column
        )


def unrounded(number: float | None, text: str) -> str:
    return text if number in (None, float(text)) else f"{number:.15G}"


def clock(time: timedelta | None, text: str) -> str:
    if time is None:
        return text
    minutes, seconds = divmod(round(abs(time.total_seconds())), 60)
    return f"{'-' * (time.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"


def open_sheet(file: InputFile, title: str | None, hints: HeaderHints) -> Sheet:
    """The sheet with this title; or else the only visible one with data, or with a wanted column."""
    with file.open_bytes() as stream:
        content = stream.read()
    sheets, refusals = [], []
    try:
        book, parts = fastexcel.read_excel(content), sheet_parts(content)
        titles = [name for name in book.sheet_names if title is None or fold(name) == fold(title)]
        for name in titles:
            part = parts.get(name)
            if part and part.is_hidden and title is None:
                continue
            if part and (corner := part.absurd_corner()):
                cause = f'The sheet "{name}" of {file.name} is nearly empty, but reaches as far as {corner}.'
                refusals.append(f"{cause} Delete the stray cells, or save the table as CSV.")
            else:
                sheets.append(Sheet(book, name, hints))
    except (fastexcel.FastExcelError, BadZipFile, zlib.error, SyntaxError, KeyError) as error:
        raise ValueError(
            f"{file.name} cannot be read as a workbook. It may be damaged, have a password, or be another "
            "kind of archive. Unpack it, or save it again as xlsx or CSV."
        ) from error
    if not titles:
        raise ValueError(f'{file.name} has no sheet "{title}". Its sheets are: {listing(book.sheet_names)}.')
    sheets = [sheet for sheet in sheets if sheet.names and (sheet.is_visible or title is not None)]
    named = [sheet for sheet in sheets if sheet.header.is_named]
    fitting = [s for s in named if hints.names <= set(map(fold, s.names))] or named or sheets
    if refusals and not named:
        raise ValueError(refusals[0])
    if len(fitting) > 1:
        choices = listing([sheet.title for sheet in fitting])
        raise OptionError(
            f"{file.name} has several sheets: {choices}. Name one with the option ", Option("sheet"), "."
        )
    if not fitting:
        raise ValueError(f"{file.name} is empty." if title is None else f'The sheet "{title}" is empty.')
    return fitting[0]
