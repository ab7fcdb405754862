"""From a list of Python strings to sorted rows of counts, in one call.

For a tweet, going through Python between these kernels takes longer than they do.
"""

import numpy as np

from termspace.engine.runtime.compiler import object_kernel
from termspace.engine.scan.rows import renumber_into
from termspace.engine.sparse.counting import Block
from termspace.engine.sparse.row_order import _DIGITS, _sort_rows
from termspace.engine.strings import PADDING
from termspace.engine.strings.encoding import _encode, _locate
from termspace.engine.strings.table import _SCRATCH, StringTable, _probe
from termspace.support.arrays import Bytes, Ids, Keys, Offsets


def count_strings(strings: list[str], offsets: Offsets, table: StringTable, columns: Ids) -> Block | None:
    """Count each row's strings; number i of `table` is `columns[i]`. None if some item is no string."""
    out_offsets, out = np.empty(len(offsets), np.int64), np.empty((2, len(strings)), np.int32)
    known = table._slots, table._keys, table._offsets, table._data
    size = _count(id(strings), offsets, *known, columns, len(columns).bit_length(), out_offsets, out)
    return None if size < 0 else Block(out_offsets, out[0, :size], out[1, :size])


@object_kernel
def _count(
    strings: int, offsets: Offsets, slots: Ids, keys: Keys, stored_offsets: Offsets, stored: Bytes,
    columns: Ids, column_bits: int, out_offsets: Offsets, out: Ids,
) -> int:  # fmt: skip
    size, no, zero = out.shape[1], bool(np.bool_(False)), int(np.int64(0))  # Literals would compile anew.
    places, cuts, ids = np.empty((size, 3), np.int64), np.empty(size + 1, np.int64), np.empty(size, np.int32)
    most = _locate(strings, places)
    if most < 0:
        return -1
    data = np.empty(most + PADDING, np.uint8)
    _encode(places, data, cuts)
    _probe(
        data, cuts[:-1], cuts[1:], zero, zero,
        slots, keys, stored_offsets, stored, zero, no, zero, np.empty(_SCRATCH, np.uint64), ids,
    )  # fmt: skip
    renumber_into(ids, columns, ids)
    sort_keys = np.empty((2, size), np.uint64)
    scratch = np.empty(size + max(len(offsets), _DIGITS), np.uint32)
    return _sort_rows(
        offsets, ids, np.ones(size, np.int32), column_bits, sort_keys, scratch, out_offsets, out
    )
