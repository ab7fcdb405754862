"""A file, gzipped or not and in any encoding, as a stream of text or of UTF-8 blocks."""

import codecs
import gzip
import io
import os
import re
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar

from termspace.engine.runtime.memory import keep_freed_memory
from termspace.support.errors import Option, OptionError

Parsed = TypeVar("Parsed")

BLOCK_BYTES = 2 << 20
HEAD_BYTES = 1 << 18
MAX_ROW_BYTES = 512 << 20
# chardet scores no more than this. Given more, it would take UTF-8 with a bad byte further down for a code page.
EVIDENCE_BYTES = 16 << 10
ASCII = bytes(range(128))
SEEMS_ASCII = re.compile(rb"\0|\x1b\$")  # UTF-16 and ISO-2022 need no byte above 127


class BrokenLineError(ValueError):
    """A fault in a block, `offset` bytes in. `InputFile.parse` turns that into a line of the file."""

    def __init__(self, offset: int, *cause: str | Option) -> None:
        super().__init__(*cause)
        self.offset = offset


class InputFile:
    """A file that can be read again and again, and what to call it in messages."""

    def __init__(self, path: str | os.PathLike[str], encoding: str | None = None) -> None:
        self.name = os.fspath(path)
        self.path = (path if isinstance(path, Path) else Path(path)).expanduser().absolute()
        self.suffix = os.path.splitext(self.path.name.lower().removesuffix(".gz"))[1]
        self.given_encoding = encoding
        self.is_spooled = False

    @classmethod
    def spool(cls, stream: IO[bytes], name: str, encoding: str | None) -> "InputFile":
        """Keep what can be read only once in a private temporary file, for as long as the result lives."""
        with tempfile.NamedTemporaryFile(prefix="termspace-", delete=False) as copy:
            spooled = cls(copy.name, encoding)
            weakref.finalize(spooled, spooled.path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy, BLOCK_BYTES)
        spooled.name, spooled.is_spooled = name, True
        return spooled

    @contextmanager
    def open_bytes(self) -> Iterator[io.BufferedIOBase]:
        try:
            with self.path.open("rb") as file:
                yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{self.name} is a damaged or truncated gzip file. Get it again.") from error

    @contextmanager
    def open_text(self, errors: str = "strict") -> Iterator[IO[str]]:
        """The text, without a byte-order mark and with its line ends as they are."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        try:
            with self.open_bytes() as file:
                yield io.TextIOWrapper(file, encoding, errors, newline="")  # type: ignore[type-var]
        except UnicodeError as error:
            raise self.undecodable(self.name) from error

    @cached_property
    def head(self) -> bytes:
        with self.open_bytes() as file:
            return file.read(HEAD_BYTES)

    @cached_property
    def sample(self) -> str:
        """The start of the text, for sniffing."""
        with self.open_text("replace") as file:
            return file.read(HEAD_BYTES).removeprefix("\ufeff")

    def forget_start(self) -> None:
        """Free `head` and `sample`, which add up over thousands of files."""
        for name in ("head", "sample"):
            vars(self).pop(name, None)

    @cached_property
    def encoding(self) -> str:
        with self.open_bytes() as file:
            return self.find_encoding(file)

    def read_text(self) -> str:
        """The whole text, without a byte-order mark. It opens the file once, which counts in a large folder."""
        with self.open_bytes() as file:
            content = file.read()
        if "encoding" not in vars(self):
            self.encoding = self.find_encoding(io.BytesIO(content))
        try:
            return content.decode(self.encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise self.undecodable(self.name) from error

    def find_encoding(self, file: io.BufferedIOBase) -> str:
        name = self.given_encoding or detect_encoding(file)
        if name is None:
            cause = f"{self.name} does not look like text, a workbook or Parquet."
            raise OptionError(f"{cause} Save it as CSV; or, if it is text, give ", Option("encoding"), ".")
        try:
            "".encode(name)
        except LookupError:
            raise OptionError(Option("encoding", name), " is unknown. Try utf-8, cp1252 or utf-16.") from None
        return codecs.lookup(name).name.removesuffix("-sig")

    def undecodable(self, place: str) -> OptionError:
        cause = f"{place} is not valid {self.encoding}."
        return OptionError(
            f"{cause} Mend it, or give the file's own, such as ", Option("encoding", "cp1252"), "."
        )

    @contextmanager
    def open_utf8(self) -> Iterator[Callable[[int], bytes]]:
        """A function that reads the text as UTF-8. Bad bytes stay bad, for a parser to find their line."""
        if self.encoding == "utf-8":
            with self.open_bytes() as file:
                yield file.read
        else:
            with self.open_text("surrogateescape") as text:
                yield lambda size: text.read(size).encode("utf-8", "surrogatepass")

    def parse(self, parser: Callable[[bytes, bool], tuple[Parsed, int]], skip: int = 0) -> Iterator[Parsed]:
        """Run `parser(block, is_last)` on blocks of whole lines, from `skip` lines in.

        It returns its result and how many bytes it used. The others start the next block.
        """
        keep_freed_memory()
        with self.open_utf8() as read:
            start = read(len(codecs.BOM_UTF8))
            pending = start.removeprefix(codecs.BOM_UTF8)
            position = len(start) - len(pending)
            while True:
                wanted = max(BLOCK_BYTES, len(pending))  # doubling keeps one huge row linear
                more = read(wanted)
                is_last = len(more) < wanted
                pending += more
                end = len(pending) if is_last else last_line_end(pending)
                if skip:
                    above = [len(line) for line in pending[:end].splitlines(keepends=True)[:skip]]
                    skip, size = skip - len(above), sum(above)
                    pending, end, position = pending[size:], end - size, position + size
                try:
                    parsed, used = parser(pending[:end], is_last)
                    if len(pending) - used > MAX_ROW_BYTES:
                        cause = f"starts a row of over {MAX_ROW_BYTES >> 20} MB. Is a quote left open?"
                        raise BrokenLineError(used, cause)
                except (BrokenLineError, UnicodeDecodeError) as error:
                    raise self.locate(error, position) from None
                yield parsed
                if is_last:
                    return
                position += used
                pending = pending[used:]

    def locate(self, error: BrokenLineError | UnicodeDecodeError, position: int) -> ValueError:
        """Name the line of an error. Lines are counted only now, so that reading does not pay for it."""
        position += error.offset if isinstance(error, BrokenLineError) else error.start
        line, before = 1, b""
        with self.open_utf8() as read:
            while position > 0 and (block := read(BLOCK_BYTES)[:position]):
                line += block.count(b"\n") + block.count(b"\r") - (before + block).count(b"\r\n")
                position -= len(block)
                before = block[-1:]
        place = f"Line {line} of {self.name}"
        if isinstance(error, UnicodeDecodeError):
            return self.undecodable(place)
        return (OptionError if len(error.args) > 1 else ValueError)(
            f"{place} {error.args[0]}", *error.args[1:]
        )


@contextmanager
def open_text(
    path: str | os.PathLike[str], encoding: str | None = None, errors: str = "strict"
) -> Iterator[IO[str]]:
    """Open a text file, gzipped or not. Its encoding is detected unless it is given."""
    with InputFile(path, encoding).open_text(errors) as file:
        yield file


def detect_encoding(file: io.BufferedIOBase) -> str | None:
    """Plain ASCII says nothing of what follows it, so the sample is the first block with more in it."""
    import chardet

    blocks = islice(iter(lambda: file.read(HEAD_BYTES), b""), 128)
    sample = next((b for b in blocks if not b.isascii() or SEEMS_ASCII.search(b, 0, 4096)), b"")
    end = len(sample) - len(sample.lstrip(ASCII)) + EVIDENCE_BYTES
    sample += file.read(EVIDENCE_BYTES + 1) if sample else b""  # so that chardet knows when it cuts
    return chardet.detect(sample, prefer_superset=True, compat_names=False, max_bytes=end)["encoding"]


def last_line_end(data: bytes) -> int:
    """Where the last whole line ends. A final CR may be half of a CRLF."""
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
