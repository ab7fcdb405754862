"""The ids of an index's texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from numbers import Integral
from typing import Any, Self

import numpy as np

from termspace.search.segments import Segments
from termspace.support.arrays import Array, Flags, Int64s
from termspace.support.columns import column_values
from termspace.support.sharing import cached_property

Id = str | int

MOST_TEXTS = 2**31 - 1


def listed_ids(ids: Any) -> list[Id]:
    """Any column of ids, as Python's own strings and integers."""
    if isinstance(ids, str | bytes | Integral):
        raise TypeError(f"ids must be a list of ids; got {ids!r:.60}. For a single one, pass [id].")
    listed = list(ids if isinstance(ids, dict) else column_values(ids, "ids"))
    if set(map(type, listed)) <= {str, int}:
        return listed
    for place, one in enumerate(listed):
        if not isinstance(one, str | Integral) or isinstance(one, bool):
            raise TypeError(
                f"An id must be a string or a whole number, but id {place} is {one!r:.60}. "
                "Convert the ids to one of those, or choose others."
            )
    return [str(one) if isinstance(one, str) else int(one) for one in listed]


def check_distinct(ids: list[Id]) -> None:
    if len(set(ids)) < len(ids):
        raise ValueError(
            f"The id {Counter(ids).most_common(1)[0][0]!r} is repeated. Each text needs its own."
        )


class IdSegment:
    def __init__(self, ids: Array) -> None:
        self.ids = ids

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def rows(self) -> dict[Id, int]:
        """The last row of each id. Only those who name ids pay for it."""
        return dict(zip(self.ids.tolist(), range(len(self)), strict=True))

    @classmethod
    def joined(cls, segments: Sequence[Self]) -> Self:
        return cls(np.concatenate([segment.ids for segment in segments]))

    def only(self, kept: Flags) -> Self:
        return type(self)(self.ids[kept])


@dataclass(frozen=True, eq=False)
class IdMap:
    """The id of each row. A removed text keeps its row until `compacted`."""

    ids: Segments[IdSegment]
    present: Flags
    next_id: int = 0
    n_removed: int = 0

    @classmethod
    def of(cls, ids: list[Id], next_id: int = 0) -> Self:
        segments = [IdSegment(np.array(ids, object))] if ids else []
        return cls(Segments(*segments), np.ones(len(ids), np.bool_), next_id)

    def __len__(self) -> int:
        return len(self.present) - self.n_removed

    def at(self, rows: Int64s) -> Array:
        """The ids of some rows."""
        if not self.ids.segments:
            return np.empty(0, object)
        head, *others = self.ids.segments
        found, first = head.ids.take(rows, mode="clip"), len(head)
        for segment in others:
            if not len(later := (rows >= first).nonzero()[0]):
                break
            found[later] = segment.ids.take(rows[later] - first, mode="clip")
            first += len(segment)
        return found

    def listed(self) -> list[Id]:
        return list(self.at(np.flatnonzero(self.present)))

    def rows_of(self, ids: Sequence[Any]) -> Int64s:
        """The row of each id, or -1 if it is not present."""
        rows, first = np.full(len(ids), -1), 0
        for segment in self.ids.segments if ids else ():  # An id that came back is in a later row.
            found = np.fromiter(map(segment.rows.get, ids, repeat(-1)), np.int64, len(ids))
            np.add(found, first, out=rows, where=found >= 0)
            first += len(segment)
        return np.where(self.present[rows], rows, -1) if first else rows

    def find(self, ids: list[Id]) -> Int64s:
        """The rows of ids that must be present."""
        rows = self.rows_of(ids)
        if rows.min(initial=0) < 0:
            raise ValueError(
                f"The id {ids[rows.argmin()]!r} is not in the index. Its ids_ lists those that are."
            )
        return rows

    def check_new(self, ids: list[Id]) -> None:
        check_distinct(ids)
        for taken in np.flatnonzero(self.rows_of(ids) >= 0):
            raise ValueError(
                f"The id {ids[taken]!r} is already in the index. To replace its text, use upsert."
            )

    def plus(self, ids: list[Id] | None, count: int) -> Self:
        """With `count` more texts, under these new ids or else the next numbers."""
        if ids is not None and len(ids) != count:
            raise ValueError(f"There are {count:,} texts but {len(ids):,} ids. Give one id for each text.")
        if len(self.present) + count > MOST_TEXTS:
            raise ValueError(f"An index holds at most {MOST_TEXTS:,} texts. Split them among several.")
        if not count:
            return self
        largest = max((one for one in ids or () if isinstance(one, int)), default=-1)
        new = IdSegment(np.array(ids or range(self.next_id, self.next_id + count), object))
        present = np.concatenate([self.present, np.ones(count, np.bool_)])
        next_id = max(self.next_id + count, largest + 1)
        return replace(self, ids=self.ids.plus(new).tidied(), present=present, next_id=next_id)

    def without(self, rows: Int64s) -> Self:
        present = self.present.copy()
        present[rows] = False
        return replace(self, present=present, n_removed=self.n_removed + len(rows))

    def compacted(self) -> Self:
        return type(self)(self.ids.compacted(self.present), np.ones(len(self), np.bool_), self.next_id)

    def to_tree(self) -> dict[str, Any]:
        """Numbers are saved as an array, which opens faster than JSON."""
        ids: Any = self.listed()
        numbers = set(map(type, ids)) == {int} and min(ids) >= 0 and self.next_id < 2**63
        return {"ids": np.array(ids, np.int64) if numbers else ids, "next": self.next_id}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        return cls.of(listed_ids(tree["ids"]), int(tree["next"]))
