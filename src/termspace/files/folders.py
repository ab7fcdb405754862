"""Which files a folder, a glob or a list stands for: its documents, or else its tables."""

import glob
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch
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
    pattern: str | None = None  # "" for all that is below `root`, and None for files that were listed

    @property
    def has_tables(self) -> bool:
        return self.files[0].suffix in TABLE_SUFFIXES

    def would_take(self, path: Path) -> bool:
        """Whether the same search would read a file at `path` too."""
        root, file = self.root.resolve(), InputFile(path)
        if self.pattern is None or root not in path.parents:
            return False
        parts = path.relative_to(root).parts
        is_level = "**" in self.pattern or len(parts) == len(Path(self.pattern).parts)
        if self.pattern and not (
            is_level and fnmatch(os.path.join(*parts), self.pattern.replace(f"**{os.sep}", "*"))
        ):
            return False
        return kind_of(file, parts, self.pattern) == (
            TABLE_SUFFIXES if self.has_tables else DOCUMENT_SUFFIXES
        )


def kind_of(file: InputFile, parts: Sequence[str], pattern: str) -> Sequence[str]:
    """The suffixes of its kind, or none if it is passed over. `parts` are its path below the folder."""
    is_hidden = not pattern and any(part.startswith(".") for part in parts)
    if is_hidden or parts[-1].startswith("~$"):  # "~$" is Office's lock
        return ()
    if file.suffix in DOCUMENT_SUFFIXES:
        return DOCUMENT_SUFFIXES
    # As in Spark and Arrow, "_delta_log" and "_temporary" hold no data.
    is_data = file.suffix in TABLE_SUFFIXES and not any(part.startswith("_") for part in parts[:-1])
    return TABLE_SUFFIXES if is_data else ()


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
        kind = kind_of(file, parts, pattern)
        if kind == DOCUMENT_SUFFIXES and file.path.is_file():
            documents.append(file)
        elif kind == TABLE_SUFFIXES and file.path.is_file() and file.path.stat().st_size:
            tables.append(file)
    n_documents = sum(file.path.stem.lower() != "readme" for file in documents)
    has_tables = tables and (wants_columns or len(tables) > n_documents)
    files = sorted(tables, key=in_number_order) if has_tables else documents
    if not files:
        raise FileNotFoundError(f"No document or table matches {root / (pattern or '**/*')}. Check the path.")
    taken = set(files)
    skipped = [file.path for file in found.values() if file not in taken and not file.path.is_dir()]
    return Folder(root.absolute(), files, skipped, pattern)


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
