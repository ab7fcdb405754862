"""Data in parts, and rounds of map and merge over them."""

import mmap
import os
import pickle
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import accumulate, chain, islice
from operator import add
from tempfile import TemporaryFile
from typing import Any, Generic, TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")
Value = TypeVar("Value")

_ALIGNMENT = 64


class Parts(Generic[Part]):
    """Consecutive parts of a corpus, or of what was made of it: in memory, on disk or on a cluster.

    Each method is a round, which calls `work` on every part. That may happen on another machine and more than
    once, so `work` must change nothing, and should refer only to what it needs.

    Parameters
    ----------
    parts : iterable
        At least one. A generator serves for one round only.
    n_jobs : int or None
        The number of threads that `work` may use.

    Examples
    --------
    >>> import termspace as ts
    >>> lengths = ts.Parts([["a cat", "a dog"], ["birds"]]).map(lambda texts: [len(text) for text in texts])
    >>> lengths.total(sum), list(lengths.collect(len))
    (15, [2, 1])
    """

    def __init__(self, parts: Iterable[Part], n_jobs: int | None = None) -> None:
        self._parts, self.n_jobs = parts, n_jobs

    def __len__(self) -> int:
        return len(self._parts)  # type: ignore[arg-type]

    def collect(self, work: Callable[[Part], Result]) -> Iterator[Result]:
        """Yield each part's result, in order."""
        return map(work, self._parts)

    def total(
        self, work: Callable[[Part], Result], merge: Callable[[Result, Result], Result] = add
    ) -> Result:
        """The sum of the results, or whatever `merge` makes of each two neighbours."""
        # Merge as a binary tree, so that a result that grows is copied O(log n) times.
        pending: list[Result] = []
        for number, result in enumerate(self.collect(work), 1):
            pending.append(result)
            for _ in range((number & -number).bit_length() - 1):
                pending[-2:] = [merge(*pending[-2:])]
        return reduce(lambda right, left: merge(left, right), reversed(pending))

    def map(self, work: Callable[[Part], Result]) -> "Parts[Result]":
        """Keep the results for later rounds: a single one in memory, and several in a temporary file."""
        results = self.collect(work)
        first = list(islice(results, 2))
        if len(first) < 2:
            return Parts(first, self.n_jobs)
        return Parts(_OnDisk(chain((first.pop(0) for _ in range(2)), results)), self.n_jobs)

    def zip(self, values: "Iterable[Value] | Parts[Value]") -> "Parts[tuple[Part, Value]]":
        """Each part as a pair, with a value or a part of its own."""
        others = values._parts if isinstance(values, Parts) else list(values)
        return type(self)(_Pairs(self._parts, others), self.n_jobs)  # type: ignore[return-value]

    def regroup(
        self, work: Callable[[Part, Value], Result], values: Iterable[Value]
    ) -> "Parts[list[Result]]":
        """A new part for each value: the list of `work(part, value)` of every part. They serve for one round."""
        return Parts(([work(part, value) for part in self._parts] for value in values), self.n_jobs)


class _Pairs:
    def __init__(self, left: Any, right: Any) -> None:
        self._left, self._right = left, right

    def __len__(self) -> int:
        return len(self._left)

    def __iter__(self) -> Iterator[Any]:
        return zip(self._left, self._right, strict=True)


class _OnDisk:
    """Values in a temporary file, which has no name and so no other writer. Arrays are mapped, not copied."""

    def __init__(self, values: Iterable[Any]) -> None:
        self._file = TemporaryFile(prefix="termspace-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places = list(map(self._put, values))

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Any]:
        return (self._get(*place) for place in self._places)

    def _put(self, value: Any) -> tuple[int, list[slice]]:
        buffers: list[pickle.PickleBuffer] = []
        pieces = [memoryview(pickle.dumps(value, 5, buffer_callback=buffers.append))]
        pieces += [buffer.raw() for buffer in buffers]
        end = self._file.seek(0, os.SEEK_END)
        start = end + -end % mmap.ALLOCATIONGRANULARITY
        offsets = accumulate((len(piece) + -len(piece) % _ALIGNMENT for piece in pieces[:-1]), initial=0)
        spans = [slice(at, at + len(piece)) for at, piece in zip(offsets, pieces, strict=True)]
        try:
            for span, piece in zip(spans, pieces, strict=True):
                self._file.seek(start + span.start)
                self._file.write(piece)
            self._file.truncate(start + spans[-1].stop)  # The last piece may be empty.
        except OSError as error:
            raise OSError(
                error.errno,
                f"Cannot keep parts of the corpus in a temporary file: {error.strerror}. TMPDIR sets its folder.",
            ) from error
        return start, spans

    def _get(self, start: int, spans: list[slice]) -> Any:
        # Copy-on-write, since kernels would compile again for read-only arrays.
        pages = memoryview(
            mmap.mmap(self._file.fileno(), spans[-1].stop, access=mmap.ACCESS_COPY, offset=start)
        )
        return pickle.loads(pages[spans[0]], buffers=[pages[span] for span in spans[1:]])
