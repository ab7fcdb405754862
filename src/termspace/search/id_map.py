"""The ids of an index's texts."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np

from termspace.support.arrays import Array, Flags, Int64s

Id = str | int
MOST_TEXTS = 2**31 - 1


def listed_ids(ids: Any) -> list[Id]:
    """Any column of ids, as Python's own strings and integers."""
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise TypeError(f"ids must be a list of ids; got {ids!r:.60}. For a single one, pass [id].")
    if hasattr(ids, "columns") and getattr(ids, "ndim", 2) == 2:
        raise TypeError("ids must be a list of ids, and not a table. Pass one of its columns.")
    method = next((name for name in ("to_pylist", "to_list", "tolist") if hasattr(ids, name)), None)
    listed: list[Any] = getattr(ids, method)() if method else list(ids)
    if set(map(type, listed)) <= {str, int}:
        return listed
    for place, one in enumerate(listed):
        if not isinstance(one, str | Integral) or isinstance(one, bool):
            raise TypeError(
                f"An id must be a string or a whole number, but id {place} is {one!r:.60}. "
                "Convert the ids with str() or int()."
            )
    return [str(one) if isinstance(one, str) else int(one) for one in listed]


class IdMap:
    """The id of each row. A removed text keeps its row until `compacted`."""

    def __init__(self, ids: list[Id], next_id: int) -> None:
        self.n_rows = len(ids)
        self.next_id = next_id
        self.n_removed = 0
        self._ids: Array = np.array(ids, object)
        self._present: Flags = np.ones(len(ids), np.bool_)

    def __len__(self) -> int:
        return self.n_rows - self.n_removed

    @property
    def ids(self) -> Array:
        return self._ids[: self.n_rows]

    @property
    def present(self) -> Flags:
        return self._present[: self.n_rows]

    @cached_property
    def rows(self) -> dict[Id, int]:
        """The row of each present id. Only those who name ids pay for it."""
        return dict(zip(self.ids.tolist(), range(self.n_rows), strict=True))

    def listed(self) -> list[Id]:
        return list(self.ids[self.present])

    def check_new(self, ids: list[Id]) -> None:
        if len(set(ids)) < len(ids):
            raise ValueError(
                f"The id {Counter(ids).most_common(1)[0][0]!r} is repeated. Each text needs its own."
            )
        for taken in filter(self.rows.__contains__, ids) if ids and self.n_rows else ():
            raise ValueError(
                f"The id {taken!r} is already in the index. To replace its text, remove it first."
            )

    def extend(self, ids: list[Id] | None, count: int) -> None:
        """Enter `count` more texts, under ids that passed `check_new`, or else the next numbers."""
        first = self.n_rows
        if ids is not None and len(ids) != count:
            raise ValueError(f"There are {count:,} texts but {len(ids):,} ids. Give one id for each text.")
        if first + count > MOST_TEXTS:
            raise ValueError(f"An index holds at most {MOST_TEXTS:,} texts. Split them among several.")
        largest = max((one for one in ids or () if isinstance(one, int)), default=-1)
        ids = list(range(self.next_id, self.next_id + count)) if ids is None else ids
        if first + count > len(self._ids):  # The room doubles, so adding one at a time stays linear.
            room = 0, max(first, count)
            self._ids, self._present = np.pad(self.ids, room), np.pad(self.present, room)
        self._ids[first : first + count], self._present[first : first + count] = ids, True
        self.n_rows += count
        self.next_id = max(self.next_id + count, largest + 1)
        if "rows" in vars(self):
            self.rows.update(zip(ids, range(first, first + count), strict=True))

    def find(self, ids: list[Id]) -> Int64s:
        try:
            return np.fromiter(map(self.rows.__getitem__, ids), np.int64, len(ids))
        except KeyError as error:
            raise ValueError(f"The id {error} is not in the index. Its ids_ lists those that are.") from None

    def remove(self, ids: list[Id]) -> None:
        ids = list(dict.fromkeys(ids))
        self._present[self.find(ids)] = False
        self.n_removed += len(ids)
        for one in ids:
            del self.rows[one]

    def compacted(self) -> "IdMap":
        return IdMap(self.listed(), self.next_id)

    def to_state(self) -> dict[str, Any]:
        """Numbers are saved as an array, which opens faster than JSON."""
        ids: Any = self.listed()
        numbers = set(map(type, ids)) == {int} and min(ids) >= 0 and self.next_id < 2**63
        return {"ids": np.array(ids, np.int64) if numbers else ids, "next": self.next_id}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(listed_ids(state["ids"]), int(state["next"]))
