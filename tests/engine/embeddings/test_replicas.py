from functools import partial, reduce

import numpy as np
import pytest

from termspace.engine.embeddings.replicas import Moves, number_of_copies


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ([3, 0], [0, 4], [3, 4]),
        ([3, 1], [3, 1], [3, 1]),
        ([3, 1], [0, 0], [3, 1]),
        ([2, 0], [-1, 0], [1, 0]),
        ([1, 0], [1, 1], [1.2, 0.6]),
        ([0, 0], [0, 0], [0, 0]),
    ],
)
def test_unrelated_moves_add_up_and_equal_ones_count_once(first, second, merged):
    def move(by, own):
        own[:, :2] += by

    table = np.ones((2500, 16), np.float32)
    moves = [Moves.of(table, partial(move, by), 2) for by in (first, second)]
    assert (table == 1).all()
    reduce(Moves.plus, moves).apply(table)
    np.testing.assert_allclose(table[:, :2] - 1, np.tile(merged, (2500, 1)), atol=1e-6)


def test_copies_are_a_power_of_two_that_leaves_eight_rounds():
    assert list(map(number_of_copies, [0, 15, 16, 31, 32, 127, 128, 10**6])) == [1, 1, 2, 2, 4, 8, 16, 16]
