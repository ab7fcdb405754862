from concurrent.futures import CancelledError
from threading import Event

import numpy as np
import pytest
from scipy.sparse import random_array
from sklearn.svm import LinearSVC

from termspace.engine.linalg.svm import MACHINES, Machines
from termspace.engine.runtime.threads import stream_threads

CHANCE = np.random.default_rng(0)
MATRIX = random_array((300, 120), density=0.05, format="csr", dtype=np.float32, random_state=CHANCE)
SIGNS = np.where(MATRIX @ CHANCE.normal(size=(120, MACHINES)) > 0.8, 1, -1) * (
    CHANCE.random((300, MACHINES)) > 0.2
)
SCALES, COSTS = CHANCE.uniform(0.1, 2, (120, MACHINES)), CHANCE.uniform(0.1, 1, 300)


@pytest.mark.parametrize("piece", [100, 10**6])
def test_each_machine_is_linear_svc_on_its_own_rows_and_scaled_features(piece, monkeypatch):
    monkeypatch.setattr("termspace.engine.linalg.svm._PIECE_ENTRIES", piece)
    machines = Machines(MATRIX)
    machines.scale(SCALES.T)
    machines.solve(SIGNS, COSTS, machines.squared_lengths(), tolerance=1e-4, seed=0)
    decisions = machines.products(np.arange(300)) + machines.bias
    for k in range(MACHINES):
        rows, scaled = SIGNS[:, k] != 0, MATRIX.toarray() * np.sqrt(SCALES[:, k])
        peer = LinearSVC(tol=1e-8).fit(scaled[rows], SIGNS[rows, k], sample_weight=COSTS[rows])
        np.testing.assert_allclose(machines.weights[k], peer.coef_[0] * np.sqrt(SCALES[:, k]), atol=2e-3)
        np.testing.assert_allclose(decisions[:, k], peer.decision_function(scaled), atol=2e-3)


def test_frequencies_count_the_chosen_rows_that_hold_each_term():
    machines = Machines(MATRIX)
    for chosen in (SIGNS > 0, SIGNS < 0):
        np.testing.assert_array_equal(
            machines.frequencies(chosen), chosen.T.astype(int) @ (MATRIX.toarray() > 0)
        )


def test_an_error_on_one_thread_stops_the_machines_on_the_others():
    stop, started, outcome = Event(), Event(), []

    def work(item):
        if item == 0:
            started.wait(10)
            raise KeyboardInterrupt
        started.set()
        stop.wait(10)
        with pytest.raises(CancelledError):
            Machines(MATRIX, stop).squared_lengths()
        outcome.append("stopped")

    with pytest.raises(KeyboardInterrupt):
        list(stream_threads(work, [0, 1], 2, stop))
    assert outcome == ["stopped"]
