"""What LSA and LDA share: choosing terms that make readable topics, and naming topics after them."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from termspace.counts.pruning import Pruning
from termspace.counts.totals import Totals
from termspace.models.base.model import Model
from termspace.support.arrays import Floats, Ids, Int64s
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import function_word_terms, has_long_tail

_TERMS_IN_A_NAME = 3
_LEAST_TOKENS_KEPT = 0.8


class TopicalModel(Model[Floats]):
    """Each column is a weight for every term.

    `max_df="auto"` drops function words, and in running text the terms that over half of the texts hold.
    `min_df="auto"` drops rare terms, unless the texts are so few that they are mostly made of them.
    """

    default_options: ClassVar[dict[str, Any]] = {"urls": "drop", "mentions": "drop", "numbers": "drop"}
    #: What `min_df="auto"` tries, in order.
    _floors: ClassVar[tuple[int, ...]]
    #: Terms × columns, as the kernels read it.
    _table: Floats

    @abstractmethod
    def top_terms(self, n: int = 10) -> dict[int, Explanation]: ...

    @property
    def components_(self) -> Floats:
        """A row for each column of `transform`, with a weight for each of `terms_`."""
        _ = self.vocabulary_
        return self._table.T

    @property
    def _width(self) -> int:
        return len(self.components_)

    def _names(self, columns: Int64s) -> list[str]:
        leaders = (heaviest(self.components_[column], _TERMS_IN_A_NAME) for column in columns)
        return [
            "_".join([str(column), *self.vocabulary_.names(terms)])
            for column, terms in zip(columns, leaders, strict=True)
        ]

    def _named(self, terms: Int64s, weights: Floats) -> Explanation:
        return list(zip(self.vocabulary_.names(terms), weights[terms].tolist(), strict=True))

    def _pruning(self, floor: int = 1) -> Pruning:
        min_df = floor if self.min_df == "auto" else self.min_df
        return Pruning(
            min_df, 1.0 if self.max_df == "auto" else self.max_df, self.max_features, self.vocabulary
        )

    def _choose_terms(self, analyzer: Analyzer, totals: Totals) -> tuple[Totals, Ids | None]:
        """As `Pruning.apply`, with "auto" worked out for these totals."""
        if self.vocabulary is not None:
            return self._pruning().apply(totals)
        usable = totals.df > 0
        if self.max_df == "auto":
            common = function_word_terms(analyzer, totals) | (
                has_long_tail(totals) & (2 * totals.df > totals.n_texts)
            )
            usable = usable if common.all() else ~common
        df, counts = totals.df[usable], totals.counts[usable]
        floors = (
            floor for floor in self._floors if counts[df >= floor].sum() >= _LEAST_TOKENS_KEPT * counts.sum()
        )
        pruning = self._pruning(next(floors, 1) if totals.n_texts >= 100 else 1)
        if usable.all():
            return pruning.apply(totals)
        kept, places = pruning.apply(totals.take(usable))
        columns = np.full(len(totals), -1, np.int32)
        columns[usable] = np.arange(len(kept)) if places is None else places
        return kept, columns
