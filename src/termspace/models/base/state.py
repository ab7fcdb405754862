"""All that a model has learned, as one object that never changes."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, Self

import numpy as np

from termspace.counts.totals import Totals
from termspace.engine.strings.ordering import sorted_order
from termspace.models.base.vocabulary import Vocabulary
from termspace.support.arrays import Ids, Int64s
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer


@dataclass(frozen=True, eq=False)
class Sums:
    """All that a model needs to know of some texts. Those of two parts add up exactly."""

    analyzer: Analyzer
    totals: Totals

    def __add__(self, other: Self) -> Self:
        return replace(self, totals=self.totals + other.totals)

    def with_terms(self, totals: Totals, places: Ids | None) -> Self:
        """Term i becomes term `places[i]` of `totals` (-1: left out; None: i)."""
        return replace(self, totals=totals)

    def add_beside_totals(self, other: Self) -> Self:
        """Add what a subclass sums beside the totals, from sums with the same terms."""
        return self


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """All that a model has learned. It never changes: fitting again makes another.

    Subclass it as a frozen dataclass, with a field for each thing that your model learns. Fields that hold
    JSON values, NumPy arrays, CSR arrays or other models are saved with no more code.

    Attributes
    ----------
    vocabulary : Vocabulary
        The analyzer and the terms.
    frozen : bool
        The weights came ready-made, so `fit` leaves them as they are and `clone` keeps them.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.TfIdf().fit(["a cat", "a dog"]).state_.width
    3
    """

    vocabulary: Vocabulary
    _: KW_ONLY
    frozen: bool = False
    #: The sums of all the texts so far before pruning, for `partial_fit`. No file holds them.
    seen: Any = None
    #: Whether no term was dropped, so that a saved model can go on learning.
    complete: bool = False

    @property
    def width(self) -> int:
        """The number of columns. Override this and `names` if they are not the terms."""
        return len(self.vocabulary)

    def names(self, columns: Int64s) -> list[str]:
        """The names of some columns."""
        return self.vocabulary.names(columns)

    def to_tree(self) -> dict[str, Any]:
        """What a file holds."""
        own = {field.name: getattr(self, field.name) for field in fields(self)[len(fields(State)) :]}
        return own | {"vocabulary": self.vocabulary.to_state()}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        """Undo `to_tree`. Raise a ValueError if the parts do not fit each other."""
        parts: dict[str, Any] = tree | {"vocabulary": Vocabulary.from_state(tree["vocabulary"])}
        return cls(**parts)

    @property
    def known(self) -> Sums:
        """The sums of the chosen terms."""
        return Sums(self.vocabulary.analyzer, self.vocabulary.totals)

    def earlier(self, fixed: Iterable[str] | None) -> Any:
        """The sums that `partial_fit` adds to. For a `fixed` list of known terms, their own will do."""
        if self.seen is not None:
            return self.seen
        if not self.complete and (fixed is None or not all(term in self.vocabulary for term in fixed)):
            raise OptionError(
                "This model cannot learn new terms: it was pruned, and no longer holds the totals of those "
                "that it dropped. Fit it again on all the texts, or set ",
                Option("vocabulary"),
                " to its terms_ to go on with these.",
            )
        known = self.known
        order = sorted_order(known.totals.terms)  # A fixed vocabulary has an order of its own.
        return known.with_terms(known.totals.take(order), np.argsort(order).astype(np.int32))
