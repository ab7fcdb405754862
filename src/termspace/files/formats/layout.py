"""How a delimited file is laid out: its separator, its quoting and where its table starts."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from termspace.files.columns import SAMPLE_ROWS, filled_cells, find_header, fold, is_phrase
from termspace.files.streams import HEAD_BYTES, MAX_ROW_BYTES, Source

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\x1f"  # for one column, whose commas are part of its texts
QUOTED_FIELD = re.compile(r'"(?:[^"]++|"")*+"')
EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False  # a space follows each separator

    def reader(self, lines: Iterable[str], *, strict: bool) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))  # the default is 128 KB
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=self.separator, quoting=quoting, skipinitialspace=self.spaced, strict=strict
        )


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: list[str]
    skip: int  # lines above the data
    width: int  # of most rows; the header's differs where only one of them ends in a separator
    agreement: float  # the share of sampled rows that have that width
    has_wanted: bool

    def first_row_end(self) -> int:
        """The line on which the header ends, or the first row if there is no header."""
        return self.skip + (not any(self.header))

    def is_convincing(self) -> bool:
        """Whether to see a table in a file whose name promises none: lines of prose have commas too."""
        is_wide = len(self.header) > (2 if self.dialect.spaced else 1)
        names = [name for name in self.header if name.strip()]
        is_marked = self.dialect.separator == "\t" or 2 * sum(map(is_phrase, names)) <= len(names) > 0
        return self.has_wanted or (is_wide and is_marked and self.agreement > 0.8)


def find_layout(source: Source, wanted: str | None) -> Layout:
    """Parse the file's start with each separator, and keep the one that makes the best table."""
    hint = EXCEL_HINT.match(source.sample)
    lines = io.StringIO(source.sample, newline="").readlines()
    if len(source.sample) >= HEAD_BYTES - 1 and len(lines) > 2:
        lines.pop()  # cut short
    if hint:
        layout = try_dialect(lines[1:] or [""], choose_dialect(lines[1:], hint[1]), wanted)
        return replace(layout, skip=layout.skip + 1, agreement=1)
    single = try_dialect(lines, Dialect(NO_SEPARATOR), wanted)
    layouts = [try_dialect(lines, choose_dialect(lines, separator), wanted) for separator in SEPARATORS]
    tables = [layout for layout in layouts if is_table(layout, single)]
    return max(tables, key=lambda t: (t.has_wanted, round(t.agreement, 1), -t.skip), default=single)


def choose_dialect(lines: list[str], separator: str) -> Dialect:
    trimmed = (line.rstrip(f"{separator} \r\n") for line in lines[:SAMPLE_ROWS])
    split = [line for line in trimmed if separator in line]
    spaced = bool(split) and all(
        line.count(separator) == line.count(f"{separator} ") for line in (split[0], split[-1])
    )
    return Dialect(separator, quoted=separator != "\t" or not has_bare_quotes(lines), spaced=spaced)


def has_bare_quotes(lines: Iterable[str]) -> bool:
    """Whether this is the kind of TSV that quotes nothing: a row a line, and quotes that are just text."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines if line.strip()]
    if rows and rows[-1][-1].startswith('"') and rows[-1][-1].count('"') % 2:
        rows.pop()  # it may go on in a line that is not here
    cells = (cell.strip() for row in rows for cell in row if '"' in cell)
    return len(set(map(len, rows))) == 1 and not all(map(QUOTED_FIELD.fullmatch, cells))


def try_dialect(lines: list[str], dialect: Dialect, wanted: str | None) -> Layout:
    reader = dialect.reader(lines, strict=False)
    rows, starts = [], [0]
    for row in islice(reader, SAMPLE_ROWS):
        rows.append(row or [""])
        starts.append(reader.line_num)
    first, header = find_header(rows, wanted)
    widths = Counter(len(row) for row in rows[first:] if filled_cells(row))
    width, count = widths.most_common(1)[0] if widths else (len(header), 0)
    if not any(header) or filled_cells(header[width:]) or count < 0.9 * widths.total():
        width = len(header)
    has_wanted = wanted is not None and fold(wanted) in map(fold, header)
    above = sum(1 for row in rows[:first] if filled_cells(row)) - 1
    agreement = widths[width] / widths.total() if widths[width] >= max(1, above) else 0
    return Layout(dialect, header, starts[first], width, agreement, has_wanted)


def is_table(layout: Layout, single: Layout) -> bool:
    """Whether the separators divide columns, and are not the punctuation of a single column."""
    if len(layout.header) < 2:
        return False
    if layout.has_wanted or single.has_wanted:
        return layout.has_wanted and (not single.has_wanted or layout.agreement > 0.9)
    starts_at_top = (
        layout.first_row_end() <= single.first_row_end() or layout.dialect.separator in single.header[0]
    )
    if layout.dialect.spaced:  # as in prose
        is_names = all(0 < len(name.split()) < 3 for name in layout.header)
        return starts_at_top and is_names and layout.agreement > 0.9
    return starts_at_top or layout.agreement > 0.6
