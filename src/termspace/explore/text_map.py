"""Where does each text lie among the others?"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from termspace.counts.counts import Counts
from termspace.engine.runtime.threads import one_blas_thread
from termspace.engine.sparse.vectors import copies, unit_rows
from termspace.explore.inputs import analyzer_for, ids_at
from termspace.explore.layout import MOST_POINTS, lay_out, place_among
from termspace.models.topics.lsa import LSA
from termspace.support.arrays import Floats, Int64s
from termspace.support.checks import check_seed, check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.progress import report_progress
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts, batches
from termspace.text.tokens import Tokens

_ROWS_PER_BLOCK = 2000


def text_map(
    texts: Texts | Tokens | Counts,
    *,
    analyzer: Analyzer | str | None = None,
    model: Any = None,
    max_texts: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Give each text a place in a plane, near the texts that resemble it.

    Closeness means something, while the axes and long distances do not. Up to 3,000 texts are laid out
    together, and any others are placed beside the nearest of those.

    Parameters
    ----------
    texts : list, column, Corpus, Tokens or Counts
        Blank texts are left out, and so are those that have no term of the model.
    analyzer : Analyzer or str, optional
        What a term is, or a language code, for the `LSA` that is fitted on the texts.
    model : fitted model, optional
        Use its cosines in place of those of an `LSA`.
    max_texts : int, optional
        Return a random sample of this many. Each has the place that it has among all.
    random_state : int or None, default 0
        The seed of the layout and the sample.
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    pandas.DataFrame
        A row for each text, in their order: its `id`, and `x` and `y` from 0 to 1. An id is that of a Corpus, the
        label in a pandas index, or else the position. `attrs["n_texts"]` is the number of rows before sampling.

    Examples
    --------
    >>> import termspace as ts
    >>> places = ts.explore.text_map(["red fox", "", "old red fox", "blue bus", "new blue bus"])
    >>> list(places.columns), places.id.tolist()
    (['id', 'x', 'y'], [0, 2, 3, 4])
    """
    rng = np.random.default_rng(check_seed(random_state))
    most = None if max_texts is None else check_whole("max_texts", max_texts)
    if model is not None and analyzer is not None:
        raise OptionError(Option("analyzer"), " would be ignored, since ", Option("model"), " has its own.")
    filled, rows = _not_blank(texts)
    if not len(rows):
        vectors: Any = np.zeros((0, 1), np.float32)
    elif model is None:
        model = LSA(
            analyzer_for(analyzer, texts, **LSA.default_options), random_state=random_state, n_jobs=n_jobs
        )
        vectors = unit_rows(model.fit_transform(filled))
    else:
        vectors = unit_rows(model.transform(filled))
    known = rng.permutation(np.flatnonzero(abs(vectors).sum(axis=1)))
    chosen = np.sort(known[:most])

    # Copies share a point. Laid out apart, they would be each other's only neighbours.
    numbers, firsts = copies(vectors)
    anchors, others = np.unique(numbers[known[:MOST_POINTS]]), np.unique(numbers[chosen])
    others, anchor_vectors = np.setdiff1d(others, anchors), vectors[firsts[anchors]]
    points = np.zeros((len(firsts), 2))
    report_progress("Laying out the map")
    points[anchors] = lay_out(_cosines(anchor_vectors, anchor_vectors), rng)
    for done in range(0, len(others), _ROWS_PER_BLOCK):
        report_progress(f"Placing texts on the map: {done / len(others):.0%}")
        block = others[done : done + _ROWS_PER_BLOCK]
        points[block] = place_among(points[anchors], _cosines(vectors[firsts[block]], anchor_vectors))

    x, y = points[numbers[chosen]].T
    places = pd.DataFrame({"id": ids_at(texts, rows[chosen]), "x": x, "y": y})
    places.attrs["n_texts"] = len(known)
    return places


def _not_blank(texts: Any) -> tuple[Any, Int64s]:
    """The texts that are not blank, and their positions. Blank ones would change the idf, and so the map."""
    if isinstance(texts, Counts):
        return texts, np.arange(len(texts))
    if isinstance(texts, Tokens):
        rows = np.flatnonzero(np.diff(texts.offsets))
        return texts[rows], rows
    listed = [text for batch in batches(texts) for text in batch.to_list()]
    rows = np.flatnonzero([bool(text.strip()) for text in listed])
    return [listed[row] for row in rows.tolist()], rows


def _cosines(left: Any, right: Any) -> Floats:
    with one_blas_thread():  # The layout magnifies rounding, which differs with the number of threads.
        product = left @ right.T
    return np.asarray(product.toarray() if issparse(product) else product)
