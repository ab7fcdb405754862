"""Totals that do not fit in memory: sorted runs on disk, read back as one sorted stream."""

import os
import pickle
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any

from termspace.counts.lexicon import Lexicon
from termspace.counts.totals import Totals, merge
from termspace.engine.strings import Strings

#: So many runs are read at once, a page of each.
_FAN_IN, _PAGE_TERMS = 24, 1 << 13


class Spill:
    """Puts things away in a temporary file, which has no name and so no other writer."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        #: Runs by the number of times that they were merged. A run is the places of its pages.
        self._levels: list[list[list[int]]] = []

    def put(self, value: Any) -> int:
        place = self._file.seek(0, os.SEEK_END)
        pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
        return place

    def get(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)

    def add(self, totals: Totals) -> None:
        """Keep the totals of some texts' terms, for `terms`."""
        self._add_run([replace(totals, n_texts=0, lexicon=Lexicon())], 0)

    def terms(self) -> Iterator[Totals]:
        """The sums of all that was added, a range of terms at a time, in order."""
        return self._merged([run for level in self._levels for run in level])

    def _add_run(self, parts: Iterable[Totals], level: int) -> None:
        pages = (
            part.take(slice(first, first + _PAGE_TERMS))
            for part in parts
            for first in range(0, len(part), _PAGE_TERMS)
        )
        run = [self.put(page) for page in pages]
        if level == len(self._levels):
            self._levels.append([])
        self._levels[level].append(run)
        if len(self._levels[level]) == _FAN_IN:
            runs, self._levels[level] = self._levels[level], []
            self._add_run(self._merged(runs), level + 1)

    def _merged(self, runs: list[list[int]]) -> Iterator[Totals]:
        unread = [run[::-1] for run in runs]
        heads = [Totals.unseen(Strings.of([])) for _ in runs]
        while any(unread) or any(heads):
            for run, pages in enumerate(unread):
                while pages and len(heads[run]) < _PAGE_TERMS // 2 + 1:
                    heads[run] += self.get(pages.pop())
            # No run has an unread term before this one, so the sums up to it are whole.
            lasts = [_term(head, len(head) - 1) for head, pages in zip(heads, unread, strict=True) if pages]
            cuts = [_count_up_to(head, min(lasts)) if lasts else len(head) for head in heads]
            yield merge([head.take(slice(cut)) for head, cut in zip(heads, cuts, strict=True)])[0]
            heads = [head.take(slice(cut, None)) for head, cut in zip(heads, cuts, strict=True)]


def _term(totals: Totals, position: int) -> bytes:
    terms = totals.terms
    return terms.data[terms.starts[position] : terms.ends[position]].tobytes()


def _count_up_to(totals: Totals, last: bytes) -> int:
    return bisect_right(range(len(totals)), last, key=lambda position: _term(totals, position))
