"""Putting classes in an order in which like stands next to like."""

import numpy as np

from termspace.engine.arrays import Array, Doubles, Offsets


def tree_of(similarity: Array) -> Doubles:
    """SciPy's average linkage of two or more classes, at the distance 1 − cosine."""
    from scipy.cluster.hierarchy import linkage

    distances = (1 - similarity[np.triu_indices(len(similarity), 1)].astype(np.float64)).clip(0)
    return np.asarray(linkage(distances, "average", optimal_ordering=True))


def likeness_order(similarity: Array) -> Offsets:
    """The leaves of that tree, in order."""
    from scipy.cluster.hierarchy import leaves_list

    return np.arange(len(similarity)) if len(similarity) < 3 else np.asarray(leaves_list(tree_of(similarity)))
