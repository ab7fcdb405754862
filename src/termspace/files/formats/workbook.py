"""Excel and OpenDocument workbooks."""

import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import Any
from zipfile import BadZipFile

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termspace.files.columns import fold, listing, matching_columns, numbered
from termspace.files.formats.xlsx import sheet_parts
from termspace.files.header import SAMPLE_ROWS, Header, HeaderHints, find_header
from termspace.files.streams import InputFile
from termspace.files.table import Column, Rows, Table, clock, filled_rows, strings, without_empty_rows
from termspace.support.errors import Option, OptionError

# How the reader writes cells as text. A time or a duration is a date near the epoch.
NUMBER, DATE = r"^(-?[\d.]+|true|false)$", r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
NEAR_EPOCH = ("1899-", "1900-", "1904-01-")


class Sheet(Table):
    """One sheet, with every cell as text. An empty sheet has no names."""

    options = ("sheet", "header")
    may_end_in_totals = True

    def __init__(self, book: Any, title: str, hints: HeaderHints) -> None:
        self.book, self.title = book, title
        self.loaded: dict[str, Any] = {}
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
        for *batch, lines in self.data():
            if self.text_places:  # or else the columns are only being judged
                yield [self.shown(batch[place], place, lines) for place in places]
            else:
                yield [batch[place] for place in places]

    def rows(self, *, typed: bool) -> Rows:
        batches = ([self.stored(c, p, lines) for p, c in enumerate(batch)] for *batch, lines in self.data())
        return Rows(self.names, batches)

    def row_numbers(self) -> Any:
        return np.array([line + 1 for *_, lines in self.data() for line in lines], np.int64)

    def data(self) -> Iterator[list[Any]]:
        """The rows of data as text, in one batch, and then the place of each in the sheet."""
        top = self.header.lines_above_data
        cells = [column[top:] for column in self.cells]
        lines = top + np.flatnonzero(filled_rows(cells).to_pylist()) if len(cells) > 1 else None
        batches = list(self.without_totals(without_empty_rows([cells], one_column=len(cells) == 1)))
        if batches:
            batch = [pa.concat_arrays(columns) for columns in zip(*batches, strict=True)]
            size = len(batch[0])
            yield [*batch, range(top, top + size) if lines is None else lines[:size].tolist()]

    def load(self, place: int, dtype: str, lines: Sequence[int]) -> list[Any]:
        """A column again, with None for each cell that cannot be of this type."""
        if dtype not in self.loaded:
            sheet = self.book.load_sheet(self.title, header_row=None, skip_rows=0, dtypes=dtype)
            self.loaded[dtype] = sheet.to_arrow()
        column = self.loaded[dtype].column(self.used[place])
        # Any number passes for a date or a duration, even one beyond those that Python has.
        values = (column.cast(pa.int64()) if dtype in ("datetime", "duration") else column).to_pylist()
        return [values[line] for line in lines]

    def stored(self, column: Any, place: int, lines: Sequence[int]) -> list[Any]:
        """Each cell with the type that the sheet gives it: "007" typed as text stays text."""
        cells: list[Any] = column.to_pylist()
        if pc.match_substring_regex(column, NUMBER).true_count:
            numbers = self.load(place, "float", lines)
            for row, truth in enumerate(self.load(place, "boolean", lines)):
                if truth is not None:  # a text is no truth value, and any number is one
                    number = numbers[row]
                    is_whole = number.is_integer() and abs(number) < 1e15
                    cells[row] = truth if cells[row].isalpha() else int(number) if is_whole else number
        if (looks_dated := pc.match_substring_regex(column, DATE)).true_count:
            spans = zip(looks_dated.to_pylist(), self.load(place, "duration", lines), strict=True)
            found = {row: span for row, (is_dated, span) in enumerate(spans) if is_dated and span is not None}
            times = {
                row: timedelta(milliseconds=found[row]) for row in found if cells[row].startswith(NEAR_EPOCH)
            }
            dates = {row: datetime.fromisoformat(cells[row]) for row in found if row not in times}
            are_days = all(moment.time() == time() for moment in dates.values())
            are_clock_times = all(span.days == 0 for span in times.values())
            for row, moment in dates.items():
                cells[row] = moment.date() if are_days else moment
            for row, span in times.items():
                cells[row] = (datetime.min + span).time() if are_clock_times else span
        return cells

    def shown(self, column: Any, place: int, lines: Sequence[int]) -> Column:
        """Whole numbers as integers, and all else as a spreadsheet shows it."""
        if not pc.match_substring_regex(column, f"{NUMBER}|{DATE}").true_count:
            return column
        cells = self.stored(column, place, lines)
        if place not in self.text_places and set(map(type, cells)) <= {int, type(None)}:
            return cells
        return strings(list(map(shown_cell, cells, column.to_pylist())))


def shown_cell(cell: Any, text: str | None) -> str | None:
    """`text` is the reader's own, in which a number has at most 9 decimals."""
    if text is None or isinstance(cell, str | int):
        return text
    if isinstance(cell, float):
        return text if cell == float(text) else f"{cell:.15G}"
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell) - datetime.min
    return clock(cell) if isinstance(cell, timedelta) else text.removesuffix(" 00:00:00")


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
    complete = [s for s in sheets if hints.names and all(matching_columns(s, name) for name in hints.names)]
    fitting = complete or named or sheets
    if refusals and not (named or complete):
        raise ValueError(refusals[0])
    if len(fitting) > 1:
        choices = listing([sheet.title for sheet in fitting])
        raise OptionError(
            f"{file.name} has several sheets: {choices}. Name one with the option ", Option("sheet"), "."
        )
    if not fitting:
        raise ValueError(f"{file.name} is empty." if title is None else f'The sheet "{title}" is empty.')
    return fitting[0]
