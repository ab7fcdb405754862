"""A query's unknown terms match nothing, but they count in its length."""

from collections.abc import Callable, Iterable

import numpy as np

from termspace.engine.sparse.weighting import Weighting
from termspace.engine.strings import Strings
from termspace.models.base.state import State
from termspace.search.queries import Queries
from termspace.support.arrays import Flags, Floats


def known_shares(state: State, batches: Iterable[Queries], has_met: Callable[[Strings], Flags]) -> Floats:
    """The length of each query's weights, as a share of what it is with the terms that were never met.

    Those weigh as much as the rarest term that the model knows. A term that it met and pruned weighs nothing.
    """
    weighting: Weighting = getattr(state, "weighting", None) or Weighting()
    shares = []
    for queries in batches:
        columns, counts = state.vocabulary.find(queries.terms), queries.factors.astype(np.int32)
        if (is_known := columns >= 0).all():
            shares.append(np.ones(len(queries)))
            continue
        idf = (
            None if weighting.idf is None else np.where(is_known, weighting.idf[columns], weighting.idf.max())
        )
        weights = np.empty(len(columns), np.float32)
        entries = np.arange(len(columns), dtype=np.int32)
        Weighting(weighting.tf, idf).write(queries.offsets, entries, counts, weights)
        owners = np.arange(len(queries)).repeat(np.diff(queries.offsets))
        known, unknown = (
            np.bincount(owners, np.square(weights, dtype=np.float64) * which, len(queries))
            for which in (is_known, ~is_known & ~has_met(queries.terms))
        )
        shares.append(np.sqrt(np.divide(known, known + unknown, out=np.ones(len(queries)), where=known > 0)))
    return np.concatenate(shares).astype(np.float32)
