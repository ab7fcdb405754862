"""CSV, TSV and their kin.

A kernel cuts the blocks whose quotes, widths and bytes are in order. Python's `csv` reads the others, and knows
the line of each fault.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termspace.engine.strings.fields import split_fields
from termspace.files.columns import numbered
from termspace.files.formats.layout import EXCEL_HINT, OUR_START, Layout, csv, has_bare_quotes
from termspace.files.formulas import unescaped
from termspace.files.header import is_filled, joined
from termspace.files.streams import BrokenLineError, InputFile
from termspace.files.table import (
    TOTALS,
    Column,
    Rows,
    Table,
    filled_rows,
    packed_strings,
    strings,
    without_blanks,
    without_empty_rows,
)
from termspace.support.errors import Option

WHOLE_NUMBER = r"(0|-?[1-9]\d{0,14})"
DECIMAL = rf"({WHOLE_NUMBER}|-0)(\.(0|\d{{0,16}}[1-9]))?"


class Delimited(Table):
    options = ("separator", "header")
    checks_utf8 = True

    def __init__(self, file: InputFile, layout: Layout) -> None:
        header = layout.header
        super().__init__(numbered(header.names or [""] * layout.width), header.skipped_lines)
        self.file, self.layout, self.encoding = file, layout, file.encoding
        self.is_guarded = bool(OUR_START.match(file.head))
        self.other_names = header.rows[1:]
        self.trims_values = self.may_end_in_totals = not layout.is_ours
        # An unnamed first column is an index; unnamed ones further right are stray separators.
        self.has_one_column = not is_filled(header.names[1:]) if header.rows else layout.width == 1

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        layout = self.layout
        parsed = self.file.parse(self.parse, layout.header.lines_above_data)
        for batch in self.without_totals(without_empty_rows(parsed, self.has_one_column, self.ends_file)):
            columns = [batch[place] for place in places]
            separator = "\t" if layout.dialect.separator == "\t" else ","
            yield [unescaped(column, separator) for column in columns] if self.is_guarded else columns

    def rows(self, *, typed: bool) -> Rows:
        return self.rows_as(self.number_types() if typed else [])

    def rows_as(self, fitting: list[list[Any]]) -> Rows:
        """The rows, in which each column has the first of its `fitting` types, or else is text."""
        types = {place: kinds[0] for place, kinds in enumerate(fitting) if kinds}
        batches = (
            [without_blanks(c).cast(types[p]) if p in types else c for p, c in enumerate(batch)]
            for batch in self.batches(range(len(self.names)))
        )
        return Rows(self.names, batches)

    def row_numbers(self) -> Any:
        """A cell with line breaks stays in one row, an empty row counts, and Excel hides a line of "sep=;"."""
        above = self.layout.header.lines_above_data
        lines = islice(io.StringIO(self.file.sample, newline=""), above)
        first = (
            1
            + len(list(self.layout.dialect.reader(lines, strict=False)))
            - bool(EXCEL_HINT.match(self.file.sample))
        )
        batches = self.file.parse(self.parse, above)
        filled = [filled_rows(batch).to_numpy(zero_copy_only=False) for batch in batches]
        return first + np.flatnonzero(np.concatenate(filled) | self.has_one_column)

    def number_types(self) -> list[list[Any]]:
        """For each column, the types in which every cell reads as it was written, unlike 007 or 1.10."""
        patterns = {pa.int64(): WHOLE_NUMBER, pa.float64(): DECIMAL}
        if self.layout.dialect.separator == ";":  # there 1.234 is likely a thousand and more
            del patterns[pa.float64()]
        places = [p for p in range(len(self.names)) if p not in (*self.text_places, self.id_place)]
        fitting = {place: list(patterns) for place in places}
        for batch in self.batches(places) if places else ():
            for place, column in zip(places, batch, strict=True):
                fitting[place] = [
                    kind
                    for kind in fitting[place]
                    if not pc.match_substring_regex(column, f"^({patterns[kind]})?$").false_count
                ]
        return [fitting.get(place, []) for place in range(len(self.names))]

    def parse(self, block: bytes, is_last: bool) -> tuple[list[Column], int]:
        dialect = self.layout.dialect
        fields = split_fields(block, dialect.separator, quoted=dialect.quoted)
        if fields and not (fields.size or is_last):
            return self.parse_untidy(b"", is_last)
        is_whole = fields and not dialect.spaced and (fields.size == len(block) or not is_last)
        if fields and is_whole and fields.have_width(len(self.names)) and fields.is_utf8():
            return [packed_strings(*fields.column(place)) for place in range(len(self.names))], fields.size
        return self.parse_untidy(block, is_last)

    def parse_untidy(self, block: bytes, is_last: bool) -> tuple[list[Column], int]:
        block.decode()  # a bad byte raises here, where its offset in the block is known
        lines = block.splitlines(keepends=True)
        dialect = self.layout.dialect
        if dialect.separator == "\t" and has_bare_quotes(map(bytes.decode, lines)):
            dialect = replace(dialect, quoted=False)  # the file's start held no quote to tell by
        reader = dialect.reader(map(bytes.decode, lines), strict=True)
        rows: list[Sequence[str | None]] = []
        done = 0
        try:
            for row in reader:
                rows.append(row if len(row) == len(self.names) else self.fit(row, lines, done))
                done = reader.line_num
        except csv.Error as error:
            if is_last or "end of data" not in str(error):
                raise BrokenLineError(
                    sum(map(len, lines[:done])),
                    "has a quote that is not closed at the end of its field. "
                    'Inside a quoted text, write each quote twice: "".',
                ) from None
        columns = zip(*rows, strict=True) if rows else [()] * len(self.names)
        return [strings(column) for column in columns], sum(map(len, lines[:done]))

    def fit(self, row: list[str], lines: list[bytes], line: int) -> Sequence[str | None]:
        """Give a row the header's width, unless that would lose a cell or put one in the wrong column."""
        width = len(self.names)
        if len(row) > width:
            fits = len(row) == self.layout.width and not is_filled(row[width:])
        else:  # Among ids or dates, a row that starts with words is the rest of the text above it.
            is_rest = self.layout.starts_with_numbers and row and not any(map(str.isdigit, row[0]))
            fits = not (is_rest and row[0].strip()) or bool(TOTALS.fullmatch(joined(row)))
        if fits or not is_filled(row):
            return [*(cell or None for cell in row), *[None] * width][:width]
        held = repr(self.layout.dialect.separator) if len(row) > width else "a line break"
        raise BrokenLineError(
            sum(map(len, lines[:line])),
            f"has {len(row)} field{'s' * (len(row) != 1)}, but the table has {width} columns. "
            f"Put quotes around texts that hold {held}, or give another ",
            *(Option("separator"), " or ", Option("header"), "."),
        )


def tidy_rows_end(block: bytes, separator: str) -> int | None:
    """Where the last whole row ends, or None unless each quote opens a field, closes one or is doubled."""
    fields = split_fields(block, separator, quoted=True)
    return fields.size if fields else None
