"""Files that are one text each: plain text, Markdown, web pages, Word and PDF."""

import html
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from termspace.files.streams import BLOCK_BYTES, InputFile
from termspace.files.table import Column, Rows, Table
from termspace.support.extras import require
from termspace.text.html.reader import html_reader
from termspace.text.languages.scripts import UNSPACED_LETTER

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
OFFICE_SUFFIXES = (".docx", ".pdf")
DOCUMENT_SUFFIXES = (".txt", ".md", *HTML_SUFFIXES, *OFFICE_SUFFIXES)
TEXT, FOLDER, PATH = range(3)
NOTE_LINK = re.compile(r'<a href="#(foot|end)note-[^>]*>[^<]*</a>')  # the "[1]" and "↑" that mammoth adds
#: PDFium puts U+FFFE or U+0002 in place of most hyphens at a line's end, and of the break.
LINE_END = re.compile(r"(?<=(\w))(?:([\ufffe\x02]\s*|[-\u2010\u00ad] ?\n\s*)|\n)(?=(\w))")


class Documents(Table):
    """A table with a row for each file. Its label is the first folder below `root`."""

    trims_values = False

    def __init__(self, files: list[InputFile], root: Path, *, is_html: bool = False) -> None:
        super().__init__(["text", "folder", "path"])
        self.files, self.n_rows = files, len(files)
        depth = len(root.absolute().parts)
        places = [file.path.parts[depth:] for file in files]
        self.folders = [parts[0] if len(parts) > 1 else None for parts in places]
        self.paths = [
            file.name if file.is_spooled else "/".join(parts)
            for parts, file in zip(places, files, strict=True)
        ]
        self.choose([TEXT], FOLDER if any(self.folders) else None, PATH, keeps_totals=True)
        self.has_pages = any(file.suffix in HTML_SUFFIXES for file in files)
        self.is_html = is_html or self.has_pages
        self.extracted: dict[Path, str] = {}  # kept, since extracting is far slower than any model

    def batches(self, places: Sequence[int], *, as_written: bool = False) -> Iterator[list[Column]]:
        texts: list[str] = []
        start = size = 0
        for stop, file in enumerate(self.files, 1):
            text = self.text(file) if TEXT in places else ""
            # Among pages, a plain text becomes HTML too, or its "<" would start a tag.
            escapes = self.has_pages and file.suffix not in HTML_SUFFIXES and not as_written
            texts.append(html.escape(text, quote=False) if escapes else text)
            size += len(text)
            if size >= BLOCK_BYTES or stop == len(self.files):
                batch = [texts, self.folders[start:stop], self.paths[start:stop]]
                yield [batch[place] for place in places]
                texts, start, size = [], stop, 0

    def rows(self, *, typed: bool) -> Rows:
        places = [PATH, FOLDER, TEXT] if any(self.folders) else [PATH, TEXT]
        return Rows([self.names[place] for place in places], self.batches(places, as_written=True))

    def text(self, file: InputFile) -> str:
        if file.suffix not in OFFICE_SUFFIXES:
            return file.read_text().replace("\r\n", "\n").replace("\r", "\n")
        if file.path not in self.extracted:
            self.extracted[file.path] = extract_text(file)
        return self.extracted[file.path]


def extract_text(file: InputFile) -> str:
    is_pdf = file.suffix == ".pdf"
    library = require(
        "pypdfium2" if is_pdf else "mammoth", extra="documents", needed_for=f"Reading {file.name}"
    )
    with file.open_bytes() as stream:
        try:
            if is_pdf:
                with library.PdfDocument(stream.read()) as pdf:
                    pages = [page.get_textpage().get_text_range() for page in pdf]
                text = join_broken_words("\n".join(pages).replace("\r\n", "\n")).strip()
            else:
                # Its raw text would glue words at a line break, and lack the footnotes.
                page = library.convert_to_html(stream, convert_image=lambda image: []).value
                text = html_reader(None)(NOTE_LINK.sub("", page))
        except Exception as error:  # a damaged archive can raise nearly anything
            cause = (
                f"{file.name} cannot be read as a {file.suffix} file. It may be damaged or have a password."
            )
            raise ValueError(f"{cause} Save it again, or move it away.") from error
    if is_pdf and not text:
        warnings.warn(f"{file.name} holds no text. If it is a scan, run OCR on it first.", stacklevel=1)
    return text


def join_broken_words(text: str) -> str:
    """Undo the line breaks inside words. A hyphen stays in "Wi-Fi", "COVID-19" and "1990-95"."""

    def mended(found: re.Match[str]) -> str:
        before, hyphen, after = found.groups()
        if not hyphen:
            return "" if UNSPACED_LETTER.match(before) and UNSPACED_LETTER.match(after) else "\n"
        return "-" if before.isdigit() or after.isdigit() or (before.islower() and after.isupper()) else ""

    return re.sub("[\ufffe\x02]", "-", LINE_END.sub(mended, text))
