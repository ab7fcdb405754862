"""The words of an index's texts in order, as they were written: its positions."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.lexicon import Lexicon
from termspace.engine.linalg.products import read_only
from termspace.engine.scan.matches import MARKS
from termspace.engine.scan.rows import ALSO, GAP, Rows, renumber, without
from termspace.engine.search.signatures import signatures_of
from termspace.engine.sparse.row_order import sorted_rows
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.ordering import union
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Flags, Ids, Int64s, Keys, Offsets
from termspace.support.sharing import cached_property
from termspace.text.analyzer import Analyzer
from termspace.text.matching import SlotLookup, each_word
from termspace.text.tokens import Tokens

_SAMPLE_SIZE = 1 << 21


class WordSegment:
    """Rows of ids into `words`, with the marks of `Tokens`. Word i has the term `terms[i]`, or else ""."""

    def __init__(
        self, words: Strings, terms: Strings, rows: Rows, *, in_order: bool = True, is_written: bool = True
    ) -> None:
        self.words, self.terms, self.in_order, self.is_written = words, terms, in_order, is_written
        self.rows = Rows(read_only(rows.offsets, np.int64), read_only(rows.ids, np.int32))
        self._idle: list[Ids] = []
        self._folded: Strings | None = None
        self._signatures: Keys | None = None

    @classmethod
    def of_terms(cls, terms: Strings, matrix: csr_array) -> Self:
        """What stands in for the words where there are no positions."""
        return cls(terms, terms, Rows(matrix.indptr, matrix.indices), in_order=False, is_written=False)

    @classmethod
    def of_tokens(cls, tokens: Tokens, analyzer: Analyzer, lexicon: Lexicon) -> Self:
        """From the words as they were written, and the rules that make terms of them."""
        return cls(
            tokens.strings, each_word(tokens.strings, analyzer, lexicon), Rows(tokens.offsets, tokens.ids)
        )

    def as_tokens(self, analyzer: Analyzer, lexicon: Lexicon) -> Tokens:
        """What an analyzer that cuts texts at the same places would have read."""
        words, rows = (
            each_word(self.words, analyzer, lexicon),
            Rows(self.rows.offsets.copy(), self.rows.ids.copy()),
        )
        renumber(rows, np.where(words.ends > words.starts, np.arange(len(words)), GAP).astype(np.int32))
        if analyzer.compounds != "both":
            is_mark = rows.ids == ALSO
            rows = without(rows, is_mark | np.roll(is_mark, 1))
        return Tokens(analyzer, words, rows, lexicon)

    def __len__(self) -> int:
        return len(self.rows.offsets) - 1

    @cached_property
    def table(self) -> StringTable:
        return StringTable.of(self.words)

    @cached_property
    def variants(self) -> tuple[StringTable, Rows]:
        """The distinct terms, and the words that have each."""
        table = StringTable(len(self.terms))
        numbers = table.intern(self.terms)
        order = numbers.argsort(kind="stable").astype(np.int32)
        return table, Rows(offsets_of(np.bincount(numbers)), order)

    def signatures(self, n_jobs: int | None) -> Keys:
        """They are made for the first phrase."""
        if self._signatures is None:
            self._signatures = signatures_of(self.rows, self.variants[0].find(self.terms), n_jobs)
        return self._signatures

    def commonest(self, count: int) -> Strings:
        """At most so many words, by their frequency in an even sample of the rows' ids."""
        ids = self.rows.ids
        counts = self._count(ids[:: 1 + len(ids) // _SAMPLE_SIZE])
        return self.words[np.argpartition(-counts, count)[:count]] if count < len(counts) else self.words

    def fitting(self, patterns: list[str], folding: Analyzer) -> list[Ids]:
        """The words that fit each wildcard or written word, once `folding` has evened out their spelling."""
        if self._folded is None:
            self._folded = each_word(self.words, folding) if self.is_written else self.words
        lookup = SlotLookup({pattern: number for number, pattern in enumerate(patterns)})
        pairs = [(np.zeros(0, np.int64), np.zeros(0, np.int32)), *lookup(self._folded)]
        words, numbers = (np.concatenate(column) for column in zip(*pairs, strict=True))
        cuts = np.cumsum(np.bincount(numbers, minlength=len(patterns)))[:-1]
        return np.split(words[np.argsort(numbers, kind="stable")].astype(np.int32), cuts)

    def held(self, present: Flags) -> Flags:
        """Whether each word is in one of the present rows."""
        if present.all():
            return np.ones(len(self.words), np.bool_)
        return self._occurrences > self._count(
            self.rows.ids[places_in(self.rows.offsets, np.flatnonzero(~present))]
        )

    def borrow(self) -> Ids:
        """A zeroed cell for each mark and word. `give_back` takes it, if it is zeroed again."""
        try:
            return self._idle.pop()
        except IndexError:
            return np.zeros(MARKS + len(self.words), np.int32)

    def give_back(self, cells: Ids) -> None:
        self._idle.append(cells)

    @classmethod
    def joined(cls, segments: Sequence[Self]) -> Self:
        words, terms, places = united([s.words for s in segments], [s.terms for s in segments])
        ids = np.concatenate([segment.rows.ids for segment in segments])
        offsets = offsets_of(np.concatenate([np.diff(segment.rows.offsets) for segment in segments]))
        start = 0
        for segment, numbers in zip(segments, places, strict=True):
            renumber(Rows(offsets, ids[start : (start := start + len(segment.rows.ids))]), numbers)
        return cls(words, terms, Rows(offsets, ids), in_order=all(s.in_order for s in segments))

    def only(self, kept: Flags) -> Self:
        sizes = np.diff(self.rows.offsets)
        rows = Rows(offsets_of(sizes[kept]), self.rows.ids[kept.repeat(sizes)])
        used = self._count(rows.ids) > 0
        renumber(rows, np.cumsum(used, dtype=np.int32) - 1)
        return type(self)(
            self.words[used].compact(), self.terms[used].compact(), rows, in_order=self.in_order
        )

    def without_order(self) -> Self:
        """Each row's distinct words alphabetically, and then its readings: enough to rank by, but not to read."""
        offsets, ids, size = self.rows.offsets.copy(), self.rows.ids.copy(), len(self.words)
        ids[1:][(ids[:-1] == ALSO) & (ids[1:] >= 0)] += size
        rows = sorted_rows(offsets, ids, np.ones(len(ids), np.int32), 2 * size)
        readings = np.flatnonzero(rows.ids >= size)
        rows.ids[readings] -= size
        marked = Rows(rows.offsets + readings.searchsorted(rows.offsets), np.insert(rows.ids, readings, ALSO))
        return type(self)(self.words, self.terms, marked, in_order=False)

    def to_tree(self) -> dict[str, Any]:
        return {"words": self.words, "terms": self.terms, "in_order": self.in_order} | self.rows._asdict()

    @classmethod
    def from_tree(cls, tree: dict[str, Any], height: int) -> Self:
        words, terms, offsets, ids = (tree[name] for name in ("words", "terms", "offsets", "ids"))
        layout = type(words), type(terms), offsets.dtype, offsets.shape, ids.dtype, ids.ndim
        if not (
            layout == (Strings, Strings, np.int64, (height + 1,), np.int32, 1)
            and len(words) == len(terms)
            and (offsets[0], offsets[-1]) == (0, len(ids))
            and (offsets[1:] >= offsets[:-1]).all()
            and -MARKS <= ids.min(initial=-1) <= ids.max(initial=-1) < len(words)
        ):
            raise ValueError("its positions do not fit its ids and words")
        return cls(words, terms, Rows(offsets, ids), in_order=bool(tree.get("in_order", True)))

    @cached_property
    def _occurrences(self) -> Int64s:
        return self._count(self.rows.ids)

    def _count(self, ids: Ids) -> Int64s:
        counts, block = np.zeros(MARKS + len(self.words), np.int64), 1 << 22
        for start in range(0, len(ids), block):  # bincount makes a copy of twice the size.
            counts += np.bincount(ids[start : start + block] + MARKS, minlength=len(counts))
        return counts[MARKS:]


def places_in(offsets: Offsets, rows: Int64s) -> Int64s:
    """Where the ids of some rows are."""
    starts = offsets[rows]
    sizes = offsets[rows + 1] - starts
    own = offsets_of(sizes)
    places: Int64s = (starts - own[:-1]).repeat(sizes) + np.arange(own[-1])
    return places


def united(tables: Sequence[Strings], terms: Sequence[Strings]) -> tuple[Strings, Strings, list[Ids]]:
    """Of tables in code point order: all their words in that order, their terms, and where each table's are."""
    *earlier, words = tables
    places = [np.arange(len(words), dtype=np.int32)]
    for table in reversed(earlier):  # The large ones come first, and are copied least.
        words, own, others = union(table, words)
        places = [own, *(others[place] for place in places)]
    if not earlier:
        return words, terms[0], places
    sources = np.empty(len(words), np.int64)
    sources[np.concatenate(places)] = np.arange(sum(map(len, places)))
    return words, Strings.concatenated(terms)[sources], places
