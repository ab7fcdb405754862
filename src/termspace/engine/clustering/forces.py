"""The forces between the points of a map."""

import numpy as np

from termspace.engine.runtime.compiler import vector_kernel
from termspace.support.arrays import Floats, Int64s


@vector_kernel
def add_forces(
    points: Floats, neighbors: Int64s, pulls: Floats, strangers: Int64s, push: float, forces: Floats
) -> None:
    """Each point and its `neighbors` pull at each other, and its `strangers` push it. All have a row a point."""
    one, softening = np.float32(1), np.float32(0.05)
    for point in range(len(points)):
        x, y = points[point, 0], points[point, 1]
        for link, other in enumerate(neighbors[point]):
            dx, dy = points[other, 0] - x, points[other, 1] - y
            pull = pulls[point, link] / (one + dx * dx + dy * dy)
            forces[point, 0] += dx * pull
            forces[point, 1] += dy * pull
            forces[other, 0] -= dx * pull
            forces[other, 1] -= dy * pull
        away_x = away_y = np.float32(0)
        for other in strangers[point]:
            dx, dy = x - points[other, 0], y - points[other, 1]
            square = dx * dx + dy * dy
            strength = one / ((softening + square) * (one + square))
            away_x, away_y = away_x + dx * strength, away_y + dy * strength
        forces[point, 0] += away_x * push
        forces[point, 1] += away_y * push
