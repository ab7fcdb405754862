"""Packing the words of a cloud: each takes the free place nearest to the middle."""

import numpy as np

from termspace.support.arrays import Doubles

_CELLS = 40_000
_FIRST_FILL = 0.9
_SHRINK = 0.95


def pack(sizes: Doubles, aspect: float) -> tuple[Doubles, float]:
    """Fit boxes of these (width, height) into `aspect` × 1, none touching, all scaled alike.

    Return their lower left corners, and the scale. No box is left out.
    """
    rows = max(8, round(np.sqrt(max(_CELLS, 120 * len(sizes)) / aspect)))
    columns = max(8, int(rows * aspect))
    scale = min(
        np.sqrt(_FIRST_FILL * rows * columns / sizes.prod(axis=1).sum()),
        *(np.array([0.85 * columns, 0.3 * rows]) / sizes.max(axis=0)),
    )
    while (corners := _place(np.ceil(sizes * scale).astype(int), rows, columns)) is None:
        scale *= _SHRINK
    return corners / rows, scale / rows


def _place(sizes: np.ndarray, rows: int, columns: int) -> Doubles | None:
    ys, xs = np.mgrid[:rows, :columns]
    remoteness = np.abs(2 * xs / columns - 1) ** 2.5 + np.abs(2 * ys / rows - 1) ** 2.5
    taken = np.zeros((rows + 1, columns + 1), np.int32)  # A summed-area table of the cells in use.
    corners = np.empty((len(sizes), 2))
    for box, (w, h) in enumerate(sizes):
        overlap = taken[h:, w:] - taken[:-h, w:] - taken[h:, :-w] + taken[:-h, :-w]
        cost = np.where(overlap, np.inf, remoteness[h // 2 :, w // 2 :][: len(overlap), : overlap.shape[1]])
        y, x = np.unravel_index(cost.argmin(), cost.shape)
        if overlap[y, x]:
            return None
        taken[y:, x:] += np.outer(np.arange(rows + 1 - y).clip(max=h), np.arange(columns + 1 - x).clip(max=w))
        corners[box] = x, y
    return corners
