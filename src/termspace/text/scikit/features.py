"""Counting the features of a Python function. They need not be strings, so a dict numbers them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from termspace.engine.arrays import Offsets
from termspace.engine.rows import Rows, grown
from termspace.engine.strings import Strings
from termspace.engine.tally import Tallier, add_totals
from termspace.text.counting import Tally
from termspace.text.totals import Totals

_AT_A_TIME = 1 << 14


def feature_batches(documents: Iterable[Iterable[Any]]) -> Iterator[tuple[list[Any], Offsets]]:
    """The features of several documents in one list, and where each document's start."""
    features: list[Any] = []
    offsets = [0]
    for document in documents:
        features.extend(document)
        offsets.append(len(features))
        if len(features) > _AT_A_TIME:
            yield features, np.array(offsets, np.int64)
            features, offsets = [], [0]
    if len(offsets) > 1:
        yield features, np.array(offsets, np.int64)


def count_features(documents: Iterable[Iterable[Any]]) -> tuple[list[Any], Tally]:
    """The distinct features in the order first seen, and a tally whose totals name no terms."""
    numbers: dict[Any, int] = defaultdict(count().__next__)
    sums, blocks = np.zeros((0, 2), np.int64), []
    tallier = Tallier()
    for features, offsets in feature_batches(documents):
        ids = np.fromiter(map(numbers.__getitem__, features), np.int32, len(features))
        sums = grown(sums, len(numbers))
        blocks.append(tallier(Rows(offsets, ids), len(numbers), kept=True))
        add_totals(blocks[-1].ids, blocks[-1].counts, sums)
    df, counts = sums[: len(numbers)].T
    nameless = Totals.unseen(Strings.of([]), sum(block.height for block in blocks))
    return list(numbers), Tally(replace(nameless, df=df, counts=counts), blocks)
