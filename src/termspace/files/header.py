"""Finding where a table's names end and its data begins.

A row is left out of the data only on evidence, and never below a row that is plainly data. The evidence comes
from comparing it with the rows under it: ids, ratings and dates have a shape, which their name does not share.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from termspace.files.columns import DIGITS, LETTER, fold, is_phrase, may_be_title, word_count
from termspace.support.errors import Option, OptionError

SAMPLE_ROWS, TOP_ROWS, COMPARED_ROWS = 200, 30, 50
LONGEST_NAME = 300
LONG_PHRASE = 6  # words
PROSE = "prose"
ASKS = re.compile("[?¿？؟]|[:：]$")
YEAR = re.compile(r"(19|20)\d\d")
QUESTION_CODE = re.compile(r"[A-Za-z]{1,3}\d[\w.]*")
#: What Qualtrics and SurveyMonkey write under the names.
EXPORT_MARK = re.compile(r"\{.ImportId.:.*|Open-Ended Response")
# What the name of a lone column looks like: "Q1. Why", "open_end", a question, or a word for what it holds.
MANY_ROWS = 20
IDENTIFIER = re.compile(r"[A-Z]{1,3}\d{1,3}[a-z]?([.:)_-].*)?|[^\W_]+(_[^\W_]+)+|[A-Z]?[a-z]+([A-Z][a-z]+)+")
ONE_QUESTION = re.compile(r"(\d+[.)] ?)?[^.!?@#。！？]*([?？؟]( ?\(.*\))?|[:：])")
#: A questionnaire does not open with a dash or a "but", and does not speak of itself in the singular.
CHATS = re.compile(
    r"^[—–-]|^¿?(?i:but|pero|но|isn.t|aren.t|don.t)\b|\b(I|(?i:me|my|mis?|yo|я|мне|меня|мо[йяиёе]))\b|我(?!们)"
)
FEW_WORDS = re.compile(r"[\w'’()/-]{1,20}( [\w'’()/-]+){0,4}")
NAMES_TEXTS = re.compile(
    r"\b((text[oe]?|te[kx]st|[ck]omm?ent(a(r|ri[oi]?|ire)|ário|[oi])?|review|answer|response|feedback|message"
    r"|opini([oó]n|ão|one)|suggestion|sugerencia|respuesta|resposta|réponse|antwort|reseña|mensaje|tweet|tuit"
    r"|content|contenido|descrip[ct]i[oó]n|observaci[oó]n|sentence|title|título|name|nombre|verbatim|avis"
    r"|yorum)(e?s|e|en)?|текст\w?|отзыв\w?|ответ\w?|комментари\w|(ال)?(نص|تعليق))\b"
    r"|(文本|内容|评论|评价|意见|回答|本文|コメント|テキスト|리뷰|내용|의견)$",
    re.IGNORECASE,
)
DECLINES = re.compile(r"(no|sin|ningún|ninguna?|sem|sans|pas|aucune?|keine?|нет|без)\b|[无没]", re.IGNORECASE)


@dataclass(frozen=True)
class HeaderHints:
    """What the user said: the folded names of the columns asked for, and `read`'s `header`."""

    names: frozenset[str]
    line: int | None


@dataclass(frozen=True)
class Header:
    rows: list[list[str]]  # of names, such as codes and then questions; none if the table has no header
    lines_above_data: int
    skipped_lines: dict[int, str]
    is_named: bool = False  # it has a column that was asked for
    is_over_numbers: bool = False

    @property
    def names(self) -> list[str]:
        columns = zip_longest(*self.rows, fillvalue="")
        return [next(filter(str.strip, cells), "") for cells in columns]


class TopRow:
    """A row near the top of a table, and how it compares with the rows below it."""

    def __init__(self, rows: Sequence[list[str]], place: int, wanted: frozenset[str]) -> None:
        self.place, self.row = place, rows[place]
        self.cells = cells = {column: cell.strip() for column, cell in enumerate(self.row) if cell.strip()}
        self.follows_gap = place > 0 and not is_filled(rows[place - 1])
        self.alike: set[int] = set()  # columns of numbers, in which this row has such a number
        self.unlike: set[int] = set()  # and those in which it has something else
        self.prose = 0  # in the columns of prose: its phrases, less its other cells
        self.repeats = self.is_named = self.has_sentence = False
        below = rows[place + 1 : place + 1 + COMPARED_ROWS]
        next_rows = below[:5]
        is_among_lower_case = len(cells) > 1 and all(cell[0].islower() for cell in cells.values())
        # Files that were joined repeat their header, so a copy of this row counts only if it looks like an answer.
        counts_copies = any(map(is_phrase, self.row)) and wanted.isdisjoint(map(fold, self.row))
        below = [other for other in below if is_filled(other) and (counts_copies or other != self.row)]
        for column, cell in cells.items():
            others = [other[column].strip() if column < len(other) else "" for other in below]
            usual = usual_shape(others)
            if usual == PROSE:
                self.prose += 1 if is_phrase(cell) and not ASKS.search(cell) else -1
            elif usual and 4 * sum(map(bool, others)) >= len(below):  # a few stray numbers show nothing
                is_year = (
                    column > 0 and YEAR.fullmatch(cell) and max(map(len, others)) < 4
                )  # it may be a name
                is_number = shape(cell) == usual or (DIGITS.search(cell) and not LETTER.search(cell))
                (self.alike if is_number and not is_year else self.unlike).add(column)
            self.repeats |= cell in others
            # A word that other rows hold too is a value, such as the "text" of a column of message types.
            self.is_named |= fold(cell) in wanted and (cell not in others or place == 0)
            next_cells = [row[column] for row in next_rows if column < len(row)]
            self.has_sentence |= is_sentence(cell, next_cells, is_among_lower_case)

    @property
    def is_note(self) -> bool:
        """A title, or a line such as "Exported:,2024-05-01"."""
        return len(self.cells) == 1 or self.row[0].strip().endswith(":")

    @property
    def is_data(self) -> bool:
        names = self.row[0 not in self.cells :]
        if self.is_named or names == [str(n) for n in range(len(names))]:
            return False  # pandas numbers the columns that have no names
        alike = len(self.alike) + self.repeats
        return 0 in self.alike or alike > len(self.unlike) or (self.has_sentence and not self.unlike)

    def outranks(self, above: "TopRow", has_passed_prose: bool) -> bool:
        """Whether this is the header, and what is `above` only a title."""
        if self.is_named < above.is_named or (not self.is_named and (self.alike or self.repeats)):
            return False
        is_fuller = len(self.cells) > len(above.cells)
        if above.unlike and not above.is_note and self.prose > 0 and not self.is_named:
            return False  # an answer with words among its numbers, under names
        if (self.unlike and len(self.cells) > 1) or (self.is_named and self.follows_gap):
            return is_fuller or (not above.is_named and (self.follows_gap or above.is_note))
        if self.is_named:
            return is_fuller or (above.is_note and not above.is_named and not has_passed_prose)
        return is_fuller and not has_passed_prose and self.follows_gap + above.is_note + (self.prose <= 0) > 1

    def continues(self, above: "TopRow") -> bool:
        """Whether this is a second row of names, as questions are under their codes."""
        pairs = [(one.strip(), other.strip()) for one, other in zip(above.row, self.row, strict=False)]
        pairs += [pair[::-1] for pair in pairs]
        asked = sum(bool(QUESTION_CODE.fullmatch(code) and ASKS.search(question)) for code, question in pairs)
        names = len({self.cells[column] for column in self.unlike})  # "N/A" three times is no row of names
        is_certain = (self.is_named and (names or not above.is_named)) or names + 2 * asked >= 3
        return bool(is_certain) and not (self.alike or self.repeats)


def find_header(rows: Sequence[list[str]], lines: Sequence[int], hints: HeaderHints) -> Header:
    """The header among the first `rows` of a table. `lines` has the line that each starts on, and one more."""
    filled = [place for place, row in enumerate(rows) if is_filled(row)]
    if not filled or hints.line is False:
        return Header([], 0, {})
    if hints.line is None:
        top, is_header = guess_header(rows, filled, hints.names)
        if is_header and hints.names <= {"column 1"} and not any(is_filled(row[1:]) for row in rows):
            is_header = bool(top.unlike) or is_lone_name(top.row[0], [r[0] for r in rows[top.place + 1 :]])
    elif places := [place for place in filled if hints.line is True or lines[place] == hints.line]:
        top, is_header = TopRow(rows, places[0], hints.names), True
    else:
        raise OptionError(Option("header", hints.line), " is a line on which no row of names starts.")
    end = top.place + is_header
    if is_header:
        marked = [place for place in filled if end <= place <= end + 1 and is_marked(rows[place])]
        if marked:
            end = marked[0] + 1
        elif hints.line is None and end in filled:
            end += TopRow(rows, end, hints.names).continues(top)
    skipped = {lines[p]: joined(rows[p]) for p in filled if p < end and p != top.place}
    names = list(rows[top.place : end])
    is_named = any(fold(name) in hints.names for row in names for name in row)
    return Header(names, lines[end] - 1, skipped, is_named, is_header and bool(top.unlike))


def guess_header(rows: Sequence[list[str]], filled: list[int], wanted: frozenset[str]) -> tuple[TopRow, bool]:
    """The first row of the table, and whether it holds names."""
    top = TopRow(rows, filled[0], wanted)
    has_passed_prose = False
    for place in filled[1:TOP_ROWS]:
        if is_marked(rows[place]) or (top.is_data and not top.is_note):
            break
        if has_passed_prose and len(rows[place]) == 1 and fold(rows[place][0]) not in wanted:
            continue  # one more line of prose changes nothing
        row = TopRow(rows, place, wanted)
        if row.is_data and not row.is_note:
            # A lone cell that is like nothing under it is the title of a table with no header.
            is_title = len(top.row) == 1 and not (top.is_named or top.is_data or top.prose > 0)
            return (row, False) if is_title and place == filled[1] else (top, not top.is_data)
        if row.outranks(top, has_passed_prose):
            top = row
        else:
            has_passed_prose |= row.prose > 0
    return top, not top.is_data


def is_lone_name(cell: str, below: list[str]) -> bool:
    """A single column has no neighbours to tell by, so its first cell is a text unless it looks like a name."""
    cell, texts = cell.strip(), [text.strip() for text in below if text.strip()]
    if not texts or may_be_title(cell, below[:5]) or is_marked(texts[:1]) or IDENTIFIER.fullmatch(cell):
        return True
    if ONE_QUESTION.fullmatch(cell):
        asked = sum(bool(ONE_QUESTION.fullmatch(text)) for text in texts)
        asking = sum(bool(ASKS.search(text)) for text in texts)
        return not (cell[0].islower() or CHATS.search(cell)) and max(100 * asked, 20 * asking) <= len(texts)
    if FEW_WORDS.fullmatch(cell) and NAMES_TEXTS.search(cell) and not DECLINES.match(cell):
        return True
    # One word, of a kind that no row below is. Only many rows can show that of a word such as "Excellent".
    words = (text for text in texts if len(text.split()) == 1)
    is_unlike = cell.isalpha() and word_count(cell) == 1 and all(w.islower() != cell.islower() for w in words)
    return is_unlike and (cell.islower() or len(texts) >= MANY_ROWS)


def is_plain_name(name: str) -> bool:
    return bool(NAMES_TEXTS.fullmatch(name) or IDENTIFIER.fullmatch(name))


def is_filled(row: Sequence[str]) -> bool:
    return any(map(str.strip, row))


def is_marked(row: Sequence[str]) -> bool:
    has_mark = any(map(EXPORT_MARK.fullmatch, row)) or (not row[0] and "Response" in row)
    return has_mark and not any(map(str.isdigit, row))


def joined(row: Sequence[str]) -> str:
    return ", ".join(filter(None, map(str.strip, row)))


def shape(cell: str) -> str:
    return PROSE if is_phrase(cell) else DIGITS.sub("0", cell)


def usual_shape(cells: Sequence[str]) -> str | None:
    """PROSE, or what most cells come to when each number in them is made 0, if they hold any."""
    shapes = Counter(map(shape, filter(None, cells)))
    usual = (shape for shape, count in shapes.items() if 2 * count > shapes.total())
    return next((shape for shape in usual if shape == PROSE or "0" in shape), None)


def is_sentence(cell: str, below: list[str], is_among_lower_case: bool) -> bool:
    """Whether a cell is an answer, and not a name, a title, or a question over what answers it."""
    if len(cell) > LONGEST_NAME:
        return True
    asks = ASKS.search(cell) and 2 * sum(bool(ASKS.search(other)) for other in below) <= len(below)
    if cell.endswith((".", "!", "。", "！")) or (cell[0].islower() and not (asks or is_among_lower_case)):
        return is_phrase(cell)
    return word_count(cell) >= LONG_PHRASE and not asks and not may_be_title(cell, below)
