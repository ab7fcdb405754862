"""Stochastic gradient descent on skip-gram with negative sampling (Mikolov et al., 2013).

A pair (input, output) raises log σ(input · output) + k · log σ(-input · noise), for outputs drawn as noise.

Inputs and outputs are each dealt into groups, which puts every pair in one cell of a grid, and a cell draws its
noise from its own outputs. The cells of a diagonal share no vector, so threads train them side by side (Gemulla
et al., 2011). The grid and the random numbers follow from the data and the seed, never from the threads.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from termspace.engine.embeddings.draws import advance, below
from termspace.engine.embeddings.tiles import tile_step
from termspace.engine.runtime.compiler import kernel
from termspace.engine.runtime.simd import LANES, aligned_zeros
from termspace.engine.runtime.threads import map_threads
from termspace.support.arrays import Bytes, Doubles, Floats, Ids, Int64s, Offsets

# A tile's ids are those of four inputs, of their four outputs, and of three draws of noise that they share.
_PAIRS, _DRAWS = 4, 3
_TILE_IDS = 2 * _PAIRS + _DRAWS
_train_tile = tile_step(
    [(pair, _PAIRS + pair) for pair in range(_PAIRS)],
    [(pair, 2 * _PAIRS + draw) for draw in range(_DRAWS) for pair in range(_PAIRS)],
    train_outputs=True,
)
_AHEAD = 2  # Tiles between the prefetch of a row and its use.
_GRID_SIDE = 8
_SMALLEST_GRID_VOCABULARY = 1000  # With fewer words, a group is too small a sample to draw noise from.


@kernel
def _train_cell(
    inputs: Floats, outputs: Floats, pairs: Ids, noise: Ids, negative: float, rate: float, state: np.uint64
) -> None:
    count = (len(pairs) + _PAIRS - 1) // _PAIRS
    tiles = np.empty((count, _TILE_IDS), np.int32)
    for tile in range(count):
        for slot in range(_PAIRS):  # From far apart, since pairs in a row often have one input.
            pair = min(slot * count + tile, len(pairs) - 1)
            tiles[tile, slot], tiles[tile, _PAIRS + slot] = pairs[pair, 0], pairs[pair, 1]
        for slot in range(2 * _PAIRS, _TILE_IDS):
            state = advance(state)
            tiles[tile, slot] = noise[below(state, len(noise))]
    rates = np.full(LANES, rate * negative / _DRAWS, np.float32)
    rates[:_PAIRS] = rate
    for tile in range(count):
        _train_tile(inputs, outputs, tiles[tile : tile + _AHEAD + 1], rates)


@kernel
def _sort_by_cell(pairs: Ids, rows: Bytes, columns: Bytes, side: int) -> tuple[Ids, Offsets]:
    """A counting sort by the groups of the input and the output. Returns where each cell starts, too."""
    cells, starts = np.empty(len(pairs), np.uint8), np.zeros(side * side + 2, np.int64)
    for pair in range(len(pairs)):
        cells[pair] = rows[np.uint32(pairs[pair, 0])] * side + columns[np.uint32(pairs[pair, 1])]
        starts[cells[pair] + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    ordered = np.empty_like(pairs)
    for pair in range(len(pairs)):
        at = np.uint64(starts[cells[pair] + 1])
        ordered[at, 0], ordered[at, 1] = pairs[pair, 0], pairs[pair, 1]
        starts[cells[pair] + 1] += 1
    return ordered, starts[:-1]


def new_table(rows: int, dimensions: int) -> Floats:
    """Zeros, with columns added up to a multiple of LANES. Those stay zero in training."""
    return aligned_zeros(rows, dimensions + -dimensions % LANES)


def noise_table(words: Ids, weights: Doubles, size: int, shift: float) -> Ids:
    """About `size` words, each in proportion to its weight. A random `shift` under 1 rounds without bias."""
    ends = (np.cumsum(weights) * (size / weights.sum()) + shift).astype(np.int64)
    return np.repeat(words, np.diff(ends, prepend=0))


@dataclass
class Trainer:
    """Trains `inputs` and `outputs`, two of `new_table`, in place. Outputs come commonest first."""

    inputs: Floats
    outputs: Floats
    #: In proportion to how often each output is drawn as noise.
    noise: Doubles
    #: The weight of the noise against a pair: the k of the objective.
    negative: float
    rng: np.random.Generator
    n_jobs: int | None

    def train(self, sources: Sequence[Callable[[], Ids]], first_rate: float, last_rate: float) -> None:
        """Take one step for each of the pairs that `sources` make, on threads. All are in memory at once."""
        side = _GRID_SIDE if len(self.outputs) >= _SMALLEST_GRID_VOCABULARY else 1
        rows, columns = self._deal(len(self.inputs), side), self._deal(len(self.outputs), side)
        parts = map_threads(lambda make: _sort_by_cell(make(), rows, columns, side), sources, self.n_jobs)
        noise = []
        for column in range(side):
            words = np.flatnonzero(columns == column).astype(np.int32)
            noise.append(noise_table(words, self.noise[words], 2 * len(words) + 8192, self.rng.random()))

        def train_cell(rate: float, job: Int64s) -> None:
            row, column, seed = job
            cell = row * side + column
            pairs = np.concatenate([part[starts[cell] : starts[cell + 1]] for part, starts in parts])
            _train_cell(
                self.inputs, self.outputs, pairs, noise[column], float(self.negative), rate, np.uint64(seed)
            )

        for diagonal in range(side):
            rate = first_rate + (last_rate - first_rate) * (diagonal + 0.5) / side
            groups = np.arange(side)
            jobs = np.column_stack(
                [groups, (groups + diagonal) % side, self.rng.integers(1 << 63, size=side)]
            )
            map_threads(partial(train_cell, rate), jobs, self.n_jobs)

    def _deal(self, count: int, side: int) -> Bytes:
        """A group for each row. Each run of `side` rows has one of every group, so groups weigh about the same.

        It is dealt anew each time, or a word would meet as noise mostly the groups of its own neighbours.
        """
        turns = self.rng.integers(side, size=(count // side + 1, 1), dtype=np.uint8)
        return np.asarray((turns + np.arange(side, dtype=np.uint8)).ravel()[:count] % side, np.uint8)
