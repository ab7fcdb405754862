"""The best rows among those that hold some phrases and lack others.

The postings and signatures say which rows could qualify. Only a row that would enter the best k is
read, word by word. So a phrase of common words costs little more than the words alone.
"""

from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import BLOCK, count_ones, prefetch, trailing_zeros
from termspace.engine.scan.matches import JOINED, MARKS
from termspace.engine.scan.rows import ALSO, GAP, GLUE, Rows
from termspace.engine.search.postings import (
    STRIP,
    PostingArrays,
    QueryTerms,
    Scratch,
    add_levels,
    add_postings,
    hopeful_rows,
    list_common,
)
from termspace.engine.search.ranking import ScoreKeys, offer, score_to_reach
from termspace.engine.search.signatures import slices_of
from termspace.support.arrays import Doubles, Flags, Floats, Ids, Int64s, Keys, Offsets

#: The link of a phrase's first slot.
FIRST = -1
#: The score of a row that meets the clauses with no word that scores.
LEAST_SCORE = 1e-6
#: Where fewer than one row in so many is likely, listing them is quicker than a sweep over all.
_SPARSE = 24


class Clauses(NamedTuple):
    """The clauses of some queries. A clause is one or more phrases, each a run of slots that words fill."""

    #: Where each query's clauses start; and whether each is required, or else excluded.
    offsets: Offsets
    is_required: Flags
    #: For each slot, what may stand before it, and the clause that it completes or -1.
    links: Ids
    completes: Ids
    #: Pairs of a word and a slot that it fills, in the order of the slots; and where each query's pairs start.
    pair_offsets: Offsets
    pair_words: Ids
    pair_slots: Ids
    #: Where each query's slots start; and the number of a slot's term if every match has its phrase, or else -1.
    slot_offsets: Offsets
    groups: Ids


class Trail(NamedTuple):
    """One thread's room for reading rows. Kernels leave `last_pair` zeroed."""

    #: By `MARKS` + word, and by pair: one more than its last pair, and than the one before; or 0.
    last_pair: Ids
    earlier_pair: Ids
    #: By slot, where a phrase last reached it; by clause, the last row that had it.
    reached: Int64s
    met: Int64s
    #: A bit for each row that the signatures do not rule out.
    likely: Keys

    @classmethod
    def of(cls, clauses: Clauses, by_word: Ids, height: int) -> "Trail":
        reached, met = np.empty(len(clauses.links), np.int64), np.empty(len(clauses.is_required), np.int64)
        likely = np.empty(-(-height // BLOCK), np.uint64)
        return cls(by_word, np.empty(len(clauses.pair_words), np.int32), reached, met, likely)


@step
def _begin(clauses: Clauses, query: int, trail: Trail) -> tuple[int, bool]:
    """Return the number of required clauses, and whether any is excluded."""
    for pair in range(clauses.pair_offsets[query], clauses.pair_offsets[query + 1]):
        word, slot = clauses.pair_words[pair] + MARKS, clauses.pair_slots[pair]
        trail.earlier_pair[pair], trail.last_pair[word] = trail.last_pair[word], pair + 1
        trail.reached[max(slot - 1, 0)] = trail.reached[slot] = -1
    required = 0
    for clause in range(clauses.offsets[query], clauses.offsets[query + 1]):
        trail.met[clause] = -1
        required += clauses.is_required[clause]
    return required, required < clauses.offsets[query + 1] - clauses.offsets[query]


@step
def _end(clauses: Clauses, query: int, trail: Trail) -> None:
    for pair in range(clauses.pair_offsets[query], clauses.pair_offsets[query + 1]):
        trail.last_pair[clauses.pair_words[pair] + MARKS] = 0


@step
def _follows(ids: Ids, start: int, earlier: int, at: int, link: int) -> bool:
    """Whether `at` is a later part of the word at `earlier` (wi, fi), or a reading of the word after it."""
    if earlier < start:
        return False
    while ids[at - 1] == ALSO and at - 2 >= start:
        at -= 2
        if at == earlier:
            return bool(at > start and ids[at - 1] == ALSO)
    at -= 1
    while at > earlier and ids[at] < GAP:
        if link == JOINED and ids[at] != GLUE:
            return False
        at -= 1
    while at > earlier and ids[at - 1] == ALSO:
        at -= 2
    return at == earlier


@lean_kernel
def _qualifies(words: Rows, row: int, clauses: Clauses, missing: int, excludes: bool, trail: Trail) -> bool:
    ids, last_pair, start = words.ids, trail.last_pair, words.offsets[row]
    for at in range(start, words.offsets[row + 1] if missing or excludes else 0):
        pair = last_pair[np.uint64(ids[np.uint64(at)] + MARKS)]
        while pair:  # Later slots come first, so that one word does not fill two of a phrase.
            slot, pair = clauses.pair_slots[pair - 1], trail.earlier_pair[pair - 1]
            link, clause = clauses.links[slot], clauses.completes[slot]
            if link == FIRST or _follows(ids, start, trail.reached[slot - 1], at, link):
                trail.reached[slot] = at
                if clause >= 0 and trail.met[clause] != row:
                    if not clauses.is_required[clause]:
                        return False
                    trail.met[clause] = row
                    missing -= 1
                    if not (missing or excludes):
                        return True
    return not missing


@lean_kernel
def keep_qualifying(words: Rows, clauses: Clauses, query: int, trail: Trail, allowed: Flags) -> None:
    """Clear the flag of each row that fails a query's clauses."""
    required, excludes = _begin(clauses, query, trail)
    for row in range(len(allowed)):
        if allowed[row]:
            allowed[row] = _qualifies(words, row, clauses, required, excludes, trail)
    _end(clauses, query, trail)


@step
def _seek(rows: Ids, at: int, end: int, row: int) -> int:
    """The first place from `at` whose row is not below `row`, by galloping search."""
    stride = 1
    while at + stride < end and rows[at + stride] < row:
        at, stride = at + stride, 2 * stride
    end = min(end, at + stride)
    while at < end:
        middle = (at + end) >> 1
        if rows[middle] < row:
            at = middle + 1
        else:
            end = middle
    return at


@step
def _mark_likely(signatures: Keys, clauses: Clauses, query: int, likely: Keys) -> int:
    """Return how many bits are set, which may be a few more than there are rows."""
    likely[:] = ~np.uint64(0)
    for slot in range(clauses.slot_offsets[query], clauses.slot_offsets[query + 1] if len(signatures) else 0):
        if clauses.links[slot] != FIRST and min(clauses.groups[slot - 1], clauses.groups[slot]) >= 0:
            one, other = slices_of(clauses.groups[slot - 1], clauses.groups[slot], len(signatures))
            for block in range(len(likely)):
                likely[block] &= signatures[one, block] & signatures[other, block]
    count = 0
    for block in range(len(likely)):
        count += count_ones(likely[block])
    return count


@step
def _candidates(
    index: PostingArrays, terms: Ids, factors: Floats, needed: Flags, rarest: int, likely: Keys, allowed: Flags,
    found: Doubles,
) -> int:  # fmt: skip
    """List the likely, allowed rows that hold each needed term, with what their rare terms score. Return how many."""
    starts, rows, count = index.starts, index.rows, 0
    if rarest >= 0:
        for at in range(starts[terms[rarest]], starts[terms[rarest] + 1]):
            holder = np.uint64(rows[at])
            if (
                likely[holder // np.uint64(BLOCK)] >> holder % np.uint64(BLOCK) & np.uint64(1)
                and allowed[holder]
            ):
                found[count, 0], found[count, 1] = holder, np.float64(factors[rarest]) * index.weights[at]
                count += 1
    for block in range(len(likely) if rarest < 0 else 0):
        bits = likely[block]
        while bits:
            listed = block * BLOCK + trailing_zeros(bits)
            bits &= bits - np.uint64(1)
            if listed < len(allowed) and allowed[listed]:
                found[count, 0], found[count, 1] = listed, 0
                count += 1
    for is_needed in (True, False):
        for i in range(len(terms)):
            if i == rarest or terms[i] < 0 or needed[i] != is_needed:
                continue
            place, at, end, kept = index.places[terms[i]], starts[terms[i]], starts[terms[i] + 1], 0
            for j in range(count):
                row, score = np.int64(found[j, 0]), found[j, 1]
                if place >= 0:
                    holds = index.levels[place, row] > 0
                else:
                    at = _seek(rows, at, end, row)  # type: ignore[arg-type]
                    holds = at < end and rows[at] == row
                    if holds:
                        score += np.float64(factors[i]) * index.weights[at]
                found[kept, 0], found[kept, 1] = row, score
                kept += holds or not is_needed
            count = kept
    return count


@lean_kernel
def search_with_clauses(
    index: PostingArrays, room: Scratch, queries: QueryTerms, needed: Flags, may_lack_terms: Flags,
    words: Rows, signatures: Keys, clauses: Clauses, trail: Trail, which: Int64s, allowed: Flags, heaps: ScoreKeys,
) -> None:  # fmt: skip
    """Every row that qualifies holds the `needed` entries, and some entry unless its query `may_lack_terms`."""
    starts, levels, height = index.starts, index.levels, len(index.table)
    sums, found, bounds, common, exact, steps = room
    for number in range(len(which)):
        query, heap = which[number], heaps[number]
        start, stop = queries.offsets[query], queries.offsets[query + 1]
        terms, factors, needs = queries.terms[start:stop], queries.factors[start:stop], needed[start:stop]
        rarest, fewest = -1, height + 1
        for i in range(len(terms)):
            if needs[i] and (terms[i] < 0 or index.places[terms[i]] < 0):
                size = starts[terms[i] + 1] - starts[terms[i]] if terms[i] >= 0 else 0
                if size < fewest:
                    rarest, fewest = i, size
        if not fewest:
            continue
        count, _ = list_common(index, terms, factors, room)
        required, excludes = _begin(clauses, query, trail)
        bar = -1.0 if may_lack_terms[query] else 0.0
        n_likely = _mark_likely(signatures, clauses, query, trail.likely)
        sweeps = rarest < 0 and n_likely * _SPARSE > height
        if sweeps:
            add_postings(terms, factors, starts, index.rows, index.weights, sums)

        for first in range(0, height if sweeps else 1, STRIP):
            if not sweeps:
                listed = _candidates(index, terms, factors, needs, rarest, trail.likely, allowed, found)
            else:
                listed, size, rares = 0, min(STRIP, height - first), sums[first : first + STRIP]
                add_levels(common[:count], steps, levels, first, bounds[:size])
                for base in range(0, size, BLOCK):
                    hopeful = hopeful_rows(rares, bounds, base, bar, allowed[first:])
                    hopeful &= trail.likely[(first + base) // BLOCK]
                    while hopeful:
                        j = base + trailing_zeros(hopeful)
                        hopeful &= hopeful - np.uint64(1)
                        found[listed, 0], found[listed, 1], holds = first + j, rares[j], True
                        for i in range(len(terms)):
                            if needs[i]:
                                holds &= levels[index.places[terms[i]], first + j] > 0
                        listed += holds
                rares[:], bounds[:] = 0, 0

            for j in range(listed):
                row, score = np.int64(found[j, 0]), found[j, 1]
                prefetch(words.offsets, np.int64(found[min(j + 8, listed - 1), 0]))
                ahead = words.offsets[np.int64(found[min(j + 4, listed - 1), 0])]
                for line in range(0, 64, 16):
                    prefetch(words.ids, ahead + line)
                bound = score
                for i in range(count):
                    bound += steps[i] * levels[common[i], row]
                if bound > bar and _qualifies(words, row, clauses, required, excludes, trail):  # type: ignore[arg-type]
                    for i in range(count):
                        score += exact[i] * index.table[row, common[i]]
                    offer(heap, score if score else LEAST_SCORE, row)
                    if score_to_reach(heap) > 0:
                        bar = score_to_reach(heap) if score_to_reach(heap) > LEAST_SCORE else 0.0
        _end(clauses, query, trail)
