"""Counting the features of a Python function, which are usually strings but may be anything hashable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Any

import numpy as np

from termspace.counts.counting import CountedBatches, count_all
from termspace.engine.runtime.memory import grown
from termspace.engine.scan.forms import Batch
from termspace.engine.scan.rows import Rows
from termspace.engine.sparse.counting import RowCounter, add_totals
from termspace.engine.strings import Strings
from termspace.support.arrays import Int64s
from termspace.text.scikit.rules import Analyze, feature_batches, recipe_of_features


def count_features(documents: Iterable[Any], analyze: Analyze) -> tuple[CountedBatches, list[Any] | None]:
    """The counts; and if some features are not strings, a list of all the features, in place of the terms."""
    batches, stray = feature_batches(documents, analyze), []

    def while_strings() -> Iterator[Batch]:
        for features, offsets in batches:
            try:
                strings = Strings.of(features)
            except TypeError:
                stray.append((features, offsets))
                return
            yield Batch(strings, offsets)

    # The function holds the GIL, so a second thread would only wait.
    counted = count_all(recipe_of_features(), while_strings(), 1)
    return _go_on_with_a_dict(counted, chain(stray, batches)) if stray else (counted, None)


def _go_on_with_a_dict(
    so_far: CountedBatches, batches: Iterable[tuple[list[Any], Int64s]]
) -> tuple[CountedBatches, list[Any]]:
    totals, blocks, row_counter = so_far.totals, list(so_far.blocks), RowCounter()
    numbers = defaultdict(count(len(totals)).__next__, zip(totals.terms.to_list(), count()))
    sums = np.column_stack([totals.df, totals.counts])
    for features, offsets in batches:
        ids = np.fromiter(map(numbers.__getitem__, features), np.int32, len(features))
        sums = grown(sums, len(numbers))
        blocks.append(row_counter(Rows(offsets, ids), len(numbers), kept=True))
        add_totals(blocks[-1].ids, blocks[-1].counts, sums)
    df, counts = sums[: len(numbers)].T
    totals = replace(totals, n_texts=sum(block.height for block in blocks), df=df, counts=counts)
    return CountedBatches(totals, blocks), list(numbers)
