"""Writing a table of results, in the format that its name asks for. Users' text stays text."""

import csv
import json
import math
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from termspace.files.formulas import escaped
from termspace.storage.atomic import PathLike, check_writable, replacing
from termspace.support.extras import require

LINE_BREAK = re.compile("[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS, CELL_DIGITS = 1_048_576, 16_384, 32_767, 15


def check_output(path: PathLike, inputs: Iterable[PathLike], inside: Iterable[str] = ()) -> None:
    """Refuse, before the work, an output that cannot be written or that would replace an input.

    If `path` is a folder, `inside` names the entries that will be replaced.
    """
    target = Path(os.path.realpath(Path(path).expanduser()))
    if not target.exists():
        check_writable(path, target.parent, target)
        return
    entries = [target / name for name in inside]
    if target.is_file() if entries else target.is_dir():
        found, wanted = ("file", "folder") if entries else ("folder", "file")
        raise ValueError(f"Cannot write {path}: it is a {found}. Give the name of a {wanted}.")
    doomed = [entry for entry in entries or [target] if entry.exists()]
    for given in inputs:
        source = Path(given).expanduser().resolve()
        if source.exists() and any(entry in source.parents or entry.samefile(source) for entry in doomed):
            raise ValueError(f"Cannot write {path}: that would replace the input {given}. Write elsewhere.")


def write_lines(path: Path, values: Iterable[Any]) -> None:
    """One value a line. A line break inside one becomes a space, so that line n is always value n."""
    lines = ["" if value is None else str(value) for value in values]
    if LINE_BREAK.search("".join(lines)):
        lines = [LINE_BREAK.sub(" ", line) for line in lines]
    path.write_bytes("\n".join([*lines, ""]).encode(errors="backslashreplace"))


def table_writer(path: PathLike) -> Callable[[Path, dict[str, list[Any]]], None]:
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise ValueError(f"Cannot tell the format of {path}. End its name with one of {', '.join(WRITERS)}.")
    if suffix == ".xlsx":
        xlsxwriter()
    return WRITERS[suffix]


def write_table(path: PathLike, columns: dict[str, list[Any]]) -> None:
    with replacing(path) as draft:
        table_writer(path)(draft, columns)


def write_bytes(path: PathLike, content: bytes) -> None:
    """The file appears whole or not at all."""
    with replacing(path) as draft:
        draft.write_bytes(content)


def records(columns: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def finite(value: Any) -> Any:
    """The value with None for each NaN and infinity in it: neither JSON nor a sheet has such numbers."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_json(value: Any, *, ensure_ascii: bool = False) -> str:
    return json.dumps(finite(value), ensure_ascii=ensure_ascii, default=str)


def flat_rows(columns: dict[str, list[Any]]) -> Iterator[list[Any]]:
    """The header and the rows, for formats whose cells hold no lists."""
    yield list(columns)
    for row in zip(*columns.values(), strict=True):
        yield [", ".join(map(str, cell)) if isinstance(cell, list) else finite(cell) for cell in row]


def write_delimited(path: Path, columns: dict[str, list[Any]]) -> None:
    # Without the byte-order mark, Excel takes UTF-8 for the local code page.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        separator = "\t" if path.suffix.lower() == ".tsv" else ","
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        for row in flat_rows(columns):
            cells = zip(columns, row, strict=True)
            writer.writerow(escaped(cell, separator, is_prose=name == "text") for name, cell in cells)


def xlsxwriter() -> Any:
    return require("xlsxwriter", extra="excel", needed_for="Writing a workbook")


def write_workbook(path: Path, columns: dict[str, list[Any]]) -> None:
    if max(map(len, columns.values())) >= SHEET_ROWS or len(columns) > SHEET_COLUMNS:
        raise ValueError(
            f"A sheet holds at most {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns. Write CSV or Parquet."
        )
    zipped = BytesIO()  # XlsxWriter would hide a full disk inside an error of its own.
    book = xlsxwriter().Workbook(zipped, {"in_memory": True})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    for row, cells in enumerate(flat_rows(columns)):
        for column, cell in enumerate(cells):
            if type(cell) in (int, float) and abs(cell) < 10**CELL_DIGITS:
                sheet.write_number(row, column, cell)
            elif cell is not None:
                write_text(sheet, row, column, str(cell))
    book.close()
    path.write_bytes(zipped.getbuffer())


def write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > CELL_CHARACTERS // 2 and len(units := text.encode("utf-16-le")) > 2 * CELL_CHARACTERS:
        warnings.warn(f"Texts are cut to the {CELL_CHARACTERS:,} characters that a cell holds.", stacklevel=1)
        text = units[: 2 * CELL_CHARACTERS].decode("utf-16-le", "ignore")
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup.
        sheet.write_rich_string(row, column, *text[:2], text[2:])
    else:
        sheet.write_string(row, column, text)


def write_parquet(path: Path, columns: dict[str, list[Any]]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def array(values: list[Any]) -> Any:
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError):  # JSON's ids may be of several types.
            return pa.array([None if value is None else str(value) for value in values])

    pq.write_table(pa.table({name: array(values) for name, values in columns.items()}), path)


def write_json(path: Path, columns: dict[str, list[Any]]) -> None:
    lines = map(as_json, records(columns))
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        if path.suffix.lower() == ".json":
            file.write("[\n" + ",\n".join(lines) + "\n]\n")
        else:
            file.writelines(f"{line}\n" for line in lines)


WRITERS = {
    ".csv": write_delimited,
    ".tsv": write_delimited,
    ".xlsx": write_workbook,
    ".parquet": write_parquet,
    ".json": write_json,
    ".jsonl": write_json,
}
