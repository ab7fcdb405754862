"""Matching sets whose similarity, |a ∩ b| / max(|a|, |b|), reaches a threshold, exactly.

Only sets in one prefix list are compared, and first by their bitmaps (Sandes, Teodoro and Melo, 2020), many at
a time.
"""

from collections.abc import Iterator
from itertools import pairwise
from threading import get_ident
from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import count_ones
from termspace.engine.runtime.threads import map_threads, stream_threads
from termspace.engine.search.prefix_lists import WORDS_AT_ONCE, PrefixLists, TermSets, prefix_lists
from termspace.engine.strings import offsets_of
from termspace.support.arrays import Doubles, Floats, Ids, Int64s, Integer, Keys
from termspace.support.progress import report_progress

#: What to find: every pair within some sets, or for each set the first or the closest of some others.
_PAIRS, _FIRST, _CLOSEST = range(3)
#: With more pairs than this, and than four a set, sets are split in two rather than their pairs listed.
_MOST_PAIRS = 1 << 17
_WORK_PER_BLOCK = 1 << 27  # Words of bitmaps compared.
_WORK_PER_ENTRY = 1 << 10
_CHUNK = 256
_ROUNDING = 1e-12  # In floating point, 0.7 × 10 may be a little over 7.


class Matches(NamedTuple):
    """For each set, the one that it matches or -1, and their similarity."""

    rows: Int64s
    similarities: Doubles


class _ListCopy(NamedTuple):
    """The bitmaps of one list as columns, its sets' sizes, and room for their distances to one set."""

    bitmaps: Keys
    sizes: Floats
    distances: Int64s


def earlier_matches(sets: TermSets, threshold: float, n_jobs: int | None) -> Matches:
    """Go through the sets in order. Each matches the first kept one that is similar enough, or else is kept."""
    n_sets, least = len(sets.bitmaps), threshold - _ROUNDING
    found = _no_matches(n_sets)

    def kept_of(rows: Int64s) -> Int64s:
        if (pairs := _pairs(sets, rows, least, n_jobs)) is not None:
            _match_in_order(pairs[np.lexsort((pairs[:, 1], pairs[:, 0]))], sets, found)
            return rows[found.rows[rows] < 0]
        # A large group of similar sets has quadratically many pairs, but few of its sets are kept.
        kept, later = kept_of(rows[: len(rows) // 2]), rows[len(rows) // 2 :]
        first = _best(_FIRST, sets, later, kept, least, n_jobs)
        found.rows[later], found.similarities[later] = first.rows[later], first.similarities[later]
        return np.concatenate([kept, kept_of(later[found.rows[later] < 0])])

    kept_of(np.arange(n_sets))
    return found


def closest_matches(sets: TermSets, split: int, threshold: float, n_jobs: int | None) -> Matches:
    """Match each set before `split` to the closest from there on. Of equals, one that shares the rarest term wins."""
    rows = np.arange(len(sets.bitmaps))
    return _best(_CLOSEST, sets, rows[:split], rows[split:], threshold - _ROUNDING, n_jobs)


def _no_matches(n_sets: int) -> Matches:
    return Matches(np.full(n_sets, -1), np.zeros(n_sets))


def _pairs(sets: TermSets, rows: Int64s, least: float, n_jobs: int | None) -> Ids | None:
    """The later row, the earlier row and the overlap of each similar pair. None if there are too many."""
    lists, room = prefix_lists(sets, rows, least), max(_MOST_PAIRS, 4 * len(rows))

    def join(block: tuple[int, int]) -> Ids:
        pairs = np.empty((room + 1, 3), np.int32)
        return pairs[: _join(_PAIRS, sets, lists, lists, *block, least, _no_matches(0), pairs)].copy()

    found, total = [np.empty((0, 3), np.int32)], 0
    for pairs in stream_threads(join, _blocks(sets, lists, lists), n_jobs):
        found.append(pairs)
        if (total := total + len(pairs)) > room:
            return None
    return np.concatenate(found)


def _best(
    goal: int, sets: TermSets, rows: Int64s, others: Int64s, least: float, n_jobs: int | None
) -> Matches:
    probes, lists = map_threads(lambda some: prefix_lists(sets, some, least), (rows, others), n_jobs)
    by_thread: dict[int, Matches] = {}

    def join(block: tuple[int, int]) -> None:
        if get_ident() not in by_thread:
            by_thread[get_ident()] = _no_matches(len(sets.bitmaps))
        _join(goal, sets, probes, lists, *block, least, by_thread[get_ident()], np.empty((0, 3), np.int32))

    map_threads(join, _blocks(sets, probes, lists), n_jobs)
    best = _no_matches(len(sets.bitmaps))
    for found in by_thread.values():
        is_better = (best.rows < 0) | (found.rows < best.rows)
        if goal == _CLOSEST:
            is_better = np.where(
                found.similarities == best.similarities, is_better, found.similarities > best.similarities
            )
        is_better &= found.rows >= 0
        best.rows[is_better], best.similarities[is_better] = (
            found.rows[is_better],
            found.similarities[is_better],
        )
    if goal == _CLOSEST:
        best.rows[best.rows >= 0] = lists.entries[best.rows[best.rows >= 0], 0]
    return best


def _join(
    goal: int, sets: TermSets, probes: PrefixLists, lists: PrefixLists, first: int, last: int, least: float,
    found: Matches, pairs: Ids,
) -> int:  # fmt: skip
    """Compare some entries of `probes` with their terms' `lists`. Return the number of `pairs` written."""
    term, last_term = (np.searchsorted(probes.starts, [first, last], "right") - 1).tolist()
    longest = np.diff(lists.starts[term : last_term + 2]).max(initial=0)
    bitmaps = np.empty((sets.bitmaps.shape[1], longest), np.uint64)
    copy = _ListCopy(bitmaps, np.empty(longest, np.float32), np.empty(_CHUNK, np.int64))
    return _join_lists(goal, sets, probes, lists, term, first, last, least, copy, found, pairs)


def _blocks(sets: TermSets, probes: PrefixLists, lists: PrefixLists) -> Iterator[tuple[int, int]]:
    """Ranges of the entries of `probes` that take about equal work. Each shares its copy of a list among many."""
    each = (_WORK_PER_ENTRY + np.diff(lists.starts) * sets.bitmaps.shape[1]).clip(
        max=1 + _WORK_PER_BLOCK // 256
    )
    work = offsets_of(each * np.diff(probes.starts))
    cuts = np.interp(np.arange(0, work[-1], _WORK_PER_BLOCK), work, probes.starts).astype(np.int64).tolist()
    for done, block in enumerate(pairwise([*cuts, len(probes.entries)])):
        report_progress(f"Comparing texts: {done / len(cuts):.0%}")
        yield block


@step
def _size(sets: TermSets, row: Integer) -> Integer:
    return sets.offsets[row + 1] - sets.offsets[row]  # type: ignore[no-any-return]


@step
def _overlap(sets: TermSets, one: Integer, other: Integer, least_term: Integer, needed: float) -> int:
    """How many terms two sets share. It is 0 if one is below `least_term`, or they are fewer than `needed`."""
    left, right, shared = sets.offsets[one], sets.offsets[other], 0
    left_end, right_end = sets.offsets[one + 1], sets.offsets[other + 1]
    while left < left_end and right < right_end:
        a, b = sets.terms[left], sets.terms[right]
        if (a == b) & (a < least_term) or shared + min(left_end - left, right_end - right) < needed:
            return 0
        shared += a == b
        left += a <= b
        right += b <= a
    return shared


@step
def _within_reach(distance: Integer, size: Integer, other_size: float, least: float) -> bool:
    """Two sets that differ in `distance` terms share (size + other_size − distance) / 2."""
    twice = np.float32(size) + other_size - np.float32(distance)
    larger = np.float32(size) if np.float32(size) > other_size else other_size
    return bool(twice >= np.float32(1.9999 * least) * larger)


@step
def _compare_bitmaps(
    mine: Keys, size: Integer, copy: _ListCopy, first: int, count: int, least: float
) -> bool:
    """Write the Hamming distances to some of a list, and say if any is within reach. The loops compile to SIMD."""
    theirs, distances, any_near = copy.bitmaps, copy.distances, False
    for at in range(count):
        distances[at] = 0
    for word in range(0, len(mine), WORDS_AT_ONCE):
        a, b, c, d = mine[word], mine[word + 1], mine[word + 2], mine[word + 3]
        for at in range(count):
            column, row = np.uint64(first + at), np.uint32(word)
            distances[at] += (
                count_ones(a ^ theirs[row, column]) + count_ones(b ^ theirs[row + 1, column])
                + count_ones(c ^ theirs[row + 2, column]) + count_ones(d ^ theirs[row + 3, column])
            )  # fmt: skip
    for at in range(count):
        any_near |= _within_reach(distances[at], size, copy.sizes[np.uint64(first + at)], least)
    return any_near


@step
def _copy_list(sets: TermSets, entries: Ids, start: int, first: int, last: int, copy: _ListCopy) -> None:
    for at in range(first, last):
        row = entries[start + at, 0]
        copy.sizes[at] = _size(sets, row)
        for word in range(len(copy.bitmaps)):
            copy.bitmaps[word, at] = sets.bitmaps[row, word]


@lean_kernel
def _join_lists(
    goal: int, sets: TermSets, probes: PrefixLists, lists: PrefixLists, term: int, first: int, last: int,
    least: float, copy: _ListCopy, found: Matches, pairs: Ids,
) -> int:  # fmt: skip
    """`term` is that of the `first` entry. It stops when `pairs` is full.

    The closest match is noted as its entry in `lists`, so that ties go to the same one on any thread.
    """
    n_pairs = start = copied = 0
    for probe in range(first, last):
        if probe == first or probe == probes.starts[term + 1]:
            while probe == probes.starts[term + 1]:
                term += 1
            start, copied = lists.starts[term], 0
        row, rest = np.int64(probes.entries[probe, 0]), np.int64(probes.entries[probe, 1])
        size, end = _size(sets, row), (probe if goal == _PAIRS else lists.starts[term + 1]) - start
        for base in range(0, end, _CHUNK):
            stop = min(base + _CHUNK, end)
            _copy_list(sets, lists.entries, start, copied, stop, copy)
            copied = max(copied, stop)
            if goal == _CLOSEST:  # Rests fall along a list, and no similarity is above either.
                other_rest = lists.entries[start + base, 1] / _size(sets, lists.entries[start + base, 0])
                if min(rest / size, other_rest) <= found.similarities[row]:
                    break
            if not _compare_bitmaps(sets.bitmaps[row], size, copy, base, stop - base, least):
                continue
            for at in range(base, stop):
                if not _within_reach(copy.distances[at - base], size, copy.sizes[at], least):
                    continue
                other = np.int64(lists.entries[start + at, 0])
                larger = max(size, _size(sets, other))
                if goal == _FIRST and 0 <= found.rows[row] <= other:
                    continue
                if (
                    goal == _CLOSEST
                    and min(rest, lists.entries[start + at, 1]) / larger <= found.similarities[row]
                ):
                    continue
                # A pair is in the list of each term that its prefixes share, and is written from the first.
                shared = _overlap(sets, row, other, term if goal == _PAIRS else 0, least * larger)
                if not shared or shared < least * larger:
                    continue
                if goal == _PAIRS:
                    pairs[n_pairs, 0], pairs[n_pairs, 1] = max(row, other), min(row, other)
                    pairs[n_pairs, 2] = shared
                    n_pairs += 1
                    if n_pairs == len(pairs):
                        return n_pairs
                elif goal == _FIRST or shared / larger > found.similarities[row]:
                    found.rows[row] = other if goal == _FIRST else start + at
                    found.similarities[row] = shared / larger
    return n_pairs


@lean_kernel
def _match_in_order(pairs: Ids, sets: TermSets, found: Matches) -> None:
    for at in range(len(pairs)):
        later, earlier = pairs[at, 0], pairs[at, 1]
        if found.rows[later] < 0 and found.rows[earlier] < 0:
            found.rows[later] = earlier
            found.similarities[later] = pairs[at, 2] / max(_size(sets, later), _size(sets, earlier))
