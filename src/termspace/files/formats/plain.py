"""Plain text: one text a line."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from termspace.files.streams import InputFile
from termspace.files.table import Column, Table, packed_strings, without_empty_rows


class Lines(Table):
    options = ("separator", "header")
    text_places = (0,)

    def __init__(self, file: InputFile) -> None:
        super().__init__(["text"])
        self.file, self.encoding = file, file.encoding

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        return without_empty_rows(self.file.parse(split_lines), one_column=True, ends_file=self.ends_file)


def split_lines(block: bytes, is_last: bool) -> tuple[list[Column], int]:
    """The lines of a block without their ends; an empty one is null."""
    text = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
    if text and not text.endswith(b"\n"):
        text += b"\n"
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    offsets = np.concatenate([[0], ends - np.arange(len(ends))])
    lines = packed_strings(np.diff(offsets) > 0, offsets, text.replace(b"\n", b""))
    try:
        lines.validate(full=True)
    except pa.ArrowInvalid:
        block.decode()  # raises with the offset of the bad byte
        raise
    return [lines], len(block)
