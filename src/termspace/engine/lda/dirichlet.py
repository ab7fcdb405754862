"""The likelihood of rows of counts under a Dirichlet prior, and the prior that suits them best."""

import copy
from typing import Self

import numpy as np
from scipy.special import digamma, gammaln

from termspace.support.arrays import Array, Doubles

_STEPS = 10


class CountHistogram:
    """Rows of counts, kept as how often each count above zero occurs: a few thousand numbers.

    The columns are in groups that each share one value of the prior: `groups` names the group of each
    count, and a group has `members` columns. `lengths` are the sums of the rows.
    """

    def __init__(self, counts: Array, groups: Array | int, members: int, lengths: Array) -> None:
        # The bits of a float32 and its group make one integer, which sorts fast.
        keys = counts.astype(np.float32).view(np.int32).astype(np.int64) << 32 | groups
        keys, self.repeats = np.unique(keys, return_counts=True)
        self.counts, self.groups = (keys >> 32).astype(np.int32).view(np.float32), keys & 0xFFFFFFFF
        self.lengths, self.rows = np.unique(lengths, return_counts=True)
        self.members = members

    def __add__(self, other: Self) -> Self:
        """The rows of both."""
        both = copy.copy(self)
        for name in ("counts", "groups", "repeats", "lengths", "rows"):
            setattr(both, name, np.concatenate([getattr(self, name), getattr(other, name)]))
        return both

    def log_likelihood(self, prior: Doubles) -> float:
        own, whole = prior[self.groups], prior.sum() * self.members
        counts = self.repeats * (gammaln(self.counts + own) - gammaln(own))
        lengths = self.rows * (gammaln(self.lengths + whole) - gammaln(whole))
        return float(counts.sum() - lengths.sum())

    def better_prior(self, prior: Doubles, usual: float) -> Doubles:
        """Steps of Minka's fixed point (2000). A pseudo-count of one at `usual` steadies small data."""
        for _ in range(_STEPS):
            own, whole = prior[self.groups], prior.sum() * self.members
            counts = self.repeats * (digamma(self.counts + own) - digamma(own))
            lengths = self.rows * (digamma(self.lengths + whole) - digamma(whole))
            pull = prior * np.bincount(self.groups, counts, len(prior))
            prior = (pull + 1) / (lengths.sum() * self.members + 1 / usual)
        return prior
