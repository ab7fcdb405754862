"""Keeping a spreadsheet from running the texts of a CSV file as formulas, in a way that can be undone.

An apostrophe goes before each sign that could start a cell. A spreadsheet that splits at another separator
than ours also ignores our quotes, so a cell could start after any separator or line break inside a text.
"""

from typing import Any

import pyarrow.compute as pc

SIGN = "'*[-+=@－＋＝＠]"  # apostrophes that were there already get one more, so that one can always be taken off
PADDING = '[ "\v\f\u00a0\u3000]*'
CELL_START = {",": f"((?:^|[;\t\r\n]){PADDING})", "\t": f"((?:^|[,;\t\r\n]){PADDING})"}
SIGNED_NUMBER = r"[-+][$€£]?[0-9]+([.,][0-9]+)*( ?[%€])?"
#: Ids and labels such as "+52 (55) 0", "-x7", "@ana" and "+/-".
CALLS_NOTHING = r"[-+@][\pL\pN_ .-]*|[-+][\d ().-]*|[-+/]+"


def escaped(column: Any, separator: str, *, is_prose: bool) -> Any:
    formula = f"{CELL_START[separator]}({SIGN})"
    suspect = pc.and_kleene(pc.match_substring_regex(column, formula), column.is_valid())
    if not suspect.true_count:
        return column
    cells = column.filter(suspect)  # replacing is far slower than matching
    harmless = SIGNED_NUMBER if is_prose else f"{SIGNED_NUMBER}|{CALLS_NOTHING}"
    is_harmless = pc.match_substring_regex(cells, f"^(?:{harmless})$")
    guarded = pc.if_else(is_harmless, cells, pc.replace_substring_regex(cells, formula, r"\1'\2"))
    return pc.replace_with_mask(column, suspect, guarded)


def unescaped(column: Any, separator: str) -> Any:
    return pc.replace_substring_regex(column, f"{CELL_START[separator]}'({SIGN})", r"\1\2")
