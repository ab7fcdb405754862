"""Many files, each of them one text."""

import glob
import html
import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from termspace.files.streams import BLOCK_BYTES, InputFile
from termspace.files.table import Column, Table

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
SUFFIXES = (".txt", *HTML_SUFFIXES)


class Documents(Table):
    """A table with a row for each file. Its label is the first folder below `root`."""

    has_encoding = trims_values = False

    def __init__(self, files: list[InputFile], root: Path, *, is_html: bool = False) -> None:
        super().__init__(["text", "folder", "path"])
        self.files = files
        places = [file.path.parts[len(root.absolute().parts) :] for file in files]
        self.folders = [parts[0] if len(parts) > 1 else None for parts in places]
        self.paths = [
            file.name if file.is_spooled else "/".join(parts)
            for parts, file in zip(places, files, strict=True)
        ]
        self.has_pages = any(file.suffix in HTML_SUFFIXES for file in files)
        self.is_html = is_html or self.has_pages

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        texts: list[str] = []
        start = size = 0
        for stop, file in enumerate(self.files, 1):
            texts.append(self.text(file) if 0 in places else "")
            size += len(texts[-1])
            if size >= BLOCK_BYTES or stop == len(self.files):
                batch = [texts, self.folders[start:stop], self.paths[start:stop]]
                yield [batch[place] for place in places]
                texts, start, size = [], stop, 0

    def text(self, file: InputFile) -> str:
        with file.open_text() as stream:
            text = stream.read().replace("\r\n", "\n").replace("\r", "\n")
        # Among pages, a plain text becomes HTML too, or its "<" would start a tag.
        return html.escape(text, quote=False) if self.has_pages and file.suffix not in HTML_SUFFIXES else text


def open_glob(pattern: Path, encoding: str | None) -> Documents:
    """The pattern starts at its first part that is not a folder as it stands."""
    root = [*takewhile(Path.is_dir, reversed(pattern.parents))][-1]
    return open_folder(root, encoding, str(pattern.relative_to(root)))


def open_folder(root: Path, encoding: str | None, pattern: str | None = None) -> Documents:
    matches = glob.iglob(pattern or "**/*", root_dir=root, recursive=True, include_hidden=not pattern)
    files, skipped = [], []
    for name in sorted(set(map(Path, matches))):
        file = InputFile(root / name, encoding)
        is_hidden = not pattern and any(part.startswith(".") for part in name.parts)
        if file.suffix in SUFFIXES and not is_hidden and file.path.is_file():
            files.append(file)
        elif not file.path.is_dir():
            skipped.append(file.path)
    if not files:
        hint = "Tables are read one at a time: name one file." if skipped else "Check the path."
        raise FileNotFoundError(f"No .txt or .html file matches {root / (pattern or '**/*')}. {hint}")
    documents = Documents(files, root)
    documents.skipped_files = skipped
    return documents


def open_files(paths: Sequence[Path], encoding: str | None) -> Documents:
    """Files given one by one, as a shell gives the matches of a pattern."""
    files = [InputFile(os.path.abspath(path), encoding) for path in paths]
    for path, file in zip(paths, files, strict=True):
        if file.suffix not in SUFFIXES:
            raise ValueError(f"{path} is not a .txt or .html file. Tables are read one at a time.")
    return Documents(files, Path(os.path.commonpath([file.path.parent for file in files])))
