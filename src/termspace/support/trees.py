"""Trees of similar things, such as classes, from their cosines."""

import numpy as np

from termspace.support.arrays import Array, Doubles, Int64s


def tree_of(cosines: Array, *, ordered: bool = False) -> Doubles:
    """SciPy's average linkage of two or more things. It takes cubic time to have the leaves `ordered`."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    distances = (1 - squareform(cosines, checks=False)).clip(0)
    return np.asarray(linkage(distances, "average", optimal_ordering=ordered))


def likeness_order(cosines: Array) -> Int64s:
    """The leaves of that tree, so that similar things are side by side."""
    from scipy.cluster.hierarchy import leaves_list

    if len(cosines) < 3:
        return np.arange(len(cosines))
    return np.asarray(leaves_list(tree_of(cosines, ordered=True)))
