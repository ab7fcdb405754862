"""How a delimited file is laid out: its separator, its quoting and where its table starts."""

import importlib.util
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from termspace.files.columns import is_phrase
from termspace.files.header import SAMPLE_ROWS, Header, HeaderHints, find_header, is_filled
from termspace.files.streams import HEAD_BYTES, MAX_ROW_BYTES, InputFile

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\x1f"  # for one column, whose commas are part of its texts
QUOTED_FIELD = re.compile(r'"(?:[^"]++|"")*+"')
EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
#: How `write_delimited` starts a file: a byte-order mark, quoted names and CRLF.
OUR_START = re.compile(rb'\xef\xbb\xbf"(?:[^"]++|"")*+"(?:([,\t])"(?:[^"]++|"")*+")*\r\n')
#: Other programs start files so too. Only under a first name like ours is nothing left to guess.
OUR_NAME = re.compile(rb'\xef\xbb\xbf"[a-z_]+"')


def private_csv_module() -> Any:
    """A second instance of Python's parser, whose limit on a field's size is not the host program's."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2 * MAX_ROW_BYTES)
    return module


csv = private_csv_module()


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False  # a space follows each separator

    def reader(self, lines: Iterable[str], *, strict: bool) -> Any:
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=self.separator, quoting=quoting, skipinitialspace=self.spaced, strict=strict
        )


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: Header
    width: int  # of most rows; the header's differs where only one of them ends in a separator
    agreement: float  # the share of sampled rows that have that width
    starts_with_numbers: bool  # as every full row does whose first column holds ids or dates
    is_declared: bool = False  # the user or the file says what the separator is
    is_ours: bool = False

    def is_convincing(self, *, is_text: bool) -> bool:
        """Whether to see a table in a file whose name promises none, or promises text: prose has commas too."""
        names, is_spaced = self.header.names, self.dialect.spaced
        if self.header.is_over_numbers:
            has_names = not is_spaced or all(len(name.split()) == 1 for name in names)
        else:
            has_names = bool(names) and not (is_text or is_spaced or any(map(is_phrase, names)))
        return self.width > 1 and self.agreement > 0.8 and (has_names or self.dialect.separator == "\t")


def find_layout(file: InputFile, hints: HeaderHints, separator: str | None) -> Layout:
    """Parse the file's start with each separator, and keep the one that makes the best table."""
    lines = io.StringIO(file.sample, newline="").readlines()
    if len(file.sample) >= HEAD_BYTES - 1 and len(lines) > 2:
        lines.pop()  # cut short
    ours = OUR_NAME.match(file.head) and OUR_START.match(file.head)
    if ours and separator in (None, own := (ours[1] or b",").decode()):
        hints = replace(hints, line=True) if hints.line is None else hints
        return replace(try_dialect(lines, Dialect(own), hints), is_declared=True, is_ours=True)
    if excel := EXCEL_HINT.match(file.sample):
        lines[0], separator = "\n", separator or excel[1]
    if separator:
        layout = try_dialect(lines, choose_dialect(lines, separator), hints)
        above = max(layout.header.lines_above_data, bool(excel))
        return replace(layout, header=replace(layout.header, lines_above_data=above), is_declared=True)
    single = try_dialect(lines, Dialect(NO_SEPARATOR), hints)
    found = [mark for mark in SEPARATORS if mark in file.sample]
    layouts = [try_dialect(lines, choose_dialect(lines, mark), hints) for mark in found]
    return max(
        (layout for layout in layouts if is_table(layout, single)),
        key=lambda t: (
            t.header.is_named,
            round(t.agreement, 1),
            t.header.is_over_numbers,
            -len(t.header.skipped_lines),
        ),
        default=single,
    )


def choose_dialect(lines: list[str], separator: str) -> Dialect:
    trimmed = (line.rstrip(f"{separator} \r\n") for line in lines[:SAMPLE_ROWS])
    split = [line for line in trimmed if separator in line and not QUOTED_FIELD.fullmatch(line)]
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


def try_dialect(lines: list[str], dialect: Dialect, hints: HeaderHints) -> Layout:
    reader = dialect.reader(lines, strict=False)
    rows, starts = [], [1]
    for row in islice(reader, SAMPLE_ROWS + (hints.line or 0)):
        rows.append(row or [""])
        starts.append(reader.line_num + 1)
    header = find_header(rows, starts, hints)
    body = [row for row in rows[starts.index(header.lines_above_data + 1) :] if is_filled(row)]
    widths = Counter(map(len, body))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    if header.rows and (is_filled(header.names[width:]) or widths[width] < 0.9 * len(body)):
        width = len(header.names)
    numbers = [any(map(str.isdigit, row[0])) and not is_phrase(row[0]) for row in body if len(row) >= width]
    return Layout(dialect, header, width, widths[width] / max(1, len(body)), bool(numbers) and all(numbers))


def is_table(layout: Layout, single: Layout) -> bool:
    """Whether the separators divide columns, and are not the punctuation of a single column."""
    header = layout.header
    if (len(header.names) or layout.width) < 2:
        return False
    if header.is_named or single.header.is_named:
        return header.is_named and (not single.header.is_named or layout.agreement > 0.9)
    if header.is_over_numbers and (len(header.skipped_lines) < 3 or layout.agreement > 0.6):
        return True
    if layout.dialect.spaced:  # as in prose
        is_names = bool(header.rows) and all(0 < len(name.split()) < 3 for name in header.names)
        return is_names and not header.skipped_lines and layout.agreement > 0.9
    if not header.rows:
        return layout.agreement > 0.6 and (layout.starts_with_numbers or not header.skipped_lines)
    return not header.skipped_lines or layout.agreement > 0.6
