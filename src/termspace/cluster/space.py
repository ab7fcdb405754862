"""The vectors that are clustered: those learned from the texts' terms, and any from other models."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from termspace.counts.totals import Totals
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.linalg.svd import truncated_svd
from termspace.engine.sparse.vectors import normalize_rows, unit_rows
from termspace.models.dense.learning import AXES, FLATTENING, Examples, find_axes, mean_row
from termspace.support.arrays import Flags, Floats
from termspace.support.parts import Parts
from termspace.support.ranking import heaviest

#: What a function word or an emoji counts for, beside another word that is as common.
_SLIGHT_WEIGHT = 0.5
_MOST_KEYWORDS = 4096
#: From this many texts on, a keyword is known by its company alone, as in `DenseBagOfWords`.
_ENOUGH_TO_HIDE = 1000
#: Few texts get few axes, or each would have one to itself and resemble no other.
_TEXTS_PER_AXIS, _FEWEST_AXES, _MOST_OWN_AXES = 3, 12, 192
#: Other vectors are cut down to so many axes if they have over twice as many.
_MOST_AXES = 256
_ROWS_FOR_AXES = 3000


@dataclass(frozen=True, eq=False)
class Projection:
    """Unit rows along some axes (None: as they are), centred, and made unit rows again. Zero rows stay zero."""

    axes: Floats | None
    mean: Floats

    @classmethod
    def fit(cls, rows: Any, axes: Floats | None) -> tuple[Self, Floats]:
        along, is_empty = _along(rows, axes)
        mean = along.sum(axis=0, dtype=np.float64) / max(1, np.count_nonzero(~is_empty))
        # The rows of a single direction would be left with nothing but rounding error.
        projection = cls(axes, mean.astype(np.float32) * bool(np.linalg.norm(mean) < 1 - 1e-4))
        return projection, projection._centred(along, is_empty)

    @classmethod
    def of_any(cls, rows: Any, rng: np.random.Generator, n_jobs: int | None) -> tuple[Self, Floats]:
        """For the vectors of any model."""
        if not issparse(rows) and rows.shape[1] <= 2 * _MOST_AXES:
            return cls.fit(rows, None)
        if issparse(rows):
            seed = int(rng.integers(2**31))
            return cls.fit(
                rows, truncated_svd(abs(unit_rows(rows)), AXES, seed, n_jobs)[1] if rows.nnz else None
            )
        some = unit_rows(rows[rng.permutation(len(rows))[:_ROWS_FOR_AXES]])
        rough = some.T @ rng.standard_normal((len(some), min(len(some), _MOST_AXES)), np.float32)
        return cls.fit(rows, np.linalg.qr(some.T @ (some @ np.linalg.qr(rough)[0]))[0])

    @property
    def n_inputs(self) -> int:
        return len(self.mean if self.axes is None else self.axes)

    def __call__(self, rows: Any) -> Floats:
        return self._centred(*_along(rows, self.axes))

    def _centred(self, along: Floats, is_empty: Flags) -> Floats:
        along -= self.mean
        along[is_empty] = 0
        normalize_rows(along)
        return along


def term_weights(totals: Totals, is_slight: Flags) -> Floats:
    """The root of the idf: themes are made of common words, which the whole idf would drown in rare ones."""
    idf = 1 + np.log(totals.n_texts / totals.df.clip(1))
    return np.asarray(np.sqrt(idf) * np.where(is_slight, _SLIGHT_WEIGHT, 1), np.float32)


def weighed(counts: csr_array, weights: Floats) -> csr_array:
    """Unit rows, in which a term that is repeated counts once. They are sorted, so that sums round the same."""
    rows = csr_array((weights[counts.indices], counts.indices.copy(), counts.indptr), counts.shape)
    rows.sort_indices()
    normalize_rows(rows)
    return rows


def learn_axes(texts: csr_array, is_slight: Flags, seed: int, n_jobs: int | None) -> Floats:
    """Terms × axes, as `DenseBagOfWords` finds them from the profiles of keywords."""
    n_texts, n_terms = texts.shape
    df = np.bincount(texts.indices, minlength=n_terms) * ~is_slight
    if not df.any():  # A sample may hold nothing but emoji.
        return np.ones((n_terms, 1), np.float32)
    keywords = np.sort(heaviest(df, min(_MOST_KEYWORDS, int(np.count_nonzero(df)))))
    holders = texts[:, keywords].T.tocsr()
    examples = Parts([Examples(texts, holders)], n_jobs)
    n_axes = min(_MOST_OWN_AXES, max(_FEWEST_AXES, n_texts // _TEXTS_PER_AXIS))
    own = csr_array(
        (np.ones(len(keywords), np.float32), keywords, np.arange(len(keywords) + 1)), (len(keywords), n_terms)
    )
    nothing = csr_array(own.shape, dtype=np.float32)
    has_company = n_texts >= _ENOUGH_TO_HIDE and holders.nnz >= 2 * n_texts
    axes = find_axes(examples, mean_row(examples), own if has_company else nothing, n_axes, seed)
    if not len(axes.values):  # All the texts are alike.
        return np.ones((n_terms, 1), np.float32)
    return np.ascontiguousarray(axes.terms * axes.values**FLATTENING)


def joined(parts: list[Floats]) -> Floats:
    """Unit rows in which each part counts the same."""
    return parts[0] if len(parts) == 1 else np.asarray(unit_rows(np.hstack(parts)))


def _along(rows: Any, axes: Floats | None) -> tuple[Floats, Flags]:
    if axes is None:
        along = unit_rows(rows.toarray() if issparse(rows) else rows)
    elif issparse(rows):
        normalize_rows(along := sparse_times_dense(rows, axes, 1))
    else:
        along = unit_rows(unit_rows(rows) @ axes)
    return along, ~along.any(axis=1)
