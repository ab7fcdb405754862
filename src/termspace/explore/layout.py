"""Places in a plane for texts, so that each lies near those that resemble it.

Each text is pulled to its nearest others and pushed from random ones, with the forces of UMAP (McInnes, Healy
and Melville, 2018). All points move at once.
"""

import numpy as np

from termspace.engine.clustering.forces import add_forces
from termspace.support.arrays import Doubles, Floats

#: More dots than this hide each other. Their cosines take 36 MB.
MOST_POINTS = 3000
_NEIGHBORS = 12
_PUSHES = 24
_STEPS = 250
_ANCHORS = 5


def lay_out(similarity: Floats, rng: np.random.Generator) -> Doubles:
    """An (x, y) from 0 to 1 for each row of a square matrix of cosines, which it overwrites."""
    size = len(similarity)
    if size < 3:
        return np.array([(0.3, 0.5), (0.7, 0.5)])[:size]
    np.fill_diagonal(similarity, -np.inf)
    k = int(np.clip(np.sqrt(size) / 2, 2, _NEIGHBORS))
    neighbors = np.argpartition(similarity, -k, axis=1)[:, -k:].copy()
    closeness = np.take_along_axis(similarity, neighbors, axis=1).clip(0)
    closeness /= closeness.max(axis=1, keepdims=True) + 1e-9
    pulls = np.square(closeness, dtype=np.float32)
    points = np.ascontiguousarray(rng.normal(size=(2, size)).T, np.float32)
    for progress in np.linspace(0, 1, _STEPS, endpoint=False).tolist():
        # The pushes start weak, so that groups can pass through each other to their places.
        push, forces = (k / _NEIGHBORS) * min(1, 0.1 + 3 * progress), -0.004 * points
        add_forces(points, neighbors, pulls, rng.integers(size, size=(size, _PUSHES)), push, forces)
        points += forces * ((1 - progress) * 0.8)
    return _in_unit_square(points.view(np.complex64).ravel())


def place_among(points: Doubles, similarity: Floats) -> Doubles:
    """A place for each row of cosines with some `points`, amid the most similar. It overwrites the cosines."""
    rows, nearest, weights = np.arange(len(similarity)), [], []
    for _ in range(min(_ANCHORS, len(points))):  # For so few, quicker than a partition.
        columns = similarity.argmax(axis=1)
        nearest.append(points[columns])
        weights.append(similarity[rows, columns].clip(1e-3).astype(np.float64) ** 4)
        similarity[rows, columns] = -np.inf
    near = np.array(nearest)
    # Points far from the most similar one count little, or a text would land in the gap between two groups.
    pulls = np.array(weights) * np.exp(-(((near - near[0]) / 0.08) ** 2).sum(axis=2))
    return np.asarray((near * pulls[..., None]).sum(axis=0) / pulls.sum(axis=0)[:, None])


def _in_unit_square(points: np.ndarray) -> Doubles:
    """Rotate the longest axis to the horizontal, and pull outliers in, or they would squeeze the rest."""
    points = points - points.mean()
    points *= np.exp(-0.5j * np.angle((points**2).sum()))
    reach = 1.3 * np.quantile(np.abs(points), 0.9) + 1e-9
    points /= (1 + (np.abs(points) / reach) ** 4) ** 0.25
    plane = np.column_stack([points.real, points.imag]).astype(np.float64)
    return np.asarray((plane - plane.min(axis=0)) / (np.ptp(plane, axis=0) + 1e-9))
