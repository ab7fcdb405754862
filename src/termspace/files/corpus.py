"""The texts of a file, with their labels and ids."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from termspace.files.columns import find_column
from termspace.files.folders import Folder
from termspace.files.labels import unify_labels
from termspace.files.streams import BLOCK_BYTES, InputFile
from termspace.files.table import Column, Table, is_text, strings, to_list, without_blanks


@dataclass(eq=False, repr=False)
class Corpus:
    """The texts of a file or folder, as `read` returns them. Every model takes one.

    Iterating yields the texts, read from the file each time; a blank one is "". `len()`, `labels`, `ids` and
    `skipped_lines` take one pass over the file, the first time that they are used.

    Attributes
    ----------
    name : str
        What messages call the file.
    text_column_guessed : bool
        Whether no name was given, and the column was one of several or has a name that could be a text.
    is_html : bool
        Whether the texts are HTML files, and so need `Analyzer(html=True)`.
    has_columns : bool
        False for plain text and documents.
    skipped_files : list of Path
        The files of a folder or glob that are not read, being hidden or of another kind.

    Examples
    --------
    >>> import pathlib, tempfile, termspace as ts
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "answers.csv")
    ...     _ = path.write_text("May survey\\nid,answer,shop\\n1,The soup was cold,North\\n2,,South\\n")
    ...     corpus = ts.read(path, label="shop", id="id")
    ...     list(corpus), corpus.labels, corpus.ids, corpus.skipped_lines
    (['The soup was cold', ''], ['North', 'South'], ['1', '2'], {1: 'May survey'})
    """

    name: str
    _files: list[InputFile]
    _table: Table
    text_column_guessed: bool = False
    is_html: bool = False
    has_columns: bool = True
    skipped_files: list[Path] = field(default_factory=list)
    _folder: Folder | None = None
    _length: int | None = field(default=None, init=False)

    @cached_property
    def paths(self) -> list[Path]:
        """The files that are read; none for standard input."""
        return [file.path for file in self._files if not file.is_spooled]

    @property
    def encoding(self) -> str | None:
        """The encoding of a file of text, such as "utf-8"; None for workbooks, Parquet and documents."""
        return self._table.encoding

    @property
    def skipped_lines(self) -> dict[int, str]:
        """Titles and further header rows by their line, counted from 1, and a last row of totals as -1."""
        if self._table.may_end_in_totals:
            len(self)
        return dict(self._table.skipped_lines)

    def on_skip(self, listener: Callable[[dict[int, str]], object]) -> None:
        """Give `listener` the `skipped_lines` as they are found, which takes no pass of its own."""
        self._table.on_skip = listener
        if self._table.skipped_lines:
            listener(dict(self._table.skipped_lines))

    @property
    def columns(self) -> list[str]:
        """The names of the file's columns; none for plain text and documents."""
        return list(self._table.names) if self.has_columns else []

    @property
    def text_columns(self) -> list[str]:
        """The names of the columns of texts, as the file spells them."""
        return [self._table.names[place] for place in self._table.text_places] if self.has_columns else []

    @property
    def text_column(self) -> str | None:
        """The name of the column of texts. Several are joined by " + "."""
        return " + ".join(self.text_columns) or None

    @property
    def labels(self) -> list[Any] | None:
        """Each text's label, or its list of labels; None if there are none.

        Labels that differ only in letter case, spacing or a final period all have their commonest spelling.
        """
        return self._unified_labels[0]

    @property
    def merged_labels(self) -> dict[str, list[str]]:
        """Each label that the file spells in several ways, and its other spellings."""
        return self._unified_labels[1]

    @property
    def ids(self) -> list[Any] | None:
        """Each text's id, or None if there are none."""
        return self._values.get(self._table.id_place)

    def column(self, name: str) -> list[Any]:
        """Each text's value in another column, such as its date or its weight. A missing one is None."""
        if not self.has_columns:
            raise ValueError(f'{self.name} is plain text with no columns, so it has no "{name}".')
        place, values = find_column(self._table, name, self.name), list[Any]()
        for (column,) in self._table.batches([place]):
            values += self._single_values(column, place, len(values))
        return values

    def row_numbers(self) -> Any:
        """An array of the row that a spreadsheet shows for each text. None unless it is one CSV file or sheet."""
        numbers = self._table.row_numbers()
        return None if numbers is None else numbers[: len(self)]

    def iter_ids(self) -> Iterator[Any]:
        """`ids` one by one, without holding them all."""
        place, rows = self._table.id_place, 0
        if place is None:
            return
        for (column,) in self._table.batches([place]):
            yield from self._single_values(column, place, rows)
            rows += len(column)

    @property
    def has_ids(self) -> bool:
        """Whether there are `ids`, without reading them."""
        return self._table.id_place is not None

    @property
    def checks_utf8(self) -> bool:
        """Whether reading refuses bad UTF-8, so that models need not look for it again."""
        return self._table.checks_utf8

    def arrow_batches(self) -> Iterator[Any]:
        """The texts as Arrow arrays of strings, a few MB each. A blank text may be null."""
        rows = 0
        places = self._table.text_places
        for batch in self._table.batches(places):
            texts = joined([self._as_texts(c, place, rows) for c, place in zip(batch, places, strict=True)])
            rows += len(texts)
            step = max(1, len(texts) * 2 * BLOCK_BYTES // max(1, texts.nbytes))
            yield from (texts[start : start + step] for start in range(0, len(texts), step))
        self._length = rows

    def __iter__(self) -> Iterator[str]:
        for batch in self.arrow_batches():
            yield from [text or "" for text in batch.to_pylist()]

    def __len__(self) -> int:
        known = self._table.n_rows or self._length
        return sum(map(len, self.arrow_batches())) if known is None else known

    def __repr__(self) -> str:
        return f"Corpus({self.name!r}" + (f", text={self.text_column!r})" if self.has_columns else ")")

    @cached_property
    def _values(self) -> dict[int | None, list[Any]]:
        places = sorted(
            {place for place in (self._table.label_place, self._table.id_place) if place is not None}
        )
        values: dict[int | None, list[Any]] = {place: [] for place in places}
        for batch in self._table.batches(places) if places else ():
            for place, column in zip(places, batch, strict=True):
                read = self._single_values if place == self._table.id_place else self._values_or_lists
                values[place] += read(column, place, len(values[place]))
        if places:
            self._length = len(values[places[0]])
        return values

    @cached_property
    def _unified_labels(self) -> tuple[list[Any] | None, dict[str, list[str]]]:
        labels = self._values.get(self._table.label_place)
        return (None, {}) if labels is None else unify_labels(labels)

    def _as_texts(self, column: Column, place: int, first_row: int) -> Any:
        if is_text(column):
            return column
        values = self._single_values(column, place, first_row, trim=False)
        return strings([None if value is None else str(value) for value in values])

    def _values_or_lists(self, column: Column, place: int, first_row: int) -> list[Any]:
        """As `_single_values`, but a cell may be a list of them, from which the missing ones go."""
        cells = to_list(column)
        values = self._single_values([None if type(c) is list else c for c in cells], place, first_row)
        for row, cell in enumerate(cells):
            if type(cell) is list:
                items = self._single_values(cell, place, first_row + row, in_one_row=True)
                values[row] = [item for item in items if item is not None]
        return values

    def _single_values(
        self, column: Column, place: int, first_row: int, *, trim: bool = True, in_one_row: bool = False
    ) -> list[Any]:
        """Python values, with None for a missing one."""
        values = to_list(column)
        kinds = set(map(type, values))
        if unfit := kinds & {list, dict, bytes}:
            at = 0 if in_one_row else next(at for at, value in enumerate(values) if type(value) in unfit)
            row = first_row + at + 1
            held = "bytes that are not text" if bytes in unfit else "several values"
            raise ValueError(
                f'Row {row} of {self.name} has {held} in the column "{self._table.names[place]}". '
                "Choose a column with one text or number in each row."
            )
        if float in kinds:
            values = [value if value == value else None for value in values]  # NaN
        if trim and str in kinds:
            tidy = str.strip if self._table.trims_values else str
            values = [tidy(value) or None if type(value) is str else value for value in values]
        return values


def joined(columns: list[Any]) -> Any:
    """Each row's texts as paragraphs of one, so that no n-gram spans two of them."""
    texts, *others = columns
    (gap,) = strings(["\n\n"])
    for column in others:
        texts, column = (without_blanks(part.cast(pa.large_string())) for part in (texts, column))
        texts = pc.coalesce(pc.binary_join_element_wise(texts, column, gap), texts, column)
    return texts
