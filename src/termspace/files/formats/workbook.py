"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence
from typing import Any

import fastexcel
import pyarrow as pa
import pyarrow.compute as pc

from termspace.files.columns import SAMPLE_ROWS, find_header, fold, listing, numbered
from termspace.files.streams import Source
from termspace.files.table import Batch, filled_rows, without_empty_rows

WHOLE_NUMBER = r"^-?\d{1,15}$"


class Sheet:
    """One sheet, with every cell as text. An empty sheet has no names."""

    def __init__(self, book: Any, title: str, wanted: str | None) -> None:
        self.book = book
        self.title = title
        sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        self.is_visible: bool = sheet.visible == "visible"
        cells = sheet.to_arrow().columns
        self.places = [place for place, column in enumerate(cells) if filled_rows([column]).true_count]
        self.cells = [cells[place] for place in self.places]
        self.first = 0
        self.names: list[str] = []
        if self.cells:
            rows = pc.indices_nonzero(filled_rows(self.cells))[:SAMPLE_ROWS]  # however far apart they are
            sample = zip(*(column.take(rows).to_pylist() for column in self.cells), strict=True)
            first, header = find_header([[cell or "" for cell in row] for row in sample], wanted)
            self.first = rows[first - 1].as_py() + 1 if any(header) else rows[first].as_py()
            self.names = numbered(header)

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        data = [column[self.first :] for column in self.cells]
        for batch in without_empty_rows([data], one_column=len(data) == 1):
            yield [self.typed(batch[column], self.places[column]) for column in columns]

    def typed(self, column: Any, place: int) -> Any:
        """Whole numbers as integers, if the sheet stores them as numbers: "007" typed as text stays text."""
        if not pc.all(pc.match_substring_regex(column, WHOLE_NUMBER)).as_py():
            return column
        stored = self.book.load_sheet(
            self.title, header_row=None, skip_rows=self.first, schema_sample_rows=None
        )
        return column.cast(pa.int64()) if stored.selected_columns[place].dtype in ("int", "float") else column


def open_sheet(source: Source, title: str | None, wanted: str | None) -> Sheet:
    """The sheet with this title; or else the only visible one with data, or with the wanted column."""
    try:
        with source.open_bytes() as file:
            book = fastexcel.read_excel(file.read())
        titles = [name for name in book.sheet_names if title is None or fold(name) == fold(title)]
        sheets = [Sheet(book, name, wanted) for name in titles]
    except fastexcel.FastExcelError as error:
        raise ValueError(
            f"{source.name} cannot be read as a workbook. It may be damaged, have a password, or be another "
            "kind of archive. Unpack it, or save it again as xlsx or CSV."
        ) from error
    if not sheets:
        raise ValueError(
            f'{source.name} has no sheet "{title}". Its sheets are: {listing(book.sheet_names)}.'
        )
    sheets = [sheet for sheet in sheets if sheet.names and (sheet.is_visible or title is not None)]
    sheets = [sheet for sheet in sheets if wanted and fold(wanted) in map(fold, sheet.names)] or sheets
    if len(sheets) > 1:
        choices = listing([sheet.title for sheet in sheets])
        raise ValueError(f"{source.name} has several sheets: {choices}. Name one with sheet= or --sheet.")
    if not sheets:
        raise ValueError(f"{source.name} is empty." if title is None else f'The sheet "{title}" is empty.')
    return sheets[0]
