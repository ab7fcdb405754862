"""The leading singular vectors of a sparse matrix, by block Lanczos on its shorter side.

Power iteration throws away all its products but the last. Lanczos keeps them as a basis, and so needs
fewer than half as many for a better answer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from termspace.engine.linalg.split_matrix import RowBlock, SplitMatrix
from termspace.engine.runtime.simd import LANES, aligned_zeros
from termspace.engine.runtime.threads import one_blas_thread
from termspace.support.arrays import Array, Doubles, Flags, Floats
from termspace.support.parts import Parts

_EXACT_SIDE = 400
# What is computed is their squares, in float32: a value under this share of the largest is rounding error.
_NOISE_FLOOR = 1e-3
_MOST_LINKS = 100  # A column more links than this from the rest gets only rounding error from it.


def _orthonormal(block: Floats) -> Floats:
    """Orthonormal columns with the span of `block`'s, or nearer to that if those are almost dependent."""
    squares, axes = np.linalg.eigh((block.T @ block).astype(np.float64))
    whitening = axes / np.sqrt(np.maximum(squares, squares[-1] * 1e-7))
    return np.matmul(block, whitening.astype(np.float32), out=aligned_zeros(*block.shape))


def _leading(symmetric: Array, count: int) -> tuple[Doubles, Floats]:
    squares, vectors = np.linalg.eigh(symmetric, "U")
    return squares[::-1][:count], vectors[:, ::-1][:, :count].astype(np.float32)


def _lanczos(
    gram_times: Callable[[Floats], Floats], side: int, count: int, rng: np.random.Generator
) -> tuple[Doubles, Floats]:
    """The largest eigenvalues of a Gram matrix, given its product with a block, and their vectors as columns."""
    width = LANES * max(1, round(count / 100))
    limit = min(side - width, 4 * count + 16 * width)
    tolerance = min(0.016, 1.6e-4 * count)  # The last of many values converge slowly, and matter little.
    basis = np.empty((limit, side), np.float32)
    projected = np.zeros((limit, limit))
    noise = rng.random((side + limit, width), np.float32) - np.float32(0.5)
    block, before = _orthonormal(_orthonormal(noise[:side])), -np.inf
    for size in range(width, limit + 1, width):
        newest = slice(size - width, size)
        basis[newest] = block.T
        block = gram_times(block)
        # In exact arithmetic the product overlaps only the last two blocks.
        near = slice(max(0, size - 2 * width), size)
        projected[near, newest] = overlap = basis[near] @ block
        if size >= 2.3 * count:  # A smaller basis has never converged, so skip the check.
            squares = np.linalg.eigvalsh(projected[:size, :size], "U")
            slowest = squares[-count:][: 1 + count // 5].mean()
            if slowest - before <= tolerance * slowest + squares[-1] * _NOISE_FLOOR**2:
                break
            before = slowest
        block -= basis[near].T @ overlap
        # Random noise supplies a new direction when the Krylov space is exhausted.
        block += noise[size : size + side] * np.float32(1e-7 * np.abs(projected).max() / side**0.5)
        block = _orthonormal(block)
        for _ in range(3):  # Reorthogonalise, since rounding loses orthogonality. Once is usually enough.
            overlap = basis[:size] @ block
            block -= basis[:size].T @ overlap
            block = _orthonormal(block)
            if np.abs(overlap).max() < 0.01:
                break
    squares, vectors = _leading(projected[:size, :size], count)
    return squares, basis[:size].T @ vectors


def _weak_components(matrix: SplitMatrix, smallest: float) -> Flags:
    """The columns of the connected components that have no singular value this large.

    A component's largest is at most the root of the largest row sum of its Gram matrix.
    """
    everything = np.ones(matrix.shape[1], np.bool_)
    reached: Flags = matrix.gram_sums(None, everything) >= 0.9 * smallest**2
    for _ in range(_MOST_LINKS):
        rest = np.flatnonzero(~reached)
        linked = rest[matrix.gram_sums(rest, reached) > 0]
        if not len(linked):
            break
        reached[linked] = True
    return ~reached


def truncated_svd(matrix: Any, count: int, seed: int | None, n_jobs: int | None) -> tuple[Doubles, Floats]:
    """`split_svd` of one CSR matrix."""
    return split_svd(SplitMatrix(Parts([RowBlock.of(matrix)], n_jobs)), count, seed)


def split_svd(matrix: SplitMatrix, count: int, seed: int | None) -> tuple[Doubles, Floats]:
    """Return the `count` largest singular values of a matrix, and its right vectors as columns.

    There are fewer if its rank is lower. The largest entry of each vector is positive. The matrix must have
    no negative entry.
    """
    by_rows, side = matrix.shape[0] < matrix.shape[1], min(matrix.shape)
    with one_blas_thread():
        if side <= max(_EXACT_SIDE, 4 * count):
            squares, vectors = _leading(matrix.row_gram() if by_rows else matrix.column_gram(), count)
        else:
            gram_times = matrix.row_gram_times if by_rows else matrix.column_gram_times
            squares, vectors = _lanczos(gram_times, side, count, np.random.default_rng(seed))
    values = np.sqrt(squares[squares > squares[0] * _NOISE_FLOOR**2])
    vectors = np.ascontiguousarray(vectors[:, : len(values)])
    if by_rows:
        vectors = matrix.transposed_times(vectors / values.astype(np.float32))
    strays = _weak_components(matrix, values[-1])
    error, vectors[strays] = vectors[strays], 0  # Rounding error, which a cosine would scale up.
    if np.square(error).sum() > 1e-4:
        vectors += vectors @ (error.T @ error / 2)  # Orthonormal again, to first order.
    vectors *= np.where(vectors.max(axis=0) >= -vectors.min(axis=0), np.float32(1), np.float32(-1))
    return values, vectors
