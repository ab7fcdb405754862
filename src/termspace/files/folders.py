"""Which files a folder, a glob or a list stands for: its documents, or else its tables."""

import glob
import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from termspace.files.formats.documents import DOCUMENT_SUFFIXES
from termspace.files.streams import InputFile

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".ndjson")


class Folder(NamedTuple):
    root: Path
    files: list[InputFile]
    skipped: list[Path]

    @property
    def has_tables(self) -> bool:
        return self.files[0].suffix in TABLE_SUFFIXES


def search_folder(path: Path, encoding: str | None, *, wants_columns: bool) -> Folder:
    """The tables if a column was asked for or if they outnumber the documents, not counting a README."""
    # A pattern starts at its first part that is not a folder as it stands.
    root = path if path.is_dir() else [*takewhile(Path.is_dir, reversed(path.parents))][-1]
    pattern = "" if root == path else str(path.relative_to(root))
    matches = glob.iglob(pattern or "**/*", root_dir=root, recursive=True, include_hidden=not pattern)
    names = sorted({tuple(name.split(os.sep)) for name in map(os.path.normpath, matches)})
    found = {parts: InputFile(root.joinpath(*parts), encoding) for parts in names}
    documents, tables = [], []
    for parts, file in found.items():
        is_hidden = not pattern and any(part.startswith(".") for part in parts)
        if is_hidden or parts[-1].startswith("~$") or not file.path.is_file():  # "~$" is Office's lock
            continue
        if file.suffix in DOCUMENT_SUFFIXES:
            documents.append(file)
        elif file.suffix in TABLE_SUFFIXES and file.path.stat().st_size:
            # As in Spark and Arrow, "_delta_log" and "_temporary" hold no data.
            tables += [file] * (not any(part.startswith("_") for part in parts[:-1]))
    n_documents = sum(file.path.stem.lower() != "readme" for file in documents)
    has_tables = tables and (wants_columns or len(tables) > n_documents)
    files = sorted(tables, key=in_number_order) if has_tables else documents
    if not files:
        raise FileNotFoundError(f"No document or table matches {root / (pattern or '**/*')}. Check the path.")
    taken = set(files)
    return Folder(root, files, [f.path for f in found.values() if f not in taken and not f.path.is_dir()])


def listed_files(paths: Sequence[Path], encoding: str | None) -> Folder:
    """Files given one by one, as a shell gives the matches of a pattern."""
    files = [InputFile(os.path.abspath(path), encoding) for path in paths]
    kind = TABLE_SUFFIXES if files[0].suffix in TABLE_SUFFIXES else DOCUMENT_SUFFIXES
    for path, file in zip(paths, files, strict=True):
        if file.suffix not in kind:
            raise ValueError(
                f"{path} cannot be read with the other files. They must all be documents "
                f"({', '.join(DOCUMENT_SUFFIXES)}), or all be tables ({', '.join(TABLE_SUFFIXES)})."
            )
    return Folder(Path(os.path.commonpath([file.path.parent for file in files])), files, [])


def in_number_order(file: InputFile) -> str:
    """Sorts part.2 before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name)
