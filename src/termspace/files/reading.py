"""Choosing the reader for a path, and the columns to read."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from termspace.files.columns import find_column, find_prose, fold, is_phrase
from termspace.files.corpus import Corpus
from termspace.files.formats.delimited import Delimited
from termspace.files.formats.folder import HTML_SUFFIXES, Documents, open_files, open_folder, open_glob
from termspace.files.formats.layout import NO_SEPARATOR, find_layout
from termspace.files.formats.plain import Lines
from termspace.files.formats.records import open_json
from termspace.files.header import HeaderHints
from termspace.files.streams import InputFile
from termspace.files.table import Table
from termspace.storage.atomic import PathLike
from termspace.support.errors import Option, OptionError, OptionTypeError

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*"([^"\\]|\\.)*"\s*[,\]]')
HTML_START = re.compile(r"\s*<(!doctype html|html)\b", re.IGNORECASE)
TABLE_SUFFIXES, TEXT_SUFFIXES = (".csv", ".tsv"), (".txt", ".text", ".md", ".log")
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "none": NO_SEPARATOR}


def read(
    path: PathLike | Sequence[PathLike],
    text: str | None = None,
    label: str | None = None,
    id: str | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    header: bool | int | None = None,
) -> Corpus:
    """Open the texts of a CSV, workbook, Parquet, JSON or text file, or of a folder.

    Parameters
    ----------
    path : str, path or list of them
        A file, a folder, a glob, a list of .txt and .html files, or "-" for standard input.
    text : str, optional
        The column of texts, whatever its case or spacing. By default, the only column of prose.
    label, id : str, optional
        The columns of labels and of ids.
    encoding : str, optional
        Such as "cp1252". By default it is detected.
    sheet : str, optional
        A workbook's sheet. By default, the only visible one with data or with the columns asked for.
    separator : str, optional
        The character between columns, "tab", or "none" for one column. By default it is detected.
    header : bool or int, optional
        The line that has the columns' names, counted from 1; True for the first row; False if there is
        none. By default it is detected, and titles above it and a row of totals are skipped.

    Returns
    -------
    Corpus
        Its texts are read when they are used, so a broken row may raise only then.

    Examples
    --------
    >>> import pathlib, tempfile, termspace as ts
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "answers.csv")
    ...     _ = path.write_text("id;answer\\n1;The soup was cold\\n2;Kind staff, fair prices\\n")
    ...     list(ts.read(path, text="answer"))
    ['The soup was cold', 'Kind staff, fair prices']
    """
    columns = {"text": text, "label": label, "id": id}
    for option, value in {**columns, "encoding": encoding, "sheet": sheet, "separator": separator}.items():
        if not isinstance(value, str | None):
            raise OptionTypeError(Option(option), f" must be a name, as a string; got {value!r}.")
    mark = separator and SEPARATOR_NAMES.get(separator, separator)
    if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
        raise OptionError(Option("separator", separator), ' must be one ASCII character, "tab" or "none".')
    if not (isinstance(header, bool | None) or (isinstance(header, int) and header > 0)):
        raise OptionError(
            Option("header"), f" must be a line, counted from 1, or False for none; got {header!r}."
        )
    given: list[Any] = list(path) if isinstance(path, list | tuple) else [path]
    if not given or not all(isinstance(item, str | os.PathLike) and os.fspath(item) for item in given):
        raise TypeError(f"read takes the path of a file or folder, or a list of files; got {path!r:.60}.")
    found = locate([Path(item).expanduser() for item in given], encoding)
    hints = HeaderHints(frozenset(fold(name) for name in columns.values() if name), header)
    table = open_table(found, hints, sheet, mark) if isinstance(found, InputFile) else found
    name, files = (
        (found.name, [found]) if isinstance(found, InputFile) else (os.fspath(given[0]), found.files)
    )
    for option, setting in {"sheet": sheet, "separator": separator, "header": header}.items():
        if setting is not None and option not in table.options:
            raise OptionError(
                Option(option, setting), f" does not apply to a file like {name}. Leave that out."
            )
    if isinstance(table, Documents | Lines):
        return without_columns(table, name, files, {"text": text, "folder": label, "path": id})
    if not table.names:
        raise ValueError(f"{name} holds no records.")
    places = [None if column is None else find_column(table, column, name) for column in columns.values()]
    table.text_place = find_prose(table, places, name) if places[0] is None else places[0]
    table.may_end_in_totals &= header is None
    # A lone column's name, if it is a phrase, may have been meant as a text.
    guessed = text is None and (len(table.names) > 1 or is_phrase(table.names[0]))
    return Corpus(name, files, table, table.text_place, places[1], places[2], guessed)


def locate(paths: list[Path], encoding: str | None) -> InputFile | Documents:
    path = paths[0]
    if len(paths) > 1:
        return open_files(paths, encoding)
    if path == Path("-"):
        return InputFile.spool(sys.stdin.buffer, "standard input", encoding)
    if path.is_dir():
        return open_folder(path, encoding)
    if path.is_file():
        return InputFile(path, encoding)
    if path.exists():  # a pipe
        with path.open("rb") as pipe:
            return InputFile.spool(pipe, str(path), encoding)
    if re.search(r"[*?[]", str(path)):
        return open_glob(path, encoding)
    raise FileNotFoundError(f"There is no file or folder {path}. Check the path.")


def open_table(file: InputFile, hints: HeaderHints, sheet: str | None, separator: str | None) -> Table:
    """Binary formats go by their first bytes. Text goes by its suffix, or else by its look."""
    if file.head.startswith(WORKBOOK_SIGNATURES):
        from termspace.files.formats.workbook import open_sheet

        return open_sheet(file, sheet, hints)
    if file.head.startswith(b"PAR1\x15") or (file.head and file.suffix == ".parquet"):
        from termspace.files.formats.parquet import Parquet

        return Parquet(file)
    is_foreign = file.suffix in (".xlsx", ".xml", ".pdf", ".rtf") or file.head.startswith(b"%PDF-")
    if is_foreign or (file.sample.startswith("<?xml") and file.suffix not in HTML_SUFFIXES):
        raise ValueError(f"{file.name} is not in a format that termspace reads. Save it as CSV or text.")
    if not file.sample.strip():
        raise ValueError(f"{file.name} is empty.")
    if separator is None:
        if file.suffix in (".json", ".jsonl", ".ndjson") or JSON_START.match(file.sample):
            return open_json(file)
        if file.suffix in HTML_SUFFIXES or HTML_START.match(file.sample):
            if file.suffix in TABLE_SUFFIXES:
                raise ValueError(f"{file.name} is a web page, and not a table. Download or export it again.")
            return Documents([file], file.path.parent, is_html=True)
    return open_delimited(file, hints, separator)


def open_delimited(file: InputFile, hints: HeaderHints, separator: str | None) -> Table:
    """A table if anything says that it is one; else lines, if the file's name says that it is text."""
    layout = find_layout(file, hints, separator)
    if file.suffix in TABLE_SUFFIXES or layout.header.is_named or hints.line:
        return Delimited(file, layout)
    if separator == NO_SEPARATOR:
        return Lines(file)
    if layout.is_declared or layout.is_convincing(is_text=file.suffix in TEXT_SUFFIXES):
        return Delimited(file, layout)
    if file.suffix in (*TEXT_SUFFIXES, ""):
        return Lines(file)
    raise OptionError(
        f"{file.name} is not a table, JSON or any other format that termspace knows. Save it as CSV; or give ",
        *(Option("separator", "none"), " to read each line as a text."),
    )


def without_columns(
    table: Documents | Lines, name: str, files: list[InputFile], asked: dict[str, str | None]
) -> Corpus:
    for own, column in asked.items():
        if column is not None and not (column == own and own in table.names):
            raise ValueError(
                f'{name} is plain text with no columns, so it has no "{column}". Leave that out.'
            )
    if isinstance(table, Lines):
        return Corpus(name, files, table, 0, has_columns=False)
    label = 1 if any(table.folders) else None
    return Corpus(name, files, table, 0, label, 2, is_html=table.is_html, has_columns=False)
