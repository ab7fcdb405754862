"""Writing a table of results, in the format that its name asks for. Users' text stays text."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from termspace.files.corpus import Corpus
from termspace.files.table import Rows
from termspace.files.writers.parquet import write_parquet
from termspace.files.writers.text import write_delimited, write_json
from termspace.files.writers.workbook import write_workbook, xlsxwriter
from termspace.storage.atomic import PathLike, check_writable, replacing

#: A name and the values of each column.
Columns = dict[str, list[Any]]

LINE_BREAKS = "\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"
WRITERS = {
    ".csv": write_delimited,
    ".tsv": write_delimited,
    ".xlsx": write_workbook,
    ".parquet": write_parquet,
    ".json": write_json,
    ".jsonl": write_json,
}


def check_output(
    path: PathLike, inputs: Iterable[PathLike | Corpus], inside: Iterable[str] = (), stale: Iterable[str] = ()
) -> None:
    """Refuse, before the work, an output that cannot be written, or that would replace an input or become one.

    If `path` is a folder, `inside` names the entries that will be written, and `stale` those that will only go.
    """
    target = Path(os.path.realpath(Path(path).expanduser()))
    entries = [target / name for name in inside]
    if not target.exists():
        check_writable(path, target.parent, target)
    elif target.is_file() if entries else target.is_dir():
        found, wanted = ("file", "folder") if entries else ("folder", "file")
        raise ValueError(f"Cannot write {path}: it is a {found}. Give the name of a {wanted}.")
    written = entries or [target]
    doomed = [entry for entry in (*written, *map(target.joinpath, stale)) if entry.exists()]
    for given in inputs:
        for file in (given.paths if isinstance(given, Corpus) else [given]) if doomed else ():
            source = Path(file).expanduser().resolve()
            if source.exists() and any(entry in source.parents or entry.samefile(source) for entry in doomed):
                raise ValueError(
                    f"Cannot write {path}: that would replace the input {file}. Write elsewhere."
                )
        if isinstance(given, Corpus) and given._folder and any(map(given._folder.would_take, written)):
            kind = "tables" if given.has_columns else "texts"
            raise ValueError(
                f"Cannot write {path}: it would be read as one of the {kind} of {given.name}. Write elsewhere."
            )


def write_lines(path: Path, values: Iterable[Any]) -> None:
    """One value a line. A line break inside one becomes a space, so that line n is always value n."""
    lines = ["" if value is None else str(value) for value in values]
    if any(map("".join(lines).__contains__, LINE_BREAKS)):
        lines = [re.sub(f"[{LINE_BREAKS}]", " ", line) for line in lines]
    path.write_bytes("\n".join([*lines, ""]).encode(errors="backslashreplace"))


def table_writer(path: PathLike) -> Callable[[Path, Rows], None]:
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise ValueError(f"Cannot tell the format of {path}. End its name with one of {', '.join(WRITERS)}.")
    if suffix == ".xlsx":
        xlsxwriter()
    return WRITERS[suffix]


def write_table(path: PathLike, columns: Columns) -> None:
    rows = Rows(list(columns), [list(columns.values())], count=lambda: max(map(len, columns.values())))
    with replacing(path) as draft:
        table_writer(path)(draft, rows)


def write_bytes(path: PathLike, content: bytes) -> None:
    """The file appears whole or not at all."""
    with replacing(path) as draft:
        draft.write_bytes(content)


def records(columns: Columns) -> Iterator[dict[str, Any]]:
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
