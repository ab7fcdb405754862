"""CSV, TSV and their kin.

Arrow parses fast but forgives a quote left open, which swallows rows in silence. So it gets only blocks
whose quotes are in order. Python's `csv` reads the others, and knows the line of each fault.
"""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from termspace.files.columns import filled_cells, numbered
from termspace.files.formats.layout import Layout, has_bare_quotes
from termspace.files.streams import BrokenLineError, Source
from termspace.files.table import Batch, strings, without_empty_rows


class Delimited:
    checks_utf8 = True

    def __init__(self, source: Source, layout: Layout) -> None:
        self.source = source
        self.layout = layout
        self.names = numbered(layout.header)

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        header = self.layout.header
        # An unnamed first column is an index; unnamed ones further right are stray separators.
        one_column = len(header) == 1 or filled_cells(header) == {0}
        for batch in without_empty_rows(self.source.parse(self.parse, self.layout.skip), one_column):
            yield [batch[column] for column in columns]

    def parse(self, block: bytes, is_last: bool) -> tuple[Batch, int]:
        dialect = self.layout.dialect
        end = tidy_rows_end(block, dialect.separator) if dialect.quoted else len(block)
        if end == 0 and not is_last:
            return self.parse_untidy(b"", is_last)
        if end and not dialect.spaced and (end == len(block) or not is_last):
            with suppress(pa.ArrowInvalid):
                return self.parse_tidy(pa.py_buffer(block)[:end]), end
        return self.parse_untidy(block, is_last)

    def parse_tidy(self, block: pa.Buffer) -> Batch:
        names = [str(place) for place in range(len(self.names))]
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self.layout.dialect.separator,
                quote_char='"' if self.layout.dialect.quoted else False,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        return [column.chunk(0) for column in table.combine_chunks().columns]

    def parse_untidy(self, block: bytes, is_last: bool) -> tuple[Batch, int]:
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
        """Give a row the header's width if that loses nothing and invents nothing."""
        width = len(self.names)
        if not filled_cells(row):
            return [None] * width
        if len(row) == self.layout.width and not filled_cells(row[width:]):
            return [*row, *[None] * width][:width]
        separator = self.layout.dialect.separator
        way_out = f"Put quotes around texts that hold {separator!r}." if len(row) > width else "Mend the row."
        cause = f"has {len(row)} field{'s' * (len(row) != 1)}, but the table has {width} columns. {way_out}"
        raise BrokenLineError(sum(map(len, lines[:line])), cause)


def tidy_rows_end(block: bytes, separator: str) -> int | None:
    """Where the last whole row ends, or None unless each quote opens a field, closes one or is doubled."""
    if b'"' not in block:
        return len(block)
    data = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    may_touch = np.zeros(256, bool)
    may_touch[list(f'{separator}"\r\n'.encode())] = True
    outside = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
    if not may_touch[data.take(outside, mode="clip")].all():
        return None
    if len(quotes) % 2 == 0:
        return len(block)
    # The last row is unfinished. It starts in the last gap between quoted fields that holds a line end.
    starts, stops = np.concatenate([[-1], quotes[1::2]]) + 1, quotes[::2]
    for gap in np.flatnonzero(starts < stops)[::-1]:
        if end := max(block.rfind(mark, starts[gap], stops[gap]) for mark in b"\r\n") + 1:
            return end
    return 0
