"""Fisher's exact test, for many 2 × 2 tables at once."""

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.support.arrays import Array, Doubles

#: Tables this much less likely than the observed one add nothing to p.
_NEGLIGIBLE = 1e-17
_OVERFLOW = 1e300
#: Tables that are equally likely may differ by rounding.
_TIE = 1 + 1e-9


def fisher_test(cells: Array, odds: Doubles) -> Doubles:
    """The two-sided p of each table. `cells` has the rows a, b, c and d, and `odds` is the null's ad / bc."""
    p = np.empty(len(odds))
    _fisher_test(np.ascontiguousarray(cells, np.float64), odds, p)
    return p


@step
def _one_side(a: float, b: float, c: float, d: float, odds: float) -> tuple[float, float]:
    """The chances of all the tables with a larger `a`, and of those no likelier than this one, which counts 1."""
    chance, total, extreme = 1.0, 0.0, 0.0
    while b > 0 and c > 0 and _NEGLIGIBLE < chance < _OVERFLOW:
        chance *= odds * b * c / ((a + 1) * (d + 1))
        total += chance
        extreme += chance if chance <= _TIE else 0.0
        a, b, c, d = a + 1, b - 1, c - 1, d + 1
    return total, extreme


@lean_kernel
def _fisher_test(cells: Doubles, odds: Doubles, p: Doubles) -> None:
    for table in range(len(p)):
        a, b, c, d = cells[0, table], cells[1, table], cells[2, table], cells[3, table]
        above, extreme_above = _one_side(a, b, c, d, odds[table])
        below, extreme_below = _one_side(b, a, d, c, 1 / odds[table])
        p[table] = min(1.0, (1 + extreme_above + extreme_below) / (1 + above + below))
