"""Models whose columns are terms, and whose weights follow from totals alone."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.arrays import Ids, Offsets
from termspace.engine.ordering import sorted_order
from termspace.engine.weighting import Weighting
from termspace.models.base import Input, Model
from termspace.text.analyzer import Analyzer
from termspace.text.diagnosis import no_terms_error
from termspace.text.lexicon import Lexicon
from termspace.text.totals import Totals
from termspace.text.vocabulary import Vocabulary


class SparseModel(Model[csr_array]):
    """A subclass says how to weigh counts. Threads, `partial_fit` and clusters all merge the same totals."""

    #: The analyzer and the unpruned totals of all the texts so far. A file of a pruned model lacks them.
    _seen: tuple[Analyzer, Totals] | None = None
    _weighting: Weighting | None = None

    @abstractmethod
    def _check_options(self) -> None: ...

    @abstractmethod
    def _weighting_for(self, totals: Totals) -> Weighting | None:
        """The weights for the columns' totals. None leaves int32 counts."""

    def partial_fit(self, texts: Input, y: Any = None) -> Self:
        """Learn from more texts, with the result of one `fit` on all. Columns may be renumbered."""
        if self.frozen:
            return self
        if self._seen is None and self._vocabulary is not None:
            raise ValueError(
                "This model cannot learn more: it was pruned (by min_df, max_df or max_features), and its "
                "file does not hold the totals of the terms that it dropped. Fit it again on all the texts."
            )
        self._check_options()
        analyzer, earlier = self._seen or (None, None)
        analyzer, tally = self._count_more(
            texts, analyzer, earlier.lexicon if earlier else Lexicon(), keep_rows=False
        )
        # Terms are chosen at the first use: an early batch may be too small for min_df, and is still kept.
        self._seen, self._vocabulary = (
            (analyzer, tally.totals if earlier is None else earlier + tally.totals),
            None,
        )
        return self

    @property
    def vocabulary_(self) -> Vocabulary:
        if self._vocabulary is None and self._seen is not None:
            self._learn(*self._seen)
        return super().vocabulary_

    @property
    def weighting_(self) -> Weighting | None:
        _ = self.vocabulary_
        return self._weighting

    @property
    def n_texts_(self) -> int:
        """The number of texts that the model has learned from."""
        return self.vocabulary_.totals.n_texts

    @property
    def document_frequency_(self) -> Offsets:
        """For each of `terms_`, the number of those texts that hold it."""
        return self.vocabulary_.totals.df

    def _fit(self, texts: Input, y: Any, *, transform: bool) -> csr_array | None:
        self._check_options()
        analyzer, tally = self._count(texts, keep_rows=transform)
        columns = self._learn(analyzer, tally.totals)
        return tally.matrix(columns, self._width, self._weighting, self.n_jobs) if transform else None

    def _transform(self, texts: Input) -> csr_array:
        return self.vocabulary_.matrix(texts, self._weighting, self.n_jobs)

    def _learn(self, analyzer: Analyzer, totals: Totals) -> Ids | None:
        """Become the model of these totals. Return the column of each of their terms, as `Pruning` does."""
        if not len(totals) and self.vocabulary is None:
            raise no_terms_error(analyzer, totals.n_texts, None)
        kept, columns = self._pruning().apply(totals)
        self._weighting = self._weighting_for(kept)
        self._seen, self._vocabulary = (analyzer, totals), Vocabulary(analyzer, kept)
        return columns

    def _has_state(self) -> bool:
        return self._seen is not None or self._vocabulary is not None

    def _state(self) -> dict[str, Any]:
        vocabulary, weighting = self.vocabulary_, self._weighting
        whole = self._seen is not None and (
            self.vocabulary is not None or len(self._seen[1]) == len(vocabulary)
        )
        weights = None if weighting is None else vars(weighting)
        return {"vocabulary": vocabulary.to_state(), "weighting": weights, "whole": whole}

    def _restore(self, state: dict[str, Any]) -> None:
        self._vocabulary = vocabulary = Vocabulary.from_state(state["vocabulary"])
        self._weighting = None if state["weighting"] is None else Weighting(**state["weighting"])
        idf = self._weighting.idf if self._weighting else None
        if idf is not None and (idf.shape != (len(vocabulary),) or idf.dtype != np.float64):
            raise ValueError("its terms and their weights differ in number")
        if state["whole"]:
            totals = vocabulary.totals
            in_order = totals if self.vocabulary is None else totals.take(sorted_order(totals.terms))
            self._seen = vocabulary.analyzer, in_order
