"""All that fitting needs to know of some texts. Totals merge exactly, in any order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from termspace.counts.lexicon import Lexicon
from termspace.engine.runtime.threads import map_threads
from termspace.engine.sparse.counting import add_at
from termspace.engine.strings import Strings
from termspace.engine.strings.ordering import union
from termspace.support.arrays import Array, Ids, Int64s


@dataclass(frozen=True, eq=False)
class Totals:
    """Terms in code point order (unless taken in another), with their frequencies."""

    terms: Strings
    n_texts: int
    #: For each term, the number of texts that hold it, and the number of times that it occurs.
    df: Int64s
    counts: Int64s
    #: For each term, n if it is n words, -n if it is n characters, 0 if it was never seen.
    kinds: Array
    lexicon: Lexicon = field(default_factory=Lexicon)

    @classmethod
    def unseen(cls, terms: Strings, n_texts: int = 0) -> Self:
        df, counts = np.zeros((2, len(terms)), np.int64)
        return cls(terms, n_texts, df, counts, np.zeros(len(terms), np.int8))

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def nbytes(self) -> int:
        return self.terms.size + 25 * len(self)

    def __add__(self, other: "Totals") -> "Totals":
        return merge([self, other])[0]

    def take(self, which: Array | slice) -> "Totals":
        """The totals of some terms alone."""
        terms = self.terms[which].compact()
        return replace(
            self, terms=terms, df=self.df[which], counts=self.counts[which], kinds=self.kinds[which]
        )

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {"lexicon": self.lexicon.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        totals = replace(cls(**state), lexicon=Lexicon.from_state(state["lexicon"]))
        if not totals.df.shape == totals.counts.shape == totals.kinds.shape == (len(totals),):
            raise ValueError("its terms and their frequencies differ in number")
        dtypes = [array.dtype.name for array in (totals.df, totals.counts, totals.kinds)]
        if dtypes != ["int64", "int64", "int8"] or (type(totals.terms), type(totals.n_texts)) != (
            Strings,
            int,
        ):
            raise ValueError("its terms or their frequencies are of the wrong type")
        if not 0 <= totals.df.min(initial=0) <= totals.df.max(initial=0) <= totals.n_texts < 2**63:
            raise ValueError("its frequencies do not fit its number of texts")
        return totals


def merge(parts: Sequence[Totals], n_jobs: int | None = 1) -> tuple[Totals, list[Ids]]:
    """The totals of all the parts' texts, and where each part's terms are in them."""
    if len(parts) == 1:
        return parts[0], [np.arange(len(parts[0]), dtype=np.int32)]
    merged, places = _merge_terms(parts, n_jobs)
    return replace(merged, lexicon=Lexicon.merge(*(part.lexicon for part in parts))), places


def _merge_terms(parts: Sequence[Totals], n_jobs: int | None) -> tuple[Totals, list[Any]]:
    """Each half is merged on a thread of its own, so that many cores do not wait for one."""
    if len(parts) == 1:
        return parts[0], [None]
    halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    (left, left_inner), (right, right_inner) = map_threads(
        lambda half: _merge_terms(half, n_jobs), halves, n_jobs if len(parts) > 3 else 1
    )
    terms, left_places, right_places = union(left.terms, right.terms)
    merged = Totals.unseen(terms, left.n_texts + right.n_texts)
    places = []
    for side, outer, inner in ((left, left_places, left_inner), (right, right_places, right_inner)):
        add_at(outer, side.df, side.counts, side.kinds, merged.df, merged.counts, merged.kinds)
        places += [outer if within is None else outer[within] for within in inner]
    return merged, places
