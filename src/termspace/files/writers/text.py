"""CSV, TSV, JSON and JSON Lines."""

import codecs
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from termspace.files.columns import distinct_names
from termspace.files.formulas import escaped
from termspace.files.table import Column, Rows, is_text, strings, to_list
from termspace.files.writers.cells import as_json, as_strings


def write_delimited(path: Path, rows: Rows) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    is_prose = [name in rows.prose for name in rows.names]
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel takes UTF-8 for the local code page
        file.write(lines([[name] for name in rows.names], separator, is_prose))
        for batch in rows.batches:
            file.write(lines(batch, separator, is_prose))


def lines(batch: list[Column], separator: str, is_prose: Sequence[bool]) -> Any:
    """The rows as bytes, with quotes around all but numbers. Arrow's own writer cannot end lines in CRLF."""
    quote, between, end, nothing = strings(['"', separator, "\r\n", ""])
    pieces = []
    for column, holds_prose in zip(batch, is_prose, strict=True):
        if (numbers := number_strings(column)) is not None:
            pieces += [numbers, between]
        else:
            cells = column.cast(pa.large_string()) if is_text(column) else as_strings(column)
            cells = pc.replace_substring(escaped(cells, separator, is_prose=holds_prose), '"', '""')
            pieces += [quote, cells, quote, between]
    joined = pc.binary_join_element_wise(*pieces[:-1], end, nothing, null_handling="replace")
    return joined.buffers()[2][: pc.sum(pc.binary_length(joined), min_count=0).as_py()]


def number_strings(column: Column) -> Any:
    """None unless the column holds only numbers."""
    if isinstance(column, list):
        if not set(map(type, column)) <= {int, float, type(None)}:
            return None
        return strings([None if n is None or n != n or abs(n) == math.inf else repr(n) for n in column])
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    return pc.replace_substring(column.cast(pa.large_string()), "nan", "") if is_number else None


def write_json(path: Path, rows: Rows) -> None:
    names = distinct_names(rows.names, key=str)
    records = (
        as_json(dict(zip(names, row, strict=True)))
        for batch in rows.batches
        for row in zip(*map(to_list, batch), strict=True)
    )
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        if path.suffix.lower() == ".json":
            file.write("[\n" + next(records, ""))
            file.writelines(f",\n{record}" for record in records)
            file.write("\n]\n")
        else:
            file.writelines(f"{record}\n" for record in records)
