"""Counting with no vocabulary, into the columns that the terms' hashes give."""

from collections.abc import Iterable

import numpy as np

from termspace.counts.counting import (
    KEPT_BYTES,
    MOST_SCANNER_BYTES,
    Scannable,
    Scanning,
    take_all_idle,
    take_idle,
)
from termspace.counts.lexicon import Lexicon, StemLookup
from termspace.engine.runtime.memory import grown
from termspace.engine.runtime.threads import map_threads
from termspace.engine.scan.forms import Batch
from termspace.engine.sparse.counting import Block
from termspace.engine.sparse.hashing import add_by_column, signed_columns


class _Hasher:
    """A scanner, with the signed column of each term that it has met, so that each is hashed once."""

    def __init__(self, scanner: Scanning, width: int) -> None:
        self.scanner = scanner
        self._width = width
        self._codes, self._hashed = np.zeros(0, np.uint32), 0

    def count(self, batch: Batch, signed: bool) -> Block:
        terms = self.scanner.scan(batch)
        if new := self.scanner.table.strings(self._hashed):
            self._codes = grown(self._codes, self._hashed + len(new))
            signed_columns(new, self._width, self._codes[self._hashed :])
            self._hashed += len(new)
        return add_by_column(terms, self._codes, signed=signed)


class HashCounter:
    """Counts terms into `width` columns. Safe to use from several threads."""

    def __init__(self, recipe: Scannable, width: int) -> None:
        self._recipe, self._width = recipe, width
        self._idle: list[_Hasher] = []

    def blocks(self, batches: Iterable[Batch], *, signed: bool) -> list[Block]:
        """Each batch's sums. If `signed`, half of all terms count as -1, so that collisions tend to cancel."""
        try:
            return map_threads(lambda batch: self._count(batch, signed), batches, None)
        finally:
            for hasher in take_all_idle(self._idle):
                if hasher.scanner.nbytes < KEPT_BYTES:
                    self._idle.append(hasher)

    def _count(self, batch: Batch, signed: bool) -> Block:
        hasher = take_idle(self._idle) or _Hasher(
            self._recipe.new_scanner(None, StemLookup(Lexicon(), learns=False)), self._width
        )
        block = hasher.count(batch, signed)
        if hasher.scanner.nbytes < MOST_SCANNER_BYTES:
            self._idle.append(hasher)
        return block
