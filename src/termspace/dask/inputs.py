"""Texts and labels as parts: the partitions of a Dask collection, pieces of a file, or batches to send."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from operator import add
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from termspace.dask.rounds import DaskParts, Held, SentParts, current_client, dask, node, worker_threads
from termspace.engine.strings import Strings
from termspace.files.corpus import Corpus
from termspace.files.splitting import split, version
from termspace.models.classes.labels import check_lengths, label_column
from termspace.support.parts import Parts
from termspace.text.inputs import ArrowSource, Batches, batches

#: A file that this process reads goes to the workers in parts of this size.
SENT_BYTES = 32 << 20


@dataclass
class _Plan:
    """How a corpus was cut, and the number of rows of each piece once it has been read."""

    made_for: tuple[list[Any], int]
    pieces: list[Corpus]
    heights: list[int] | None = None


#: Cutting a file and counting its rows take a pass each, which `write` need not repeat after `fit`.
_plans: WeakKeyDictionary[Corpus, _Plan] = WeakKeyDictionary()


class FileParts(DaskParts[Any]):
    """The pieces of a corpus. A piece that has been read knows its length, so a total notes that too."""

    def __init__(self, plan: _Plan, n_jobs: int) -> None:
        super().__init__(list(map(node, plan.pieces)), n_jobs)
        self._plan = plan

    def total(self, work: Callable[[Any], Any], merge: Callable[[Any, Any], Any] = add) -> Any:
        result, self._plan.heights = super().total(
            lambda piece: (work(piece), [len(piece)]), lambda a, b: (merge(a[0], b[0]), a[1] + b[1])
        )
        return result

    def heights(self) -> list[int]:
        if self._plan.heights is None:
            self.total(len)
        return self._plan.heights or []


def as_parts(
    texts: Any, labels: Any, n_jobs: int, *, sends_any: bool = False
) -> tuple[Parts[Any], Parts[Any] | None]:
    """The texts, and their labels if there are any. Texts in memory are an error, unless it `sends_any`."""
    if hasattr(texts, "to_delayed") or not (sends_any or isinstance(texts, ArrowSource)):
        columns = zip(*_pairs(texts, labels), strict=True)
        own, beside = (
            DaskParts[Any]([dask.delayed(Held)(part) for part in column], n_jobs) for column in columns
        )
        return own, None if labels is None else beside
    if (plan := _plan(texts)) is None:
        return _sent(texts, labels, n_jobs)
    own = FileParts(plan, n_jobs)
    if labels is None:
        return own, None
    listed, starts = list(label_column(labels)), [0, *accumulate(own.heights())]
    check_lengths(starts[-1], len(listed))
    return own, DaskParts([node(listed[start:stop]) for start, stop in pairwise(starts)], n_jobs)


def lazy_parts(texts: Any) -> DaskParts[Any]:
    """For a graph that runs later. It has to hold the texts of a file that the workers cannot read."""
    parts = as_parts(texts, None, 1)[0]
    return (
        parts
        if isinstance(parts, DaskParts)
        else DaskParts([node(part) for part, _ in _batched(texts, None)])
    )


def is_series(texts: Any) -> bool:
    return hasattr(texts, "to_delayed") and hasattr(texts, "to_frame")


def workers_agree(ask: Callable[[Any], Any], question: Any) -> bool:
    """Whether every worker has this process's answer, as it does about files that they share."""
    client = current_client()
    answers = client.run(ask, question, on_error="return").values() if client else ()
    own = ask(question)
    return all(answer == own for answer in answers)


def _plan(texts: Any) -> _Plan | None:
    """None unless it is a corpus that can be cut, and that the workers see."""
    if not (isinstance(texts, Corpus) and workers_agree(_versions, texts.paths)):
        return None

    def on_workers(work: Any, items: list[Any]) -> list[Any]:
        return DaskParts[Any](list(map(node, items))).total(lambda item: [work(item)]) if items else []

    plan, made_for = _plans.get(texts), (_versions(texts.paths), worker_threads())
    if plan is None or plan.made_for != made_for:
        if len(pieces := split(texts, made_for[1], on_workers)) < 2:
            return None
        plan = _plans[texts] = _Plan(made_for, pieces)
    return plan


def _versions(paths: list[Path]) -> list[Any]:
    return [path.exists() and version(path) for path in paths]


def _sent(texts: Any, labels: Any, n_jobs: int) -> tuple[Parts[Any], Parts[Any] | None]:
    waiting: deque[Any] = deque()

    def own() -> Iterator[Batches]:
        for part, beside in _batched(texts, labels):
            waiting.append(beside)
            yield part

    def beside() -> Iterator[Any]:
        while waiting:
            yield waiting.popleft()

    return SentParts(own(), n_jobs), None if labels is None else Parts(beside())


def _pairs(texts: Any, labels: Any) -> list[tuple[Any, Any]]:
    """The texts and the labels of each partition.

    Dask optimises each collection alone. Two columns of one table would then be shuffled twice, in different
    orders, or be fused into different partitions. So they are made one collection first.
    """
    if labels is None:
        return [(part, None) for part in _partitions(texts, "texts")]
    _check_collection(texts, "texts")
    _check_collection(labels, "labels")
    if texts.npartitions != labels.npartitions:
        raise ValueError(
            f"The texts have {texts.npartitions} partitions and the labels {labels.npartitions}. "
            "Take both from the same table."
        )
    if is_series(texts) and is_series(labels):
        meta = {"text": object, "label": object}
        table = texts.map_partitions(
            _side_by_side, labels, meta=meta, align_dataframes=False, enforce_metadata=False
        )
        return [(part["text"], part["label"]) for part in _partitions(table, "texts")]
    parts = (np.ravel(column.to_delayed(optimize_graph=False)) for column in (texts, labels))
    return list(zip(*parts, strict=True))


def _side_by_side(texts: Any, labels: Any) -> Any:
    import pandas

    check_lengths(len(texts), len(labels))
    if not texts.index.equals(labels.index) and texts.index.sort_values().equals(labels.index.sort_values()):
        raise ValueError(
            "The texts and the labels have the same rows in different orders. Take both from one table."
        )
    return pandas.DataFrame({"text": texts.array, "label": labels.array})


def _partitions(collection: Any, name: str) -> list[Any]:
    _check_collection(collection, name)
    return list(np.ravel(collection.to_delayed()))


def _check_collection(collection: Any, name: str) -> None:
    if not hasattr(collection, "to_delayed"):
        raise TypeError(
            f"{name} must be a Dask Series or Bag; got {type(collection).__name__}. "
            "For texts in memory, call the model itself."
        )


def _batched(texts: Any, labels: Any) -> Iterator[tuple[Batches, list[Any] | None]]:
    """Texts in parts to send, with their labels. There is at least one."""
    unread = None if labels is None else iter(label_column(labels))
    source, n_texts, n_labels, size = batches(texts), 0, 0, SENT_BYTES
    while size >= SENT_BYTES:
        part: list[Strings] = []
        size = 0
        while size < SENT_BYTES and (batch := next(source, None)) is not None:
            part.append(batch)
            size += batch.size + len(batch)
        taken = None if unread is None else list(islice(unread, sum(map(len, part))))
        if unread is not None and taken is not None:
            n_texts, n_labels = n_texts + sum(map(len, part)), n_labels + len(taken)
            if n_labels < n_texts or size < SENT_BYTES:
                check_lengths(n_texts + sum(map(len, source)), n_labels + sum(1 for _ in unread))
        yield Batches(part), taken
