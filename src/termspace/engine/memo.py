"""Working something out once for each distinct string."""

import numpy as np

from termspace.engine.arrays import Ids, Offsets
from termspace.engine.rows import SPARE, Rows, expand, grown
from termspace.engine.table import StringTable


class Memo:
    """A row of ids for each string of `table`. Intern strings, `learn` the new ones, then `expand`."""

    def __init__(self) -> None:
        self.table = StringTable()
        self.learned = 0
        self._longest = 0
        self._offsets: Offsets = np.zeros(1, np.int64)
        self._ids: Ids = np.zeros(SPARE, np.int32)

    def learn(self, meanings: Rows) -> None:
        """Remember the rows of the next strings."""
        first, used = self.learned, self._offsets[self.learned]
        self.learned += len(meanings.offsets) - 1
        self._offsets = grown(self._offsets, self.learned + 1)
        self._ids = grown(self._ids, used + len(meanings.ids) + SPARE)
        np.add(meanings.offsets, used, out=self._offsets[first : self.learned + 1])
        self._ids[used : used + len(meanings.ids)] = meanings.ids
        self._longest = max(self._longest, int(np.diff(meanings.offsets).max(initial=0)))

    def expand(self, rows: Rows) -> Rows:
        """Replace the number of each string by its row."""
        return expand(rows, Rows(self._offsets, self._ids), self._longest)
