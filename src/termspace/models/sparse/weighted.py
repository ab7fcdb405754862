"""Models whose columns are terms, and whose weights follow from totals alone."""

from abc import abstractmethod
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches
from termspace.counts.totals import Totals
from termspace.engine.linalg.products import read_only
from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.model import Input
from termspace.models.base.streaming import StreamingModel, Summarizer, Summary
from termspace.models.base.vocabulary import Vocabulary
from termspace.support.arrays import Doubles, Ids, Int64s


class SparseModel(StreamingModel[csr_array, Summary]):
    """A subclass says how to weigh counts."""

    _weighting: Weighting | None = None

    @abstractmethod
    def _weighting_for(self, totals: Totals) -> Weighting | None:
        """The weights for the columns' totals. None leaves int32 counts."""

    @property
    def weighting_(self) -> Weighting | None:
        _ = self.vocabulary_
        return self._weighting

    @property
    def n_texts_(self) -> int:
        """The number of texts that the model has learned from."""
        return self.vocabulary_.totals.n_texts

    @property
    def document_frequency_(self) -> Int64s:
        """For each of `terms_`, the number of those texts that hold it."""
        return read_only(self.vocabulary_.totals.df, np.int64)

    def _summarizer(self, texts: Input, y: Any) -> Summarizer[Summary]:
        self._check_options()
        return Summarizer()

    def _set_weights(self, known: Summary) -> None:
        self._check_options()  # After partial_fit this comes at the first use, and they may have been set since.
        self._weighting = self._weighting_for(known.totals)

    def _vectors_of(self, counted: CountedBatches, columns: Ids | None) -> csr_array:
        return counted.matrix(columns, self._width, self._weighting, self.n_jobs, last_use=True)

    def _transform(self, texts: Input) -> csr_array:
        return self.vocabulary_.matrix(texts, self._weighting, self.n_jobs)

    def _state(self) -> dict[str, Any]:
        weights = None if self.weighting_ is None else vars(self.weighting_)
        return {"vocabulary": self.vocabulary_.to_state(), "weighting": weights, "whole": self._whole}

    def _restore(self, state: dict[str, Any]) -> None:
        vocabulary = Vocabulary.from_state(state["vocabulary"])
        self._weighting = None if state["weighting"] is None else Weighting(**state["weighting"])
        idf = self._weighting.idf if self._weighting else None
        if idf is not None and (idf.shape != (len(vocabulary),) or idf.dtype != np.float64):
            raise ValueError("its terms and their weights differ in number")
        self._resume(Summary(vocabulary.analyzer, vocabulary.totals), state["whole"])


class IdfModel(SparseModel):
    """One whose weights have a factor for how rare each term is."""

    @property
    def idf_(self) -> Doubles:
        """The idf of each of `terms_`."""
        weighting = self.weighting_
        assert weighting is not None and weighting.idf is not None  # noqa: PT018
        return read_only(weighting.idf, np.float64)
