"""Many files, each of them one text."""

import glob
import html
import io
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

from termspace.files.streams import BLOCK_BYTES, HEAD_BYTES, Source, detect_encoding, is_in_code_page
from termspace.files.table import Batch

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
SUFFIXES = (".txt", *HTML_SUFFIXES)
#: A shorter file has too few letters to show its code page.
SHORT_BYTES = 256


class Documents:
    """A table with a row for each file. Its label is the first folder below `root`."""

    def __init__(self, sources: list[Source], root: Path, *, is_html: bool = False) -> None:
        self.names = ["text", "folder", "path"]
        self.sources = sources
        places = [source.path.parts[len(root.absolute().parts) :] for source in sources]
        self.folders = [parts[0] if len(parts) > 1 else None for parts in places]
        self.paths = [
            source.name if source.is_spooled else "/".join(parts)
            for parts, source in zip(places, sources, strict=True)
        ]
        self.has_pages = any(source.suffix in HTML_SUFFIXES for source in sources)
        self.is_html = is_html or self.has_pages

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        texts: list[str] = []
        start = size = 0
        for stop, source in enumerate(self.sources, 1):
            texts.append(self.text(source) if 0 in columns else "")
            size += len(texts[-1])
            if size >= BLOCK_BYTES or stop == len(self.sources):
                batch = [texts, self.folders[start:stop], self.paths[start:stop]]
                yield [batch[column] for column in columns]
                texts, start, size = [], stop, 0

    def text(self, source: Source) -> str:
        if (
            source.given_encoding is None
            and source.path.stat().st_size < SHORT_BYTES
            and is_in_code_page(first_bytes(source))
        ):
            source.given_encoding = self.code_page
        with source.open_text() as file:
            text = file.read().replace("\r\n", "\n").replace("\r", "\n")
        # Among pages, a plain text becomes HTML too, or its "<" would start a tag.
        return (
            html.escape(text, quote=False) if self.has_pages and source.suffix not in HTML_SUFFIXES else text
        )

    @cached_property
    def code_page(self) -> str | None:
        """That of the files that are not Unicode, judged together."""
        samples = islice(filter(is_in_code_page, map(first_bytes, self.sources)), HEAD_BYTES // SHORT_BYTES)
        return detect_encoding(io.BytesIO(b"\n".join(samples)))


def first_bytes(source: Source) -> bytes:
    with source.open_bytes() as file:
        return file.read(SHORT_BYTES)


def open_folder(folder: Path, encoding: str | None) -> Documents:
    return open_matches(folder, "**/*", encoding)


def open_glob(pattern: Path, encoding: str | None) -> Documents:
    """The pattern starts at its first part that is not a folder as it stands."""
    root = [*takewhile(Path.is_dir, reversed(pattern.parents))][-1]
    return open_matches(root, str(pattern.relative_to(root)), encoding)


def open_matches(root: Path, pattern: str, encoding: str | None) -> Documents:
    matches = sorted({Path(name) for name in glob.iglob(pattern, root_dir=root, recursive=True)})
    sources = [Source(root / name, encoding) for name in matches]
    sources = [source for source in sources if source.suffix in SUFFIXES and source.path.is_file()]
    if not sources:
        hint = "Tables are read one at a time: name one file." if matches else "Check the path."
        raise FileNotFoundError(f"No .txt or .html file matches {root / pattern}. {hint}")
    return Documents(sources, root)


def open_files(paths: Sequence[Path], encoding: str | None) -> Documents:
    """Files given one by one, as a shell gives the matches of a pattern."""
    sources = [Source(os.path.abspath(path), encoding) for path in paths]
    for path, source in zip(paths, sources, strict=True):
        if source.suffix not in SUFFIXES:
            raise ValueError(f"{path} is not a .txt or .html file. Tables are read one at a time.")
    return Documents(sources, Path(os.path.commonpath([source.path.parent for source in sources])))
