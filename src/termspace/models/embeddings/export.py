"""Writing word2vec's two file formats."""

import gzip
import os
import re
from pathlib import Path

import numpy as np

from termspace.storage.atomic import replacing
from termspace.support.arrays import Floats

_WORDS_AT_A_TIME = 4096
_SEPARATOR = re.compile(r"\s")


def write_vectors(
    path: str | os.PathLike[str], words: list[str], vectors: Floats, binary: bool | None
) -> None:
    """A line with the shape, then each word, a space, its numbers and a line end."""
    name = Path(path).name.lower()
    if binary is None:
        binary = name.removesuffix(".gz").endswith(".bin")
    with replacing(path) as draft, draft.open("wb") as file:

        def write(data: bytes) -> None:
            file.write(gzip.compress(data, 1, mtime=0) if name.endswith(".gz") else data)

        write(b"%d %d\n" % vectors.shape)
        for first in range(0, len(words), _WORDS_AT_A_TIME):
            block = slice(first, first + _WORDS_AT_A_TIME)
            names = (_SEPARATOR.sub("_", word).encode(errors="backslashreplace") for word in words[block])
            rows = map(bytes, vectors[block].astype("<f4")) if binary else _as_text(vectors[block])
            write(b"".join(b"%b %b\n" % record for record in zip(names, rows, strict=True)))


def _as_text(vectors: Floats) -> list[bytes]:
    """Each number in the fewest digits that read back as the same float32."""
    import pyarrow as pa
    import pyarrow.compute as pc

    numbers = pa.array(vectors.ravel()).cast(pa.string())
    rows = pa.ListArray.from_arrays(np.arange(0, vectors.size + 1, vectors.shape[1], dtype=np.int32), numbers)
    return list(pc.binary_join(rows, " ").cast(pa.binary()).to_pylist())
