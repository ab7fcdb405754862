"""Counting texts on several threads: with every term that they hold, or with a fixed vocabulary."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, Protocol, TypeVar

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.lexicon import Lexicon, StemLookup
from termspace.counts.totals import Totals, merge
from termspace.engine.runtime.memory import grown
from termspace.engine.runtime.threads import map_threads, stream_threads
from termspace.engine.scan.forms import Batch
from termspace.engine.scan.rows import Rows, renumber_into
from termspace.engine.sparse.counting import Block, RowCounter, add_totals, as_matrix, assemble, sorted_totals
from termspace.engine.sparse.weighting import Weighting
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Array, Ids
from termspace.support.progress import report_progress

Result = TypeVar("Result")
#: A scanner is kept for the next call up to this size, which makes small calls quick.
KEPT_BYTES = 4 << 20
#: Unknown words pile up in a long stream. A scanner of this size starts afresh.
MOST_SCANNER_BYTES = 128 << 20
#: So many terms are sorted sooner than threads are started and joined.
_FEW_TERMS = 12_000
#: Sees counts that are not kept. It is called with each batch's number of texts, in order; what it returns
#: is called on a thread, with the batch's source (one thread at a time has each) and counts.
Observer = Callable[[int], Callable[[object, Block], None]]


class Columns(Protocol):
    """What a scanner needs of a fixed vocabulary: the id of each term, or -1."""

    def find(self, strings: Strings, prefix: bytes = b"") -> Ids: ...


class Scanning(Protocol):
    """What counting needs of a scanner. The rules about terms are in `text/`."""

    table: StringTable
    kinds: Array

    @property
    def nbytes(self) -> int: ...

    def scan(self, batch: Batch) -> Rows: ...


class Scannable(Protocol):
    """What counting needs of a recipe."""

    def new_scanner(self, vocabulary: Columns | None, lookup: StemLookup) -> Scanning: ...


@dataclass(frozen=True, eq=False)
class CountedBatches:
    """Counted texts whose matrix is not built yet, so that pruning and weighting cost no extra pass."""

    totals: Totals
    blocks: list[Block]
    #: For each source of a `Observer`, the place in `totals` of each of its ids.
    places: dict[Any, Ids] = field(default_factory=dict)
    #: The tables grew full, and some batches may not have been read.
    stopped_early: bool = False

    def matrix(
        self,
        columns: Ids | None,
        width: int,
        weighting: Weighting | None = None,
        n_jobs: int | None = None,
        *,
        last_use: bool = False,
    ) -> csr_array:
        """The matrix in which term i of `totals` is column `columns[i]` (-1: left out; None: i).

        At the `last_use`, the blocks are freed while it is built.
        """
        blocks = list(self.blocks)
        if last_use:
            self.blocks.clear()
        if columns is not None:
            maps = {id(block.columns): block.columns for block in blocks}
            through = {key: columns if first is None else columns[first] for key, first in maps.items()}
            blocks = [block._replace(columns=through[id(block.columns)]) for block in blocks]
        return assemble(blocks, width, weighting, n_jobs, lossless=columns is None)


class _Learner:
    """A scanner, with the totals of the texts that it has counted."""

    def __init__(self, scanner: Scanning) -> None:
        self.scanner = scanner
        self.n_texts = 0
        self._sums = np.zeros((0, 2), np.int64)
        self._row_counter = RowCounter()

    def count(self, batch: Batch, kept: bool) -> Block:
        terms = self.scanner.scan(batch)
        self._sums = grown(self._sums, len(self.scanner.table))
        block = self._row_counter(terms, len(self.scanner.table), kept=kept)
        add_totals(block.ids, block.counts, self._sums)
        self.n_texts += block.height
        return block

    def finish(self) -> tuple[Totals, Ids]:
        """The sorted totals, and the place in them of each id."""
        strings, kinds, sums = self.scanner.table.strings(), self.scanner.kinds, self._sums
        del self.scanner, self._sums, self._row_counter  # The tables are freed before sorting needs room.
        terms, (df, counts), kinds, ranks = sorted_totals(strings, sums, kinds)
        return Totals(terms, self.n_texts, df, counts, kinds), ranks


def count_all(
    recipe: Scannable,
    batches: Iterable[Batch],
    n_jobs: int | None,
    *,
    keep_rows: bool = True,
    lexicon: Lexicon | None = None,
    observer: Observer | None = None,
    most_bytes: int | None = None,
) -> CountedBatches:
    """Count every term, or stop when the tables have `most_bytes`. Only `keep_rows` takes room for each text."""
    lookup = StemLookup(lexicon or Lexicon(), learns=True)
    idle: list[_Learner] = []
    sizes: dict[int, int] = {}

    def is_full() -> bool:
        return most_bytes is not None and sum(list(sizes.values())) > most_bytes

    def count(job: tuple[Batch, Any]) -> tuple[_Learner, Block] | None:
        batch, watch = job
        learner = take_idle(idle) or _Learner(recipe.new_scanner(None, lookup))
        block = learner.count(batch, keep_rows)
        if watch:
            watch(learner, block)
        sizes[id(learner)] = learner.scanner.nbytes
        idle.append(learner)
        return (learner, block) if keep_rows else None

    def jobs() -> Iterator[tuple[Batch, Any]]:
        n_texts = 0
        for batch in batches:
            n_texts += batch.height
            report_progress(f"Counting: {n_texts:,} texts")
            yield batch, observer and observer(batch.height)
            if is_full():
                return

    counted = list(filter(None, stream_threads(count, jobs(), n_jobs)))
    if not idle:
        return CountedBatches(Totals.unseen(Strings.of([])), [])
    if sum(len(learner.scanner.table) for learner in idle) < _FEW_TERMS:
        n_jobs = 1
    parts, ranks = zip(*map_threads(_Learner.finish, idle, n_jobs), strict=True)
    totals, places = merge(parts, n_jobs)
    columns = dict(zip(idle, ranks, strict=True)) if keep_rows or observer else {}
    for ids, place in zip(columns.values(), places, strict=False):
        renumber_into(ids, place, ids)
    blocks = [block._replace(columns=columns[learner]) for learner, block in counted]
    return CountedBatches(replace(totals, lexicon=lookup.lexicon), blocks, columns, is_full())


class VocabularyCounter:
    """Counts the terms of a fixed vocabulary. Safe to use from several threads."""

    def __init__(
        self, recipe: Scannable, terms: Strings | StringTable, lexicon: Lexicon | None = None
    ) -> None:
        self.table = terms if isinstance(terms, StringTable) else StringTable.of(terms)
        self._recipe = recipe
        self._lookup = StemLookup(lexicon or Lexicon(), learns=False)
        self._idle: list[tuple[Scanning, RowCounter]] = []

    def map(
        self,
        then: Callable[[Block], Result],
        batches: Iterable[Batch],
        n_jobs: int | None,
        *,
        kept: bool = False,
    ) -> Iterator[Result]:
        """Count each batch, and call `then` on its block, on the same thread. Say if blocks are `kept`."""
        try:
            yield from stream_threads(
                lambda batch: then(self._count(batch, kept, MOST_SCANNER_BYTES)), batches, n_jobs
            )
        finally:
            for scanner, row_counter in take_all_idle(self._idle):
                if scanner.nbytes < KEPT_BYTES:
                    row_counter.release()
                    self._idle.append((scanner, row_counter))

    def matrix(self, batches: Iterable[Batch], weighting: Weighting | None, n_jobs: int | None) -> csr_array:
        batches = iter(batches)
        first = list(islice(batches, 2))
        if len(first) == 1:  # A query, say: it needs no threads, and its block is the matrix.
            return as_matrix(self._count(first[0], False, KEPT_BYTES), len(self.table), weighting)
        blocks = list(self.map(lambda block: block, chain(first, batches), n_jobs, kept=True))
        return assemble(blocks, len(self.table), weighting, n_jobs)

    def _count(self, batch: Batch, kept: bool, most_bytes: int) -> Block:
        scanner, row_counter = take_idle(self._idle) or (
            self._recipe.new_scanner(self.table, self._lookup),
            RowCounter(),
        )
        block = row_counter(scanner.scan(batch), len(self.table), kept=kept)
        if scanner.nbytes < most_bytes:
            self._idle.append((scanner, row_counter))
        return block


def take_idle(idle: list[Result]) -> Result | None:
    """One step, and so needs no lock. What an error leaves half-updated is never put back."""
    try:
        return idle.pop()
    except IndexError:
        return None


def take_all_idle(idle: list[Result]) -> list[Result]:
    """Those that no other thread takes meanwhile."""
    return [worker for _ in range(len(idle)) if (worker := take_idle(idle)) is not None]
