"""A short batch in one call: for a tweet, going through Python between the kernels takes longer than they do."""

import numpy as np

from termspace.engine.runtime.compiler import python_kernel
from termspace.engine.runtime.intrinsics import BLOCK
from termspace.engine.scan.forms import _find_markup, _split
from termspace.engine.scan.lexer import Lexer, _lex
from termspace.engine.scan.rows import GLUE, Rows, _lowest, renumber_into
from termspace.engine.strings import Strings
from termspace.engine.strings.characters import _GROWTH, CharMapper, _fold
from termspace.engine.strings.table import _SCRATCH, StringTable, _probe
from termspace.support.arrays import Array, Bytes, Ids, Int64s, Keys, Offsets

_MOST_TEXTS, _MOST_BYTES = 8, 512
#: Enough for any of the kernels' arrays: folding may make a text longer, and each byte a token and a mark.
_ROOM = 2 * _GROWTH * _MOST_BYTES + BLOCK


class ShortScan:
    """Cuts, folds and lexes texts, and finds each token in a vocabulary that no longer grows. For one thread."""

    def __init__(self, mapper: CharMapper, lexer: Lexer, vocabulary: StringTable, trim: bool) -> None:
        tables = mapper._table.entries, lexer._classes.entries, lexer._moves, lexer._rules
        known = vocabulary._slots, vocabulary._keys, vocabulary._offsets, vocabulary._data
        room = np.empty((6, _ROOM), np.int64), np.empty((2, _ROOM), np.uint8), np.empty(_SCRATCH, np.uint64)
        self._given = trim, *tables, *known, *room

    def __call__(self, texts: Strings) -> Rows | None:
        """None if the texts are not short, or need Python: for a new character, markup or glued letters."""
        if len(texts.starts) > _MOST_TEXTS:
            return None
        offsets, ids = np.empty(len(texts.starts) + 1, np.int64), np.empty(2 * _ROOM, np.int32)
        size = _scan(texts.data, texts.starts, texts.ends, offsets, ids, *self._given)
        return None if size < 0 else Rows(offsets, ids[:size])


@python_kernel
def _scan(
    data: Bytes, text_starts: Offsets, text_ends: Offsets, offsets: Offsets, ids: Ids, trim: bool,
    folds: Int64s, classes: Bytes, moves: Array, rules: Array,
    slots: Ids, keys: Keys, stored_offsets: Offsets, stored: Bytes,
    room: Int64s, byte_room: Bytes, scratch: Keys,
) -> int:  # fmt: skip
    size, no, zero = 0, bool(np.bool_(False)), int(np.int64(0))  # For literals, kernels are compiled again.
    for text in range(len(text_starts)):
        size += text_ends[text] - text_starts[text]
    if size > _MOST_BYTES:
        return -1
    forms = _split(data, text_starts, text_ends, no, trim, room[0], room[1], offsets)
    starts, ends, folded, cuts = room[0][:forms], room[1][:forms], byte_room[0], room[2]
    if _find_markup(data, starts, ends, room[3]) or _fold(data, starts, ends, folds, folded, cuts, room[3]):
        return -1
    starts, ends, rows, columns = room[3], room[4], room[5], ids[_ROOM:]
    tokens = _lex(
        folded, cuts[:forms], cuts[1 : forms + 1], classes, moves, rules, starts, ends, byte_room[1], rows, ids
    )  # fmt: skip
    if tokens < 0 or _lowest(ids[: rows[forms]]) == GLUE:
        return -1
    _probe(
        folded, starts[:tokens], ends[:tokens], zero, zero,
        slots, keys, stored_offsets, stored, zero, no, zero, scratch, columns,
    )  # fmt: skip
    renumber_into(ids[: rows[forms]], columns, ids)
    for text in range(len(offsets)):
        offsets[text] = rows[offsets[text]]
    return int(rows[forms])
