"""Parquet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from termspace.files.streams import BLOCK_BYTES, InputFile
from termspace.files.table import Column, Rows, Table

MAX_BATCH_ROWS = 16_384  # the sizes on record are of encoded pages, which repeated texts can far exceed


class Parquet(Table):
    groups: Sequence[int] | None = None  # the row groups of a piece

    def __init__(self, file: InputFile) -> None:
        self.file = file
        with self.open() as parquet:
            super().__init__(parquet.schema_arrow.names)
            self.metadata = parquet.schema_arrow.metadata

    @contextmanager
    def open(self) -> Iterator[Any]:
        with self.file.path.open("rb") as stream:
            try:
                # With a buffer, pages are read as they are needed, and not a whole row group at once.
                yield pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            except (pa.ArrowException, OSError, UnicodeError) as error:
                cause = " ".join(str(error).split())
                raise ValueError(f"{self.file.name} cannot be read as Parquet: {cause}") from error

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        return self.read(places, plain)

    def rows(self, *, typed: bool) -> Rows:
        return Rows(self.names, self.read(range(len(self.names)), without_views), self.metadata)

    def read(self, places: Sequence[int], convert: Callable[[Any], Column]) -> Iterator[list[Column]]:
        # Arrow selects by name, and gives all the columns that share one.
        names = list(dict.fromkeys(self.names[place] for place in places))
        picks = [(self.names[place], self.names[:place].count(self.names[place])) for place in places]
        with self.open() as parquet:
            for group in self.groups or range(parquet.num_row_groups):
                sizes = parquet.metadata.row_group(group)
                rows = 2 * BLOCK_BYTES * sizes.num_rows // max(1, sizes.total_byte_size)
                rows = min(max(1, rows), MAX_BATCH_ROWS)
                missing = sizes.num_rows
                for batch in parquet.iter_batches(rows, [group], names, use_threads=False):
                    missing -= len(batch)
                    yield [convert(batch[batch.schema.get_all_field_indices(name)[n]]) for name, n in picks]
                if missing:  # Arrow passes over a page whose header is damaged
                    raise pa.ArrowInvalid(f"it is damaged, and {missing:,} of its rows are missing.")


def without_views(column: Any) -> Any:
    """Arrow cannot filter views of strings, and Parquet stores them as it does any strings."""
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def plain(column: Any) -> Any:
    """A column as checked text, unless it holds numbers, truth values, lists or bytes."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_nested)
    if any(is_kind(column.type) for is_kind in kinds):
        return column
    if isinstance(column.type, pa.BaseExtensionType):  # such as UUIDs
        return [value if value is None else str(value) for value in column.to_pylist()]
    if pa.types.is_fixed_size_binary(column.type):  # such as hashes
        return [value and value.hex() for value in column.to_pylist()]
    try:
        texts = column if pa.types.is_string(column.type) else column.cast(pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # such as images: a fault only if asked for
        return column
    texts.validate(full=True)
    return texts
