"""Finding many phrases at once among the ids of words, with a trie.

An edge of the trie is a slot, which any number of words may fill, and the loosest link that may lead to it.
"""

from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.engine.scan.rows import ALSO, GAP, GLUE, Rows
from termspace.support.arrays import Bytes, Flags, Ids, Int64s, Offsets

#: What stands between two words, tightest first: nothing, white space, or punctuation.
JOINED, SPACED, PUNCTUATED = 0, 1, 2
#: The most words in a phrase.
LONGEST_PHRASE = 200
#: No id is below minus this.
MARKS = -GLUE
#: Bits that say where in a phrase an id can stand: first, or later.
OPENS, CONTINUES = 1, 2
_BLOCK_IDS = 1 << 19


class Trie(NamedTuple):
    #: The node that each slot leads to from the root, or -1.
    firsts: Ids
    #: Node i's edges are `edge_offsets[i]:edge_offsets[i + 1]`, in the order of their slots.
    edge_offsets: Offsets
    edge_slots: Ids
    edge_links: Ids
    edge_targets: Ids
    #: Whether a phrase ends at each node.
    is_final: Flags


def find_phrases(texts: Rows, slots: Rows, uses: Bytes, trie: Trie, n_jobs: int | None) -> Int64s:
    """A row for each match, in the order of its start: the positions of its first and last id, and its node.

    Row 0 of `slots` is for a removed word, and row i + 1 has the slots that word i fills. `uses[MARKS + id]`
    has OPENS and CONTINUES.
    """

    def search(block: tuple[int, int]) -> Int64s:
        offsets = texts.offsets[block[0] : block[1] + 1]
        room, depth = int(offsets[-1] - offsets[0]) + 16, 4 * LONGEST_PHRASE
        places = np.empty(int(np.diff(offsets).max(initial=0)) + 1, np.int64)
        while True:
            found, stack = np.empty((room, 3), np.int64), np.empty((depth, 2), np.int64)
            count = _search(offsets, texts.ids, *slots, uses, *trie, places, stack, found)  # type: ignore[arg-type]
            if 0 <= count < room:
                return found[:count].copy() if count < room // 8 else found[:count]
            room, depth = max(room, count + 1), depth * 4 if count < 0 else depth

    blocks = map_threads(search, row_blocks(texts.offsets, _BLOCK_IDS), n_jobs)
    return np.concatenate(blocks) if len(blocks) > 1 else blocks[0]


def keep_longest(ids: Ids, found: Int64s, groups: Rows, n_groups: int) -> tuple[Int64s, Ids]:
    """From left to right, each group takes its longest match, and then skips those that overlap it.

    `groups` has the groups of each node. Returns the rows of `found` that are kept, and the group of each.
    """
    most = _count_groups(found, groups.offsets)
    matches, kept_groups = np.empty(most, np.int64), np.empty(most, np.int32)
    count = _keep_longest(ids, found, *groups, np.full((n_groups, 3), -1, np.int64), matches, kept_groups)
    return matches[:count], kept_groups[:count]


@step
def _position(ids: Ids, at: int) -> int:
    """Where the word stands that this id is a reading of."""
    while at >= 2 and ids[np.uint64(at - 1)] == ALSO:
        at -= 2
    return at


@step
def _openings(ids: Ids, uses: Bytes, at: int, end: int, places: Int64s) -> int:
    """List the places where a phrase may start. Be they rare or everywhere, its one branch is easy to guess."""
    count = 0
    while at < end:
        size, any_use = min(4, end - at), 0
        for k in range(4):
            any_use |= uses[np.uint64(ids[np.uint64(min(at + k, end - 1))] + MARKS)]
        for k in range(size if any_use & OPENS else 0):
            places[np.uint64(count)] = at + k
            count += uses[np.uint64(ids[np.uint64(at + k)] + MARKS)] & OPENS
        at += 4
    return count


@step
def _record(found: Int64s, count: int, first: int, last: int, node: int, is_final: Flags) -> int:
    """Write a match, without a branch. It is counted only if a phrase ends at the node."""
    row = np.uint64(min(count, len(found) - 1))
    found[row, 0], found[row, 1], found[row, 2] = first, last, node
    return count + int(is_final[np.uint32(node)])


@lean_kernel
def _search(
    offsets: Offsets, ids: Ids, slot_offsets: Offsets, slots: Ids, uses: Bytes,
    firsts: Ids, edge_offsets: Offsets, edge_slots: Ids, edge_links: Ids, edge_targets: Ids, is_final: Flags,
    places: Int64s, stack: Int64s, found: Int64s,
) -> int:  # fmt: skip
    """Return the number of matches, even if `found` is too small for them; -1 if `stack` is."""
    count = 0
    for text in range(len(offsets) - 1):
        end = offsets[text + 1]
        for opening in range(_openings(ids, uses, offsets[text], end, places)):
            first, top = places[np.uint64(opening)], 0
            word = np.uint64(ids[np.uint64(first)] + 1)
            goes_on = uses[np.uint64(ids[np.uint64(min(first + 1, end - 1))] + MARKS)] & CONTINUES > 0
            goes_on |= ids[np.uint64(min(first + 2, end - 1))] == ALSO
            for k in range(slot_offsets[word], slot_offsets[word + np.uint64(1)]):
                node = firsts[np.uint32(slots[np.uint64(k)])]
                if node < 0:
                    continue
                if top == len(stack):
                    return -1
                count = _record(found, count, first, first, node, is_final)
                stack[np.uint64(top), 0], stack[np.uint64(top), 1] = node, first
                top += goes_on & (edge_offsets[np.uint32(node)] < edge_offsets[np.uint32(node + 1)])
            while top:
                top -= 1
                node, last = stack[top, 0], stack[top, 1]
                # The next word is a later reading of this one (wi, fi), or any reading of the one after it.
                link, has_moved = SPACED, False
                for at in range(last + 1, end if edge_offsets[node] < edge_offsets[node + 1] else 0):
                    item = ids[at]
                    if item != ALSO and ids[at - 1] != ALSO:
                        if has_moved:
                            break
                        if item < GAP:
                            link = JOINED if item == GLUE and link != PUNCTUATED else PUNCTUATED
                        has_moved = item >= GAP
                    if item < GAP:
                        continue
                    for k in range(slot_offsets[item + 1], slot_offsets[item + 2]):
                        edge, beyond = edge_offsets[node], edge_offsets[node + 1]
                        while edge < beyond:
                            middle = (edge + beyond) >> 1
                            if edge_slots[middle] < slots[k]:
                                edge = middle + 1
                            else:
                                beyond = middle
                        while edge < edge_offsets[node + 1] and edge_slots[edge] == slots[k]:
                            if link <= edge_links[edge]:
                                if top == len(stack):
                                    return -1
                                count = _record(found, count, first, at, edge_targets[edge], is_final)
                                stack[top, 0], stack[top, 1] = edge_targets[edge], at
                                top += 1
                            edge += 1
    return count


@lean_kernel
def _count_groups(found: Int64s, offsets: Offsets) -> int:
    count = 0
    for match in range(len(found)):
        count += offsets[np.uint64(found[match, 2] + 1)] - offsets[np.uint64(found[match, 2])]
    return count


@lean_kernel
def _keep_longest(
    ids: Ids, found: Int64s, offsets: Offsets, groups: Ids, latest: Int64s, matches: Int64s, kept_groups: Ids
) -> int:
    """For each group, `latest` has the first and last position of its latest match, and its place in `matches`."""
    count = 0
    for match in range(len(found)):
        first, last = _position(ids, found[match, 0]), _position(ids, found[match, 1])
        for k in range(offsets[np.uint64(found[match, 2])], offsets[np.uint64(found[match, 2] + 1)]):
            group = np.uint32(groups[np.uint64(k)])
            if first > latest[group, 1]:
                latest[group, 0], latest[group, 1], latest[group, 2] = first, last, count
                matches[np.uint64(count)], kept_groups[np.uint64(count)] = match, group
                count += 1
            elif first == latest[group, 0] and last > latest[group, 1]:
                latest[group, 1], matches[latest[group, 2]] = last, match
    return count
