"""Cutting a corpus into pieces that can be read apart, and that have exactly its rows between them.

A line may start inside a quoted field, and nothing near it need say so. So each stretch of a CSV file is scanned
for both cases, by whoever will read it, and the answers are chained from the start of the file.
"""

import codecs
import copy
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from termspace.files.corpus import Corpus
from termspace.files.formats.delimited import Delimited, tidy_rows_end
from termspace.files.formats.parquet import Parquet
from termspace.files.formats.plain import Lines
from termspace.files.formats.records import JsonLines
from termspace.files.formats.stacked import Stacked
from termspace.files.streams import BLOCK_BYTES, BrokenLineError, InputFile

Item = TypeVar("Item")
#: Whether a line starts inside a quoted field. None: the quotes are such that no cut is safe.
Inside = bool | None

LEAST_PIECE_BYTES, MOST_PIECE_BYTES = 1 << 20, 128 << 20
#: So much of a file's end is read here, to find its last row.
_TAIL_BYTES = 1 << 16


def split(corpus: Corpus, readers: int, run: Callable[[Any, list[Any]], Iterable[Any]]) -> list[Corpus]:
    """Pieces that keep so many readers busy, or the corpus whole. `run` is their `map`."""
    whole = corpus._table
    tables: list[Any] = [part.table for part in whole.parts] if isinstance(whole, Stacked) else [whole]
    if not all(
        isinstance(t, Delimited | JsonLines | Lines | Parquet) and not t.file.is_spooled for t in tables
    ):
        return [corpus]
    sizes = list(map(_sizes, tables))
    total = sum(map(sum, sizes))
    count = readers * (total // (readers * MOST_PIECE_BYTES) + 1)
    size = max(LEAST_PIECE_BYTES, total // count + 1)
    stretches = [_stretches(table, size) for table in tables]
    scans = iter(run(Stretch.scan, [each for own in stretches for each in own if each.separator]))
    pieces: list[tuple[int, Any]] = []
    for table, own_sizes, own in zip(tables, sizes, stretches, strict=True):
        if isinstance(table, Parquet):
            runs = _runs(list(zip(own_sizes, range(len(own_sizes)), strict=True)), size)
            cut = [(sum(own_sizes[g] for g in groups), _changed(table, groups=groups)) for groups in runs]
        else:
            cut = _cut(table, _row_starts(own, scans))
        pieces += [(weight, (table, piece)) for weight, piece in cut or [(sum(own_sizes), _changed(table))]]
    if not isinstance(whole, Stacked):
        return [_with_table(corpus, piece) for _, (_, piece) in pieces]
    parts = {part.table: part for part in whole.parts}
    stacks = ([parts[table]._replace(table=piece) for table, piece in run] for run in _runs(pieces, size))
    return [_with_table(corpus, _changed(whole, parts=stack)) for stack in stacks]


def version(path: Path) -> tuple[int, int]:
    """What changes with a file's content."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class Stretch(NamedTuple):
    """Whole lines of a file. There is a `separator` if it has quoted fields."""

    path: Path
    start: int
    stop: int
    separator: str | None

    def scan(self) -> dict[Inside, Inside]:
        """The state at its end, for each at its start."""
        ends: dict[Inside, Inside] = {False: False, True: True, None: None}
        with _opened(self.path, self.start, self.stop) as file:
            while block := file.read(BLOCK_BYTES) + file.readline():
                # The two cases soon agree, and then a block is scanned once.
                after = {state: self._after(block, state) for state in set(ends.values())}
                ends = {first: after[state] for first, state in ends.items()}
        return ends

    def first_row(self, inside: Inside) -> int:
        """Where the first row starts, or else `stop`."""
        with _opened(self.path, self.start, self.stop) as file:
            start = self.start
            while inside is not False and (line := file.readline()):
                start, inside = start + len(line), self._after(line, inside)
        return start

    def _after(self, lines: bytes, inside: Inside) -> Inside:
        if inside is None or b'"' not in lines:
            return inside
        lines, separator = b'"' * inside + lines, str(self.separator)
        if (end := tidy_rows_end(lines, separator)) is not None:
            return end < len(lines)
        if (
            separator == "\t"
        ):  # There a stray quote may mean that all are text, which is judged block by block.
            return None
        # A quote opens a field only at its start. Elsewhere it is text.
        within = b"[^%s\r\n]" % re.escape(separator.encode())
        closed = b'(?:[^"]++|(?<=%s)"|"(?:[^"]++|"")*+")*+' % within
        return not re.fullmatch(closed, lines)


class FileSpan(InputFile):
    """Some rows of a file, as a file of their own. Errors give the line in the whole."""

    def __init__(self, whole: InputFile, start: int, stop: int) -> None:
        super().__init__(whole.path)
        self.name, self.encoding = whole.name, whole.encoding
        self.whole, self.start, self.stop, self.version = whole, start, stop, version(whole.path)

    @contextmanager
    def open_bytes(self) -> Iterator[io.BufferedIOBase]:
        if version(self.path) != self.version:
            raise ValueError(f"{self.name} has changed since it was cut into parts. Start again.")
        with _opened(self.path, self.start, self.stop) as file:
            yield file

    def locate(self, error: BrokenLineError | UnicodeDecodeError, position: int) -> ValueError:
        with FileSpan(self.whole, 0, self.start).open_utf8() as read:
            before = sum(map(len, iter(lambda: read(BLOCK_BYTES), b"")))
        return self.whole.locate(error, before + position)


class _Window(io.RawIOBase):
    def __init__(self, file: io.FileIO, stop: int) -> None:
        self._file, self._stop = file, stop

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        return self._file.readinto(memoryview(buffer)[: self._stop - self._file.tell()])


@contextmanager
def _opened(path: Path, start: int, stop: int) -> Iterator[io.BufferedIOBase]:
    with path.open("rb", buffering=0) as file:
        file.seek(start)
        yield io.BufferedReader(_Window(file, stop))


def _sizes(table: Any) -> list[int]:
    """The bytes of each row group of a Parquet file, or of the whole of another."""
    if not isinstance(table, Parquet):
        return [table.file.path.stat().st_size]
    with table.open() as parquet:
        return [parquet.metadata.row_group(group).total_byte_size for group in range(parquet.num_row_groups)]


def _runs(items: list[tuple[int, Item]], size: int) -> list[list[Item]]:
    """Neighbours whose sizes add up to about `size`."""
    numbered, done = [], 0
    for weight, item in items:
        numbered.append(((done + weight // 2) // size, item))
        done += weight
    return [[item for _, item in run] for _, run in groupby(numbered, lambda pair: pair[0])]


def _stretches(table: Any, size: int) -> list[Stretch]:
    """The lines below the header, or none if the file is better or safer left whole. The last is its tail."""
    path, end = table.file.path, table.file.path.stat().st_size
    dialect = table.layout.dialect if isinstance(table, Delimited) else None
    if isinstance(table, Parquet) or end <= size or (dialect and dialect.spaced):
        return []
    if not _keeps_ascii(table.encoding):
        return []
    with path.open("rb") as file:
        head, skipped = file.read(BLOCK_BYTES), table.layout.header.lines_above_data if dialect else 0
        text = head.removeprefix(codecs.BOM_UTF8) if table.encoding == "utf-8" else head
        lines = text.splitlines(keepends=True)
        if (
            head.startswith(b"\x1f\x8b")
            or len(lines) <= skipped
            or lines[skipped].startswith(codecs.BOM_UTF8)
        ):
            return []
        starts = [len(head) - sum(map(len, lines[skipped:]))]
        count = -(-end // size)
        for place in (*(end * number // count for number in range(1, count)), end - _TAIL_BYTES):
            if place > starts[-1]:
                file.seek(place)
                if file.readline(size).endswith(b"\n") and file.tell() < end:
                    starts.append(file.tell())
    separator = dialect.separator if dialect and dialect.quoted else None
    return [Stretch(path, *span, separator) for span in pairwise([*starts, end])]


def _keeps_ascii(encoding: str) -> bool:
    """Whether an ASCII byte always means its own character, as in UTF-8 and the code pages of one byte."""
    decode = codecs.getincrementaldecoder(encoding)("replace").decode
    characters = (decode(bytes([byte])) for byte in range(256))
    return encoding == "utf-8" or all(
        character == chr(byte) if byte < 128 else not character.isascii()
        for byte, character in enumerate(characters)
    )


def _row_starts(stretches: list[Stretch], scans: Iterator[dict[Inside, Inside]]) -> list[int]:
    """Where the first row of each stretch starts, if it has one."""
    states: list[Inside] = [False]
    for stretch in stretches:
        states.append(next(scans)[states[-1]] if stretch.separator else False)
    if states.pop() is not False:
        return []
    starts = []
    for stretch, inside in zip(stretches, states, strict=True):
        with _opened(stretch.path, start := stretch.first_row(inside), stretch.stop) as file:
            # Reading would drop a byte-order mark at the start of a piece.
            if file.read(len(codecs.BOM_UTF8)) not in (b"", codecs.BOM_UTF8):
                starts.append(start)
    return starts


def _cut(table: Any, starts: list[int]) -> list[tuple[int, Any]]:
    """The size and the table of each piece."""
    end, file = table.file.path.stat().st_size, _changed(table).file

    def piece(start: int, stop: int) -> Any:
        part = _changed(table, file=FileSpan(file, start, stop), ends_file=stop == end)
        part.may_end_in_totals &= part.ends_file
        if isinstance(table, Delimited):
            part.layout = replace(table.layout, header=replace(table.layout.header, lines_above_data=0))
        return part

    # Blank lines and totals are left out only at the end of the file, so the last piece must hold the last row.
    while len(starts) > 1:
        last = piece(starts[-1], end)
        last.skipped_lines, last.on_skip = table.skipped_lines, table.on_skip
        if sum(len(column) for (column,) in last.batches([0])):
            break
        starts.pop()
    if len(starts) > 1 and starts[-1] > end - _TAIL_BYTES:
        starts.pop()
    return [(stop - start, piece(start, stop)) for start, stop in pairwise([*starts, end])]


def _changed(table: Any, **changes: Any) -> Any:
    """A copy that is light to send, and that tells no listener."""
    twin = copy.copy(table)
    twin.on_skip, twin.skipped_lines = None, {}
    if hasattr(twin, "file"):
        twin.file = copy.copy(twin.file)
        twin.file.forget_start()
    vars(twin).update(changes)
    return twin


def _with_table(corpus: Corpus, table: Any) -> Corpus:
    return Corpus(corpus.name, [], table, is_html=corpus.is_html, has_columns=corpus.has_columns)
