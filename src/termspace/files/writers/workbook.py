"""xlsx. Every text is written as a string, so none can be a formula."""

import tempfile
import warnings
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

from termspace.files.table import Rows, to_list
from termspace.files.writers.cells import as_text, finite
from termspace.support.extras import require

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS, CELL_DIGITS = 1_048_576, 16_384, 32_767, 15
TIME_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


def xlsxwriter() -> Any:
    return require("xlsxwriter", extra="excel", needed_for="Writing a workbook")


def write_workbook(path: Path, rows: Rows) -> None:
    if rows.count() >= SHEET_ROWS or len(rows.names) > SHEET_COLUMNS:
        raise ValueError(
            f"A sheet holds at most {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns. Write CSV or Parquet."
        )
    zipped = BytesIO()  # XlsxWriter would hide a full disk inside an error of its own.
    with tempfile.TemporaryDirectory(prefix="termspace-") as scratch:
        book = xlsxwriter().Workbook(zipped, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        formats = {kind: book.add_format({"num_format": code}) for kind, code in TIME_FORMATS.items()}
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        body = (cells for batch in rows.batches for cells in zip(*map(to_list, batch), strict=True))
        widths = {}
        for row, cells in enumerate(chain([rows.names], body)):
            for column, cell in enumerate(cells):
                if type(cell) is str:
                    write_text(sheet, row, column, cell)
                elif type(cell) is bool:
                    sheet.write_boolean(row, column, cell)
                elif is_number(cell):
                    sheet.write_number(row, column, cell)
                elif kind := time_kind(cell):
                    sheet.write_datetime(row, column, cell, formats[kind])
                    widths[column] = len(TIME_FORMATS[kind]) + 1
                elif text := as_text(cell):
                    write_text(sheet, row, column, text)
        for column, width in widths.items():  # a date that does not fit shows as ####
            sheet.set_column(column, column, width)
        book.close()
    path.write_bytes(zipped.getbuffer())


def is_number(cell: Any) -> bool:
    """Whether a sheet can hold it as a number, without losing a digit."""
    if type(cell) is int:
        return bool(abs(cell) < 10**CELL_DIGITS)
    if type(cell) is Decimal:
        return len(cell.normalize().as_tuple().digits) <= CELL_DIGITS
    return type(cell) is float and finite(cell) is not None


def time_kind(cell: Any) -> type | None:
    """None also for what a sheet cannot hold: a time zone, a day before 1900 or a negative duration."""
    is_negative = isinstance(cell, timedelta) and cell.days < 0
    if cell is None or is_negative or getattr(cell, "tzinfo", None) or getattr(cell, "year", 1900) < 1900:
        return None
    return next((kind for kind in TIME_FORMATS if isinstance(cell, kind)), None)


def write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if not text.isascii():  # a lone surrogate, which JSON can hold and XML cannot, becomes U+FFFD
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    if len(text) > CELL_CHARACTERS // 2 and len(units := text.encode("utf-16-le")) > 2 * CELL_CHARACTERS:
        warnings.warn(f"Texts are cut to the {CELL_CHARACTERS:,} characters that a cell holds.", stacklevel=1)
        text = units[: 2 * CELL_CHARACTERS].decode("utf-16-le", "ignore")
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup.
        sheet.write_rich_string(row, column, *text[:2], text[2:])
    elif text:
        sheet.write_string(row, column, text)
