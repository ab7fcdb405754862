from collections import Counter
from itertools import product

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from termspace.engine.lda.gibbs import Chain


def test_the_chain_visits_each_state_as_often_as_the_exact_posterior_says():
    alpha, eta, earlier = np.array([0.2, 0.5, 1.0]), 0.3, np.array([[2, 0, 0], [0, 1, 0]])
    chain = Chain(csr_array(np.array([[2, 0], [0, 1]])), earlier, np.random.default_rng(0), 1)
    [[cell]] = chain.diagonals
    exact = {}
    for topics in product(range(3), repeat=3):
        by_text, by_term = np.tile(alpha, (2, 1)), earlier + eta
        np.add.at(by_text, (cell.texts, topics), 1)
        np.add.at(by_term, (cell.terms, topics), 1)
        exact[topics] = np.exp(
            gammaln(by_text).sum() + gammaln(by_term).sum() - gammaln(by_term.sum(0)).sum()
        )
    visits = Counter()
    for _ in range(20_000):
        chain.sweep(alpha, eta)
        visits[tuple(cell.topics.tolist())] += 1
    whole = sum(exact.values())
    assert max(abs(visits[state] / 20_000 - weight / whole) for state, weight in exact.items()) < 0.012


def test_a_grid_keeps_every_token_and_gives_the_same_topics_on_any_number_of_threads():
    counts = csr_array(np.random.default_rng(0).poisson(1.7, (2000, 500)))
    chains = [Chain(counts, np.zeros((500, 5)), np.random.default_rng(1), n_jobs) for n_jobs in (1, 3)]
    for chain in chains * 3:
        chain.sweep(np.full(5, 0.1), 0.01)
    assert len(chain.diagonals) == 4
    np.testing.assert_array_equal(chains[0].by_term, chains[1].by_term)
    np.testing.assert_array_equal(chain.by_term[:, :5].sum(axis=1), counts.sum(axis=0))
    np.testing.assert_array_equal(chain.by_text[:, :5].sum(axis=1), counts.sum(axis=1))
    np.testing.assert_array_equal(chain.totals, chain.by_term.sum(axis=0))
