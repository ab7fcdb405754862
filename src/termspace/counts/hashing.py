"""Counting with no vocabulary, into the columns that the terms' hashes give."""

from collections.abc import Iterable

from termspace.counts.counting import (
    KEPT_BYTES,
    MOST_SCANNER_BYTES,
    Scannable,
    Scanning,
    take_all_idle,
    take_idle,
)
from termspace.counts.lexicon import Lexicon, StemLookup
from termspace.engine.runtime.memory import keep_freed_memory
from termspace.engine.runtime.threads import map_threads
from termspace.engine.scan.forms import Batch
from termspace.engine.sparse.counting import Block
from termspace.engine.sparse.hashing import HashedColumns, add_by_column


class HashCounter:
    """Counts terms into `width` columns. Safe to use from several threads."""

    def __init__(self, recipe: Scannable, width: int) -> None:
        keep_freed_memory()
        self._recipe, self._columns = recipe, HashedColumns(width)
        self._idle: list[Scanning] = []

    def blocks(self, batches: Iterable[Batch], *, signed: bool) -> list[Block]:
        """Each batch's sums. If `signed`, half of all terms count as -1, so that collisions tend to cancel."""
        try:
            return map_threads(lambda batch: self._count(batch, signed), batches, None)
        finally:
            self._idle += [scanner for scanner in take_all_idle(self._idle) if scanner.nbytes < KEPT_BYTES]

    def _count(self, batch: Batch, signed: bool) -> Block:
        scanner = take_idle(self._idle) or self._recipe.new_scanner(
            self._columns, StemLookup(Lexicon(), learns=False)
        )
        block = add_by_column(scanner.scan(batch), signed=signed)
        if scanner.nbytes < MOST_SCANNER_BYTES:
            self._idle.append(scanner)
        return block
