"""Finding a column by its name, and the column that holds prose."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from termspace.files.table import Table, to_list
from termspace.support.errors import Option, OptionError
from termspace.support.shortening import shortened
from termspace.text.languages.scripts import UNSPACED_LETTER

GRADED_TEXTS = 200
SHORTEST_STUMP = 4  # bytes: "resp" may stand for "respuesta", but "id" does not for "idioma"
LETTER, DIGITS = re.compile(r"[^\W\d_]"), re.compile(r"\d+")


def fold(name: str) -> str:
    """A name as people compare it: whatever its case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


def listing(names: Sequence[str], most: int = 30) -> str:
    shown = [shortened(name, 80) for name in names[:most]]
    return ", ".join(shown) + (f" and {len(names) - most} more" if len(names) > most else "")


def numbered(names: Sequence[str]) -> list[str]:
    """Trim the names, and call a column that has none by its place."""
    return [name.strip() or f"column {place}" for place, name in enumerate(names, 1)]


def distinct_names(
    names: Iterable[str], taken: Iterable[str] = (), key: Callable[[str], str] = fold
) -> list[str]:
    """The names, with "_2", "_3" and so on after any that is `taken` or came before."""
    names = list(names)
    used, wished, distinct = set(map(key, taken)), set(map(key, names)), []
    for name in names:
        free, number = name, 1
        while key(free) in used or (number > 1 and key(free) in wished):
            free = f"{name}_{(number := number + 1)}"
        used.add(key(free))
        distinct.append(free)
    return distinct


def matching_columns(table: Table, wanted: str) -> list[int]:
    """The places that fit best: by the name, by "column 3", by its first words, or by any beginning."""
    rows = [[fold(name) for name in row] for row in (table.names, *table.other_names)]
    start = re.escape(fold(wanted))
    tests = [([table.names], re.escape(wanted) + r"\Z"), (rows, start + r"\Z")]
    tests.append(([numbered([""] * len(table.names))], start + r"\Z"))
    if start:  # "P1" begins "P1. Why?" sooner than "P1.2", "P1_other" or "P1a", and never "P10"
        tests += [(rows, rf"\W*{start}(?!\w|[.-]\d)"), (rows, rf"\W*{start}(?![^\W_])")]
        if wanted[-1].isdigit() or len(wanted.encode(errors="replace")) >= SHORTEST_STUMP:
            tests.append((rows, rf"\W*{start}(?!(?<=\d)\d)"))
    for candidates, pattern in tests:
        for names in candidates:
            if places := [place for place, name in enumerate(names) if re.match(pattern, name)]:
                return places
    return []


def find_column(table: Table, wanted: str, file: str) -> int:
    names, places = table.names, matching_columns(table, wanted)
    if len(places) == 1:
        return places[0]
    folded = [fold(name) for name in names]
    if len({folded[place] for place in places}) > 1:
        choices = listing([names[place] for place in places])
        raise ValueError(
            f'{file} has {len(places)} columns that begin with "{wanted}": {choices}. Give more of the name.'
        )
    if places:
        choices = " or ".join(f'"column {place + 1}"' for place in places)
        raise ValueError(f'{file} has {len(places)} columns named "{wanted}". Ask for {choices}.')
    close = difflib.get_close_matches(fold(wanted), folded, 1)
    hint = f' Did you mean "{names[folded.index(close[0])]}"?' if close else ""
    raise ValueError(f'{file} has no column "{wanted}". Its columns are: {listing(names)}.{hint}')


def find_prose(table: Table, taken: Sequence[int | None], file: str) -> int:
    """The only column of prose, judged by the first batch."""
    places = [place for place in range(len(table.names)) if place not in taken]
    batch = next((batch for batch in table.batches(places) if len(batch[0])), None) if places else None
    if batch and len(table.names) == 1 and may_be_title(table.names[0], to_list(batch[0][:5])):
        cause = f'{file} starts with "{table.names[0]}", which may be a title or the name of its column.'
        raise OptionError(f"{cause} Give the column's name with the option ", Option("text"), ".")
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
    raise OptionError(f"{file} has {found}: {names}. Name one with the option ", Option("text"), ".")


def may_be_title(name: str, below: list[Any]) -> bool:
    """In one column, a title, a gap and a header look just like a header, a blank answer and a short one."""
    cells = [str(cell or "").strip() for cell in below] or [""]
    is_header_next = not cells[0] and word_count(next(filter(None, cells), "")) in (1, 2)
    return name.startswith(("# ", "```")) or (is_header_next and " " in name and "?" not in name)


def prose_grade(values: list[Any]) -> int:
    """3 for varied phrases, 2 for a few repeated ones (as on a rating scale), 1 for varied words, else 0."""
    texts = [value[:200] for value in values if isinstance(value, str) and value.strip()]
    texts = texts[:: len(texts) // GRADED_TEXTS + 1]
    phrases = [text for text in texts if is_phrase(text)]
    if 5 * len(phrases) > len(texts):
        return 3 if is_varied(phrases) else 2
    words = [text for text in texts if word_count(text)]
    return int(2 * len(words) > len(texts) and is_varied(words))


def is_varied(texts: list[str]) -> bool:
    return len(set(texts)) > min(12, len(texts) / 2)


def is_phrase(text: str) -> bool:
    return word_count(text[:200], 3) >= 3


def word_count(text: str, enough: int = 10) -> int:
    """Words with letters and no digits, up to `enough`. Two letters of a script with no spaces are a word."""
    words = (w for w in text.split() if w.isalpha() or (LETTER.search(w) and not DIGITS.search(w)))
    count = len(list(islice(words, enough)))
    return count if count == enough or text.isascii() else count + len(UNSPACED_LETTER.findall(text)) // 2
