"""Fitting and transforming on a Dask cluster, by the same sums as on one machine."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import islice
from operator import add
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import issparse

from termspace.engine.strings import Strings
from termspace.models.base.model import Model
from termspace.models.base.streaming import StreamingModel
from termspace.models.classes.labels import check_lengths, label_column
from termspace.support.errors import Option, OptionError
from termspace.support.extras import require
from termspace.text.inputs import ArrowSource, Batches, Texts, batches

dask = require("dask", extra="dask", needed_for="termspace.dask")
Fitted = TypeVar("Fitted", bound=StreamingModel[Any, Any])
#: Each task of the tree adds up so many sums.
_FAN_IN = 4
#: A file that this process reads goes to the workers in parts of this size.
_PART_BYTES = 32 << 20


def fit(model: Fitted, texts: Any, labels: Any = None) -> Fitted:
    """Fit a `StreamingModel`, such as `TfIdf` or `ClassTfIdf`, with the result of `model.fit`, and return it.

    `texts` is a Dask Series or Bag, and `labels` one with the same partitions. It runs on the current
    `distributed.Client`, or else on Dask's default scheduler. A `Corpus` is read here and sent to the
    client's workers, so they need not see the file.

    Examples
    --------
    >>> import dask.bag, termspace as ts
    >>> with dask.config.set(scheduler="threads"):
    ...     ts.dask.fit(ts.TfIdf(), dask.bag.from_sequence(["a cat", "a dog"])).terms_
    ['a', 'cat', 'dog']
    """
    if not isinstance(model, StreamingModel):
        raise TypeError(
            f"termspace.dask.fit takes a BagOfWords, TfIdf, BM25, ClassTfIdf or other StreamingModel; "
            f"got {type(model).__name__}. "
            "Fit that on one machine, perhaps on a sample; termspace.dask.transform takes any model."
        )
    if model.frozen:
        return model
    if model.memory is not None:
        raise OptionError(
            "A cluster's workers hold every term, so they cannot keep to ", Option("memory"), "."
        )
    blank = model.with_state(None)  # What it learned before need not travel.
    blank.check_options()
    if isinstance(texts, ArrowSource):
        labels = getattr(texts, "labels", None) if labels is None else labels
        return model.fit_sums(reduce(add, _on_workers(_summarize, blank, _parts(texts, labels))))
    shared = _shared(blank)
    sums = [dask.delayed(_summarize)(shared, *pair) for pair in _pairs(texts, labels)]
    while len(sums) > 1:
        sums = [dask.delayed(_total)(*sums[at : at + _FAN_IN]) for at in range(0, len(sums), _FAN_IN)]
    return model.fit_sums(sums[0].compute())


def transform(model: Model[Any, Any], texts: Any) -> Any:
    """A lazy Dask array with a block of rows for each partition of a Series or Bag. It may be sparse.

    The number of rows is not known until `compute_chunk_sizes()`.
    """
    import dask.array

    no_rows, shared = model.snapshot().transform([]), _shared(model)
    meta = no_rows[:, :0] if issparse(no_rows) else no_rows
    blocks = [
        dask.array.from_delayed(dask.delayed(_transform)(shared, part), (np.nan, no_rows.shape[1]), meta=meta)
        for part in _partitions(texts, "texts")
    ]
    return dask.array.concatenate(blocks, allow_unknown_chunksizes=True)


def stream(model: Model[Any, Any], texts: Texts) -> Iterator[Any]:
    """Send texts that this process reads to the client's workers, and yield their vectors, block by block."""
    return _on_workers(_transform, model, (part[:1] for part in _parts(texts, None)))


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
    if hasattr(texts, "to_frame") and hasattr(labels, "to_frame"):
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


def _shared(model: Model[Any, Any]) -> Any:
    """One node of the graph: each worker gets it once, and gets it again if it was lost with a worker.

    A copy, so that fitting again does not change a lazy result. Dask has a thread for each core already.
    """
    snapshot = model.snapshot()
    snapshot.n_jobs = model.n_jobs or 1
    return dask.delayed(snapshot, traverse=False)


def _summarize(model: StreamingModel[Any, Any], texts: Any, labels: Any) -> Any:
    return model.summarize(texts, labels)


def _total(*summaries: Any) -> Any:
    half = len(summaries) // 2
    return _total(*summaries[:half]) + _total(*summaries[half:]) if half else summaries[0]


def _transform(model: Model[Any, Any], texts: Any) -> Any:
    return model.transform(texts)


def _parts(texts: Any, labels: Any) -> Iterator[tuple[Batches, list[Any] | None]]:
    """Texts in parts to send, with their labels. There is at least one."""
    unread = None if labels is None else iter(label_column(labels))
    source, n_texts, n_labels, size = batches(texts), 0, 0, _PART_BYTES
    while size >= _PART_BYTES:
        part: list[Strings] = []
        size = 0
        while size < _PART_BYTES and (batch := next(source, None)) is not None:
            part.append(batch)
            size += batch.size + len(batch)
        taken = None if unread is None else list(islice(unread, sum(map(len, part))))
        if unread is not None and taken is not None:
            n_texts, n_labels = n_texts + sum(map(len, part)), n_labels + len(taken)
            if n_labels < n_texts or size < _PART_BYTES:
                check_lengths(n_texts + sum(map(len, source)), n_labels + sum(1 for _ in unread))
        yield Batches(part), taken


def _on_workers(work: Callable[..., Any], model: Model[Any, Any], parts: Iterable[Any]) -> Iterator[Any]:
    """Yield `work(model, *part)` in order, with few enough parts under way to keep memory bounded."""
    client = require("distributed", extra="dask", needed_for="A cluster").get_client()
    shared, started = client.compute(_shared(model)), deque[Any]()
    most = 2 * max(1, sum(client.nthreads().values()))
    for part in parts:
        started.append(client.submit(work, shared, *part, pure=False))
        if len(started) > most:
            yield started.popleft().result()
    while started:
        yield started.popleft().result()
