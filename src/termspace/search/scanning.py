"""Counting the terms of texts and listing their words, in one pass."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from termspace.counts.counting import count_all
from termspace.counts.counts import Counts
from termspace.counts.lexicon import StemLookup
from termspace.engine.runtime.memory import new_array
from termspace.engine.runtime.threads import map_threads
from termspace.engine.scan.forms import Batch
from termspace.engine.scan.memo import Memo
from termspace.engine.scan.rows import Rows, renumber
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.ordering import sorted_order
from termspace.engine.strings.table import StringTable
from termspace.search.queries import QueryReader
from termspace.search.words import WordSegment, united
from termspace.support.arrays import Array, Ids
from termspace.text.inputs import Texts
from termspace.text.matching import each_word
from termspace.text.scanner import Recipe, Scanner


@dataclass
class _Job:
    """To `count_all` it is a recipe, whose scanners also put the words of each batch aside."""

    terms: Recipe
    words: Recipe
    #: The number of each batch that waits, by its identity; and by that number, its words.
    waiting: dict[int, int] = field(default_factory=dict)
    done: dict[int, tuple[StringTable, Rows]] = field(default_factory=dict)

    def new_scanner(self, vocabulary: StringTable | None, lookup: StemLookup) -> "_TwinScanner":
        return _TwinScanner(self, self.terms.new_scanner(None, lookup), self.words.new_scanner(None, lookup))

    def numbered(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for number, batch in enumerate(batches):
            self.waiting[id(batch)] = number
            yield batch


class _TwinScanner:
    def __init__(self, job: _Job, terms: Scanner, words: Scanner) -> None:
        self._job, self._terms, self._words = job, terms, words
        self._form_terms, self._form_words = Memo(), Memo()
        self.table = terms.table
        self.kinds: Array = terms.kinds

    @property
    def nbytes(self) -> int:
        return self._terms.nbytes + self._words.nbytes + self._form_words.table.nbytes

    def scan(self, batch: Batch) -> Rows:
        if self._job.terms.terms_stay_in_forms:  # Then each form is cut out and looked up only once.
            forms, offsets = self._job.words.forms(batch)
            memo = self._form_words
            numbers = Rows(offsets, memo.table.intern(forms))
            if memo.learned < len(memo.table):
                new = memo.table.strings(memo.learned)
                memo.learn(self._words.words_of(new))
                self._form_terms.learn(self._terms.terms_in(new), marks=False)
            words, terms = memo.expand(numbers), self._form_terms.expand(numbers)
        else:
            words, terms = self._words.words(batch), self._terms.scan(batch)
        # The copy lets go of the spare room.
        kept = Rows(words.offsets, words.ids.copy())
        self._job.done[self._job.waiting.pop(id(batch))] = self._words.table, kept
        self.kinds = self._terms.kinds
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

    def sort(table: StringTable) -> tuple[Ids, Strings, Strings]:
        order = sorted_order(table.strings())
        words = table.strings()[order].compact()
        return order, words, each_word(words, reader.of_words, counts.totals.lexicon)

    tables = list(dict.fromkeys(table for table, _ in parts))
    orders, own_words, own_terms = zip(*map_threads(sort, tables, n_jobs), strict=True)
    words, places = united(own_words)
    sources = np.empty(len(words), np.int64)
    sources[np.concatenate(places)] = np.arange(sum(map(len, places)))
    numbers = {table: np.empty_like(place) for table, place in zip(tables, places, strict=True)}
    for table, order, place in zip(tables, orders, places, strict=True):
        numbers[table][order] = place

    offsets = offsets_of(np.concatenate([np.diff(rows.offsets) for _, rows in parts]))
    starts = offsets_of(np.array([len(rows.ids) for _, rows in parts])).tolist()
    ids = new_array((starts.pop(),), np.int32, zeros=False)

    def write(work: tuple[int, tuple[StringTable, Rows]]) -> None:
        start, (table, rows) = work
        ids[start : start + len(rows.ids)] = renumber(rows, numbers[table]).ids

    parts.reverse()  # Each is freed once it is written, so that the ids are not in memory twice.
    map_threads(write, ((start, parts.pop()) for start in starts), n_jobs)
    return counts, WordSegment(words, Strings.concatenated(own_terms)[sources], Rows(offsets, ids))
