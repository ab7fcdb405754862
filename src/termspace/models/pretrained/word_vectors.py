"""The files of word2vec, GloVe and fastText. In the text ones, each line has a word and then its numbers."""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from termspace.counts.totals import Totals
from termspace.engine.strings import Strings
from termspace.files.streams import InputFile, open_text
from termspace.models.dense.layer import Layer
from termspace.models.pretrained.binary_vectors import is_binary, read_binary, whole_characters
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import LARGEST_WEIGHT, Floats
from termspace.support.checks import check_whole
from termspace.text.analyzer import Analyzer

_HEADER = re.compile(r"([0-9]{1,12}) +([1-9][0-9]{0,8})")
_NUMBER = re.compile(r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|inf)", re.IGNORECASE)
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_NUMBERS_AT_A_TIME = 1 << 20


class _Line(NamedTuple):
    number: int
    text: str


def read_vectors(path: str | os.PathLike[str], analyzer: Analyzer, limit: int | None) -> Layer:
    """A layer that sums the vectors of a text's terms."""
    file, limit = InputFile(path), None if limit is None else check_whole("limit", limit)
    words, vectors = read_binary(file, limit) if is_binary(file) else _read_text(path, limit)
    if not words:
        raise ValueError(f"{path} holds no word vectors.")
    rows = _rows_by_term(words, analyzer)
    terms = sorted(rows)
    counter = TfIdf(analyzer, idf=None, norm=None).frozen_with(Totals.unseen(Strings.of(terms), 1))
    names = [f"dimension {number}" for number in range(vectors.shape[1])]
    return Layer(counter, names, vectors[[rows[term] for term in terms]], np.zeros(len(names), np.float32))


def _rows_by_term(words: list[str], analyzer: Analyzer) -> dict[str, int]:
    """A term takes the vector of the word spelled as it is, or else of the first that becomes it ("Paris")."""
    counts = analyzer.count(words)
    whole = np.flatnonzero(counts.totals.kinds > 0)
    matrix, found, terms = counts.matrix[:, whole], counts.totals.terms[whole].to_list(), list(words)
    for row in np.flatnonzero(matrix.sum(axis=1) == 1).tolist():
        terms[row] = found[matrix.indices[matrix.indptr[row]]]
    latest_first = range(len(words) - 1, -1, -1)
    exact = {words[row]: row for row in latest_first if words[row] == terms[row]}
    return {terms[row]: row for row in latest_first} | exact


def _read_text(path: str | os.PathLike[str], limit: int | None) -> tuple[list[str], Floats]:
    words: list[str] = []
    blocks, count = [], 0
    with open_text(path, "utf-8", "surrogateescape") as file:  # Bad bytes are found with their line.
        stripped = (_Line(n, line.replace("\t", " ").strip(" \r\n")) for n, line in enumerate(file, 1))
        lines: Iterator[_Line] = (line for line in stripped if line.text)
        first = next(lines, _Line(1, "0 1"))
        if header := _HEADER.fullmatch(first.text):
            promised, width = map(int, header.groups())
        else:
            promised, width, lines = None, max(1, len(_fields(first)) - 1), chain([first], lines)
        lines = islice(lines, limit)
        while block := list(islice(lines, 1 + _NUMBERS_AT_A_TIME // width)):
            count += len(block)
            try:
                named, vectors = _parse([line.text for line in block], width)
            except ValueError:
                named, vectors = _parse_with_care(block, width, path)
            words += named
            blocks.append(vectors)
    if promised not in (None, count) and count != limit:
        raise ValueError(f"Line {first.number} of {path} promises {promised:,} words, but {count:,} follow.")
    return words, np.concatenate(blocks or [np.zeros((0, width), np.float32)])


def _parse(lines: list[str], width: int) -> tuple[list[str], Floats]:
    words, _, numbers = zip(*(line.partition(" ") for line in lines), strict=True)
    if not all(map(str.strip, numbers)) or _BAD_BYTE.search("".join(words)):
        raise ValueError("no numbers, or no word")
    vectors = np.loadtxt(numbers, np.float32, comments=None, ndmin=2)
    if vectors.shape != (len(lines), width) or not (np.abs(vectors) < LARGEST_WEIGHT).all():
        raise ValueError("other numbers")
    return list(words), vectors


def _parse_with_care(
    lines: list[_Line], width: int, path: str | os.PathLike[str]
) -> tuple[list[str], Floats]:
    """Line by line, to name a broken one, and to read GloVe's few words that hold a space."""
    words, vectors = [], [np.zeros((0, width), np.float32)]
    for line in lines:
        fields = _fields(line)
        if _BAD_BYTE.search(line.text):
            if _is_cut(fields[0]):
                continue
            raise ValueError(
                f"Line {line.number} of {path} is not UTF-8 text. Save the vectors in UTF-8. Of fastText's "
                "files, take the .vec and not the .bin."
            )
        try:
            if len(fields) <= width or (len(fields) > width + 1 and _NUMBER.fullmatch(fields[-width - 1])):
                raise ValueError
            vectors.append(_parse([" ".join(["word", *fields[-width:]])], width)[1])
        except ValueError:
            raise ValueError(
                f"Line {line.number} of {path} is not a word and {width} finite numbers: {line.text[:50]!r}. "
                "Expected the text format of word2vec, GloVe or fastText."
            ) from None
        words.append(" ".join(fields[:-width]))
    return words, np.concatenate(vectors)


def _is_cut(word: str) -> bool:
    """Whether it ends within a character. After plain ASCII, that could as well be "café" in Latin-1."""
    data = word.encode(errors="surrogateescape")
    whole = whole_characters(data)
    return whole is not None and whole != data and not whole.isascii()


def _fields(line: _Line) -> list[str]:
    return list(filter(None, line.text.split(" ")))
