"""Several tables as one, each under the one before. Their columns are matched by name."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from termspace.files.columns import fold, listing
from termspace.files.formats.delimited import Delimited
from termspace.files.streams import InputFile
from termspace.files.table import Column, Rows, Table

#: A folded name, and how many columns before it in its table have that name too.
Key = tuple[str, int]


class Part(NamedTuple):
    name: str
    table: Table
    constants: dict[str, Any]  # the columns that its folders stand for, as "year=2024" does

    def keys(self, names: list[str]) -> dict[Key, str]:
        """The table's own columns in their order, and then the constant ones."""
        seen: Counter[str] = Counter()
        keys = {}
        for name in names:
            keys[fold(name), seen[fold(name)]] = name
            seen[fold(name)] += 1
        return keys | {(fold(name), 0): name for name in self.constants if fold(name) not in seen}

    def arranged(self, batch: list[Column], held: list[Key], wanted: Iterable[Key]) -> list[Column]:
        """A batch of the columns `held` as one of those `wanted`. A column that it lacks is blank."""
        columns = dict(zip(held, batch, strict=False))
        constants = {fold(name): value for name, value in self.constants.items()}
        return [columns[key] if key in columns else [constants.get(key[0])] * len(batch[0]) for key in wanted]


class Stacked(Table):
    def __init__(self, root: Path, tables: dict[InputFile, Table]) -> None:
        self.parts = [Part(file.name, table, partition(file, root)) for file, table in tables.items()]
        self.columns = union(part.keys(part.table.names) for part in self.parts)
        super().__init__(list(self.columns.values()))
        self.options = [option for table in tables.values() for option in table.options]
        self.encoding = max((t.encoding or "" for t in tables.values()), key=is_code_page) or None
        self.checks_utf8 = all(table.checks_utf8 for table in tables.values())
        self.may_end_in_totals = any(table.may_end_in_totals for table in tables.values())
        self.other_names = self.parts[0].table.other_names
        for file, table in tables.items():
            table.on_skip = partial(self.skip_in, file.path.name)
            self.skip_in(file.path.name, table.skipped_lines)

    def skip_in(self, file: str, lines: dict[int, str]) -> None:
        for line, text in lines.items():
            earlier = f"{self.skipped_lines[line]}; " if line in self.skipped_lines else ""
            self.skipped_lines[line] = f"{earlier}{file}: {text}"
            if self.on_skip:
                self.on_skip({line: f"{file}: {text}"})

    def choose(self, texts: Sequence[int], label: int | None, id: int | None, *, keeps_totals: bool) -> None:
        super().choose(texts, label, id, keeps_totals=keeps_totals)
        keys = list(self.columns)
        for part in self.parts:
            own = list(part.keys(part.table.names))
            places: dict[int | None, int] = {p: own.index(key) for p, key in enumerate(keys) if key in own}
            if lacking := [p for p in (*texts, label, id) if p is not None and p not in places]:
                raise ValueError(
                    f'{part.name} has no column "{self.names[lacking[0]]}", as other files do. Its columns are: '
                    f"{listing(part.table.names)}. Rename the column, or leave that file out."
                )
            own_texts = [places[p] for p in texts if places[p] < len(part.table.names)]
            part.table.choose(own_texts, places.get(label), places.get(id), keeps_totals=keeps_totals)

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        wanted = [list(self.columns)[place] for place in places]
        for part in self.parts:
            own = list(part.keys(part.table.names))[: len(part.table.names)]
            held = [key for key in own if key in wanted] or own[:1]  # any column gives the number of rows
            for batch in part.table.batches(list(map(own.index, held))):
                yield part.arranged(batch, held, wanted)

    def rows(self, *, typed: bool) -> Rows:
        types = self.number_types() if typed else {}
        rows = [
            table.rows_as(types[table]) if isinstance(table, Delimited) and typed else table.rows(typed=typed)
            for _, table, _ in self.parts
        ]
        keys = [part.keys(own.names) for part, own in zip(self.parts, rows, strict=True)]
        columns = union(keys)
        batches = (
            part.arranged(batch, list(held), columns)
            for part, held, own in zip(self.parts, keys, rows, strict=True)
            for batch in own.batches
        )
        return Rows(list(columns.values()), batches, rows[0].metadata)

    def number_types(self) -> dict[Table, list[list[Any]]]:
        """Those of each CSV file that fit its columns in all the others too."""
        keys = {
            part.table: list(part.keys(part.table.names))[: len(part.table.names)]
            for part in self.parts
            if isinstance(part.table, Delimited)
        }
        common: dict[Key, list[Any]] = {}
        for table, own in keys.items():
            for key, kinds in zip(own, table.number_types(), strict=True):
                common[key] = [kind for kind in common.get(key, kinds) if kind in kinds]
        return {table: [common[key] for key in own] for table, own in keys.items()}


def union(keys: Iterable[dict[Key, str]]) -> dict[Key, str]:
    """Every column once, as it is first spelled."""
    columns: dict[Key, str] = {}
    for names in keys:
        columns |= {key: name for key, name in names.items() if key not in columns}
    return columns


def partition(file: InputFile, root: Path) -> dict[str, Any]:
    """The columns that Spark, Arrow and DuckDB take out of a table, and write as folders such as "year=2024"."""
    folders = file.path.parent.parts[len(root.absolute().parts) :]
    pairs = [map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder]
    return {name: partition_value(value) for name, value in pairs}


def partition_value(text: str) -> int | str | None:
    if text == "__HIVE_DEFAULT_PARTITION__":
        return None
    return int(text) if text.isdecimal() and str(int(text)) == text else text


def is_code_page(encoding: str) -> tuple[bool, bool]:
    """Ranks encodings, so that the one which is most worth a mention is the largest."""
    return bool(encoding), not encoding.startswith("utf")
