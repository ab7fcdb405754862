"""Keeping a spreadsheet from running the texts of a CSV file as formulas, in a way that can be undone.

An apostrophe goes before each sign that could start a cell. A spreadsheet that splits at another separator
than ours also ignores our quotes, so a cell could start after any separator or line break inside a text.
"""

import re
from typing import Any

import pyarrow.compute as pc

SIGN = "'*[-+=@－＋＝＠]"  # apostrophes that were there already get one more, so that one can always be taken off
PADDING = '[ "\v\f\u00a0\u3000]*'
CELL_START = {",": f"((?:^|[;\t\r\n]){PADDING})", "\t": f"((?:^|[,;\t\r\n]){PADDING})"}
FORMULA_START = {separator: re.compile(f"{start}({SIGN})") for separator, start in CELL_START.items()}
SIGNED_NUMBER = re.compile(r"[-+][0-9]+([.,][0-9]+)?")
#: Ids and labels such as "+52 (55) 0", "-x7", "@ana" and "+/-".
CALLS_NOTHING = re.compile(r"[-+@][\w .-]*|[-+][\d ().-]*|[-+/]+")


def escaped(cell: Any, separator: str, *, is_prose: bool) -> Any:
    if not isinstance(cell, str) or SIGNED_NUMBER.fullmatch(cell):
        return cell
    if not is_prose and CALLS_NOTHING.fullmatch(cell):
        return cell
    return FORMULA_START[separator].sub(r"\1'\2", cell)


def unescaped(column: Any, separator: str) -> Any:
    return pc.replace_substring_regex(column, f"{CELL_START[separator]}'({SIGN})", r"\1\2")
