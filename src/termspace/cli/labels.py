"""The labels that a classifier learns from or is scored on: one or a list for each text, or None."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

import termspace as ts
from termspace.cli import texts
from termspace.cli.terminal import note
from termspace.support.label_cells import BRACKETS, PLAIN_SEPARATORS, as_text, find_separator, split_cell
from termspace.support.shortening import shortened


def add_separator(parser: ArgumentParser) -> None:
    help = "what stands between several labels in a cell, such as ';', or none (default: detected)"
    parser.add_argument("--label-separator", metavar="MARK", help=help)


def read(corpus: ts.Corpus, args: Namespace) -> list[Any]:
    """Labels stay whole numbers if all are; else they are text."""
    cells = texts.label_cells(corpus)
    if separator := _separator(cells, args.label_separator):
        return texts.unified(
            [
                c if c is None else in_text(c) if type(c) is list else split_cell(as_text(c), separator)
                for c in cells
            ]
        )
    items = (item for cell in cells if cell is not None for item in (cell if type(cell) is list else [cell]))
    return cells if set(map(type, items)) == {int} else list(map(in_text, cells))


def spelled_as(classes: list[Any], cells: list[Any]) -> list[Any]:
    """The labels of another file in the spelling of a classifier's `classes`: its "centro" is their "Centro"."""
    from termspace.files.labels import label_key

    known = {label_key(name): name for name in classes if isinstance(name, str)}
    typed = {item for cell in cells for item in (cell if type(cell) is list else [cell]) if type(item) is str}
    changed = {item: known[key] for item in sorted(typed - {*classes}) if (key := label_key(item)) in known}
    texts.note_merged({name: [item] for item, name in changed.items()})
    return [[changed.get(i, i) for i in c] if type(c) is list else changed.get(c, c) for c in cells]


def in_text(cell: Any) -> Any:
    return None if cell is None else list(map(as_text, cell)) if type(cell) is list else as_text(cell)


def joined(cells: list[Any], args: Namespace) -> list[Any]:
    """Each list as one cell, in the form that `read` takes."""
    mark = "; " if args.label_separator in (None, "none", ";", "\\n") else args.label_separator
    return [mark.join(map(str, cell)) if type(cell) is list else cell for cell in cells]


def _separator(cells: list[Any], typed: str | None) -> str | None:
    if typed == "":
        raise ValueError("--label-separator is empty. Give it a mark, such as ';', or none.")
    if typed is not None:
        return {"none": None, "\\n": "\n"}.get(typed, typed)
    if not (found := find_separator(cell for cell in cells if type(cell) is str)):
        return None
    separator, example = found[0], shortened(" ".join(found[1].split()), 60, mark="...")
    if separator not in PLAIN_SEPARATORS:
        raise ValueError(
            f'Cells such as "{example}" seem to hold several labels. Give --label-separator "{separator}" to '
            "split them, or --label-separator none to take each cell for one class."
        )
    how = "Reading them as lists" if separator == BRACKETS else f"Splitting them at {separator!r}"
    note(f'Cells such as "{example}" hold several labels. {how}; --label-separator none keeps them whole.')
    return separator
