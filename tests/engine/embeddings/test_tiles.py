import numba
import numpy as np
import pytest
from scipy.special import expit

from termspace.engine.embeddings.tiles import tile_step

POSITIVE = [(pair, 4 + pair) for pair in range(4)]
NEGATIVE = [(pair, 8 + draw) for draw in range(3) for pair in range(4)]


@pytest.mark.parametrize("train_outputs", [True, False])
def test_a_tile_takes_the_gradient_steps_of_its_links(train_outputs):
    step = tile_step(POSITIVE, NEGATIVE, train_outputs=train_outputs)
    run = numba.njit(lambda *arrays: step(*arrays))
    rng = np.random.default_rng(0)
    for width, scale in [(16, 0.5), (48, 0.5), (128, 0.3), (32, 6)]:  # The last saturates the sigmoid.
        inputs, outputs = rng.normal(0, scale, (2, 6, width)).astype(np.float32)
        ids, rates = rng.integers(6, size=11, dtype=np.int32), rng.random(16, np.float32)  # Some repeat.
        expected = np.array([inputs, outputs], float)
        for link, (a, b) in enumerate(POSITIVE + NEGATIVE):
            if link == 0 or b != (POSITIVE + NEGATIVE)[link - 1][1]:
                moved = expected[1, ids[b]].copy()
            size = rates[link] * ((link < 4) - expit(inputs[ids[a]] @ outputs[ids[b]]))
            expected[0, ids[a]] += size * moved
            expected[1, ids[b]] += size * inputs[ids[a]] * train_outputs
        run(inputs, outputs, ids, rates)
        np.testing.assert_allclose([inputs, outputs], expected, atol=0.01 * scale)
