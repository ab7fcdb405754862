"""Choosing which of the counted terms become columns."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from termspace.counts.totals import Totals, merge
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Doubles, Ids, Int64s
from termspace.support.checks import check_whole, check_words
from termspace.support.errors import Option, OptionError, OptionTypeError
from termspace.support.ranking import heaviest


@dataclass(frozen=True)
class Pruning:
    """A whole `min_df` or `max_df` is a number of texts, and a float a share of them."""

    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    vocabulary: Any = None

    def __post_init__(self) -> None:
        """Check the numbers, and make them Python's: NumPy's narrow and unsigned ones overflow."""
        for name, value in (("min_df", self.min_df), ("max_df", self.max_df)):
            if not isinstance(value, Real) or isinstance(value, bool):
                raise OptionTypeError(
                    Option(name), f" must be a number of texts, or a share of them; got {value!r}."
                )
            if not (value >= 0 if isinstance(value, Integral) else 0 <= value <= 1):
                raise OptionError(
                    Option(name),
                    f" must be a whole number of texts, or a share from 0.0 to 1.0; got {value}.",
                )
            if isinstance(value, np.generic):  # By its digits, so that float32(0.1) of 10 texts stays 1.
                vars(self)[name] = int(value) if isinstance(value, Integral) else float(str(value))
        if self.max_features is not None:
            vars(self)["max_features"] = check_whole("max_features", self.max_features)

    def apply(self, totals: Totals) -> tuple[Totals, Ids | None]:
        """The totals of the columns, and the column of each counted term: -1 if pruned, None if none is."""
        if self.vocabulary is not None:
            return _restricted(totals, Strings.of(fixed_terms(self.vocabulary)))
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

    def may_prune(self, n_texts: int) -> bool:
        least, most = self.bounds(n_texts)
        return least > 1 or most < n_texts or self.max_features is not None or self.vocabulary is not None

    def choose(self, parts: Iterable[Totals], n_texts: int, most_bytes: int) -> tuple[Totals, bool]:
        """The totals of the counted terms that `apply` would keep, from a range of terms at a time.

        Also says whether any was pruned.
        """
        kept, sums, size = [Totals.unseen(Strings.of([]))], np.zeros(256), 0
        if self.vocabulary is not None:
            fixed = StringTable.of(Strings.of(fixed_terms(self.vocabulary)))
            return merge(kept + [part.take(fixed.find(part.terms) >= 0) for part in parts])[0], False
        n_terms, rarest, commonest = 0, n_texts, 0
        for part in parts:
            sums += _sums_by_kind(part)
            n_terms += len(part)
            rarest, commonest = part.df.min(initial=rarest), part.df.max(initial=commonest)
            kept.append(part.take(self._within_bounds(part, n_texts)))
            size += kept[-1].nbytes
            if size > most_bytes and self.max_features:
                kept = [self._best_of_each_kind(merge(kept)[0])]
                size = kept[0].nbytes * 3 // 2  # Room must be left, or this would be done for every part.
            if size > most_bytes:
                raise OptionError(
                    f"The terms to keep do not fit in memory: there are over {sum(map(len, kept)):,}. Raise ",
                    Option("min_df"),
                    ", lower ",
                    Option("max_features"),
                    ", or allow more ",
                    Option("memory"),
                    ".",
                )
        totals = merge(kept)[0]
        del kept
        if n_terms and not len(totals):
            raise self._nothing_left(n_terms, n_texts, rarest, commonest)
        best = self._best(totals, np.arange(len(totals)), sums)
        return totals if len(best) == len(totals) else totals.take(best), len(best) < n_terms

    def _kept(self, totals: Totals) -> Int64s | None:
        least, most = self.bounds(totals.n_texts)
        if least <= 1 and most >= totals.n_texts and (self.max_features or len(totals)) >= len(totals):
            return None
        kept = self._within_bounds(totals, totals.n_texts)
        if not len(kept):
            raise self._nothing_left(len(totals), totals.n_texts, totals.df.min(), totals.df.max())
        kept = self._best(totals, kept, _sums_by_kind(totals))
        return kept if len(kept) < len(totals) else None

    def _within_bounds(self, totals: Totals, n_texts: int) -> Int64s:
        least, most = self.bounds(n_texts)
        return np.flatnonzero((totals.df >= least) & (totals.df <= most))

    def _best(self, totals: Totals, among: Int64s, sums: Doubles) -> Int64s:
        """Those with the largest share of the sum over their kind. Ties go by count, then in term order."""
        limit = self.max_features
        if limit is None or len(among) <= limit:
            return among
        share = totals.df[among] / sums[totals.kinds[among]]
        cutoff = np.partition(share, -limit)[-limit]
        chosen = share > cutoff
        tied = np.flatnonzero(share == cutoff)
        chosen[tied[heaviest(totals.counts[among[tied]], limit - int(chosen.sum()))]] = True
        return among[chosen]  # type: ignore[no-any-return]

    def _best_of_each_kind(self, totals: Totals) -> Totals:
        """Whatever the sums over the kinds will be, the best of all are among these."""
        kinds = (np.flatnonzero(totals.kinds == kind) for kind in np.unique(totals.kinds))
        return totals.take(
            np.sort(np.concatenate([self._best(totals, kind, np.ones(256)) for kind in kinds]))
        )

    def _nothing_left(self, n_terms: int, n_texts: int, rarest: int, commonest: int) -> ValueError:
        least, most = self.bounds(n_texts)
        low, high = Option("min_df", self.min_df), Option("max_df", self.max_df)
        if least > n_texts:
            option, cause = low, f"there are only {n_texts:,} texts. Lower"
        elif least > commonest:
            option, cause = low, f"none is in over {commonest:,} texts. Lower"
        elif most < rarest:
            option, cause = high, f"each is in {rarest:,} texts or more. Raise"
        else:
            cause = f"none is in at least {least:g} and at most {most:g} texts. Widen that range."
            return OptionError(
                "No terms are left: ", low, " and ", high, f" removed all {n_terms:,}, because {cause}"
            )
        return OptionError(
            "No terms are left: ",
            option,
            f" removed all {n_terms:,}, because {cause} ",
            Option(option.name),
            ".",
        )


def _sums_by_kind(totals: Totals) -> Doubles:
    """Indexed by kind; the negative ones count from the end."""
    return np.bincount(totals.kinds.view(np.uint8), totals.df, 256).astype(np.float64)


def fixed_terms(vocabulary: Any) -> list[str]:
    """A user's vocabulary in column order. A set is sorted, and a dict gives each term's column."""
    terms = check_words("vocabulary", vocabulary)
    if isinstance(vocabulary, set | frozenset):
        terms.sort()
    elif isinstance(vocabulary, Mapping):
        if set(vocabulary.values()) != set(range(len(terms))):
            raise ValueError("A dict as vocabulary must number its terms from 0, with no gaps or repeats.")
        terms.sort(key=vocabulary.__getitem__)
    if not terms:
        raise OptionError(
            Option("vocabulary"), " is empty. Give at least one term, or leave it out to learn the terms."
        )
    if len(set(terms)) < len(terms):
        raise OptionError(
            Option("vocabulary"), f" holds {Counter(terms).most_common(1)[0][0]!r} more than once."
        )
    return terms


def _restricted(totals: Totals, terms: Strings) -> tuple[Totals, Ids]:
    """The totals of these terms, seen or not, and the place among them of each term of `totals`, or -1."""
    fixed = replace(Totals.unseen(terms, totals.n_texts), lexicon=totals.lexicon)
    columns = StringTable.of(fixed.terms).find(totals.terms)
    seen = columns >= 0
    for name in ("df", "counts", "kinds"):
        getattr(fixed, name)[columns[seen]] = getattr(totals, name)[seen]
    return fixed, columns
