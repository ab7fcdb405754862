"""Choosing which of the counted terms become columns."""

from collections import Counter
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from termspace.engine.arrays import Ids, Offsets
from termspace.engine.strings import Strings
from termspace.engine.table import StringTable
from termspace.text.options import check_whole, check_words
from termspace.text.totals import Totals


@dataclass(frozen=True)
class Pruning:
    """A whole `min_df` or `max_df` is a number of texts, and a float a share of them."""

    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    vocabulary: Any = None

    def __post_init__(self) -> None:
        for name, value in (("min_df", self.min_df), ("max_df", self.max_df)):
            if not isinstance(value, Real) or isinstance(value, bool):
                raise TypeError(f"{name} must be a number of texts, or a share of them; got {value!r}.")
            if not (value >= 0 if isinstance(value, Integral) else 0 <= value <= 1):
                raise ValueError(
                    f"{name} must be a whole number of texts, or a share from 0.0 to 1.0; got {value}."
                )
        if self.max_features is not None:
            check_whole("max_features", self.max_features)

    def apply(self, totals: Totals) -> tuple[Totals, Ids | None]:
        """The totals of the columns, and the column of each counted term: -1 if pruned, None if none is."""
        if self.vocabulary is not None:
            return _fixed(totals, fixed_terms(self.vocabulary))
        kept = self._kept(totals)
        if kept is None:
            return totals, None
        columns = np.full(len(totals), -1, np.int32)
        columns[kept] = np.arange(len(kept))
        return totals.take(kept), columns

    def bounds(self, n_texts: int) -> tuple[float, float]:
        """The fewest and the most texts that a term may be in."""
        least, most = (df if isinstance(df, Integral) else df * n_texts for df in (self.min_df, self.max_df))
        return least, most

    def _kept(self, totals: Totals) -> Offsets | None:
        least, most = self.bounds(totals.n_texts)
        limit = self.max_features or len(totals)
        if least <= 1 and most >= totals.n_texts and limit >= len(totals):
            return None
        kept = np.flatnonzero((totals.df >= least) & (totals.df <= most))
        if not len(kept):
            raise self._nothing_left(totals, least, most)
        if len(kept) > limit:
            kinds = totals.kinds.view(np.uint8)
            share = totals.df[kept] / np.bincount(kinds, totals.df)[kinds[kept]]
            cutoff = np.partition(share, -limit)[-limit]
            chosen = share > cutoff
            chosen[np.flatnonzero(share == cutoff)[: limit - chosen.sum()]] = True
            kept = kept[chosen]
        return kept if len(kept) < len(totals) else None

    def _nothing_left(self, totals: Totals, least: float, most: float) -> ValueError:
        rarest, commonest = totals.df.min(), totals.df.max()
        everything = f"removed all {len(totals):,}, because"
        if least > totals.n_texts:
            cause = f"min_df={self.min_df} {everything} there are only {totals.n_texts:,} texts. Lower min_df"
        elif least > commonest:
            cause = f"min_df={self.min_df} {everything} none is in over {commonest:,} texts. Lower min_df"
        elif most < rarest:
            cause = f"max_df={self.max_df} {everything} each is in {rarest:,} texts or more. Raise max_df"
        else:
            cause = (
                f"min_df={self.min_df} and max_df={self.max_df} {everything} none is in at least {least:g} "
                f"and at most {most:g} texts. Widen that range"
            )
        return ValueError(f"No terms are left: {cause}.")


def fixed_terms(vocabulary: Any) -> list[str]:
    """A user's vocabulary in column order. A set is sorted, and a dict gives each term's column."""
    terms = check_words("vocabulary", vocabulary)
    if isinstance(vocabulary, set | frozenset):
        terms.sort()
    elif isinstance(vocabulary, dict):
        if set(vocabulary.values()) != set(range(len(terms))):
            raise ValueError("A dict as vocabulary must number its terms from 0, with no gaps or repeats.")
        terms.sort(key=vocabulary.__getitem__)
    if not terms:
        raise ValueError("vocabulary is empty. Give at least one term, or None to learn the terms.")
    if len(set(terms)) < len(terms):
        raise ValueError(f"vocabulary holds {Counter(terms).most_common(1)[0][0]!r} more than once.")
    return terms


def _fixed(totals: Totals, terms: list[str]) -> tuple[Totals, Ids]:
    fixed = replace(Totals.unseen(Strings.of(terms), totals.n_texts), lexicon=totals.lexicon)
    columns = StringTable.of(fixed.terms).find(totals.terms)
    seen = columns >= 0
    for name in ("df", "counts", "kinds"):
        getattr(fixed, name)[columns[seen]] = getattr(totals, name)[seen]
    return fixed, columns
