"""How often the likeliest of many classes is right.

A softmax sees only differences. So it is sure of a text that fits no class, if one fits a little less badly.
"""

from typing import NamedTuple, Self

import numpy as np

from termspace.classify.calibration import sigmoid, softmax
from termspace.support.arrays import Array, Doubles

#: The factors of `_signs` that leave the softmax as it is, and how firmly they are held there.
_NEUTRAL, _PULL = np.array([1.0, 0, 0, 0]), 3.0
#: A text fits its class weakly if it is among this share of the held-out ones, and its machines score under the
#: second number (their margin is at 1). Texts of no class at all are mostly weak, and no held-out text is one.
_WEAK_SHARE, _WEAK_SCORE = 0.3, 0.3
#: The highest probability at some distances from that level, in the machines' units.
_DISTANCES, _CEILINGS = np.array([-0.6, 0, 0.15]), np.array([0.86, 0.9, 1])


class TopClass(NamedTuple):
    #: For `_signs`.
    factors: Doubles
    #: The largest logits at which `_CEILINGS` hold.
    levels: Doubles

    @classmethod
    def learn(cls, logits: Array, classes: Array, weights: Doubles, unit: float) -> Self:
        """From held-out logits, in which a machine's 1 is `unit`."""
        from scipy.optimize import minimize

        level = min(np.quantile(logits.max(axis=1), _WEAK_SHARE), _WEAK_SCORE * unit)
        signs, right = _signs(logits, level)[0], logits.argmax(axis=1) == classes

        def loss(factors: Doubles) -> tuple[float, Doubles]:
            odds, moved = np.einsum("st,s->t", signs, factors), factors - _NEUTRAL
            surprise = (np.logaddexp(0, np.where(right, -odds, odds)) * weights).sum()
            slopes = np.einsum("st,t->s", signs, (sigmoid(odds) - right) * weights)
            return surprise + _PULL * moved @ moved / 2, slopes + _PULL * moved

        bounds = [(0.1, None), (0, None), (0, None), (None, None)]
        found = minimize(loss, _NEUTRAL, jac=True, bounds=bounds, options={"ftol": 1e-6})
        return cls(found.x, level + unit * _DISTANCES)

    def probabilities(self, logits: Array) -> Doubles:
        """The other classes share the rest as their softmax says."""
        signs, odds = _signs(logits, self.levels[1])
        ceilings = np.interp(logits.max(axis=1), self.levels, _CEILINGS)
        top = np.minimum(sigmoid(np.einsum("st,s->t", signs, self.factors)), ceilings)
        odds *= 1 - top[:, None]
        odds[np.arange(len(odds)), logits.argmax(axis=1)] = top
        return odds


def _signs(logits: Array, level: float) -> tuple[Doubles, Doubles]:
    """What tells whether each text's largest logit is right, and the softmax of its others.

    The signs are its log odds, the log of its lead, its own size, and 1.
    """
    winners, others = (np.arange(len(logits)), logits.argmax(axis=1)), logits.copy()
    others[winners] = -np.inf
    tops, rest = logits[winners], softmax(others)
    leads = tops - others.max(axis=1)
    return np.array(
        [leads + np.log(rest.max(axis=1)), np.log1p(leads), tops - level, np.ones(len(tops))]
    ), rest
