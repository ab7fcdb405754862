import numpy as np
import pytest
from scipy.special import gammaln
from scipy.stats import dirichlet_multinomial

from termspace.engine.lda.dirichlet import CountHistogram

PRIOR = np.array([0.05, 0.3, 1.0])
RNG = np.random.default_rng(0)
ROWS = RNG.multinomial(RNG.integers(1, 40, 5000), RNG.dirichlet(PRIOR, 5000))
TALLIES = CountHistogram(ROWS[ROWS > 0], np.nonzero(ROWS)[1], 1, ROWS.sum(axis=1))


def test_the_likelihood_is_scipys_less_the_number_of_orders():
    orders = gammaln(ROWS.sum(axis=1) + 1).sum() - gammaln(ROWS + 1).sum()
    expected = dirichlet_multinomial.logpmf(ROWS, PRIOR, ROWS.sum(axis=1)).sum() - orders
    assert TALLIES.log_likelihood(PRIOR) == pytest.approx(expected)


def test_the_prior_that_made_the_rows_is_found():
    prior = np.ones(3)
    for _ in range(10):
        prior = TALLIES.better_prior(prior, usual=0.1)
    assert prior == pytest.approx(PRIOR, rel=0.1)
