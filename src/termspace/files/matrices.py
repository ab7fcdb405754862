"""Writing vectors: as one matrix, or as Parquet parts while they are made."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from scipy.sparse import issparse

from termspace.engine.runtime.threads import repeating
from termspace.engine.sparse.vectors import stacked
from termspace.files.table import strings
from termspace.files.writers.parquet import row_groups
from termspace.storage.atomic import replacing_together, sync

PARTS = "matrix.parquet"
#: Every name under which vectors are written.
MATRIX_NAMES = ("matrix.npz", "matrix.npy", "matrix.mtx", PARTS)
ROW_GROUPS_IN_A_PART = 8
SYNC_SECONDS = 0.01
PIECE_BYTES = 1 << 20


@contextmanager
def replacing_vectors(folder: Path, others: Iterable[str]) -> Iterator[Path]:
    """An empty folder, whose files take the place of any earlier vectors and of `others`, all or none."""

    def sync_so_far() -> None:
        """The disk works while the matrix is written, so the last sync has little to wait for."""
        for matrix in filter(Path.is_file, map(draft.joinpath, MATRIX_NAMES)):
            sync(matrix, uncache=True)

    with (
        replacing_together(folder, stale=(*MATRIX_NAMES, *others)) as draft,
        repeating(sync_so_far, SYNC_SECONDS),
    ):
        yield draft


def write_matrix(folder: Path, blocks: Sequence[Any], *, market: bool) -> None:
    """Blocks of rows as matrix.mtx, or else as matrix.npz, or matrix.npy if they are dense."""
    matrix = stacked(blocks)
    if market:
        from scipy.io import mmwrite

        with (folder / "matrix.mtx").open("wb") as file:  # Given a path, mmwrite does not notice a full disk.
            mmwrite(file, matrix, symmetry="general")
    elif issparse(matrix):
        write_npz(folder / "matrix.npz", matrix.tocsr())
    else:
        np.save(folder / "matrix.npy", matrix)


def write_npz(path: Path, matrix: Any) -> None:
    """What `scipy.sparse.load_npz` reads. `save_npz` would copy each array on the way."""
    members = {name: getattr(matrix, name) for name in ("indices", "indptr", "data", "shape")}
    with ZipFile(path, "w") as archive:
        for name, value in (members | {"format": b"csr", "_is_array": True}).items():
            array = np.asarray(value, order="C")
            content = array.reshape(-1).view(np.uint8).data
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
                for start in range(0, len(content), PIECE_BYTES):  # The checksum leaves a piece in the cache.
                    file.write(content[start : start + PIECE_BYTES])


def write_parts(
    folder: Path,
    blocks: Iterable[Any],
    ids: Iterator[Any] | None,
    piece: int | None = None,
    first_row: int = 0,
) -> int:
    """Write blocks of rows as they come, to the folder matrix.parquet. Returns the number of rows.

    Several writers share the folder if each has its own `piece`. The files' names sort in the order of the rows.
    """
    import pyarrow.parquet as pq

    (folder / PARTS).mkdir(exist_ok=True)
    groups, height = row_groups(as_tables(blocks, ids, first_row)), 0
    for part, first in enumerate(groups):
        path = (
            folder
            / PARTS
            / (f"part-{part:05}.parquet" if piece is None else f"part-{piece:05}-{part:05}.parquet")
        )
        with pq.ParquetWriter(path, first.schema, use_dictionary=False, write_statistics=["id"]) as writer:
            for group in chain([first], islice(groups, ROW_GROUPS_IN_A_PART - 1)):
                writer.write_table(group)
                height += len(group)
    return height


def as_tables(blocks: Iterable[Any], ids: Iterator[Any] | None, done: int) -> Iterator[Any]:
    for block in blocks:
        height, width = block.shape
        if ids is None:
            columns = {"id": pa.array(np.arange(done, done + height))}
        else:
            columns = {"id": strings([None if id is None else str(id) for id in islice(ids, height)])}
        if issparse(block):
            columns["indices"] = pa.ListArray.from_arrays(block.indptr, block.indices)
            columns["values"] = pa.ListArray.from_arrays(block.indptr, block.data)
        else:
            columns["values"] = pa.FixedSizeListArray.from_arrays(block.ravel(), width)
        done += height
        yield pa.table(columns)
