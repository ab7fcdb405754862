"""What must be known of an xlsx file's sheets before one is loaded.

The reader allocates every cell between a sheet's corners, and aborts the process if they do not fit in memory.
"""

import re
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from termspace.files.streams import BLOCK_BYTES

MOST_SPARSE_CELLS = 50_000_000
# An empty tag is a cell with a style and no value, and takes no memory.
FAR_COLUMN = re.compile(rb' r="([A-Z]{2,})\d+"[^>/]*>(?!</c>)')
LAST_FILLED_ROW = re.compile(rb'.* r="[A-Z]+(\d+)"[^>/]*>(?!</c>)', re.DOTALL)


class SheetPart(NamedTuple):
    archive: ZipFile
    path: str
    is_hidden: bool

    def absurd_corner(self) -> str | None:
        """The far corner, such as "XFD1048576", of a sheet that is huge and nearly all empty."""
        column, row, block = b"Z", 1, b""
        with self.archive.open(self.path) as xml:
            while more := xml.read(BLOCK_BYTES):
                block = block[-200:] + more
                column = max({column, *FAR_COLUMN.findall(block)}, key=lambda name: (len(name), name))
                row = max(row, int(last[1])) if (last := LAST_FILLED_ROW.match(block)) else row
            size = xml.tell()
        width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(column)))
        return f"{column.decode()}{row}" if width * row > max(MOST_SPARSE_CELLS, size) else None


def sheet_parts(content: bytes) -> dict[str, SheetPart]:
    """Each sheet by its title; none if the workbook is of another kind."""
    parts = {}
    if content.startswith(b"PK"):
        archive = ZipFile(BytesIO(content))
        with suppress(KeyError):
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            paths = {
                link.get("Id"): link.attrib["Target"].removeprefix("/").removeprefix("xl/") for link in links
            }
            for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
                link = next(value for key, value in sheet.items() if key.endswith("}id"))
                is_hidden = sheet.get("state", "visible") != "visible"
                parts[sheet.attrib["name"]] = SheetPart(archive, f"xl/{paths[link]}", is_hidden)
    return parts
