"""BM25 between one change and the next.

One more text changes every weight, but a query needs only the weights of its own terms. Working out just
those keeps a loop of `add` and `search` from rebuilding the index on each turn.
"""

from collections.abc import Sequence

import numpy as np

from termspace.engine.search.postings import Postings
from termspace.engine.strings import Strings, offsets_of
from termspace.models.sparse.bm25 import BM25
from termspace.search.segments import CountSegment
from termspace.support.arrays import Flags


def live_postings(model: BM25, segments: Sequence[CountSegment], present: Flags, terms: Strings) -> Postings:
    """The weights of `terms`, as the unpruned model would give them if fitted on the present texts."""
    firsts = offsets_of(np.array(list(map(len, segments)))).tolist()
    columns = [segment.table.find(terms).tolist() for segment in segments]
    rows, counts, df = [np.empty(0, np.int32)], [np.empty(0, np.int32)], np.zeros(len(terms), np.int64)
    for term in range(len(terms)):
        for segment, first, found in zip(segments, firsts, columns, strict=False):
            if found[term] >= 0:
                span = slice(*segment.by_term.indptr[found[term] : found[term] + 2])
                rows.append(segment.by_term.indices[span] + first)
                counts.append(segment.by_term.data[span])
                df[term] += len(rows[-1])
    holders, repeats, owners = np.concatenate(rows), np.concatenate(counts), np.arange(len(terms)).repeat(df)
    lengths = np.concatenate([segment.lengths for segment in segments])
    if not present.all():
        kept = present[holders]
        holders, repeats, owners = holders[kept], repeats[kept], owners[kept]
        df, lengths = np.bincount(owners, minlength=len(terms)), lengths * present

    # To the weighting, each posting is a text of two terms: this one, and all the others together.
    pairs = np.column_stack((repeats, lengths[holders] - repeats)).astype(np.int32).ravel()
    weights = np.empty(len(pairs), np.float32)
    weighting = model.weighting_of(df, int(np.count_nonzero(present)), int(lengths.sum()))
    weighting.write(np.arange(0, len(pairs) + 1, 2), owners.astype(np.int32).repeat(2), pairs, weights)
    return Postings.of_lists(offsets_of(df), holders, weights[::2], len(present))
