"""Which rows may have one term right after another: a Bloom filter of each row's pairs of terms.

The filters lie crosswise: slice s has bit s of every row's. So a pair rules out most rows for one AND of two slices,
where the postings of common words would rule out few.
"""

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import BLOCK, Word, folded_product
from termspace.engine.runtime.threads import map_threads
from termspace.engine.scan.rows import ALSO, GAP, Rows
from termspace.support.arrays import Ids, Keys

NO_SIGNATURES = np.zeros((0, 0), np.uint64)
#: So few words are read sooner than their filters are made.
FEWEST_WORDS = 1 << 16
_BITS_PER_WORD, _MOST_SLICES = 12, 1 << 16
_BLOCKS_PER_CALL = 256
_MIX, _STIR = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


def signatures_of(words: Rows, groups: Ids, n_jobs: int | None) -> Keys:
    """Slices × blocks of rows. `groups` has the number of each word's term."""
    height = len(words.offsets) - 1
    if len(words.ids) < FEWEST_WORDS or height < BLOCK:
        return NO_SIGNATURES
    n_slices = min(_MOST_SLICES, 1 << (_BITS_PER_WORD * len(words.ids) // height).bit_length())
    slices = np.empty((n_slices, -(-height // BLOCK)), np.uint64)

    def sign(first: int) -> None:
        last = min(first + _BLOCKS_PER_CALL, slices.shape[1])
        _sign(words, groups, first, last, np.empty(n_slices, np.uint64), slices)

    map_threads(sign, range(0, slices.shape[1], _BLOCKS_PER_CALL), n_jobs)
    return slices


@step
def slices_of(first: int, second: int, n_slices: int) -> tuple[Word, Word]:
    """The two bits of a pair of terms."""
    mixed = folded_product(np.uint64(first) ^ _MIX, np.uint64(second) * _MIX ^ _STIR)
    last = np.uint64(n_slices - 1)
    return mixed & last, mixed >> np.uint64(32) & last


@lean_kernel
def _sign(words: Rows, groups: Ids, first: int, last: int, bits: Keys, slices: Keys) -> None:
    """A word is paired with each reading of the word before, and a reading also with its own word's earlier ones."""
    offsets, ids = words
    for block in range(first, last):
        bits[:] = 0
        for row in range(block * BLOCK, min((block + 1) * BLOCK, len(offsets) - 1)):
            bit, before, own, is_reading = (
                np.uint64(1) << np.uint64(row % BLOCK),
                offsets[row],
                offsets[row],
                False,
            )
            for at in range(offsets[row], offsets[row + 1]):
                word = ids[np.uint64(at)]
                if word >= GAP and not is_reading:
                    before, own = own, at
                is_reading = word == ALSO
                for earlier in range(before, at if word >= 0 else before):
                    if ids[np.uint64(earlier)] >= 0:
                        one, other = slices_of(
                            groups[np.uint32(ids[np.uint64(earlier)])], groups[np.uint32(word)], len(bits)
                        )
                        bits[one] |= bit
                        bits[other] |= bit
        for place in range(len(bits)):
            slices[place, block] = bits[place]
