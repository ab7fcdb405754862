"""What counts as a word, a number, an address, a tag or an emoji, in normalised text."""

from enum import IntEnum
from functools import cache

import regex

from termspace.engine.scan.lexer import UNMATCHED, Lexer, Rule
from termspace.engine.scan.patterns import Pattern, many, maybe, one_of, some
from termspace.engine.scan.rows import END, GAP, PAUSE
from termspace.text.languages.scripts import UNSPACED


class Kind(IntEnum):
    WORD = 0
    NUMBER = 1
    URL = 2
    MENTION = 3
    HASHTAG = 4
    EMOJI = 5
    PUNCTUATION = 6
    #: One character of a script that is written without spaces.
    CHARACTER = 7


_NOT_WORDS = ({*Kind} | {UNMATCHED}) - {Kind.WORD, Kind.NUMBER}
_SPELLED_OUT = "fhpstw"
_SYMBOLS = "'.,-_@#*:/+%=()"
#: The classes of characters. The first that matches wins.
_CLASSES = {
    **{letter: f"[{letter}{letter.upper()}]" for letter in _SPELLED_OUT},
    **{symbol: regex.escape(symbol) for symbol in _SYMBOLS},
    "line feed": r"\n",
    "return": r"\r",
    "blank": r"[ \t\v\f]",
    "paragraph end": r"\u2029",
    "digit": r"\p{Nd}",
    "keycap": r"\u20e3",
    "flag letter": r"\p{Regional_Indicator}",
    "skin tone": r"\p{Emoji_Modifier}",
    "emoji tag": r"[\U000e0020-\U000e007f]",
    "picture": r"(?![©®™])\p{Extended_Pictographic}",
    "zwj": r"\u200d",
    "zwnj": r"\u200c",
    "geresh": r"[\u05f3\u05f4]",
    "middle dot": "·",
    "stacker": r"[\u1039\u17d2]",  # Myanmar and Khmer: the next consonant goes under this one.
    "mark": r"[\p{M}\u0e33\u0eb3]",  # The Thai and Lao vowel AM is a letter, but part of a grapheme.
    "unspaced": rf"(?=[\p{{L}}〇])(?!\u02bc)[{UNSPACED}]",
    "letter": r"\p{L}",
    "ascii end": "[!?;]",
    "end": r"[\p{Sentence_Terminal}…；：؛\u037e]",
    "ascii symbol": "[$&~]",
    "punctuation": r"[\p{P}\p{S}\p{No}\p{Nl}]",
    "space": r"(?s:.)",
}
_CLASSIFIER = regex.compile("|".join(f"({pattern})" for pattern in _CLASSES.values()))
_NUMBERS = {name: number for number, name in enumerate(_CLASSES)}


def _classify(character: str) -> int:
    return next(_CLASSIFIER.finditer(character)).groups().index(character)


def _any(*names: str) -> Pattern:
    return one_of(*(_NUMBERS[name] for name in names))


def _text(characters: str) -> Pattern:
    return _any(characters) if len(characters) == 1 else _any(characters[0]) + _text(characters[1:])


_letter = _any("letter", *_SPELLED_OUT)
_mark = _any("mark", "stacker")
_digit = _any("digit")
_unspaced = _any("unspaced")
_word_part = _letter | _mark | _digit | _any("_")
_anything = _any(*_CLASSES)
_space = _any("line feed", "return", "blank", "paragraph end", "space")

_number = some(_digit) + many(_any(*".,") + some(_digit))
_grapheme = _unspaced + many(_mark | _any("stacker") + _unspaced)
_unspaced_run = _unspaced + many(_unspaced | _mark)

_url_end = _word_part | _any(*"/=-")
_url_part = _url_end | _any(*"'.,@#*:+%", "ascii end", "ascii symbol")
_url_group = _any("(") + many(_url_part) + _any(")") | _any(*"/=") + _unspaced_run
_url_start = (_text("http") + maybe(_any("s")) | _text("ftp")) + _text("://") | _text("www.")
_url = _url_start + many(_url_part | _url_group) + (_url_end | _url_group)
_label = some(_letter | _mark | _digit | _any("-"))
_mailbox = _word_part + many(_word_part | _any(*".+%-"))
_email = _mailbox + _any("@") + some(_label + _any(".")) + _letter + some(_letter | _mark)

# Digits alone are no name (#1, @5), and one in a spaced script ends where Chinese or Thai text goes on.
_name = many(_digit) + ((_letter | _any("_")) + many(_word_part) | _unspaced + many(_unspaced | _word_part))
_picture = _any("picture") + maybe(_any("skin tone")) + many(_any("emoji tag"))
_emoji = (
    _picture + many(_any("zwj") + _picture)
    | _any("flag letter") + maybe(_any("flag letter"))
    | _any("digit", *"#*") + _any("keycap")
    | _any("skin tone")
)
_sentence_end = _any(*".:", "ascii end", "end")
_punctuation = _any(*_SYMBOLS, "geresh", "middle dot", "ascii symbol", "punctuation")
_blank_line = (
    _any("line feed") + many(_any("blank", "return")) + _any("line feed")
    | _any("return") + many(_any("blank")) + _any("return")
    | _any("paragraph end")
)


@cache
def lexer(
    dropped: frozenset[Kind], *, phrases: bool, segmented: bool, tokenized: bool, middle_dot: bool
) -> Lexer:
    """The default rules.

    `phrases` marks where n-grams stop. If `segmented`, runs without spaces are cut into words already.
    If `tokenized`, each string is a user's token, and stays whole. Catalan words hold a `middle_dot`.
    """
    inside = _any("'", "zwj", "zwnj", "geresh", *(["middle dot"] if middle_dot else []))
    word = some(_word_part | _number | _letter + many(many(_mark) + inside + _letter))

    def mark(which: int) -> int:
        return which if phrases else 0

    def rule(pattern: Pattern, kind: Kind) -> Rule:
        return Rule(pattern, kind, keep=kind not in dropped, mark=mark(GAP) if kind in dropped else 0)

    rules = [
        rule(_emoji, Kind.EMOJI),
        rule(_number, Kind.NUMBER),
        rule(word, Kind.WORD),
        rule(_url | _email, Kind.URL),
        rule(_any("@") + _name, Kind.MENTION)._replace(not_after=(Kind.WORD, Kind.NUMBER)),
        rule(_any("#") + _name, Kind.HASHTAG),
    ]
    if tokenized:
        solid, alphanumeric = _anything - _space, _letter | _digit | _unspaced
        token = maybe(solid + many(_anything)) + alphanumeric + maybe(many(_anything) + solid)
        rules.append(rule(token, Kind.WORD))
    elif segmented:
        rules.append(rule(_unspaced_run, Kind.WORD))
    else:
        rules.append(Rule(_grapheme, Kind.CHARACTER, glues=True))
    keep_marks = Kind.PUNCTUATION not in dropped
    rules.append(Rule(_sentence_end, Kind.PUNCTUATION, keep=keep_marks, mark=mark(END)))
    # The hyphen of "well-known" is no pause.
    rules.append(Rule(_any("-"), Kind.PUNCTUATION, keep=keep_marks, not_after=_NOT_WORDS))
    rules.append(Rule(_punctuation, Kind.PUNCTUATION, keep=keep_marks, mark=0 if keep_marks else mark(PAUSE)))
    if phrases:
        rules.append(Rule(_blank_line, Kind.PUNCTUATION, keep=False, mark=END))
    return Lexer(_classify, len(_CLASSES), rules)
