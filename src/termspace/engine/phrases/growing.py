"""Finding the n-grams that repeat, by growing each from the places of a shorter one (PrefixSpan; Pei et al., 2001).

Nothing is hashed, and a rare n-gram is never extended. Each comes with its positions, in ascending order.
"""

from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.engine.strings import offsets_of
from termspace.support.arrays import Flags, Ids, Int64s, Offsets

_BLOCK = 1 << 18


class Level(NamedTuple):
    """The n-grams of one size. Number i starts at each of `positions[offsets[i]:offsets[i + 1]]`."""

    #: Each is an n-gram of the level before, followed by a word.
    prefixes: Ids
    words: Ids
    offsets: Offsets
    positions: Ids


def single_words(stream: Ids, counts: Int64s) -> Level:
    """The first level, in which n-gram i is word i."""
    offsets = offsets_of(counts)
    positions = np.empty(offsets[-1], np.int32)
    _place_words(stream, offsets[:-1].copy(), positions)
    return Level(
        np.full(len(counts), -1, np.int32), np.arange(len(counts), dtype=np.int32), offsets, positions
    )


def extend(
    stream: Ids, level: Level, size: int, chosen: Flags, may_follow: Flags, least: int, n_jobs: int | None
) -> Level:
    """The n-grams that add a word to the `chosen` ones of this `size`, and occur at least `least` times."""
    grams = np.flatnonzero(chosen).astype(np.int32)
    sizes = np.diff(level.offsets)[grams]
    room = offsets_of(sizes)

    def work(block: tuple[int, int]) -> tuple[Ids, ...]:
        first, last = block
        most = room[last] - room[first]
        found, positions = np.empty((3, most // least), np.int32), np.empty(most + 1, np.int32)
        # A slot for each word, after one for BREAK.
        tally, scratch = (
            np.zeros(len(may_follow) + 1, np.int32),
            np.empty((2, sizes[first:last].max(initial=0) + 1), np.int32),
        )
        n_found, used = _extend(
            stream[size:], level.offsets, level.positions, grams[first:last], may_follow, least,
            tally, scratch[0], scratch[1], found, positions
        )  # fmt: skip
        return *found[:, :n_found], positions[:used]

    blocks = map_threads(work, row_blocks(room, max(_BLOCK, len(may_follow))), n_jobs)
    prefixes, words, counts, positions = map(np.concatenate, zip(*blocks, strict=True))
    return Level(prefixes, words, offsets_of(counts), positions)


@lean_kernel
def _place_words(stream: Ids, cursors: Offsets, positions: Ids) -> None:
    for position in range(len(stream)):
        if stream[position] >= 0:
            word = np.uint32(stream[position])
            positions[np.uint64(cursors[word])] = position
            cursors[word] += 1


@lean_kernel
def _extend(
    following: Ids, offsets: Offsets, positions: Ids, grams: Ids, may_follow: Flags, least: int,
    tally: Ids, slots: Ids, seen: Ids, found: Ids, new_positions: Ids,
) -> tuple[int, int]:  # fmt: skip
    """A counting sort of each n-gram's positions by the word that follows. It has no branch that depends on a word."""
    n_found = used = 0
    discarded = len(new_positions) - 1
    for gram in grams:
        start, count, n_seen = offsets[gram], offsets[gram + 1] - offsets[gram], 0
        for k in range(count):  # A loop of its own, so that the cache misses overlap.
            slots[k] = following[np.uint32(positions[np.uint64(start + k)])] + 1
        for k in range(count):
            slot = np.uint32(slots[k])
            seen[np.uint64(n_seen)] = slot
            n_seen += tally[slot] == 0
            tally[slot] += 1
        for k in range(n_seen):  # Each tally becomes the place where that word's positions go.
            slot = np.uint32(seen[k])
            times, tally[slot] = tally[slot], discarded
            if times >= least and slot > 0 and may_follow[slot - 1]:
                found[0, n_found], found[1, n_found], found[2, n_found] = gram, slot - 1, times
                tally[slot] = used
                n_found, used = n_found + 1, used + times
        for k in range(count):
            slot = np.uint32(slots[k])
            place = tally[slot]
            new_positions[np.uint32(place)] = positions[np.uint64(start + k)]
            tally[slot] = place + (place != discarded)
        for k in range(n_seen):
            tally[np.uint32(seen[k])] = 0
    return n_found, used
