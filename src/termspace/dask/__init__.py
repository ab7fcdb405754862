"""Fitting, transforming and predicting on a Dask cluster, by the same code as on one machine.

`texts` is a Dask Series or Bag, or a `Corpus`. Work runs on the current `distributed.Client`, or else on Dask's
default scheduler. Workers that see a corpus's files read their own parts of them. Else it is read here, and sent.
"""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import issparse

from termspace.dask.inputs import as_parts, is_series, lazy_parts, workers_agree
from termspace.dask.rounds import DaskParts, Held, dask, node
from termspace.files.corpus import Corpus
from termspace.files.matrices import PARTS, write_parts
from termspace.files.writing import check_output
from termspace.models.base.model import Model
from termspace.storage.atomic import PathLike, replacing_together

__all__ = ["fit", "predict", "predict_proba", "stream", "transform", "write"]

Fitted = TypeVar("Fitted", bound=Model[Any, Any])


def fit(model: Fitted, texts: Any, labels: Any = None) -> Fitted:
    """Fit a model, as `model.fit` would, and return it.

    Parameters
    ----------
    model : Model
        `BagOfWords`, `TfIdf`, `BM25`, `ClassTfIdf`, `LSA`, `LDA`, `DenseBagOfWords`, `Word2Vec`, `Doc2Vec`, or any
        other with a `learn_parts`.
    texts : Dask Series or Bag, or Corpus
    labels : Dask Series or Bag, optional
        With the same partitions as the texts. For a `Corpus`, a list, and by default its own.

    Examples
    --------
    >>> import dask.bag, termspace as ts
    >>> with dask.config.set(scheduler="threads"):
    ...     ts.dask.fit(ts.TfIdf(), dask.bag.from_sequence(["a cat", "a dog"])).terms_
    ['a', 'cat', 'dog']
    """
    if not isinstance(model, Model):
        raise TypeError(
            f"termspace.dask.fit takes a Model, such as TfIdf or LSA; got {type(model).__name__}. "
            "Fit that on one machine, perhaps on a sample. A fitted Classifier works in termspace.dask.predict."
        )
    if model.frozen:
        return model
    if labels is None and model.needs_labels and isinstance(texts, Corpus):
        labels = texts.labels
    return model.fit_parts(*as_parts(texts, labels, model.n_jobs or 1))


def transform(model: Model[Any, Any], texts: Any) -> Any:
    """A lazy Dask array with a block of rows for each part of the texts. It may be sparse.

    The number of rows is not known until `compute_chunk_sizes()`.

    Examples
    --------
    >>> import dask.bag, termspace as ts
    >>> model = ts.BagOfWords().fit(["a cat", "a dog"])
    >>> ts.dask.transform(model, dask.bag.from_sequence(["dog", "a a"])).compute(scheduler="threads").toarray().tolist()
    [[0, 0, 1], [2, 0, 0]]
    """
    return _as_array(_for_workers(model).transform, texts)


def predict(model: Any, texts: Any, **options: Any) -> Any:
    """The lazy predictions of a fitted `Classifier`, `Clusters` or `LDA`, whose `predict` gets the `options`.

    For a Dask Series they are a Series with the same index, and so can be a column of its table. Else they are a
    Dask array.

    Examples
    --------
    >>> import dask.bag, termspace as ts
    >>> model = ts.Classifier().fit(["good food", "bad food"] * 5, ["yes", "no"] * 5)
    >>> ts.dask.predict(model, dask.bag.from_sequence(["good", "bad"])).compute(scheduler="threads").tolist()
    ['yes', 'no']
    """
    work = partial(_predictions, _method(model, "predict"), options)
    if not is_series(texts):
        return _as_array(work, texts)
    meta = ("prediction", work([]).dtype)
    return texts.map_partitions(_as_series, node(work), meta=meta, enforce_metadata=False)


def predict_proba(model: Any, texts: Any) -> Any:
    """A lazy Dask array of a fitted `Classifier`'s probabilities: a row for each text, a column for each class.

    Examples
    --------
    >>> import dask.bag, termspace as ts
    >>> model = ts.Classifier().fit(["good food", "bad food"] * 5, ["yes", "no"] * 5)
    >>> ts.dask.predict_proba(model, dask.bag.from_sequence(["good"])).compute(scheduler="threads").shape
    (1, 2)
    """
    return _as_array(_method(model, "predict_proba"), texts)


def stream(model: Model[Any, Any], texts: Any) -> Iterator[Any]:
    """Yield the vectors that the workers make, block by block, with few under way at a time.

    It also takes texts in any form that a model does.

    Examples
    --------
    >>> import dask, termspace as ts
    >>> with dask.config.set(scheduler="threads"):
    ...     [block.shape for block in ts.dask.stream(ts.TfIdf().fit(["a cat"]), ["cat", "dog", "a"])]
    [(3, 2)]
    """
    model = _for_workers(model)
    return as_parts(texts, None, 1, sends_any=True)[0].collect(model.transform)


def write(model: Model[Any, Any], texts: Any, folder: PathLike) -> int:
    """Write the vectors to the folder `matrix.parquet` inside `folder`, and return the number of rows.

    It has the columns of `termspace vectorize --format parquet`, and appears whole or not at all. Workers write their
    own parts if they see the folder. A row's id is the one that its `Corpus` gives it, or else its number.

    Examples
    --------
    >>> import dask.bag, pandas, tempfile, termspace as ts
    >>> with dask.config.set(scheduler="threads"), tempfile.TemporaryDirectory() as folder:
    ...     ts.dask.write(ts.TfIdf().fit(["a cat"]), dask.bag.from_sequence(["cat", "a"]), folder)
    ...     list(pandas.read_parquet(f"{folder}/matrix.parquet"))
    2
    ['id', 'indices', 'values']
    """
    model, is_corpus = _for_workers(model), isinstance(texts, Corpus)
    no_rows, has_ids = model.transform([]), is_corpus and texts.has_ids
    check_output(folder, [texts] if is_corpus else [], inside=[PARTS])
    parts = as_parts(texts, None, 1)[0]
    with replacing_together(folder) as draft:
        if not (isinstance(parts, DaskParts) and workers_agree(Path.is_dir, draft)):
            blocks = chain(parts.collect(model.transform), [no_rows])
            return write_parts(draft, blocks, texts.iter_ids() if has_ids else None)

        def write_own(pair: tuple[Any, tuple[int, int]]) -> int:
            part, (number, first_row) = pair
            blocks = chain(model.transform_blocks(part), [no_rows])
            return write_parts(draft, blocks, part.iter_ids() if has_ids else None, number, first_row)

        heights = [0] * len(parts) if has_ids else parts.heights()
        return parts.zip(enumerate(accumulate(heights[:-1], initial=0))).total(write_own)


def _for_workers(model: Any) -> Any:
    """A copy, so that fitting again does not change a lazy result. Dask has a thread for each core already."""
    twin = model.snapshot() if isinstance(model, Model) else copy.copy(model)
    twin.n_jobs = model.n_jobs or 1
    return twin


def _method(model: Any, name: str) -> Any:
    if not hasattr(model, name):
        raise TypeError(
            f"{type(model).__name__} has no {name}. For its vectors, use termspace.dask.transform."
        )
    return getattr(_for_workers(model), name)


def _predictions(predict: Callable[..., Any], options: dict[str, Any], texts: Any) -> Any:
    """Of one type in every block: NumPy's strings have the width of their longest."""
    predictions = predict(texts, **options)
    return predictions.astype(object) if predictions.dtype.kind == "U" else predictions


def _as_series(texts: Any, work: Held) -> Any:
    import pandas

    predictions = work.value(texts)
    return pandas.Series(predictions, texts.index, predictions.dtype, "prediction")


def _as_array(work: Callable[[Any], Any], texts: Any) -> Any:
    from dask import array

    no_rows = work([])
    meta, shape = no_rows[:, :0] if issparse(no_rows) else no_rows, (np.nan, *no_rows.shape[1:])
    blocks = [
        array.from_delayed(dask.delayed(getattr)(task, "value"), shape, meta=meta)
        for task in lazy_parts(texts).lazily(work)
    ]
    return array.concatenate(blocks, allow_unknown_chunksizes=True)
