"""Ordering classes so that similar ones are side by side."""

import numpy as np

from termspace.models.classes.class_tfidf import tree_of
from termspace.support.arrays import Array, Int64s


def likeness_order(similarity: Array) -> Int64s:
    """The leaves of the tree that `ClassTfIdf.merge` cuts."""
    from scipy.cluster.hierarchy import leaves_list

    if len(similarity) < 3:
        return np.arange(len(similarity))
    return np.asarray(leaves_list(tree_of(similarity, ordered=True)))
