"""The terms that a fitted model knows, and counting new texts with them."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches, VocabularyCounter, count_all
from termspace.counts.counts import Counts
from termspace.counts.totals import Totals
from termspace.engine.runtime.threads import stream_threads
from termspace.engine.sparse.counting import Block, assemble
from termspace.engine.sparse.weighting import Weighting
from termspace.engine.strings import Strings
from termspace.support.arrays import Floats, Ids
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts

Result = TypeVar("Result")


def check_same_analyzer(analyzer: Analyzer, counts: Counts) -> None:
    if counts.analyzer != analyzer:
        raise ValueError(
            f"These Counts were made by {counts.analyzer!r}, but the model uses {analyzer!r}. "
            "Count with the model's analyzer, or give the model none."
        )


class Vocabulary(Mapping[str, int]):
    """An analyzer, and the totals of the terms that are columns. It maps each term to its column."""

    def __init__(self, analyzer: Analyzer, totals: Totals) -> None:
        if not isinstance(analyzer, Analyzer):  # Every loaded model passes here.
            raise ValueError("it has no analyzer")
        self.analyzer = analyzer
        self.totals = totals

    def __len__(self) -> int:
        return len(self.totals)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __getitem__(self, term: str) -> int:
        return self._columns[term]

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} terms by {self.analyzer!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.analyzer, self.totals)

    @cached_property
    def terms(self) -> list[str]:
        return self.totals.terms.to_list()

    def names(self, columns: np.ndarray) -> list[str]:
        """Some terms, without making strings of all the others."""
        return self.totals.terms[columns].to_list()

    def find(self, terms: Strings) -> Ids:
        """The column of each term, or -1."""
        return self._counter.table.find(terms)

    def matrix(
        self, texts: Texts | Counts, weighting: Weighting | None = None, n_jobs: int | None = None
    ) -> csr_array:
        """The counts of the known terms, or their weights."""
        if isinstance(texts, Counts):
            return self._counted(texts, n_jobs).matrix(
                self.find(texts.totals.terms), len(self), weighting, n_jobs
            )
        return self._counter.matrix(self.analyzer.batches(texts), weighting, n_jobs)

    def map(
        self,
        then: Callable[[csr_array], Result],
        texts: Texts | Counts,
        weighting: Weighting | None = None,
        n_jobs: int | None = None,
    ) -> Iterator[Result]:
        """Yield `then` of each part of `matrix`, in order. It runs on the threads, in bounded memory."""

        def finish(block: Block) -> Result:
            return then(assemble([block], len(self), weighting, lossless=block.columns is None))

        if isinstance(texts, Counts):
            columns = self.find(texts.totals.terms)
            blocks = (block._replace(columns=columns) for block in self._counted(texts, n_jobs).blocks)
            return stream_threads(finish, blocks, n_jobs)
        return self._counter.map(finish, self.analyzer.batches(texts), n_jobs)

    def coverage(self, texts: Texts | Counts, n_jobs: int | None = None) -> Floats:
        """The share of each text's terms, repeats included, that are known; 0 for a text with none."""
        counted = self._counted(texts, n_jobs)
        counts = counted.matrix(None, len(counted.totals), None, n_jobs)
        known = counts @ (self.find(counted.totals.terms) >= 0).astype(np.int64)
        return np.asarray(known / np.maximum(counts.sum(axis=1), 1), np.float32)

    def to_state(self) -> dict[str, Any]:
        return {"analyzer": self.analyzer, "totals": self.totals.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(state["analyzer"], Totals.from_state(state["totals"]))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.totals.terms.to_list())}

    @cached_property
    def _counter(self) -> VocabularyCounter:
        counter = VocabularyCounter(self.analyzer.rules, self.totals.terms, self.totals.lexicon)
        if len(counter.table) != len(self):
            raise ValueError("The vocabulary holds a term twice.")
        return counter

    def _counted(self, texts: Texts | Counts, n_jobs: int | None) -> CountedBatches:
        if isinstance(texts, Counts):
            check_same_analyzer(self.analyzer, texts)
            return texts.batches()
        return count_all(
            self.analyzer.rules, self.analyzer.batches(texts), n_jobs, lexicon=self.totals.lexicon
        )
