"""What an index keeps of its texts, such as their vectors, and the texts themselves if asked.

All are kept in segments of rows that are joined as they pile up, like the digits of a counter. There are only
ever a few segments, and adding a text does not touch the large ones.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np

from termspace.engine.runtime.threads import row_blocks
from termspace.engine.search.dense_rows import DenseRows
from termspace.engine.search.nearest import Searchable, searchable
from termspace.engine.search.postings import Postings
from termspace.engine.sparse.vectors import stacked
from termspace.engine.strings import Strings, offsets_of
from termspace.support.arrays import Bytes, Flags, Offsets
from termspace.support.sharing import cached_property

_MOST_SEGMENTS = 256
_GROWTH = 4
_BATCH_BYTES = 1 << 19


class Joinable(Protocol):
    def __len__(self) -> int: ...

    @classmethod
    def joined(cls, segments: Sequence[Self]) -> Self: ...

    def only(self, kept: Flags) -> Self: ...


Segment = TypeVar("Segment", bound=Joinable)


class Segments(Generic[Segment]):
    """Consecutive segments of rows. It never changes."""

    def __init__(self, *segments: Segment) -> None:
        self.segments = segments

    def plus(self, segment: Segment) -> "Segments[Segment]":
        return Segments(*(self.tidied() if len(self.segments) >= _MOST_SEGMENTS else self).segments, segment)

    def locate(self, row: int) -> tuple[Segment, int]:
        """The segment that holds a row, and the row's place in it."""
        for segment in self.segments:
            if row < len(segment):
                break
            row -= len(segment)
        return segment, row

    def tidied(self) -> "Segments[Segment]":
        """The same rows, in segments that are each several times as long as all that follow it."""
        if len(self.segments) < 2:
            return self
        later = sum(map(len, self.segments))
        for place, segment in enumerate(self.segments[:-1]):
            later -= len(segment)
            if len(segment) <= _GROWTH * later:
                return Segments(*self.segments[:place], segment.joined(self.segments[place:]))
        return self

    def compacted(self, kept: Flags) -> "Segments[Segment]":
        """The kept rows, in one segment, or in none."""
        if not kept.any():
            return Segments()
        whole = self.segments[0].joined(self.segments) if len(self.segments) > 1 else self.segments[0]
        return Segments(whole if kept.all() else whole.only(kept))


class VectorSegment:
    """Vectors by row and arranged for search. Either form is made from the other when it is needed."""

    def __init__(self, rows: Any) -> None:
        self._height: int = rows.shape[0]
        vars(self)["searchable" if isinstance(rows, Searchable) else "vectors"] = rows

    def __len__(self) -> int:
        return self._height

    @cached_property
    def vectors(self) -> Any:
        return self.searchable.vectors()

    @cached_property
    def searchable(self) -> Searchable:
        return searchable(self.vectors)

    @classmethod
    def joined(cls, segments: Sequence[Self]) -> Self:
        return cls(stacked([segment.vectors for segment in segments]))

    def only(self, kept: Flags) -> Self:
        return type(self)(self.vectors[np.flatnonzero(kept)])

    def to_state(self) -> dict[str, Any]:
        return self.searchable._asdict()

    @classmethod
    def from_state(cls, state: dict[str, Any], shape: tuple[int, int]) -> Self:
        rows: Searchable
        rows = DenseRows(**state) if len(state) == 1 else Postings.typed(*Postings(**state))
        if not rows.is_sound() or rows.shape != shape:
            raise ValueError("its vectors do not fit its ids and terms")
        return cls(rows)


class TextSegment:
    """Texts end to end in UTF-8. Unlike `Strings` it needs no padding, so it can stay in a mapped file."""

    def __init__(self, data: Bytes, offsets: Offsets) -> None:
        self.data, self.offsets = data, offsets

    @classmethod
    def of(cls, texts: list[str]) -> Self:
        return cls(*Strings.of(texts).to_bytes())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def batches(self) -> Iterator[Strings]:
        offsets = self.offsets
        for first, last in row_blocks(offsets + np.arange(len(offsets)), _BATCH_BYTES):
            yield Strings.from_bytes(
                self.data[offsets[first] : offsets[last]], offsets[first : last + 1] - offsets[first]
            )

    def to_list(self) -> list[str]:
        return list(map(self.__getitem__, range(len(self))))

    def __getitem__(self, row: int) -> str:
        return str(self.data[self.offsets[row] : self.offsets[row + 1]].data, "utf-8", "surrogatepass")

    @classmethod
    def joined(cls, segments: Sequence[Self]) -> Self:
        sizes = np.concatenate([np.diff(segment.offsets) for segment in segments])
        return cls(np.concatenate([segment.data for segment in segments]), offsets_of(sizes))

    def only(self, kept: Flags) -> Self:
        sizes = np.diff(self.offsets)
        return type(self)(self.data[kept.repeat(sizes)], offsets_of(sizes[kept]))
