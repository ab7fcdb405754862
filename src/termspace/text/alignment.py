"""Finding the pieces of a rewritten text in the original.

An array of spans has a row of a start and an end for each item. "Origins" have one for each character.
"""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

import numpy as np

from termspace.engine.strings import offsets_of
from termspace.support.arrays import Int64s

#: Noncharacters, which no text should hold, around the number of a piece of HTML.
_LABEL = re.compile("\ufdd0([0-9]+)\ufdd1")
_HTML_PIECE = re.compile(
    r"""<(script|style)[\s>].*?(?:</\1|\Z)[^>]*>?|<!--.*?(?:-->|\Z)|<[a-z/!?](?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*>?"""
    r"|(?P<text>&#x[0-9a-f]+;?|&#[0-9]+;?|&[a-z0-9]+;?|[^<&\s]+|[<&])",
    re.DOTALL | re.IGNORECASE,
)
_WORD = re.compile(r"\w+|\S")


def origins_of_pieces(spans: Int64s, sizes: Int64s) -> Int64s:
    """Piece i came from `spans[i]` and has `sizes[i]` characters. If it kept its length, each keeps its place."""
    origins = spans.repeat(sizes, axis=0)
    same = (spans[:, 1] - spans[:, 0] == sizes).repeat(sizes)
    places = (origins[:, 0] + np.arange(len(origins)) - offsets_of(sizes)[:-1].repeat(sizes))[same]
    origins[same, 0], origins[same, 1] = places, places + 1
    return origins


def traced_back(spans: Int64s, origins: Int64s) -> Int64s:
    """Spans of a rewritten text, as spans of the text that its characters came from."""
    if not len(origins):
        return np.zeros_like(spans)
    starts, ends = (
        origins[:, 0].take(spans[:, 0], mode="clip"),
        origins[:, 1].take(spans[:, 1] - 1, mode="clip"),
    )
    return np.column_stack([starts, np.maximum(starts, ends)])


def visible_text(page: str, read: Callable[[str], str]) -> tuple[str, Int64s]:
    """What `read` makes of a page, but for white space, and its origins.

    The parser reports no positions. So each piece of text gets a label, which passes through the parser with it.
    """
    spans: list[tuple[int, int]] = []

    def label(match: re.Match[str]) -> str:
        if not match["text"]:
            return match[0]
        spans.append(match.span())
        return f"\ufdd0{len(spans) - 1}\ufdd1{match[0]}"

    parts = _LABEL.split(read(_HTML_PIECE.sub(label, page.replace("\ufdd0", "\ufdd2"))))
    pieces = [piece.rstrip() for piece in parts[2::2]]
    found = np.array([spans[min(int(number), len(spans) - 1)] for number in parts[1::2]], np.int64).reshape(
        -1, 2
    )
    # The white space after a piece is at its end.
    spans_and_gaps = found[:, [0, 1, 1, 1]].reshape(-1, 2)
    sizes = [(len(piece), len(part) - len(piece)) for piece, part in zip(pieces, parts[2::2], strict=True)]
    return "".join(parts[2::2]), origins_of_pieces(spans_and_gaps, np.array(sizes, np.int64).ravel())


def locate(pieces: list[str], text: str) -> Int64s:
    """The span of each piece, given in order. Some text may be missing from them, and a few may be changed."""
    spans, at = [], 0
    for piece in pieces:
        start = text.find(piece, at) if piece.strip() else at
        if start < 0:
            return _locate_changed(pieces, text)
        if text[at:start].strip() and text[start - 1].isalnum():  # A whole word is likelier than a part.
            whole = re.compile(rf"(?<!\w){re.escape(piece)}(?!\w)").search(text, start, start + 1000)
            start = whole.start() if whole else start
        at = start + (len(piece) if piece.strip() else 0)
        spans.append((start, at))
    return np.array(spans, np.int64).reshape(-1, 2)


def _locate_changed(pieces: list[str], text: str) -> Int64s:
    """Match their words as a diff does. A word that was changed gets the place of what it replaced."""
    written = list(_WORD.finditer(text))
    words = [_WORD.findall(piece.lower()) for piece in pieces]
    matcher = SequenceMatcher(
        None, [word[0].lower() for word in written], [word for some in words for word in some]
    )
    places = []
    for _, first, last, start, end in matcher.get_opcodes():
        if last - first == end - start:
            places += [word.span() for word in written[first:last]]
        else:
            left = written[first].start() if first < len(written) else len(text)
            places += [(left, written[last - 1].end() if last > first else left)] * (end - start)
    edges = offsets_of(np.array(list(map(len, words))))
    return traced_back(np.column_stack([edges[:-1], edges[1:]]), np.array(places, np.int64).reshape(-1, 2))
