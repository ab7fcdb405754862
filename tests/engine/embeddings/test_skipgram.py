import numpy as np
import pytest

from termspace.engine.embeddings.skipgram import Trainer, new_table, noise_table


@pytest.fixture(params=[1, 1000], ids=["grid", "one cell"])
def grid(request, monkeypatch):
    monkeypatch.setattr("termspace.engine.embeddings.skipgram._SMALLEST_GRID_VOCABULARY", request.param)


def trained(chances, n_jobs, steps):
    rng, words = np.random.default_rng(0), len(chances)
    inputs, outputs = new_table(words, 20), new_table(words, 20)
    inputs[:, :20] = rng.normal(0, 0.1, (words, 20))
    trainer = Trainer(inputs, outputs, np.ones(words), 2, rng, n_jobs)
    for step in range(steps):
        drawn = rng.choice(words**2, 40_000, p=chances.ravel() / chances.sum())
        halves = np.split(np.int32(np.column_stack(np.divmod(drawn, words))), 2)
        trainer.train(
            [half.copy for half in halves], 0.02 * (1 - step / steps), 0.02 * (1 - (step + 1) / steps)
        )
    return inputs, outputs


THEMES = np.arange(96) % 3
CHANCES = np.where(THEMES[:, None] == THEMES, 6.0, 1.0)


def test_products_approach_the_optimum_of_the_objective(grid):
    """It is log(P(output | input) / (k · P(noise))), as Levy and Goldberg (2014) show."""
    inputs, outputs = trained(CHANCES, 2, steps=25)
    best = np.log(CHANCES / CHANCES.sum(axis=1, keepdims=True) / (2 / 96))
    assert np.abs(inputs @ outputs.T - best).mean() < 0.1
    assert not inputs[:, 20:].any()


def test_threads_do_not_change_a_bit(grid):
    np.testing.assert_array_equal(trained(CHANCES, 1, steps=3), trained(CHANCES, 4, steps=3))


def test_a_noise_table_is_in_proportion_on_average():
    tables = [
        noise_table(np.int32([0, 1, 2]), np.array([90.0, 9, 1]), 10, s) for s in np.arange(0.005, 1, 0.01)
    ]
    assert np.bincount(np.concatenate(tables)).tolist() == [900, 90, 10]
