"""Choosing the reader for a path, and the columns to read."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from termspace.files.columns import find_column, find_prose, is_phrase
from termspace.files.corpus import Corpus
from termspace.files.formats.delimited import Delimited
from termspace.files.formats.folder import HTML_SUFFIXES, Documents, open_files, open_folder, open_glob
from termspace.files.formats.layout import find_layout
from termspace.files.formats.plain import Lines
from termspace.files.formats.records import open_json
from termspace.files.streams import Source
from termspace.files.table import Table
from termspace.storage.atomic import PathLike

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*"([^"\\]|\\.)*"\s*[,\]]')
HTML_START = re.compile(r"\s*<(!doctype html|html)\b", re.IGNORECASE)


def read(
    path: PathLike | Sequence[PathLike],
    text: str | None = None,
    label: str | None = None,
    id: str | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Corpus:
    """Open the texts in a table, a text file, a folder, a glob, a list of files or "-" (standard input).

    `text`, `label` and `id` name columns, whatever their case or spacing. Without `text`, the only column
    of prose is taken. The format, and the encoding unless it is given, are detected. `sheet` names a
    workbook's sheet. The texts are read when they are used, so a broken row may raise only then.
    """
    for option, value in {
        "text": text,
        "label": label,
        "id": id,
        "encoding": encoding,
        "sheet": sheet,
    }.items():
        if not isinstance(value, str | None):
            raise TypeError(f"{option} must be a name, as a string; got {value!r}.")
    given: list[Any] = list(path) if isinstance(path, list | tuple) else [path]
    if not given or not all(isinstance(item, str | os.PathLike) and os.fspath(item) for item in given):
        raise TypeError(f"read takes the path of a file or folder, or a list of files; got {path!r:.60}.")
    paths = [Path(item).expanduser() for item in given]
    found = locate(paths, encoding)
    table = open_table(found, text, sheet) if isinstance(found, Source) else found
    name = found.name if isinstance(found, Source) else os.fspath(given[0])
    sources = [found] if isinstance(found, Source) else found.sources
    inputs = [source.path for source in sources if not source.is_spooled]
    if isinstance(table, Documents | Lines):
        return without_columns(table, name, inputs, {"text": text, "folder": label, "path": id})
    if not table.names:
        raise ValueError(f"{name} holds no records.")
    places = [
        None if column is None else find_column(table.names, column, name) for column in (text, label, id)
    ]
    chosen = find_prose(table, places, name) if places[0] is None else places[0]
    # A lone column's name, if it is a phrase, may have been meant as a text.
    guessed = text is None and (len(table.names) > 1 or is_phrase(table.names[0]))
    return Corpus(name, inputs, table, chosen, places[1], places[2], guessed)


def locate(paths: list[Path], encoding: str | None) -> Source | Documents:
    path = paths[0]
    if len(paths) > 1:
        return open_files(paths, encoding)
    if path == Path("-"):
        return Source.spool(sys.stdin.buffer, "standard input", encoding)
    if path.is_dir():
        return open_folder(path, encoding)
    if path.is_file():
        return Source(path, encoding)
    if path.exists():  # a pipe
        with path.open("rb") as pipe:
            return Source.spool(pipe, str(path), encoding)
    if re.search(r"[*?[]", str(path)):
        return open_glob(path, encoding)
    raise FileNotFoundError(f"There is no file or folder {path}. Check the path.")


def open_table(source: Source, text: str | None, sheet: str | None) -> Table:
    """Binary formats go by their first bytes. Text goes by its suffix, or else by its look."""
    if source.head.startswith(WORKBOOK_SIGNATURES):
        from termspace.files.formats.workbook import open_sheet

        return open_sheet(source, sheet, text)
    if sheet is not None:
        raise ValueError(f'{source.name} is not a workbook, so it has no sheet "{sheet}". Leave that out.')
    if source.head.startswith(b"PAR1\x15") or (source.head and source.suffix == ".parquet"):
        from termspace.files.formats.parquet import Parquet

        return Parquet(source)
    if not source.sample.strip():
        raise ValueError(f"{source.name} is empty.")
    if source.suffix in (".json", ".jsonl", ".ndjson") or JSON_START.match(source.sample):
        return open_json(source)
    if source.suffix in HTML_SUFFIXES or HTML_START.match(source.sample):
        return Documents([source], source.path.parent, is_html=True)
    if source.suffix in (".xlsx", ".xml", ".pdf", ".rtf") or source.sample.startswith(("<?xml", "%PDF-")):
        raise ValueError(f"{source.name} is not in a format that termspace reads. Save it as CSV or text.")
    layout = find_layout(source, text)
    if source.suffix in (".csv", ".tsv") or layout.is_convincing():
        return Delimited(source, layout)
    return Lines(source)


def without_columns(
    table: Documents | Lines, name: str, inputs: list[Path], asked: dict[str, str | None]
) -> Corpus:
    for own, column in asked.items():
        if column is not None and not (column == own and own in table.names):
            raise ValueError(
                f'{name} is plain text with no columns, so it has no "{column}". Leave that out.'
            )
    if isinstance(table, Lines):
        return Corpus(name, inputs, table, 0, has_columns=False)
    label = 1 if any(table.folders) else None
    return Corpus(name, inputs, table, 0, label, 2, is_html=table.is_html, has_columns=False)
