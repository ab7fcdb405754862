"""The one pass over every byte: cutting texts into forms at ASCII white space.

No rule about terms looks across white space, so all the rest is done once for each distinct form.
"""

from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import BLOCK, Word, bytes_between, count_ones, opaque, trailing_zeros
from termspace.engine.strings import Strings
from termspace.support.arrays import Bytes, Ids, Int64s, Offsets

_ONE, _ALL = np.uint64(1), np.uint64(2**64 - 1)


class Batch(NamedTuple):
    """Texts; or, with `offsets`, the tokens that a user's function cut them into.

    With `ids` too, the texts are words already: `strings` is their table, and `offsets` are into `ids`.
    """

    strings: Strings
    offsets: Offsets | None = None
    ids: Ids | None = None

    @property
    def height(self) -> int:
        return len(self.strings) if self.offsets is None else len(self.offsets) - 1


def split_forms(texts: Strings, with_spaces: bool = False, trim: bool = False) -> tuple[Strings, Offsets]:
    """The forms, and where each text's forms start.

    `with_spaces` keeps the space after a form if it may hold a blank line. `trim` may drop any of `,.:;!?"` from
    a form's end: where these mean nothing, that leaves a third fewer distinct forms.
    """
    most = texts.size // 2 + len(texts) + BLOCK
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    offsets = np.empty(len(texts) + 1, np.int64)
    count = _split(texts.data, texts.starts, texts.ends, with_spaces, trim, starts, ends, offsets)
    return Strings(texts.data, starts[:count], ends[:count]), offsets


def may_hold_markup(forms: Strings) -> Int64s:
    """The positions of the forms that may hold an entity or a part of `<br />`, and of few others."""
    found = np.empty(len(forms), np.int64)
    return found[: _find_markup(forms.data, forms.starts, forms.ends, found)]


@step
def _opens_markup(data: Bytes, at: int, end: int) -> bool:
    """At a `<`, whether "br" follows; at a `&`, two small letters or a name and a semicolon."""
    if data[at] == ord("<"):
        at += data[at + 1] == ord("/")
        return bool((data[at + 1] | 32 == ord("b")) & (data[at + 2] | 32 == ord("r")))
    last = at + 1 + (data[at + 1] == ord("#"))
    while last < end and (ord("a") <= data[last] | 32 <= ord("z") or ord("0") <= data[last] <= ord("9")):
        last += 1
    return bool(last - at > 2 and (data[last] == ord(";") or min(data[at + 1], data[at + 2]) >= ord("a")))


@lean_kernel
def _find_markup(data: Bytes, starts: Offsets, ends: Offsets, found: Int64s) -> int:
    count = 0
    for form in range(len(starts)):
        start, end = starts[form], ends[form]
        holds = (data[start] == ord("/")) & (data[start + 1] == ord(">"))
        for at in range(start, end, BLOCK):
            signs = bytes_between(data, at, ord("&"), ord("&")) | bytes_between(data, at, ord("<"), ord("<"))
            while trailing_zeros(signs) < min(end - at, BLOCK):
                holds |= _opens_markup(data, at + trailing_zeros(signs), end)
                signs &= signs - _ONE
        found[np.uint64(count)] = form
        count += holds
    return count


@step
def _closing_marks(data: Bytes, at: int) -> Word:
    return (
        bytes_between(data, at, ord("!"), ord('"'))
        | bytes_between(data, at, ord(","), ord(","))
        | bytes_between(data, at, ord("."), ord("."))
        | bytes_between(data, at, ord(":"), ord(";"))
        | bytes_between(data, at, ord("?"), ord("?"))
    )


@step
def _write_positions(bits: Word, base: int, positions: Int64s, count: int) -> int:
    """Append the position of each set bit. A fixed number is written first: a loop's end is mispredicted."""
    total = count + count_ones(bits)
    while True:
        for k in range(14):
            positions[np.uint64(count + k)] = base + trailing_zeros(bits)
            bits &= bits - _ONE
        count += 14
        if count >= total:
            return total


@step
def _after_last_line_end(data: Bytes, start: int, end: int) -> int:
    """`start` if this white space has too few line ends for a blank line."""
    count, after = 0, start
    for at in range(start, end):
        if (data[at] == ord("\n")) | (data[at] == ord("\r")):
            count, after = count + 1, at + 1
    return after if count > 1 else start


@lean_kernel
def _split(
    data: Bytes, text_starts: Offsets, text_ends: Offsets, with_spaces: bool, trim: bool,
    starts: Offsets, ends: Offsets, offsets: Offsets,
) -> int:  # fmt: skip
    opened = closed = offsets[0] = 0
    for text in range(len(text_starts)):
        end, inside, ampersands = text_ends[text], np.uint64(0), np.uint64(0)
        wide_spaces = np.uint64(0)
        for at in range(text_starts[text], end + 1, BLOCK):
            spaces = bytes_between(data, at, 9, 13) | bytes_between(data, at, 32, 32)
            beyond = _ALL << np.uint64(end - at) if end - at < BLOCK else np.uint64(0)
            spaces |= beyond
            if trim:
                # In plain sight, LLVM carries these bits past the branch one by one: twice the time in all.
                marks, earlier = opaque(_closing_marks(data, at)), ampersands
                ampersands = opaque(bytes_between(data, at, ord("&"), ord("&")))
                if earlier | ampersands:  # The semicolon of an entity such as &eacute; means something.
                    marks &= ~bytes_between(data, at, ord(";"), ord(";"))
                for _ in range(3):
                    spaces |= marks & spaces >> _ONE
            filled = ~spaces
            before = filled << _ONE | inside
            inside = filled >> np.uint64(BLOCK - 1)
            wide_spaces |= ~(filled | before | beyond)
            opened = _write_positions(filled & ~before, at, starts, opened)
            closed = _write_positions(before & ~filled, at, ends, closed)
        if with_spaces and wide_spaces:
            for form in range(offsets[text], opened):
                following = starts[form + 1] if form + 1 < opened else end
                if following - ends[form] > 1:
                    ends[form] = _after_last_line_end(data, ends[form], following)
        offsets[text + 1] = opened
    return opened
