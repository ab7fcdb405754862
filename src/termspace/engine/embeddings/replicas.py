"""Training on several machines: copies of a table each take some steps, and then their moves are merged.

The number of copies follows from the corpus, never from the machines. So one machine, which trains them in
turn, has the same result as a cluster.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from termspace.engine.embeddings.skipgram import new_table
from termspace.engine.runtime.threads import map_threads
from termspace.support.arrays import Floats

#: Fewer rounds give worse vectors, and so do more copies.
_LEAST_ROUNDS, _MOST_COPIES = 8, 16
_ROWS_AT_A_TIME = 1024


def number_of_copies(turns: int) -> int:
    """How many copies share out so many turns of training.

    It is a power of two, for which `Parts` add up in the same order everywhere, and so round alike.
    """
    return 1 << min(max(1, turns // _LEAST_ROUNDS), _MOST_COPIES).bit_length() - 1


def rate_factor(copies: int) -> float:
    """Merging takes a part of each move, and of its noise, so the copies take longer steps."""
    return float(copies**0.25)


class Moves(NamedTuple):
    """How some copies have changed each row of a table: the sums of their moves and of the squared lengths."""

    total: Floats
    squares: Floats
    n_jobs: int | None

    @classmethod
    def of(cls, table: Floats, train: Callable[[Floats], object], n_jobs: int | None) -> Self:
        """The moves that `train` makes on a copy."""
        own, squares = new_table(*table.shape), np.empty(len(table), np.float32)
        _by_rows(lambda rows: np.copyto(own[rows], table[rows]), len(table), n_jobs)
        train(own)

        def subtract(rows: slice) -> None:
            own[rows] -= table[rows]
            squares[rows] = _squares(own[rows])

        _by_rows(subtract, len(table), n_jobs)
        return cls(own, squares, n_jobs)

    def plus(self, other: "Moves") -> "Moves":
        total = np.empty_like(self.total)
        _by_rows(
            lambda rows: np.add(self.total[rows], other.total[rows], total[rows]), len(total), self.n_jobs
        )
        return Moves(total, self.squares + other.squares, self.n_jobs)

    def apply(self, table: Floats) -> None:
        """Move each row by the sum of moves that are at right angles, and by the mean of those that are equal.

        A plain sum overshoots for common words, which every copy moves the same way. A plain mean starves the
        rare ones, which few copies meet.
        """

        def move(rows: slice) -> None:
            total, apart = self.total[rows], self.squares[rows]
            table[rows] += total * (apart / np.maximum(_squares(total), apart + np.float32(1e-30)))[:, None]

        _by_rows(move, len(table), self.n_jobs)


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _by_rows(work: Callable[[slice], object], height: int, n_jobs: int | None) -> None:
    map_threads(work, (slice(at, at + _ROWS_AT_A_TIME) for at in range(0, height, _ROWS_AT_A_TIME)), n_jobs)
