"""Counting the terms of texts and listing their words, on several threads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from termspace.counts.counting import Columns, count_all
from termspace.counts.counts import Counts
from termspace.counts.lexicon import StemLookup
from termspace.engine.runtime.memory import new_array
from termspace.engine.runtime.threads import map_threads
from termspace.engine.scan.forms import Batch
from termspace.engine.scan.rows import Rows, renumber
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.ordering import sorted_order
from termspace.search.queries import QueryReader
from termspace.search.twin_scanner import TwinScanner
from termspace.search.words import WordSegment, united
from termspace.support.arrays import Array, Ids
from termspace.text.inputs import Texts
from termspace.text.scanner import Recipe


@dataclass
class _Job:
    """To `count_all` it is a recipe, whose scanners also put the words of each batch aside."""

    terms: Recipe
    words: Recipe
    #: The number of each batch that waits, by its identity; and by that number, its words.
    waiting: dict[int, int] = field(default_factory=dict)
    done: dict[int, tuple[TwinScanner, Rows]] = field(default_factory=dict)

    def new_scanner(self, vocabulary: Columns | None, lookup: StemLookup) -> "_Worker":
        return _Worker(self, TwinScanner(self.terms, self.words, lookup))

    def numbered(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for number, batch in enumerate(batches):
            self.waiting[id(batch)] = number
            yield batch


class _Worker:
    def __init__(self, job: _Job, twin: TwinScanner) -> None:
        self._job, self._twin, self.table = job, twin, twin.terms.table
        self.kinds: Array = twin.terms.kinds

    @property
    def nbytes(self) -> int:
        return self._twin.nbytes

    def scan(self, batch: Batch) -> Rows:
        terms, words = self._twin.scan(batch)
        # The copy lets go of the spare room.
        self._job.done[self._job.waiting.pop(id(batch))] = self._twin, Rows(words.offsets, words.ids.copy())
        self.kinds = self._twin.terms.kinds
        return terms


def count_with_words(texts: Texts, reader: QueryReader, n_jobs: int | None) -> tuple[Counts, WordSegment]:
    """The counts of the texts' terms, and their words as they were written."""
    analyzer = reader.analyzer
    job = _Job(analyzer.rules, reader.written.rules_in_order)
    counted = count_all(job, job.numbered(analyzer.batches(texts)), n_jobs, lexicon=reader.lexicon)
    counts = Counts(
        analyzer, counted.totals, counted.matrix(None, len(counted.totals), None, n_jobs, last_use=True)
    )
    parts = [job.done.pop(number) for number in range(len(job.done))]
    if not parts:
        return counts, WordSegment.of_terms(counts.totals.terms, counts.matrix)

    def sort(twin: TwinScanner) -> tuple[Ids, Strings, Strings]:
        order = sorted_order(words := twin.words.table.strings())
        return order, words[order].compact(), twin.terms_of(order).compact()

    twins = list(dict.fromkeys(twin for twin, _ in parts))
    orders, own_words, own_terms = zip(*map_threads(sort, twins, n_jobs), strict=True)
    words, terms, places = united(own_words, own_terms)
    numbers = {twin: np.empty_like(place) for twin, place in zip(twins, places, strict=True)}
    for twin, order, place in zip(twins, orders, places, strict=True):
        numbers[twin][order] = place

    offsets = offsets_of(np.concatenate([np.diff(rows.offsets) for _, rows in parts]))
    starts = offsets_of(np.array([len(rows.ids) for _, rows in parts])).tolist()
    ids = new_array((starts.pop(),), np.int32, zeros=False)

    def write(work: tuple[int, tuple[TwinScanner, Rows]]) -> None:
        start, (twin, rows) = work
        ids[start : start + len(rows.ids)] = renumber(rows, numbers[twin]).ids

    parts.reverse()  # Each is freed once it is written, so that the ids are not in memory twice.
    map_threads(write, ((start, parts.pop()) for start in starts), n_jobs)
    return counts, WordSegment(words, terms, Rows(offsets, ids))
