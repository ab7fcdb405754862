"""Parquet."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from termspace.files.columns import distinct_names
from termspace.files.table import Column, Rows
from termspace.files.writers.cells import as_strings

ROW_GROUP_BYTES = 16 << 20


def write_parquet(path: Path, rows: Rows) -> None:
    """A column has one type, which only the last batch settles. Until then the batches wait on disk."""
    import pyarrow.parquet as pq

    names = distinct_names(rows.names, key=str)
    types: list[set[Any]] = [set() for _ in names]
    n_batches = 0
    with tempfile.TemporaryFile(dir=path.parent) as waiting:
        for batch in rows.batches:
            table = pa.table(list(map(as_array, batch)), names)
            with pa.ipc.new_stream(waiting, table.schema) as stream:
                stream.write_table(table)
            for seen, kind in zip(types, table.schema.types, strict=True):
                seen.add(kind)
            n_batches += 1

        def tables() -> Iterator[Any]:
            waiting.seek(0)
            return (pa.ipc.open_stream(waiting).read_all() for _ in range(n_batches))

        common = list(map(common_type, types))
        mixed = [place for place, seen in enumerate(types) if len(seen - {pa.null()}) > 1]
        for table in tables() if mixed else ():
            for place in mixed:
                common[place] = holding(table.column(place), common[place])
        schema = pa.schema(zip(names, common, strict=True), rows.metadata)
        with pq.ParquetWriter(path, schema) as writer:
            for group in row_groups(conformed(table, schema) for table in tables()):
                writer.write_table(group)


def as_array(column: Column) -> Any:
    """Values of several types, as JSON and workbooks may hold, become text."""
    if not isinstance(column, list):
        return column
    kinds = set(map(type, column)) - {type(None)}
    if len(kinds) < 2 or kinds == {int, float}:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            if "struct<>" not in str((array := pa.array(column)).type):  # Parquet has no empty object
                return array
    return as_strings(column)


def common_type(types: set[Any]) -> Any:
    schemas = [pa.schema({"column": kind}) for kind in types]
    with suppress(pa.ArrowException, ValueError):
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    return pa.large_string()


def holding(column: Any, kind: Any) -> Any:
    """`kind`, or text if that would change a value, as a float does an integer over 2**53."""
    with suppress(pa.ArrowException):
        return column.cast(kind).type
    return pa.large_string()


def conformed(table: Any, schema: Any) -> Any:
    columns = [
        as_strings(column) if column.type != kind == pa.large_string() else column.cast(kind)
        for column, kind in zip(table.columns, schema.types, strict=True)
    ]
    return pa.table(columns, schema=schema)


def row_groups(tables: Iterable[Any]) -> Iterator[Any]:
    held, size = [], 0
    for table in tables:
        held.append(table)
        size += table.nbytes
        if size >= ROW_GROUP_BYTES:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)
