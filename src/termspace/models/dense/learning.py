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

from termspace.engine.linalg.keyword_rows import measure_rows, product_entries, subtract_product
from termspace.engine.linalg.products import chained_product, sparse_times_dense
from termspace.engine.runtime.threads import one_blas_thread
from termspace.engine.sparse.vectors import unit_rows
from termspace.models.base.overlaps import giveaways
from termspace.models.dense.keywords import Pool, varied
from termspace.models.dense.layer import Layer
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Doubles, Floats, Int64s
from termspace.support.parts import Parts

AXES = 128
_ROUNDS = 2
#: The power of the singular values that the rows keep: 1 would leave the profiles as they are.
FLATTENING = 0.4
#: A profile is the mean of about this many texts at most. More would only cost time.
_MOST_TEXTS = 2000
_TINY = 1e-6
#: Where the texts are in several parts, so many cells of the profiles are added up in a round.
_CELLS_PER_ROUND = 1 << 23


class Axes(NamedTuple):
    """The leading singular vectors and values of the profiles."""

    keywords: Floats
    values: Floats
    terms: Floats


class Examples(NamedTuple):
    """Of one part: texts × terms, and keywords × the texts that hold them."""

    texts: csr_array
    holders: csr_array


class _Factors(NamedTuple):
    """`shares @ texts`, summed over the parts, has the mean text of each keyword."""

    shares: csr_array
    texts: csr_array
    shares_t: csr_array
    texts_t: csr_array


def learn_layer(tfidf: TfIdf, examples: Parts[Examples], pool: Pool, seed: int | None) -> Layer:
    """From the texts' vectors under `tfidf`, and the holders of each term of the pool."""
    hidden = giveaways(pool.totals.terms[pool.terms].to_list(), tfidf.vocabulary_)
    mean = mean_row(examples)
    axes = find_axes(examples, mean, hidden, AXES, seed)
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


def mean_row(examples: Parts[Examples]) -> Floats:
    """Of the texts that are not empty."""

    def sums_and_count(part: Examples) -> Doubles:
        sums = np.bincount(part.texts.indices, part.texts.data, part.texts.shape[1])
        return np.append(sums, np.count_nonzero(np.diff(part.texts.indptr)))

    total = examples.total(sums_and_count)
    return np.asarray(total[:-1].astype(np.float32) / max(1, int(total[-1])), np.float32)


def find_axes(
    examples: Parts[Examples], mean: Floats, hidden: csr_array, n_axes: int, seed: int | None
) -> Axes:
    """From the examples, their mean text, and keywords × their giveaways."""
    entropy, n_jobs = np.random.SeedSequence(seed), examples.n_jobs
    scale: Floats = np.reciprocal(np.sqrt(np.where(mean > 0, mean, 1)))
    factors, n_draws = _factors(examples, scale, entropy)
    chance, centre = _generator_after(entropy, n_draws), mean * scale
    entries, lengths = _measure(factors, centre, hidden)
    hidden = csr_array((entries, hidden.indices, hidden.indptr), hidden.shape)
    to_unit = np.where(lengths > _TINY, 1 / lengths.clip(_TINY), 0).astype(np.float32)[:, None]
    hidden_t = hidden.T.tocsr()

    # The profiles, to_unit · (shares · texts − centre − hidden), are only ever multiplied by.
    def to_terms(basis: Floats) -> Floats:
        basis = basis * to_unit
        terms = factors.total(lambda part: chained_product(part.texts_t, part.shares_t, basis, n_jobs))
        terms -= sparse_times_dense(hidden_t, basis, n_jobs)
        terms -= np.outer(centre, basis.sum(axis=0))
        return terms

    def to_keywords(terms: Floats) -> Floats:
        means = factors.total(lambda part: chained_product(part.shares, part.texts, terms, n_jobs))
        return (means - centre @ terms - sparse_times_dense(hidden, terms, n_jobs)) * to_unit

    with one_blas_thread():
        basis = np.eye(len(lengths), min(len(lengths), n_axes), dtype=np.float32)
        if len(lengths) > n_axes:
            basis = chance.standard_normal(basis.shape, np.float32)
            for _ in range(_ROUNDS):
                basis = _orthonormal(to_keywords(to_terms(basis)))
        terms = to_terms(basis)
    squares, turn = np.linalg.eigh((terms.T @ terms).astype(np.float64))
    real = squares > max(_TINY, squares[-1] * 1e-5)
    values, turn = np.sqrt(squares[real]).astype(np.float32), turn[:, real].astype(np.float32)
    return Axes(basis @ turn, values, terms @ (turn / values))


def _orthonormal(columns: Floats) -> Floats:
    """A basis of their span, in a fifth of the time of QR. Directions that are only rounding error become zeros."""
    precise = columns.astype(np.float64)
    squares, turn = np.linalg.eigh(precise.T @ precise)
    real = squares > squares[-1] * _TINY**2
    return np.asarray(precise @ (turn * real / np.sqrt(np.where(real, squares, 1))), np.float32)


def _factors(
    examples: Parts[Examples], scale: Floats, entropy: np.random.SeedSequence
) -> tuple[Parts[_Factors], int]:
    """Each keyword's texts, or a sample of them, with weights that sum to 1; and the number of draws.

    Each holder has its place in one sequence of draws, keyword after keyword, so the sample is the same however
    the texts are cut into parts.
    """
    held: Int64s = np.array(list(examples.collect(lambda part: np.diff(part.holders.indptr))), np.int64)
    sizes = held.sum(axis=0)
    firsts = (sizes.cumsum() - sizes) + (held.cumsum(axis=0) - held)

    def sampled(pair: tuple[Examples, Int64s]) -> Examples:
        (texts, holders), first = pair
        kept = np.ones(holders.nnz, np.float32)
        for keyword in np.flatnonzero(sizes > _MOST_TEXTS):
            start, stop = holders.indptr[keyword : keyword + 2]
            draws = _generator_after(entropy, int(first[keyword])).random(stop - start, np.float32)
            kept[start:stop] = draws < _MOST_TEXTS / sizes[keyword]
        shares = csr_array((kept, holders.indices, holders.indptr), holders.shape, copy=True)
        shares.eliminate_zeros()
        return Examples(texts, shares)

    def weighed(pair: tuple[Examples, Int64s]) -> _Factors:
        texts, shares = sampled(pair)
        shares.data /= taken.repeat(np.diff(shares.indptr))
        texts = csr_array((texts.data * scale[texts.indices], texts.indices, texts.indptr), texts.shape)
        return _Factors(shares, texts, shares.T.tocsr(), texts.T.tocsr())

    pairs = examples.zip(firsts)
    taken = pairs.total(lambda pair: np.diff(sampled(pair).holders.indptr))
    return pairs.map(weighed), int(sizes.sum())


def _generator_after(entropy: np.random.SeedSequence, n_draws: int) -> np.random.Generator:
    """As it is after so many draws of a float32, two of which take one step."""
    generator = np.random.Generator(np.random.PCG64(entropy).advance(n_draws // 2))
    generator.random(n_draws % 2, np.float32)
    return generator


def _measure(factors: Parts[_Factors], centre: Floats, hidden: csr_array) -> tuple[Floats, Doubles]:
    """As `measure_rows`. Lengths do not add up, so the rows of several parts must be built, a few at a time."""
    n_jobs = factors.n_jobs
    if len(factors) == 1:
        return next(
            factors.collect(lambda part: measure_rows(part.shares, part.texts, centre, hidden, n_jobs))
        )

    def measure(rows: slice) -> tuple[Floats, Doubles]:
        def negated_product(part: _Factors) -> Floats:
            shares = part.shares[rows]
            subtract_product(
                shares, part.texts, out := np.zeros((shares.shape[0], part.texts.shape[1]), np.float32)
            )
            return out

        profiles, pattern = -factors.total(negated_product) - centre, hidden[rows].tocoo()
        entries, profiles[pattern.coords] = profiles[pattern.coords], 0
        return entries, np.sqrt(np.einsum("ij,ij->i", profiles, profiles, dtype=np.float64))

    step = 1 + _CELLS_PER_ROUND // len(centre)
    entries, lengths = zip(
        *(measure(slice(at, at + step)) for at in range(0, hidden.shape[0], step)), strict=True
    )
    return np.concatenate(entries), np.concatenate(lengths)
