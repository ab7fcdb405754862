"""Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from termspace.files.streams import BLOCK_BYTES, Source
from termspace.files.table import Batch

MAX_BATCH_ROWS = 16_384  # the sizes on record are of encoded pages, which repeated texts can far exceed


class Parquet:
    def __init__(self, source: Source) -> None:
        self.source = source
        with self.open() as file:
            self.names: list[str] = file.schema_arrow.names

    @contextmanager
    def open(self) -> Iterator[Any]:
        with self.source.path.open("rb") as stream:
            try:
                # With a buffer, pages are read as they are needed, and not a whole row group at once.
                yield pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            except (pa.ArrowException, OSError, UnicodeError) as error:
                cause = " ".join(str(error).split())
                raise ValueError(f"{self.source.name} cannot be read as Parquet: {cause}") from error

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        names = [self.names[column] for column in columns]
        with self.open() as file:
            for group in range(file.num_row_groups):
                sizes = file.metadata.row_group(group)
                rows = 2 * BLOCK_BYTES * sizes.num_rows // max(1, sizes.total_byte_size)
                rows = min(max(1, rows), MAX_BATCH_ROWS)
                missing = sizes.num_rows
                for batch in file.iter_batches(rows, [group], names, use_threads=False):
                    missing -= len(batch)
                    yield [plain(batch.column(name)) for name in names]
                if missing:  # Arrow passes over a page whose header is damaged
                    raise pa.ArrowInvalid(f"it is damaged, and {missing:,} of its rows are missing.")


def plain(column: Any) -> Any:
    """A column as checked text, unless it holds numbers, truth values or lists."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_nested)
    if any(is_kind(column.type) for is_kind in kinds):
        return column
    if isinstance(column.type, pa.BaseExtensionType):  # such as UUIDs
        return [value if value is None else str(value) for value in column.to_pylist()]
    if not pa.types.is_string(column.type):
        column = column.cast(pa.large_string())
    column.validate(full=True)
    return column
