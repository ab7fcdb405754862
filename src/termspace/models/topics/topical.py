"""What LSA and LDA share: choosing terms that make readable topics, and naming topics after them."""

from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from termspace.counts.pruning import Pruning
from termspace.counts.totals import Totals
from termspace.models.base.model import Model
from termspace.models.base.state import State
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.topics.naming import TERMS_IN_A_NAME
from termspace.support.arrays import Floats, Ids, Int64s, unwritable
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import function_word_terms, has_long_tail

_LEAST_TOKENS_KEPT = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class TopicTable(State):
    """Each column is a weight for every term, and is named after its heaviest."""

    #: Terms × columns, as the kernels read it.
    table: Floats

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    def names(self, columns: Int64s) -> list[str]:
        leaders = (heaviest(self.table[:, column], TERMS_IN_A_NAME) for column in columns)
        return [
            "_".join([str(column), *self.vocabulary.names(terms)])
            for column, terms in zip(columns, leaders, strict=True)
        ]

    def named(self, terms: Int64s, weights: Floats) -> Explanation:
        return list(zip(self.vocabulary.names(terms), weights[terms].tolist(), strict=True))


Table = TypeVar("Table", bound=TopicTable)


class TopicalModel(Model[Floats, Table]):
    """Chooses terms that make readable topics.

    `max_df="auto"` drops function words, and in running text the terms that over half of the texts hold.
    `min_df="auto"` drops rare terms, unless the texts are so few that they are mostly made of them.
    """

    default_options: ClassVar[dict[str, Any]] = {"urls": "drop", "mentions": "drop", "numbers": "drop"}
    #: What `min_df="auto"` tries, in order.
    _floors: ClassVar[tuple[int, ...]]

    @property
    def components_(self) -> Floats:
        """A row for each column of `transform`, with a weight for each of `terms_`."""
        return unwritable(self.state_.table.T)  # type: ignore[no-any-return]

    def _pruning(self, floor: int = 1) -> Pruning:
        min_df = floor if self.min_df == "auto" else self.min_df
        return Pruning(
            min_df, 1.0 if self.max_df == "auto" else self.max_df, self.max_features, self.vocabulary
        )

    def _choose(self, analyzer: Analyzer, totals: Totals) -> tuple[Vocabulary, Ids | None]:
        if self.vocabulary is not None:
            return super()._choose(analyzer, totals)
        kept, columns = self._choose_terms(analyzer, totals)
        return Vocabulary(analyzer, kept, pruned=columns is not None), columns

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
