"""N-grams, as spans of a line of text: the same windows slide over words and over characters."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.intrinsics import ahead, prefetch
from termspace.engine.scan.rows import ALSO, END, GAP, GLUE, Rows
from termspace.engine.strings import Strings, buffer, copy_bytes
from termspace.engine.strings.characters import character_starts
from termspace.support.arrays import Bytes, Ids, Int64s, Offsets

#: Room before a line for the prefix of `StringTable.intern`.
MARGIN = 8
#: N-grams are made this many at a time: they stay in the cache, and a huge text needs no huge arrays.
_AT_A_TIME = 1 << 16


class Spans(NamedTuple):
    """Words or characters, in runs that no n-gram leaves."""

    units: Strings
    #: The first unit of each run.
    offsets: Offsets
    #: The first run of each text.
    rows: Int64s


class JoinedWords(NamedTuple):
    """Texts written out again from their words."""

    lines: Strings
    #: The words that no GAP or END separates.
    phrases: Spans
    #: The words that GLUE joins.
    glued: Spans


def join_words(words: Rows, names: Strings, joiner: str, *, padded: bool = False) -> JoinedWords:
    """Join each row's words by one ASCII character, which `padded` also puts at both ends.

    A word after ALSO is left out.
    """
    texts, most = len(words.offsets) - 1, len(words.ids)
    data = buffer(MARGIN + _joined_size(words.ids, names.starts, names.ends) + texts)
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    runs, rows = np.empty((2, most + 1), np.int64), np.empty((3, texts + 1), np.int64)
    count = _join_words(
        *words, names.data, names.starts, names.ends, ord(joiner), padded, data, starts, ends, runs, rows
    )
    units = Strings(data, starts[:count], ends[:count])
    phrases, glued = (Spans(units, runs[k, : rows[k, -1] + 1], rows[k]) for k in (0, 1))
    return JoinedWords(Strings.packed(data, rows[2]), phrases, glued)


def characters(lines: Strings, rows: Int64s | None = None) -> Spans:
    """The characters of consecutive strings. Each is a run, and unless `rows` groups them, a text."""
    positions, offsets = character_starts(lines)
    return Spans(
        Strings.packed(lines.data, positions), offsets, np.arange(len(offsets)) if rows is None else rows
    )


def gram_ids(runs: Spans, n: int, ids_of: Callable[[Strings], Ids], *, keep_short: bool = False) -> Rows:
    """The ids of each text's n-grams. With `keep_short`, a run of fewer than n units counts whole."""
    units, offsets = runs.units, np.empty(len(runs.offsets), np.int64)
    total = _count_windows(runs.offsets, n, keep_short, offsets)
    ids, run = np.empty(total, np.int32), 0
    starts, ends = np.empty(min(total, _AT_A_TIME), np.int64), np.empty(min(total, _AT_A_TIME), np.int64)
    for first in range(0, total, _AT_A_TIME):
        count = min(_AT_A_TIME, total - first)
        run = _windows(units.starts, units.ends, runs.offsets, offsets, n, run, first, count, starts, ends)
        ids[first : first + count] = ids_of(Strings(units.data, starts[:count], ends[:count]))
    return Rows(offsets[runs.rows], ids)


@lean_kernel
def _joined_size(ids: Ids, starts: Offsets, ends: Offsets) -> int:
    size = 0
    for at in range(len(ids) if len(starts) else 0):
        word = np.uint32(max(ids[at], 0))
        size += (ends[word] - starts[word] + 1) * (ids[at] >= 0)
    return size


@lean_kernel
def _join_words(
    offsets: Offsets, ids: Ids, names: Bytes, name_starts: Offsets, name_ends: Offsets,
    joiner: int, padded: bool, data: Bytes, starts: Offsets, ends: Offsets, runs: Int64s, rows: Int64s,
) -> int:  # fmt: skip
    size, count, phrases, glued = MARGIN, 0, 0, 0
    for text in range(len(offsets) - 1):
        rows[0, text], rows[1, text], rows[2, text] = phrases, glued, size
        first, broken, glue, extra = count, True, False, False
        for at in range(offsets[text], offsets[text + 1]):
            word = ids[np.uint64(at)]
            if len(name_starts):
                prefetch(name_starts, ahead(ids, at))
                prefetch(names, name_starts[np.uint32(max(ahead(ids, at, 24), 0))])
            if word < 0 or extra:
                broken |= ((word == GAP) | (word == END)) & (not extra)
                glue, extra = word == GLUE, word == ALSO
                continue
            glue &= not broken
            runs[0, np.uint64(phrases)] = runs[1, np.uint64(glued)] = count
            phrases += broken
            glued += not glue
            data[np.uint64(size)] = joiner
            size += not glue and (padded or count > first)
            start = name_starts[np.uint32(word)]
            length = name_ends[np.uint32(word)] - start
            copy_bytes(names, start, length, data, size)
            starts[np.uint64(count)], ends[np.uint64(count)] = size, size + length
            size += length
            count += 1
            broken = glue = False
        data[size] = joiner
        size += padded and count > first
    runs[0, phrases] = runs[1, glued] = count
    rows[0, -1], rows[1, -1], rows[2, -1] = phrases, glued, size
    return count


@lean_kernel
def _count_windows(runs: Int64s, n: int, keep_short: bool, offsets: Offsets) -> int:
    total = offsets[0] = 0
    for run in range(len(runs) - 1):
        total += max(runs[run + 1] - runs[run] - n + 1, int(keep_short))
        offsets[run + 1] = total
    return total


@lean_kernel
def _windows(
    unit_starts: Offsets, unit_ends: Offsets, runs: Int64s, offsets: Offsets, n: int,
    run: int, first: int, count: int, starts: Offsets, ends: Offsets,
) -> int:  # fmt: skip
    """Write the spans of `count` windows from number `first`, which lies in `run` or later."""
    done = 0
    while True:
        taken = min(offsets[run + 1] - first, count) - done
        unit = runs[run] + first + done - offsets[run]
        last = unit + min(n, runs[run + 1] - runs[run]) - 1
        for k in range(taken):
            starts[np.uint64(done + k)] = unit_starts[np.uint64(unit + k)]
            ends[np.uint64(done + k)] = unit_ends[np.uint64(last + k)]
        done += taken
        if done == count:
            return run
        run += 1
