"""What counts as a word, a number, an address, a tag or an emoji, in normalised text."""

from enum import IntEnum
from functools import cache, reduce
from operator import add, or_
from string import ascii_lowercase

import regex

from termspace.engine.scan.lexer import UNMATCHED, Lexer, Rule
from termspace.engine.scan.patterns import Pattern, many, maybe, one_of, some
from termspace.engine.scan.rows import END, GAP, PAUSE
from termspace.text.languages.scripts import UNSPACED
from termspace.text.token_lists import TOKEN_END, TOKEN_START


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
    #: Letters with dots between them. A dot after the last ends no sentence.
    ACRONYM = 8
    #: What opens one token of a text that came as a list of tokens.
    FRAME = 9


_ANY_KIND = {*Kind, UNMATCHED}
_WORDS = {Kind.WORD, Kind.NUMBER, Kind.ACRONYM}
_SYMBOLS = "'.,-_@#*:/+%=()<|^"
#: The classes of characters. The first that matches wins.
_CLASSES = {
    **{letter: f"[{letter}{letter.upper()}]" for letter in ascii_lowercase},
    **{symbol: regex.escape(symbol) for symbol in _SYMBOLS + "3;&"},
    "token start": TOKEN_START,
    "token end": TOKEN_END,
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
    "hangul": r"[가-힣]",
    "letter": r"\p{L}",
    "ascii end": "[!?]",
    "end": r"[\p{Sentence_Terminal}…；：؛\u037e]",
    "ascii symbol": "[$~]",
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
    return reduce(add, (one_of(_classify(character)) for character in characters))


_letter = _any("letter", "hangul", *ascii_lowercase)
_mark = _any("mark", "stacker")
_digit = _any("digit", "3")
_unspaced = _any("unspaced")
_alphanumeric = _letter | _mark | _digit
_word_part = _alphanumeric | _any("_")
_anything = _any(*_CLASSES)
_space = _any("line feed", "return", "blank", "paragraph end", "space", "token start", "token end")

_number = some(_digit) + many(_any(*".,") + some(_digit))
_grapheme = _unspaced + many(_mark | _any("stacker") + _unspaced)
_unspaced_run = _unspaced + many(_unspaced | _mark)

_url_end = _word_part | _any(*"/=-")
_url_part = _url_end | _any(*"'.,@#*:+%;&", "ascii end", "ascii symbol")
_url_group = _any("(") + many(_url_part) + _any(")") | _any(*"/=") + _unspaced_run
_url_start = (_text("http") + maybe(_any("s")) | _text("ftp")) + _text("://") | _text("www.")
_url_rest = many(_url_part | _url_group) + (_url_end | _url_group)
# Without a scheme, only a usual ending and a slash tell an address from "node.js/react" or "asp.net/mvc".
_usual_ending = reduce(
    or_, map(_text, ["com", "org", "edu", "gov", "ly", "gl", "be", "me", "co", "fm", "ru"])
)
_bare_host = some(some(_any(*ascii_lowercase, "-") | _digit) + _any(".")) + _usual_ending + _any("/")
_label = some(_letter | _mark | _digit | _any("-"))
_mailbox = _word_part + many(_word_part | _any(*".+%-"))
_email = _mailbox + _any("@") + some(_label + _any(".")) + _letter + some(_letter | _mark)

# Digits alone are no name (#1, @5), and one in a spaced script ends where Chinese or Thai text goes on.
_spaced_name = many(_digit) + (_letter | _any("_")) + many(_word_part)
_name = _spaced_name | many(_digit) + _unspaced + many(_unspaced | _word_part)
_picture = _any("picture") + maybe(_any("skin tone")) + many(_any("emoji tag"))
_emoji = (
    _picture + many(_any("zwj") + _picture)
    | _any("flag letter") + maybe(_any("flag letter"))
    | _any("digit", *"3#*") + _any("keycap")
    | _any("skin tone")
)
_sentence_end = _any(*".:;", "ascii end", "end")
_punctuation = _any(*_SYMBOLS, "&", "geresh", "middle dot", "ascii symbol", "punctuation")
_blank_line = (
    _any("line feed") + many(_any("blank", "return")) + _any("line feed")
    | _any("return") + many(_any("blank")) + _any("return")
    | _any("paragraph end")
)
_solid = _anything - _space
#: A user's token, if it holds a letter or a digit.
_token = maybe(_solid + many(_anything)) + (_letter | _digit | _unspaced) + maybe(many(_anything) + _solid)

# Times, dates, scores and fractions: numbers in a row, one of them short. "1914-1918" is two years.
_short_number = _digit + maybe(_digit) + many(_any(*".,") + some(_digit))
_between_numbers = _any(*"-/:")
_figure = many(_number + _between_numbers) + _short_number + many(_between_numbers + _number)
_acronym = (
    maybe(_digit + many(_digit | _any(":"))) + _letter + some(_any(".") + _letter)
    | _text("ph.d")
    | _text("ee.uu")
)
_face = _any(*":;") + maybe(_any("'")) + maybe(_any("-"))


def _emoticons() -> list[Rule]:
    """Those that might be ordinary punctuation count only on their own: "grade:D" and "x<3" hold none."""
    eyes = _text("^^") | _text("^_^") | _any("-") + some(_any("_")) + _any("-")
    faces = _face + (some(_any("d")) | _any(*"pov/|*(")) | _text("=)") | _text("=(")
    hearts = _any("<") + maybe(_any("/")) + _any("3")
    more = _word_part | _unspaced | _any(*"/^*|%")
    return [
        Rule(_face + _any(")"), Kind.EMOJI),
        Rule(_face + _any("("), Kind.EMOJI, not_before=_word_part | _unspaced),
        Rule(eyes, Kind.EMOJI, not_after=[Kind.PUNCTUATION], not_before=more),
        Rule(faces | hearts, Kind.EMOJI, not_after=[*_WORDS, Kind.CHARACTER], not_before=more),
        Rule(_text(":3"), Kind.EMOJI, not_after=_ANY_KIND - {UNMATCHED}, not_before=more),
    ]


def _compounds(word: Pattern, endings: tuple[str, ...], elides: bool) -> list[Rule]:
    """What splitting at every symbol would destroy."""
    # A Hangul syllable is as long as several letters.
    one = _alphanumeric - _any("hangul")
    short = one + maybe(one) | maybe(one) + _digit + some(_any(*".,") + some(_digit)) + many(_alphanumeric)
    if elides:
        short = maybe(some(_letter) + _any("'")) + short
    link = _any(*"-&")
    before, after = many(word + link), many(link + word)
    sharp = _letter + maybe(_letter) + maybe(_letter) + _any("#")
    last = _letter + (some(_any("+")) | _any("#") | some(_any(".") + _letter)) | short + _any("'") + some(
        _letter
    )
    name = _letter + many(_alphanumeric) + (some(_any("+")) | _text("++") + some(_digit)) | sharp
    inclusive = maybe(some(_letter) + _any("'")) + some(_letter | _mark) + reduce(or_, map(_text, endings))
    whole = [
        (_figure, Kind.NUMBER),
        (_acronym, Kind.ACRONYM),
        (before + (short + after | last), Kind.WORD),
        (_figure + _letter + many(_alphanumeric | _any(":") + _digit), Kind.WORD),
        (inclusive, Kind.WORD),
    ]
    return [
        *(Rule(pattern, kind, not_before=_alphanumeric) for pattern, kind in whole),
        Rule(name, Kind.WORD, not_before=one | _any("+")),
    ]


@cache
def lexer(
    dropped: frozenset[Kind],
    *,
    phrases: bool,
    segmented: bool,
    tokenized: bool,
    middle_dot: bool,
    compounds: bool,
    endings: tuple[str, ...] = (),
    elides: bool = False,
    unspaced_tags: bool = True,
) -> Lexer:
    """The default rules.

    `phrases` marks what stands between words. If `segmented`, runs without spaces are cut into words already.
    If `tokenized`, each string is a user's token, and stays whole. Catalan words hold a `middle_dot`.
    `compounds` stay whole, and so do words with these inclusive `endings`, and "l'e-mail" if it `elides`.
    Without `unspaced_tags`, what follows a # in a script without spaces is ordinary text.
    """
    inside = _any("'", "zwj", "zwnj", "geresh", *(["middle dot"] if middle_dot else []))
    piece = some(_alphanumeric | _number | _letter + many(many(_mark) + inside + _letter))
    word = piece + many(some(_any("_")) + piece) if compounds else some(piece | _any("_"))
    rules = [
        Rule(_emoji, Kind.EMOJI),
        Rule(_number, Kind.NUMBER),
        *(_compounds(word, endings, elides) + _emoticons() if compounds else []),
        Rule(word, Kind.WORD),
        Rule((_url_start | _bare_host if compounds else _url_start) + _url_rest | _email, Kind.URL),
        Rule(_any("@") + _name, Kind.MENTION, not_after=_WORDS),
        Rule(_any("#") + (_name if unspaced_tags else _spaced_name), Kind.HASHTAG),
    ]
    if tokenized:
        rules.append(Rule(_token, Kind.WORD))
    else:
        unframed = _anything - _any("token end")
        rules.append(Rule(_any("token start"), Kind.FRAME, keep=False))
        rules.append(Rule(_token, Kind.WORD, not_after=_ANY_KIND - {Kind.FRAME}, not_before=unframed))
        rules.append(_unspaced_rule(segmented))
    rules = [rule._replace(keep=False, mark=GAP) if rule.kind in dropped else rule for rule in rules]
    rules += _between_words(keep=Kind.PUNCTUATION not in dropped)
    if phrases:
        rules.append(Rule(_blank_line, Kind.PUNCTUATION, keep=False, mark=END))
    return Lexer(_classify, len(_CLASSES), rules if phrases else [rule._replace(mark=0) for rule in rules])


def _unspaced_rule(segmented: bool) -> Rule:
    return Rule(_unspaced_run, Kind.WORD) if segmented else Rule(_grapheme, Kind.CHARACTER, glues=True)


def _between_words(keep: bool) -> list[Rule]:
    kind = Kind.PUNCTUATION
    return [
        Rule(_any("."), kind, keep=False, not_after=_ANY_KIND - {Kind.ACRONYM}),
        Rule(_sentence_end, kind, keep, END),
        # The hyphen of "well-known" is no pause.
        Rule(_any("-"), kind, keep, not_after=_ANY_KIND - _WORDS, not_before=_anything - _alphanumeric),
        Rule(_punctuation, kind, keep, 0 if keep else PAUSE),
    ]


@cache
def parts_lexer(segmented: bool = False) -> Lexer:
    """Finds the words and numbers inside a token, between any symbols."""
    word = some(_alphanumeric | _number | _letter + some(_any("'", "zwj", "zwnj", "geresh") + _letter))
    rules = [Rule(_number, Kind.NUMBER), Rule(word, Kind.WORD), _unspaced_rule(segmented)]
    return Lexer(_classify, len(_CLASSES), rules)
