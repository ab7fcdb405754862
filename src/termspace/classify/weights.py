"""Keeping only the weights that matter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from termspace.engine.sparse.groups import narrow
from termspace.support.arrays import Floats, Ids

#: The classes share so many weights of terms, but each may have the second number.
_MOST_WEIGHTS, _WEIGHTS_A_CLASS = 1 << 20, 1 << 12


class Column(NamedTuple):
    """One class's weights, less the zeros."""

    terms: Ids
    weights: Floats


def most_weights(n_columns: int) -> int:
    return max(_MOST_WEIGHTS // n_columns, _WEIGHTS_A_CLASS)


def heaviest_weights(weights: Floats, means: Floats | None, most: int) -> tuple[Column, float]:
    """The `most` weights that move the decisions most, and what the others added to the mean text's.

    `means` has each term's mean value in the texts, and is needed only if there are more terms than that.
    """
    weights = np.ascontiguousarray(weights)
    terms, lost = np.flatnonzero(weights != 0).astype(np.int32), 0.0
    if means is not None and len(terms) > most:
        added = weights[terms] * means[terms]
        effects = abs(added * weights[terms])
        kept = effects >= np.partition(effects, -most)[-most]
        terms, lost = terms[kept], float(added[~kept].sum())
    return Column(terms, weights[terms]), lost


def matrix_of(columns: Sequence[Column], n_terms: int) -> csc_array:
    terms, weights = map(np.concatenate, zip(*columns, strict=True))
    offsets = narrow(np.cumsum([0, *(len(column.terms) for column in columns)]))
    return csc_array((weights, terms, offsets), shape=(n_terms, len(columns)))


def compacted(weights: csc_array, means: Floats) -> tuple[csr_array, Floats]:
    """The heaviest weights of each class, rounded to fit in 16 bits, and what the intercept must gain."""
    most, columns = most_weights(weights.shape[1]), []
    lost = np.empty(weights.shape[1], np.float32)
    for column in range(weights.shape[1]):
        entries = slice(*weights.indptr[column : column + 2])
        terms = weights.indices[entries]
        kept, lost[column] = heaviest_weights(weights.data[entries], means[terms], most)
        columns.append(Column(terms[kept.terms], kept.weights.astype(np.float16).astype(np.float32)))
    return matrix_of(columns, weights.shape[0]).tocsr(), lost
