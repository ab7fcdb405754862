"""word2vec's binary format: a line with two sizes, then each word, a space and its float32 numbers."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from termspace.files.streams import BLOCK_BYTES, InputFile
from termspace.support.arrays import LARGEST_WEIGHT, Floats

_START = re.compile(rb"([0-9]{1,12}) +([1-9][0-9]{0,4}) *\r?\n\s*\S+[ \t]")
_TEXT_NUMBERS = re.compile(rb"[ \t]*[-+.0-9][ \t!-~]*(?:[\r\n]|\Z)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_LONGEST_WORD = 1 << 16


def is_binary(file: InputFile) -> bool:
    """Whether the first word is followed by bytes that are no line of numbers, and no text either."""
    start = _START.match(file.head) if file.path.is_file() else None  # A pipe cannot be read twice.
    if not start:
        return False
    width, rest = int(start[2]), file.head[start.end() :]
    line = _TEXT_NUMBERS.match(rest)
    if line and len(line[0].split()) >= width:
        return False
    return bool(_CONTROL.search(rest[:4096])) or whole_characters(rest[: 4 * width]) != rest[: 4 * width]


def whole_characters(data: bytes) -> bytes | None:
    """UTF-8 without the character that its end cuts in two, if any. None if it is not UTF-8."""
    try:
        return data[: codecs.utf_8_decode(data, "strict", False)[1]]
    except UnicodeDecodeError:
        return None


def read_binary(file: InputFile, limit: int | None) -> tuple[list[str], Floats]:
    """The words and their vectors, but for any word that word2vec cut in the middle of a character."""
    promised, width = map(int, file.head.split(maxsplit=2)[:2])
    words, numbers, count = [], bytearray(), 0
    for count, (word, row) in enumerate(islice(_records(file, width), limit), 1):
        whole = whole_characters(word)
        if whole is None:
            raise ValueError(
                f"Word {count:,} of {file.name} is not UTF-8: {word[:30]!r}. The file is damaged, or its words "
                "have another encoding."
            )
        if whole == word:
            words.append(word.decode())
            numbers += row
    if count not in (promised, limit):
        raise ValueError(f"Line 1 of {file.name} promises {promised:,} words, but {count:,} follow.")
    vectors = np.frombuffer(numbers, "<f4").reshape(-1, width)
    sound = (vectors.max(axis=1) < LARGEST_WEIGHT) & (vectors.min(axis=1) > -LARGEST_WEIGHT)
    if not sound.all():
        raise ValueError(
            f"In {file.name}, {words[sound.argmin()][:50]!r} does not have {width} finite numbers."
        )
    return words, vectors


def _records(file: InputFile, width: int) -> Iterator[tuple[bytes, bytes]]:
    with file.open_bytes() as stream:
        stream.readline()
        pending = b""
        while len(pending) <= _LONGEST_WORD + 4 * width and (block := stream.read(BLOCK_BYTES)):
            pending, at = pending + block, 0
            while 0 <= (space := pending.find(b" ", at)) < len(pending) - 4 * width:
                end = space + 1 + 4 * width
                # Some programs end each record with a line break, and some do not.
                yield pending[at:space].lstrip(b"\n"), pending[space + 1 : end]
                at = end
            pending = pending[at:]
    if pending.strip():
        raise ValueError(
            f"{file.name} is cut short or damaged: {pending[:30]!r} does not start a word and {width} numbers."
        )
