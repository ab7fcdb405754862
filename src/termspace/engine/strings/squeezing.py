"""Making each run of two or more white-space characters one space."""

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.intrinsics import load_word, store_word
from termspace.engine.strings import Strings, buffer, decode
from termspace.support.arrays import Bytes, Flags, Offsets

_SPACE = ord(" ")
#: Unicode has no white space after U+3000, so the last entry stands for all later characters.
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])


def squeeze(strings: Strings) -> Strings:
    """Consecutive copies of the strings. A white-space character on its own stays what it is."""
    data, offsets = buffer(strings.size), np.empty(len(strings) + 1, np.int64)
    _squeeze(strings.data, strings.starts, strings.ends, _IS_SPACE, data, offsets)
    return Strings.packed(data, offsets)


@lean_kernel
def _squeeze(
    data: Bytes, starts: Offsets, ends: Offsets, is_space: Flags, out: Bytes, offsets: Offsets
) -> None:
    size = offsets[0] = 0
    for string in range(len(starts)):
        at, previous, after_space = starts[string], size, False
        while at < ends[string]:
            code, following = decode(data, at)
            space = is_space[np.uint32(min(code, len(is_space) - 1))]
            if space & after_space:
                out[previous], size = _SPACE, previous + 1
            else:
                store_word(out, size, load_word(data, at))
                previous, size = size, size + following - at
            at, after_space = following, space
        offsets[string + 1] = size
