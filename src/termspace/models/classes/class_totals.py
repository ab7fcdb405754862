"""All that class-based TF-IDF needs to know of some labelled texts. It merges exactly, in any order."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches, Observer
from termspace.counts.totals import Totals, merge
from termspace.engine.runtime.memory import grown
from termspace.engine.runtime.threads import map_threads
from termspace.engine.sparse.counting import Block
from termspace.engine.sparse.groups import GroupSums, moved
from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.state import Sums
from termspace.models.base.streaming import Summer
from termspace.models.classes.labels import Label, LabelReader, in_order, positions
from termspace.support.arrays import Ids, Int64s
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer

#: Unit-length vectors are summed as whole multiples of 1 / ONE, because sums of floats depend on their order.
ONE = 2**30
_UNIT_LENGTH = Weighting("log", None, "l2")


@dataclass(frozen=True, eq=False)
class ClassTotals(Sums):
    classes: list[Label]
    #: The number of texts in each class.
    sizes: Int64s
    #: A row for each term and a column for each class: the sum of the texts' counts, or unit-length vectors.
    sums: csr_array
    unit_length: bool

    def __add__(self, other: "ClassTotals") -> "ClassTotals":
        self.check_kind(unit_length=other.unit_length)
        totals, places = merge([self.totals, other.totals])
        return self.with_terms(totals, places[0]).add_beside_totals(other.with_terms(totals, places[1]))

    def add_beside_totals(self, other: Self) -> Self:
        classes = in_order(self.classes + other.classes)
        left, right = (side.with_classes(classes, positions(side.classes, classes)) for side in (self, other))
        return replace(left, sizes=left.sizes + right.sizes, sums=left.sums + right.sums)

    def check_kind(self, *, unit_length: bool) -> None:
        if unit_length != self.unit_length:
            raise OptionError(
                Option("formula"), " was changed after the first texts. Set it back, or fit again on all."
            )

    def with_terms(self, totals: Totals, places: Ids | None) -> Self:
        return replace(
            self, totals=totals, sums=self.sums if places is None else moved(self.sums, places, len(totals))
        )

    def with_classes(self, classes: list[Label], places: Ids) -> Self:
        """Class i becomes `classes[places[i]]`. Those with the same place are added up."""
        sizes = np.bincount(places, self.sizes, len(classes)).astype(np.int64)
        entries = self.sums.data.copy(), places[self.sums.indices], self.sums.indptr.copy()
        sums = csr_array(entries, shape=(len(self.totals), len(classes)))
        sums.sum_duplicates()
        return replace(self, classes=classes, sizes=sizes, sums=sums)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        known = replace(cls(**state), totals=Totals.from_state(state["totals"]))
        if known.sums.shape != (len(known.totals), len(known.classes)) or known.sizes.shape != (
            len(known.classes),
        ):
            raise ValueError("its classes, terms and sums differ in number")
        return known


class ClassSummer(Summer):
    """Adds up counts by class while they stream by."""

    def __init__(self, labels: LabelReader, n_jobs: int | None, *, unit_length: bool) -> None:
        self._labels, self._n_jobs, self._unit_length = labels, n_jobs, unit_length

    def observer(self) -> Observer:
        self._sizes: Int64s = np.zeros(len(self._labels.classes), np.int64)
        self._sums: defaultdict[object, GroupSums] = defaultdict(GroupSums)
        return self._watcher

    def close(self, n_texts: int) -> None:
        self._labels.check_count(n_texts)

    def _watcher(self, n_texts: int) -> Callable[[object, Block], None]:
        classes = self._labels.take(n_texts)
        self._sizes = grown(self._sizes, len(self._labels.classes))
        np.add.at(self._sizes, classes, 1)

        def watch(source: object, block: Block) -> None:
            if len(classes) == n_texts:  # If not, the count goes on so that the error can give both lengths.
                self._sums[source].add(classes, block.offsets, block.ids, self._values(block))

        return watch

    def sums(self, analyzer: Analyzer, counted: CountedBatches) -> ClassTotals:
        totals, found = counted.totals, self._labels.classes
        classes = in_order(found)
        order = positions(classes, found)
        parts: Sequence[csr_array] = map_threads(
            lambda source: self._sums.pop(source).matrix(counted.places.get(source), len(totals), order),
            list(self._sums),
            self._n_jobs,
        )
        sums = reduce(add, parts) if parts else csr_array((len(totals), len(classes)), dtype=np.int64)
        return ClassTotals(analyzer, totals, classes, self._sizes[order], sums, self._unit_length)

    def _values(self, block: Block) -> Int64s:
        if not self._unit_length:
            return block.counts.astype(np.int64)
        weights = np.empty(len(block.ids), np.float32)
        _UNIT_LENGTH.write(block.offsets, block.ids, block.counts, weights)
        weights *= ONE
        return weights.astype(np.int64)
