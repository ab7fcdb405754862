"""The passage of a text that best shows why it matched."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import regex

from termspace.engine.strings import Strings
from termspace.search.queries import QueryReader
from termspace.search.syntax import Query
from termspace.text.matching import SlotLookup
from termspace.text.patterns import WILDCARD

_SENTENCE_START = regex.compile(r"(?r)[.!?]\s+|[。！？\n]\s*")
_SPACE, _LAST_SPACE = regex.compile(r"\s+"), regex.compile(r"(?r)(?<!\s)\s")
_CHARACTER_START = regex.compile(r"(?<!\u200d)[^\p{M}\u200d\p{Emoji_Modifier}]|\Z")


class Snippet(NamedTuple):
    """A passage of a text, with the places where a query matches it.

    Attributes
    ----------
    text : str
        The passage, as it was written. Escape it before you put it in a page.
    matches : list of (int, int)
        The start and end of each match in `text`, in order. They do not overlap.
    start, end : int
        Where the passage stands in the whole text.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.Index("en", keep_texts=True).add(["Two cats slept."]).snippet("cat", 0)
    Snippet(text='Two cats slept.', matches=[(4, 8)], start=0, end=15)
    """

    text: str
    matches: list[tuple[int, int]]
    start: int
    end: int


class _Match(NamedTuple):
    start: int
    end: int
    #: The query's term or wildcard.
    term: str


def best_passage(
    text: str, query: Query, weights: Mapping[str, float], reader: QueryReader, length: int
) -> Snippet:
    """`weights` are those of the query's terms."""
    matches = [] if reader.analyzer.recipe else _matches(text, query, weights, reader)
    first, last = _best_window(text, matches, weights, length)
    start, end = _widened(text, first, last, length)
    marks: list[tuple[int, int]] = []
    for match in matches:
        if match.start < end and match.end > start:
            a, b = max(match.start, start) - start, min(match.end, end) - start
            if marks and a <= marks[-1][1]:
                a, b = marks[-1][0], max(b, marks.pop()[1])
            marks.append((a, b))
    return Snippet(text[start:end], marks, start, end)


def _matches(text: str, query: Query, weights: Mapping[str, float], reader: QueryReader) -> list[_Match]:
    spans = reader.analyzer.spans(text)
    found = [_Match(start, end, term) for term, start, end in spans if term in weights]
    if reader.analyzer.chars:  # Nearly every word shares a few letters with the query.
        found = [match for match in found if not match.term.startswith("q:")] or found
    clauses = reader.parse(
        [[clause for clause in query.clauses if clause.sign != "-" and "*" in clause.text]]
    )[0]
    slots = (slot for clause in clauses for phrase in clause.phrases for slot in phrase)
    if patterns := list({slot.pattern: None for slot in slots if WILDCARD in slot.pattern[1:]}):
        words = reader.folding.spans(text)
        lookup = SlotLookup({pattern: number for number, pattern in enumerate(patterns)})
        for places, numbers in lookup(Strings.of([word for word, _, _ in words])):
            found += [
                _Match(words[at][1], words[at][2], patterns[n]) for at, n in zip(places, numbers, strict=True)
            ]
    found.sort()
    # A function word shows something only beside another match.
    light = reader.function_terms
    beside = {match for pair in pairwise(found) if _are_adjacent(text, *pair) for match in pair}
    return [match for match in found if match.term not in light or match in beside] or found


def _are_adjacent(text: str, one: _Match, other: _Match) -> bool:
    return other.start >= one.end and not text[one.end : other.start].strip()


def _best_window(
    text: str, matches: list[_Match], weights: Mapping[str, float], length: int
) -> tuple[int, int]:
    """Each distinct term counts, and once more for each other term that it directly follows."""
    heaviest, order = max(weights.values(), default=1), {term: place for place, term in enumerate(weights)}
    held: Counter[object] = Counter()
    pairs = [None] + [
        (a.term, b.term)
        if _are_adjacent(text, a, b) and order.get(a.term, -1) < order.get(b.term, len(order))
        else None
        for a, b in pairwise(matches)
    ]
    score, best, window, first = 0.0, 0.0, (0, 0), 0

    def count(key: object, term: str, step: int) -> float:
        held[key] += step
        return step * weights.get(term, heaviest) if key and held[key] == max(step, 0) else 0

    for last, match in enumerate(matches):
        score += count(match.term, match.term, 1) + count(pairs[last], match.term, 1)
        while first < last and match.end - matches[first].start > length:
            gone, first = matches[first].term, first + 1
            score += count(gone, gone, -1) + count(pairs[first], matches[first].term, -1)
        if score > best * (1 + 1e-9):
            best, window = score, (matches[first].start, match.end)
    return window


def _widened(text: str, first: int, last: int, length: int) -> tuple[int, int]:
    """At most `length` characters around a window: from the start of a sentence if there is room, else of a word."""
    last = min(last, first + length)
    spare = length - (last - first)
    earliest = max(0, first - max(spare // 2, spare - (len(text) - last)))
    if sentence := _SENTENCE_START.search(text, earliest, first) if len(text) > length else None:
        start = sentence.end()
    else:
        space = _SPACE.search(text, earliest - 1, first) if earliest else None
        start = space.end() if space else min(first, _character_start(text, earliest)) if earliest else 0
    end = min(len(text), start + length)
    if end < len(text) and (space := _LAST_SPACE.search(text, max(last, end - 30, start + 1), end + 1)):
        return start, space.start()
    while end > max(last, start + 1) and not _CHARACTER_START.match(text, end):
        end -= 1
    return start, end


def _character_start(text: str, at: int) -> int:
    found = _CHARACTER_START.search(text, at)
    assert found is not None
    return found.start()
