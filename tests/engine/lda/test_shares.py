import numpy as np
from scipy.sparse import csr_array

from termspace.engine.lda.shares import topic_shares

TOPICS = np.random.default_rng(0).dirichlet(np.full(30, 0.3), 5).T
ALPHA = np.array([0.1, 0.2, 0.3, 0.1, 0.5])


def test_a_text_of_one_token_gets_the_exact_posterior_mean():
    posterior = TOPICS * ALPHA / (TOPICS @ ALPHA)[:, None]
    shares = topic_shares(csr_array(np.eye(30)), TOPICS, ALPHA, 1)
    np.testing.assert_allclose(shares, (posterior + ALPHA) / (1 + ALPHA.sum()), atol=1e-6)


def test_a_long_text_gets_the_mixture_that_made_it():
    mixture = np.array([0.5, 0.3, 0, 0.2, 0])
    counts = csr_array(np.rint(1e6 * TOPICS @ mixture)[None])
    np.testing.assert_allclose(topic_shares(counts, TOPICS, ALPHA, 1)[0], mixture, atol=0.01)
