"""Tests of many 2 × 2 tables at once. `cells` has four rows, a, b, c and d, and a column for each table."""

import numpy as np
from scipy.special import erfc, xlogy

from termspace.engine.fisher import fisher_test
from termspace.support.arrays import Doubles

#: Cochran's rule: G² needs this expected count in every cell.
_ENOUGH = 5
_DIAGONAL = np.array([1.0, -1.0, -1.0, 1.0])[:, None]


def g_squared(cells: Doubles, expected: Doubles) -> Doubles:
    """The log-likelihood ratio against the table with the same margins in which a is `expected`."""
    null = _with_first_cell(cells, expected).clip(1e-300)
    return np.asarray((2 * xlogy(cells, cells / null).sum(axis=0)).clip(0))


def p_values(cells: Doubles, odds: Doubles | None = None) -> Doubles:
    """Two-sided, by G² or, for small counts, Fisher's test. The null's odds ratio is 1 unless given.

    A table in which a is no larger than the null expects gets 1, as it is no finding.
    """
    odds = np.ones(cells.shape[1]) if odds is None else odds
    expected = _expected(cells, odds)
    p = np.ones(len(odds))
    is_above = cells[0] > expected * (1 + 1e-9)
    is_small = _with_first_cell(cells, expected).min(axis=0) < _ENOUGH - 1e-9
    small, large = is_above & is_small, is_above & ~is_small
    p[small] = fisher_test(np.rint(cells[:, small]), odds[small])
    p[large] = erfc(np.sqrt(g_squared(cells[:, large], expected[large]) / 2))
    return p


def q_values(p: Doubles, n_tests: int) -> Doubles:
    """Benjamini and Hochberg's adjustment of the smallest p-values of `n_tests`."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * n_tests / np.arange(len(p), 0, -1))
    return q.clip(max=1)


def _with_first_cell(cells: Doubles, first: Doubles) -> Doubles:
    return np.asarray(cells + _DIAGONAL * (first - cells[0]))


def _expected(cells: Doubles, odds: Doubles) -> Doubles:
    """The a that gives these odds with the same margins: the root of a quadratic, in its stable form."""
    row, column, total = cells[0] + cells[1], cells[0] + cells[2], cells.sum(axis=0)
    linear, constant = total + (odds - 1) * (row + column), odds * row * column
    return np.asarray(
        2 * constant / (linear + np.sqrt((linear**2 - 4 * (odds - 1) * constant).clip(0))).clip(1e-300)
    )
