"""A row of weights for each keyword, in closed form.

A keyword's *profile* is how the mean vector of the texts that hold it differs from the mean of all, each
term divided by the square root of its mean, and the terms that give the keyword away set to zero. One
profile is noisy, but related keywords share their signal: so only the leading singular axes of all the
profiles are kept. Their singular values are flattened, as regression would do, so that the few strongest
themes of the corpus do not drown the rest.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches
from termspace.engine.linalg.keyword_rows import measure_rows, product_entries
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.runtime.threads import one_blas_thread
from termspace.engine.sparse.vectors import unit_rows
from termspace.models.base.overlaps import giveaways
from termspace.models.dense.keywords import Pool, varied
from termspace.models.dense.layer import Layer
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Floats, Int64s

AXES = 128
_ROUNDS = 2
#: The power of the singular values that the rows keep: 1 would leave the profiles as they are.
FLATTENING = 0.4
#: A profile is the mean of about this many texts at most. More would only cost time.
_MOST_TEXTS = 2000
_TINY = 1e-6


class Axes(NamedTuple):
    """The leading singular vectors and values of the profiles."""

    keywords: Floats
    values: Floats
    terms: Floats


def learn_layer(
    tfidf: TfIdf, texts: csr_array, counted: CountedBatches, pool: Pool, seed: int | None, n_jobs: int | None
) -> Layer:
    """From the counted texts, and their vectors under `tfidf`."""
    columns = np.full(len(counted.totals), -1, np.int32)
    columns[pool.terms] = np.arange(len(pool.terms))
    holders = counted.matrix(columns, len(pool.terms), None, n_jobs).T.tocsr()
    hidden = giveaways(counted.totals.terms[pool.terms].to_list(), tfidf.vocabulary_)
    mean = mean_row(texts)
    axes = find_axes(texts, mean, holders, hidden, AXES, seed, n_jobs)
    if not len(axes.values):
        raise ValueError(
            "The keywords share their texts with no other terms, so there is nothing to learn them from. "
            "Give longer texts, or more of them."
        )
    rows = unit_rows(axes.keywords * axes.values**FLATTENING)
    # A word is worth a dimension as far as the axes need it: by its leverage.
    merit = np.square(axes.keywords).sum(axis=1)
    chosen, names = pool.named(varied(rows[: pool.n_words], merit[: pool.n_words], pool.n_wanted))
    rows, hidden = rows[chosen], hidden[chosen]
    hidden.data = product_entries(rows, axes.terms, hidden)
    intercept = hidden @ mean - rows @ (mean @ axes.terms)
    return Layer(tfidf, names, axes.terms, intercept, np.ascontiguousarray(rows.T), hidden.T.tocsr())


def mean_row(texts: csr_array) -> Floats:
    """Of the rows that are not empty."""
    mean = np.bincount(texts.indices, texts.data, texts.shape[1]).astype(np.float32)
    mean /= max(1, int(np.count_nonzero(np.diff(texts.indptr))))
    return mean


def find_axes(
    texts: csr_array,
    mean: Floats,
    holders: csr_array,
    hidden: csr_array,
    n_axes: int,
    seed: int | None,
    n_jobs: int | None,
) -> Axes:
    """From texts × terms and their mean, keywords × the texts that hold them, and keywords × their giveaways."""
    chance = np.random.default_rng(seed)
    shares = _shares(holders, chance)
    scale: Floats = np.reciprocal(np.sqrt(np.where(mean > 0, mean, 1)))
    texts = csr_array((texts.data * scale[texts.indices], texts.indices, texts.indptr), texts.shape)
    centre = mean * scale
    entries, lengths = measure_rows(shares, texts, centre, hidden, n_jobs)
    hidden = csr_array((entries, hidden.indices, hidden.indptr), hidden.shape)
    to_unit = np.where(lengths > _TINY, 1 / lengths.clip(_TINY), 0).astype(np.float32)[:, None]
    shares_t, texts_t, hidden_t = (matrix.T.tocsr() for matrix in (shares, texts, hidden))

    # The profiles, to_unit · (shares · texts − centre − hidden), are only ever multiplied by.
    def to_terms(basis: Floats) -> Floats:
        basis = basis * to_unit
        terms = sparse_times_dense(texts_t, sparse_times_dense(shares_t, basis, n_jobs), n_jobs)
        terms -= sparse_times_dense(hidden_t, basis, n_jobs)
        terms -= np.outer(centre, basis.sum(axis=0))
        return terms

    def to_keywords(terms: Floats) -> Floats:
        means = sparse_times_dense(shares, sparse_times_dense(texts, terms, n_jobs), n_jobs)
        return (means - centre @ terms - sparse_times_dense(hidden, terms, n_jobs)) * to_unit

    with one_blas_thread():
        basis = np.eye(len(lengths), min(len(lengths), n_axes), dtype=np.float32)
        if len(lengths) > n_axes:
            basis = chance.standard_normal(basis.shape, np.float32)
            for _ in range(_ROUNDS):
                basis = np.linalg.qr(to_keywords(to_terms(basis)))[0]
        terms = to_terms(basis)
    squares, turn = np.linalg.eigh((terms.T @ terms).astype(np.float64))
    real = squares > max(_TINY, squares[-1] * 1e-5)
    values, turn = np.sqrt(squares[real]).astype(np.float32), turn[:, real].astype(np.float32)
    return Axes(basis @ turn, values, terms @ (turn / values))


def _shares(holders: csr_array, chance: np.random.Generator) -> csr_array:
    """Each keyword's texts, or a sample of them, with weights that sum to 1."""
    sizes: Int64s = np.diff(holders.indptr)
    kept = chance.random(holders.nnz, np.float32) < (_MOST_TEXTS / sizes).repeat(sizes)
    shares = csr_array((kept.astype(np.float32), holders.indices, holders.indptr), holders.shape, copy=True)
    shares.eliminate_zeros()
    sizes = np.diff(shares.indptr)
    shares.data /= sizes.repeat(sizes)
    return shares
