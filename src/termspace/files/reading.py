"""Choosing the reader for a path, and the columns to read."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from termspace.files.columns import find_column, find_prose, fold
from termspace.files.corpus import Corpus
from termspace.files.folders import Folder, listed_files, search_folder
from termspace.files.formats.delimited import Delimited
from termspace.files.formats.documents import HTML_SUFFIXES, OFFICE_SUFFIXES, Documents
from termspace.files.formats.layout import NO_SEPARATOR, find_layout
from termspace.files.formats.plain import Lines
from termspace.files.formats.records import open_json
from termspace.files.formats.stacked import Stacked
from termspace.files.header import HeaderHints, is_plain_name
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
    text: str | Sequence[str] | None = None,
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
        A file, or "-" for standard input. A folder, a glob or a list is one corpus: of tables, one under
        another, or of documents (.txt, .md, .html, .docx, .pdf), each of which is a text.
    text : str or list of str, optional
        The column of texts, by its name or a unique beginning of it, whatever the case or spacing. Several
        columns are joined into one text for each row. By default, the only column of prose.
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
    texts: list[Any] = list(text) if isinstance(text, list | tuple) else [] if text is None else [text]
    names = {"label": label, "id": id, "encoding": encoding, "sheet": sheet, "separator": separator}
    for option, value in [*(("text", name) for name in texts), *names.items()]:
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
    asked = [*(("text", name) for name in texts), ("folder", label), ("path", id)]
    foreign = [column for own, column in asked if column not in (None, own)]  # documents have only those
    found = locate([Path(item).expanduser() for item in given], encoding, wants_columns=bool(foreign))
    hints = HeaderHints(frozenset(fold(column) for _, column in asked if column), header)
    if isinstance(found, InputFile):
        corpus = Corpus(found.name, [found], open_table(found, hints, sheet, mark))
    else:
        table = open_folder(found, hints, sheet, mark)
        corpus = Corpus(os.fspath(given[0]), found.files, table, skipped_files=found.skipped, _folder=found)
    name, table = corpus.name, corpus._table
    for option, setting in {"sheet": sheet, "separator": separator, "header": header}.items():
        if setting is not None and option not in table.options:
            raise OptionError(
                Option(option, setting), f" does not apply to a file like {name}. Leave that out."
            )
    if isinstance(table, Documents | Lines):
        if lacking := foreign or [column for _, column in asked if column and column not in table.names]:
            raise ValueError(
                f'{name} is plain text with no columns, so it has no "{lacking[0]}". Leave that out.'
            )
        corpus.has_columns, corpus.is_html = False, isinstance(table, Documents) and table.is_html
        return corpus
    if not table.names:
        raise ValueError(f"{name} holds no records.")
    places = list(dict.fromkeys(find_column(table, column, name) for column in texts))
    label_place, id_place = (None if c is None else find_column(table, c, name) for c in (label, id))
    places = places or [find_prose(table, [label_place, id_place], name)]
    table.choose(places, label_place, id_place, keeps_totals=header is not None)
    # A lone column's name may have been meant as a text, or its first text as a name.
    corpus.text_column_guessed = not texts and (len(table.names) > 1 or not is_plain_name(table.names[0]))
    return corpus


def locate(paths: list[Path], encoding: str | None, *, wants_columns: bool) -> InputFile | Folder:
    path = paths[0]
    if len(paths) > 1:
        return listed_files(paths, encoding)
    if path == Path("-"):
        return InputFile.spool(sys.stdin.buffer, "standard input", encoding)
    if path.is_file():
        return InputFile(path, encoding)
    if path.exists() and not path.is_dir():  # a pipe
        with path.open("rb") as pipe:
            return InputFile.spool(pipe, str(path), encoding)
    if path.is_dir() or re.search(r"[*?[]", str(path)):
        return search_folder(path, encoding, wants_columns=wants_columns)
    raise FileNotFoundError(f"There is no file or folder {path}. Check the path.")


def open_folder(folder: Folder, hints: HeaderHints, sheet: str | None, separator: str | None) -> Table:
    if not folder.has_tables:
        return Documents(folder.files, folder.root)
    tables = {}
    for file in folder.files:
        tables[file] = open_table(file, hints, sheet, separator)
        file.forget_start()
    return Stacked(folder.root, {file: table for file, table in tables.items() if table.names} or tables)


def open_table(file: InputFile, hints: HeaderHints, sheet: str | None, separator: str | None) -> Table:
    """Binary formats go by their first bytes. Text goes by its suffix, or else by its look."""
    if file.suffix in OFFICE_SUFFIXES:
        return Documents([file], file.path.parent)
    if file.head.startswith(WORKBOOK_SIGNATURES):
        from termspace.files.formats.workbook import open_sheet

        return open_sheet(file, sheet, hints)
    if file.head.startswith(b"PAR1\x15") or (file.head and file.suffix == ".parquet"):
        from termspace.files.formats.parquet import Parquet

        return Parquet(file)
    is_foreign = file.suffix in (".xlsx", ".xml", ".rtf") or file.head.startswith(b"%PDF-")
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
