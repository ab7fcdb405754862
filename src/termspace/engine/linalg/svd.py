"""The leading singular vectors of a sparse matrix, by block Lanczos on its shorter side.

Power iteration throws away all its products but the last. Lanczos keeps them as a basis, and so needs
fewer than half as many for a better answer.
"""

from typing import Any

import numpy as np

from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.runtime.simd import LANES, aligned_zeros
from termspace.engine.runtime.threads import one_blas_thread
from termspace.support.arrays import Array, Doubles, Flags, Floats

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
    wide: Any, tall: Any, count: int, rng: np.random.Generator, n_jobs: int | None
) -> tuple[Doubles, Floats]:
    """The largest eigenvalues of `wide @ tall`, and their vectors as columns."""
    side, width = wide.shape[0], LANES * max(1, round(count / 100))
    limit = min(side - width, 4 * count + 16 * width)
    tolerance = min(0.016, 1.6e-4 * count)  # The last of many values converge slowly, and matter little.
    basis = np.empty((limit, side), np.float32)
    projected = np.zeros((limit, limit))
    noise = rng.random((side + limit, width), np.float32) - np.float32(0.5)
    block, before = _orthonormal(_orthonormal(noise[:side])), -np.inf
    for size in range(width, limit + 1, width):
        newest = slice(size - width, size)
        basis[newest] = block.T
        block = sparse_times_dense(wide, sparse_times_dense(tall, block, n_jobs), n_jobs)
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


def _weak_components(matrix: Any, transposed: Any, smallest: float) -> Flags:
    """The columns of the connected components that have no singular value this large.

    A component's largest is at most the root of the largest row sum of its Gram matrix.
    """
    reached: Flags = transposed @ (matrix @ np.ones(matrix.shape[1], np.float32)) >= 0.9 * smallest**2
    for _ in range(_MOST_LINKS):
        rest = np.flatnonzero(~reached)
        linked = rest[transposed[rest] @ (matrix @ reached.astype(np.float32)) > 0]
        if not len(linked):
            break
        reached[linked] = True
    return ~reached


def truncated_svd(matrix: Any, count: int, seed: int | None, n_jobs: int | None) -> tuple[Doubles, Floats]:
    """Return the `count` largest singular values of a CSR matrix, and its right vectors as columns.

    There are fewer if its rank is lower. The largest entry of each vector is positive. The matrix must have
    no negative entry.
    """
    transposed = matrix.T.tocsr()
    by_rows = matrix.shape[0] < matrix.shape[1]
    wide, tall = (matrix, transposed) if by_rows else (transposed, matrix)
    with one_blas_thread():
        if wide.shape[0] <= max(_EXACT_SIDE, 4 * count):
            gram = wide.astype(np.float64) @ tall.astype(np.float64)
            squares, vectors = _leading(gram.toarray(), count)
        else:
            squares, vectors = _lanczos(wide, tall, count, np.random.default_rng(seed), n_jobs)
    values = np.sqrt(squares[squares > squares[0] * _NOISE_FLOOR**2])
    vectors = np.ascontiguousarray(vectors[:, : len(values)])
    if by_rows:
        vectors = sparse_times_dense(tall, vectors / values.astype(np.float32), n_jobs)
    strays = _weak_components(matrix, transposed, values[-1])
    error, vectors[strays] = vectors[strays], 0  # Rounding error, which a cosine would scale up.
    if np.square(error).sum() > 1e-4:
        vectors += vectors @ (error.T @ error / 2)  # Orthonormal again, to first order.
    vectors *= np.where(vectors.max(axis=0) >= -vectors.min(axis=0), np.float32(1), np.float32(-1))
    return values, vectors
