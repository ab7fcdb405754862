"""Cutting texts into pieces that can be scanned alone, and copying excerpts of them."""

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.strings import Strings, buffer, decode
from termspace.support.arrays import Bytes, Int64s, Offsets

#: What a character is to an excerpt. UNSPACED is a letter of a script such as Chinese, and counts as half a word.
OTHER, SPACE, HIDDEN, UNSPACED, MARK = range(5)
#: Smaller pieces are quicker to find a word in, and each takes 16 bytes.
_PIECE_BYTES = 96
#: So many characters without a space count as a word, or an excerpt of encoded data would have no end.
_LONGEST_WORD = 80


def cut_pieces(texts: Strings, forms: Strings, offsets: Offsets) -> tuple[Offsets, Offsets, Offsets]:
    """Cut consecutive texts where a form starts; `offsets` has each text's first form.

    Returns each piece's first byte and first form, and each text's first piece.
    """
    cuts, first_forms = np.zeros((2, texts.size // _PIECE_BYTES + len(texts) + 1), np.int64)
    firsts = np.empty(len(texts) + 1, np.int64)
    count = _cut(texts.starts, texts.ends, forms.starts, offsets, cuts, first_forms, firsts)
    return cuts[: count + 1], first_forms[: count + 1], firsts


def reach(data: Bytes, origins: Int64s, limits: Int64s, words: int, classes: Bytes) -> Int64s:
    """The byte that lies so many words from each origin, towards its limit. `classes` has each code point's."""
    edges = np.empty(len(origins), np.int64)
    _reach(data, origins, limits, words, classes, edges)
    return edges


def on_one_line(excerpts: Strings, classes: Bytes) -> Strings:
    """Copies with one space for each stretch of white space, and none at the ends."""
    data, offsets = buffer(excerpts.size), np.empty(len(excerpts) + 1, np.int64)
    _on_one_line(excerpts.data, excerpts.starts, excerpts.ends, classes, data, offsets)
    return Strings.packed(data, offsets)


@lean_kernel
def _cut(
    starts: Offsets, ends: Offsets, form_starts: Offsets, offsets: Offsets,
    cuts: Offsets, first_forms: Offsets, firsts: Offsets,
) -> int:  # fmt: skip
    count = 0
    for text in range(len(starts)):
        at, form, stop, firsts[text] = starts[text], offsets[text], offsets[text + 1], count
        while at < ends[text]:
            cuts[count], first_forms[count] = at, form
            count += 1
            while form < stop and form_starts[np.uint64(form)] < at + _PIECE_BYTES:
                form += 1
            at = form_starts[form] if form < stop else ends[text]
        cuts[count], first_forms[count] = ends[text], stop
    firsts[-1] = count
    return count


@lean_kernel
def _reach(data: Bytes, origins: Int64s, limits: Int64s, words: int, classes: Bytes, edges: Int64s) -> None:
    for row in range(len(origins)):
        at, limit = origins[row], limits[row]
        halves, length = 2 * words, 1  # What clings to the origin, such as a comma, is no word.
        while at != limit:
            if at < limit:
                code, beyond = decode(data, at)
            else:
                beyond = at - 1
                while data[beyond] & 0xC0 == 0x80:
                    beyond -= 1
                code = decode(data, beyond)[0]
            kind = classes[code]
            if kind == SPACE:
                length = 0
            elif kind == UNSPACED:
                halves, length = halves - 1, 1
            elif kind == OTHER:
                halves -= 2 * (length % _LONGEST_WORD == 0)
                length += 1
            if halves < 0:
                break
            at = beyond
        while at < origins[row] and classes[decode(data, at)[0]] == MARK:  # Its letter was left out.
            at = decode(data, at)[1]
        edges[row] = at


@lean_kernel
def _on_one_line(
    data: Bytes, starts: Offsets, ends: Offsets, classes: Bytes, copy: Bytes, offsets: Offsets
) -> None:
    size = offsets[0] = 0
    for row in range(len(starts)):
        at, after_space = starts[row], False
        while at < ends[row]:
            code, beyond = decode(data, at)
            if classes[code] == SPACE:
                after_space = size > offsets[row]
            elif classes[code] != HIDDEN:
                copy[size] = 32
                size += after_space
                after_space = False
                for byte in range(at, beyond):
                    copy[np.uint64(size)] = data[np.uint64(byte)]
                    size += 1
            at = beyond
        offsets[row + 1] = size
