"""Labels as people type them into cells, such as "Precio; Envío"."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

#: Stands for cells that a program wrote as lists, such as "['a', 'b']".
BRACKETS = "[]"
#: The first group hardly ever stands inside a label. The second also does, as in "N/A" or "4,5".
PLAIN_SEPARATORS, DOUBTFUL_SEPARATORS = (BRACKETS, ";", "|", "\n", "；"), (",", "/", "+", "、", "，", "،")
_NUMPY_GAP = re.compile(r"(?<=['\d])\s+(?=['\d])")


def as_text(label: Any) -> str:
    """A rating of 4.5 or a date names a class too, and a workbook's 5.0 is the "5" of a CSV."""
    if isinstance(label, list):
        raise ValueError(
            f"A text has the list of labels {label!r:.60}, and only a classifier takes several. "
            "Choose a column with one label for each text."
        )
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def split_cell(cell: str, separator: str) -> list[str]:
    """The labels of a cell, each once."""
    parts = _bracketed(cell) if separator == BRACKETS else cell.split(separator)
    return list(dict.fromkeys(filter(None, map(str.strip, [cell] if parts is None else parts))))


def find_separator(cells: Iterable[Any]) -> tuple[str, str] | None:
    """The separator of cells that plainly hold lists of labels, with one such cell.

    They do if the parts of the cells that it splits mostly occur in other cells too. The parts of "Sales/Refund",
    "Sales/Upgrade" and "Price, too high" do not.
    """
    distinct = [cell for cell in dict.fromkeys(cells) if isinstance(cell, str)]
    if distinct and all(_bracketed(cell) is not None for cell in distinct):
        return BRACKETS, max(distinct, key=len)
    for separator in (*PLAIN_SEPARATORS[1:], *DOUBTFUL_SEPARATORS):
        split = {cell: split_cell(cell, separator) for cell in distinct if separator in cell}
        uses = Counter(part for cell in distinct for part in split.get(cell, [cell])) if split else Counter()
        # Where the separator is hardly ever part of a label, one part that is a label by itself is enough.
        alone = set(distinct) if separator in PLAIN_SEPARATORS else set()
        joined = {cell: parts for cell, parts in split.items() if len(parts) > 1}
        lists = [
            cell
            for cell, parts in joined.items()
            if all(uses[part] > 1 for part in parts) or not alone.isdisjoint(parts)
        ]
        are_paths = separator in DOUBTFUL_SEPARATORS and _are_paths(joined.values(), set(distinct))
        if lists and 2 * len(lists) >= len(joined) and not (are_paths or _are_decimals(joined)):
            return separator, lists[0]
    return None


def _bracketed(cell: str) -> list[str] | None:
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            items = ast.literal_eval(cell if "," in cell else _NUMPY_GAP.sub(",", cell))
            return list(map(str, items)) if all(isinstance(item, str | int) for item in items) else None
    return None


def _are_paths(cells: Iterable[list[str]], whole: set[str]) -> bool:
    """As "Sales/Refund" and "Support/Refund": what follows the first part never leads, nor stands alone."""
    leading, following = set(whole), set()
    for first, *rest in cells:
        leading.add(first)
        following.update(rest)
    return leading.isdisjoint(following)


def _are_decimals(cells: Iterable[str]) -> bool:
    """Ratings in halves, with a decimal comma."""
    return all(re.fullmatch(r"\d+,[05]", cell) for cell in cells)
