"""The first rounds of a fit that reads its texts many times: cutting them into parts, and counting those."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches
from termspace.counts.totals import Totals
from termspace.engine.sparse.weighting import Weighting
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.models.base.reading import Input, TermCounter, is_analyzed
from termspace.support.parts import Parts
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Batches, batches

#: One machine holds a part of this size at a time. Each text counts for some bytes more, as it gets a vector.
PART_BYTES, _BYTES_PER_TEXT = 128 << 20, 100


def in_parts(texts: Input, n_jobs: int | None) -> Parts[Input]:
    """Parts that can be read once. They are cut at the same texts, whatever holds those."""
    return Parts([texts] if is_analyzed(texts) else _cut(batches(texts)), n_jobs)  # type: ignore[arg-type]


def _cut(source: Iterator[Strings]) -> Iterator[Input]:
    part = None
    for _, pieces in groupby(_numbered(source), itemgetter(0)):
        yield (part := Batches(map(itemgetter(1), pieces)))
    if part is None:
        yield []


def _numbered(source: Iterator[Strings]) -> Iterator[tuple[int, Strings]]:
    """Pieces of batches, each with the number of its part."""
    done = 0
    for batch in source:
        sizes = batch.ends - batch.starts + _BYTES_PER_TEXT
        numbers = (done + np.cumsum(sizes) - sizes) // PART_BYTES
        done += int(sizes.sum())
        cuts = np.flatnonzero(np.diff(numbers)) + 1
        for first, last in pairwise([0, *cuts, len(batch)]):
            yield numbers[first], batch[first:last].compact() if len(cuts) else batch


class CountedPart(NamedTuple):
    """The counts of every term of one part."""

    counter: TermCounter
    counted: CountedBatches

    def matrix(self, terms: Strings, weighting: Weighting | None = None) -> csr_array:
        """The counts or the weights of some terms, a column each."""
        columns = StringTable.of(terms).find(self.counted.totals.terms)
        return self.counted.matrix(columns, len(terms), weighting, self.counter.n_jobs)


@dataclass(frozen=True, eq=False)
class CountedParts:
    """Texts that were read once, and their totals."""

    analyzer: Analyzer
    totals: Totals
    parts: Parts[CountedPart]

    @classmethod
    def of(cls, texts: Parts[Input], counter_for: Callable[[Input], TermCounter]) -> Self:
        """Count the texts. It is an error if they have no term."""
        n_jobs = texts.n_jobs

        def count(part: Any) -> CountedPart:
            counter = replace(counter_for(part), n_jobs=n_jobs)
            return CountedPart(counter, replace(counter.count(part), places={}))

        parts = texts.map(count)
        totals, counter = parts.total(
            lambda part: (part.counted.totals, part.counter), lambda a, b: (a[0] + b[0], a[1])
        )
        counter.check_has_terms(totals)
        return cls(counter.analyzer, totals, parts)
