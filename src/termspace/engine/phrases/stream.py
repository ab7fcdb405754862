"""All texts as one array of words, in which neighbours may form a phrase unless a BREAK parts them."""

import numpy as np
from scipy.sparse import csc_array

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.engine.scan.rows import ALSO, GLUE, Rows
from termspace.engine.strings import offsets_of
from termspace.support.arrays import Flags, Ids, Int64s, Keys, Offsets

BREAK = -1
_MIX = np.uint64(0x9E3779B97F4A7C15)
_BLOCK = 1 << 18
#: The row of every 16th position is noted, and that of the others is found from there.
_SHIFT = 4


def lay_out(tokens: Rows, is_character: Flags) -> tuple[Rows, Ids, Keys, Int64s]:
    """The stream, each text's number of words and a hash of them, and each word's count.

    Every text ends in a BREAK. A character of a script without spaces adjoins only those that it is glued to.
    """
    n_texts = len(tokens.offsets) - 1
    room = len(tokens.ids) * (2 if is_character.any() else 1) + n_texts
    ids, offsets = np.empty(room, np.int32), np.zeros(n_texts + 1, np.int64)
    lengths, hashes = np.empty(n_texts, np.int32), np.empty(n_texts, np.uint64)
    counts = np.zeros(len(is_character), np.int64)
    _lay_out(*tokens, is_character, offsets, ids, lengths, hashes, counts)
    if offsets[-1] >= 2**31:
        raise ValueError("These texts have over two billion words and marks. Take a sample of them.")
    return Rows(offsets, ids[: offsets[-1]]), lengths, hashes, counts


def count_by_text(
    offsets: Offsets, positions: Ids, starts: Offsets, ends: Offsets, n_jobs: int | None
) -> csc_array:
    """A row for each text, and a column for each ascending `positions[start:end]`."""
    marked = -(-offsets >> _SHIFT)
    row_at = np.arange(len(offsets) - 1, dtype=np.int32).repeat(np.diff(marked))
    room = offsets_of(ends - starts)

    def count(block: tuple[int, int]) -> tuple[Ids, Ids, Ids]:
        first, last = block
        rows, counts = (np.empty(room[last] - room[first], np.int32) for _ in range(2))
        sizes = np.empty(last - first, np.int32)
        used = _count_by_text(
            offsets, row_at, positions, starts[first:last], ends[first:last], sizes, rows, counts
        )
        return sizes, rows[:used], counts[:used]

    sizes, rows, counts = map(
        np.concatenate, zip(*map_threads(count, row_blocks(room, _BLOCK), n_jobs), strict=True)
    )
    columns = offsets_of(sizes)
    return csc_array(
        (counts, rows, columns.astype(np.int32) if columns[-1] < 2**31 else columns),
        (len(offsets) - 1, len(starts)),
    )


@lean_kernel
def _lay_out(
    offsets: Offsets, ids: Ids, is_character: Flags,
    new_offsets: Offsets, stream: Ids, lengths: Ids, hashes: Keys, counts: Int64s,
) -> None:  # fmt: skip
    size = 0
    for text in range(len(lengths)):
        length, digest, mark, after_character, broken = 0, np.uint64(0), 0, False, True
        for at in range(offsets[text], offsets[text + 1]):
            word = ids[np.uint64(at)]
            if word < 0 or mark == ALSO:
                broken |= word != GLUE and word != ALSO and mark != ALSO
                mark = min(word, 0)
                continue
            character = is_character[np.uint32(word)]
            stream[np.uint64(size)] = BREAK
            size += length > 0 and (broken or ((character or after_character) and mark != GLUE))
            stream[np.uint64(size)] = word
            size, length = size + 1, length + 1
            counts[np.uint32(word)] += 1
            digest = (digest ^ digest >> np.uint64(32) ^ np.uint64(word + 1)) * _MIX
            mark, after_character, broken = 0, character, False
        stream[size] = BREAK
        size += 1
        new_offsets[text + 1], lengths[text], hashes[text] = size, length, digest


@lean_kernel
def _count_by_text(
    offsets: Offsets, row_at: Ids, positions: Ids, starts: Offsets, ends: Offsets, sizes: Ids, rows: Ids, counts: Ids
) -> int:  # fmt: skip
    used = 0
    for column in range(len(sizes)):
        before, end_of_text = used, 0
        for at in range(starts[column], ends[column]):
            position = positions[np.uint64(at)]
            if position < end_of_text:
                counts[np.uint64(used - 1)] += 1
                continue
            row = np.uint32(row_at[np.uint32(position >> _SHIFT)])
            while offsets[row + np.uint32(1)] <= position:
                row += np.uint32(1)
            end_of_text = offsets[row + np.uint32(1)]
            rows[np.uint64(used)], counts[np.uint64(used)] = row, 1
            used += 1
        sizes[column] = used - before
    return used
