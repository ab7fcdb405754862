"""Finding the header of a table, a column by its name, and the column that holds prose."""

import difflib
import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from typing import Any

from termspace.files.table import Table, to_list
from termspace.text.languages.scripts import UNSPACED_LETTER

Rows = Sequence[Sequence[str]]

SAMPLE_ROWS = 200
LONGEST_NAME = 1000
LONG_PHRASE = 6  # words
ASKS = re.compile("[?¿？؟]|[:：]$")
DIGITS = re.compile(r"\d+")


def fold(name: str) -> str:
    """A name as people compare it: whatever its case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


def listing(names: Sequence[str], most: int = 30) -> str:
    shown = [" ".join(name.split()) for name in names[:most]]
    shown = [name if len(name) <= 80 else name[:79] + "…" for name in shown]
    return ", ".join(shown) + (f" and {len(names) - most} more" if len(names) > most else "")


def numbered(names: Sequence[str]) -> list[str]:
    """Trim the names, and call a column that has none by its place."""
    return [name.strip() or f"column {place}" for place, name in enumerate(names, 1)]


def find_column(names: Sequence[str], wanted: str, file: str) -> int:
    """The place of the column with this name. "column 3" is the third, whatever its name."""
    folded = [fold(name) for name in names]
    for candidates, name in ((names, wanted), (folded, fold(wanted)), (numbered([""] * len(names)), wanted)):
        places = [place for place, candidate in enumerate(candidates) if candidate == name]
        if len(places) == 1:
            return places[0]
        if places:
            choices = " or ".join(f'"column {place + 1}"' for place in places)
            raise ValueError(f'{file} has {len(places)} columns named "{wanted}". Ask for {choices}.')
    close = difflib.get_close_matches(fold(wanted), folded, 1)
    hint = f' Did you mean "{names[folded.index(close[0])]}"?' if close else ""
    raise ValueError(f'{file} has no column "{wanted}". Its columns are: {listing(names)}.{hint}')


def find_header(rows: Rows, wanted: str | None) -> tuple[int, list[str]]:
    """The row at which the data starts, and the cells of the header above it (blank if there is none)."""
    top = first_full_row(rows)
    if any(row[0].startswith('{"ImportId"') for row in rows[top + 2 : top + 3]):
        return top + 3, list(rows[top])  # Qualtrics puts its questions and its own ids below the names
    if wanted is not None:
        filled = [place for place, row in enumerate(rows) if filled_cells(row)]
        naming = [place for place, row in enumerate(rows) if fold(wanted) in map(fold, row)]
        # A word that many rows hold is a value, such as the "text" of a column of message types.
        if top in naming or (len(naming) == 1 and bisect(filled, naming[0]) <= bisect(filled, top) + 9):
            place = top if top in naming else naming[0]
            return place + 1, list(rows[place])
    if is_data(rows[top], rows[top + 1 :]):
        return top, [""] * len(rows[top])
    return top + 1, list(rows[top])


def filled_cells(row: Sequence[str]) -> set[int]:
    return {place for place, cell in enumerate(row) if cell.strip()}


def first_full_row(rows: Rows) -> int:
    """Skip titles and notes: the header is the first row with a cell over every column that is in use."""
    filled = [filled_cells(row) for row in rows]
    used = [cells for cells in filled if cells]
    if not used:
        return 0
    wide = [cells for cells in used if len(cells) > 1]
    if len(wide) > 1:
        uses = Counter(place for cells in wide for place in cells)
        busy = {place for place, count in uses.items() if 2 * count > len(wide)}
        places = [place for place, cells in enumerate(filled[:-1]) if cells]
        last = used.index(wide[0]) + 20  # further down, a full row is only a full answer
        for place in places[:last]:
            cells, below = filled[place], rows[place + 1]
            # pandas and R leave the name of the index out.
            is_indexed = 0 not in cells and bool(below) and (len(cells) > 1 or below[0].strip().isdigit())
            named = cells | {0} if is_indexed else cells
            if len(named) > 1 and named >= busy:
                return place
    return filled.index(used[0])


def is_data(row: Sequence[str], below: Rows) -> bool:
    """Whether a first row is plainly no header. Length says little: a header may be a whole question."""
    cells = {place: row[place].strip() for place in sorted(filled_cells(row))}
    if any(len(cell) > LONGEST_NAME for cell in cells.values()):
        return True
    if len(cells) == 1:
        ((place, cell),) = cells.items()
        return is_answer(cell, [other[place] for other in below[:5] if len(other) > place])
    if 0 not in cells or all(map(str.isdigit, cells.values())):  # as pandas names columns
        return False
    below = [other for other in below if len(other) == len(row) and other != row]
    # Ids, ratings and dates have a shape, which the name of their column does not share.
    shapes = {place: shape for place in cells if (shape := usual_shape([other[place] for other in below]))}
    fitting = {place for place, shape in shapes.items() if DIGITS.sub("0", cells[place]) == shape}
    repeats = any(other[place].strip() == cell for other in below for place, cell in cells.items())
    # A year may name a column of small numbers.
    is_as_long = all(any(len(other[p].strip()) >= len(cells[p]) for other in below) for p in fitting)
    is_like_the_rest = repeats or (bool(shapes) and len(fitting) == len(shapes) and is_as_long)
    return 0 in fitting or (is_like_the_rest and any(map(is_phrase, cells.values())))


def is_answer(cell: str, below: list[str]) -> bool:
    """Whether the first cell of a lone column is a sentence, and not a name, a title or a question."""
    if cell.endswith((".", "!", "。", "！")):
        return is_phrase(cell)
    return (
        word_count(cell) >= LONG_PHRASE
        and not ASKS.search(cell)
        and not (below and may_be_title(cell, below))
    )


def usual_shape(cells: Sequence[str]) -> str | None:
    """What most cells come to when each number in them is made 0, if they hold any."""
    shapes = Counter(DIGITS.sub("0", cell.strip()) for cell in cells if cell.strip())
    return next(
        (shape for shape, count in shapes.items() if "0" in shape and 2 * count > shapes.total()), None
    )


def find_prose(table: Table, taken: Sequence[int | None], file: str) -> int:
    """The only column of prose, judged by the first batch."""
    places = [place for place in range(len(table.names)) if place not in taken]
    batch = next((batch for batch in table.batches(places) if len(batch[0])), None) if places else None
    if batch and len(table.names) == 1 and may_be_title(table.names[0], to_list(batch[0][:5])):
        raise ValueError(
            f'{file} starts with "{table.names[0]}", which may be a title or the name of its column. '
            "Give the column's name with text= or --text."
        )
    if len(places) == 1:
        return places[0]
    if batch is None:
        raise ValueError(f"{file} has no texts: only the names {listing(table.names)}.")
    grades = [prose_grade(to_list(column[:5000])) for column in batch]
    best = [place for place, grade in zip(places, grades, strict=True) if grade == max(grades)]
    if max(grades) and len(best) == 1:
        return best[0]
    found = "several columns that could hold the texts" if max(grades) else "no column of prose among"
    names = listing([table.names[place] for place in best])
    raise ValueError(f"{file} has {found}: {names}. Name one with text= or --text.")


def may_be_title(name: str, below: list[Any]) -> bool:
    """In one column, a title, a gap and a header look just like a header, a blank answer and a short one."""
    cells = [str(cell or "").strip() for cell in below]
    is_header_next = not cells[0] and word_count(next(filter(None, cells), "")) in (1, 2)
    return name.startswith(("# ", "```")) or (is_header_next and " " in name and "?" not in name)


def prose_grade(values: list[Any]) -> int:
    """3 for varied phrases, 2 for a few repeated ones (as on a rating scale), 1 for varied words, else 0."""
    texts = [value[:200] for value in values if isinstance(value, str) and value.strip()]
    texts = texts[:: len(texts) // SAMPLE_ROWS + 1]
    phrases = [text for text in texts if is_phrase(text)]
    if 5 * len(phrases) > len(texts):
        return 3 if is_varied(phrases) else 2
    words = [text for text in texts if word_count(text)]
    return int(2 * len(words) > len(texts) and is_varied(words))


def is_varied(texts: list[str]) -> bool:
    return len(set(texts)) > min(12, len(texts) / 2)


def is_phrase(text: str) -> bool:
    return word_count(text) >= 3


def word_count(text: str) -> int:
    words = sum(any(map(str.isalpha, word)) and not any(map(str.isdigit, word)) for word in text.split())
    return words + len(UNSPACED_LETTER.findall(text)) // 2
