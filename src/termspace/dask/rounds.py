"""Rounds of map and merge as Dask graphs.

Nothing is scattered: all that a task needs is in a graph, so Dask can make again whatever a lost worker held.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from operator import add
from typing import Any

from termspace.engine.runtime.allocator import reusing_memory
from termspace.engine.runtime.threads import thread_count
from termspace.support.extras import require
from termspace.support.parts import Part, Parts, Result

dask = require("dask", extra="dask", needed_for="termspace.dask")
#: Each task of the tree merges so many results.
_FAN_IN = 4


def current_client() -> Any:
    """The `distributed.Client` that Dask would compute on, or None."""
    return getattr(dask.base.get_scheduler(), "__self__", None)


def worker_threads() -> int:
    client = current_client()
    return max(1, sum(client.nthreads().values())) if client else thread_count(None)


class Held:
    """A value that Dask does not look into. It has a size, by which workers spill to disk and place tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __sizeof__(self) -> int:
        return _size(self.value, set())


def node(value: Any) -> Any:
    """One node of the graph: each worker gets it once, and gets it again if it was lost with a worker."""
    return dask.delayed(Held(value), traverse=False)


class SentParts(Parts[Part]):
    """Parts that this process reads, and sends to the workers a few at a time. What `map` makes comes back."""

    def collect(self, work: Callable[[Part], Result]) -> Iterator[Result]:
        (shared,), threads = _started([node(work)]), worker_threads()
        tasks = (dask.delayed(_apply)(shared, part) for part in self._nodes())
        started: deque[Any] = deque()
        while (group := list(islice(tasks, threads))) or started:
            if group:
                started.append(_started(group))
            if len(started) > 1 or not group:
                yield from (held.value for held in dask.compute(*started.popleft()))

    def _nodes(self) -> Iterable[Any]:
        return map(node, self._parts)


class DaskParts(SentParts[Part]):
    """Parts that workers read or hold. Each is a node that gives a `Held`, or a pair of parts."""

    def total(
        self, work: Callable[[Part], Result], merge: Callable[[Result, Result], Result] = add
    ) -> Result:
        results, merging = self.lazily(work), node(merge)
        while len(results) > 1:
            groups = (results[at : at + _FAN_IN] for at in range(0, len(results), _FAN_IN))
            results = [dask.delayed(_merged)(merging, *group) for group in groups]
        with _large_graphs():
            return results[0].compute().value  # type: ignore[no-any-return]

    def map(self, work: Callable[[Part], Result]) -> Parts[Result]:
        return DaskParts(_started(self.lazily(work)), self.n_jobs)

    def zip(self, values: Any) -> Parts[tuple[Part, Any]]:
        others = values._nodes() if isinstance(values, DaskParts) else map(node, values)
        return DaskParts(list(zip(self._parts, others, strict=True)), self.n_jobs)

    def regroup(self, work: Callable[[Part, Any], Result], values: Iterable[Any]) -> Parts[list[Result]]:
        groups = (self.lazily(partial(_with_second, work, value)) for value in values)
        return DaskParts([dask.delayed(_listed)(*group) for group in groups], self.n_jobs)

    def heights(self) -> list[int]:
        """The number of texts in each part."""
        return self.total(lambda part: [len(part)])  # type: ignore[arg-type]

    def lazily(self, work: Callable[[Part], Any]) -> list[Any]:
        """A task for each part, which gives a `Held`."""
        shared = node(work)
        return [dask.delayed(_apply)(shared, part) for part in self._parts]

    def _nodes(self) -> Iterable[Any]:
        return self._parts


def _started(tasks: list[Any]) -> list[Any]:
    with _large_graphs():
        return list(dask.persist(*tasks))


def _large_graphs() -> Any:
    """Dask warns of a graph that holds much data, and advises to scatter it. That would not outlive a worker."""
    return dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"})


def _apply(work: Held, part: Any) -> Held:
    with reusing_memory():
        return Held(work.value(_opened(part)))


def _with_second(work: Callable[[Any, Any], Any], second: Any, first: Any) -> Any:
    return work(first, second)


def _listed(*results: Held) -> Held:
    return Held([result.value for result in results])


def _opened(part: Any) -> Any:
    return part.value if isinstance(part, Held) else tuple(map(_opened, part))


def _merged(merge: Held, *results: Held) -> Held:
    if not (half := len(results) // 2):
        return results[0]
    return Held(merge.value(_merged(merge, *results[:half]).value, _merged(merge, *results[half:]).value))


def _size(value: Any, seen: set[int]) -> int:
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(size := getattr(value, "nbytes", None), int):
        return size
    if isinstance(value, list) and not (value and isinstance(value[0], tuple)):
        return int(dask.sizeof.sizeof(value))  # Texts, of which it measures a sample.
    inside = value if isinstance(value, tuple | list) else getattr(value, "__dict__", {}).values()
    return sum(_size(item, seen) for item in inside)
