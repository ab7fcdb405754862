"""One spelling for each word: Unicode forms, case and accents."""

import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import regex

from termspace.engine.strings.characters import CharMapper
from termspace.text.token_lists import SPACE_IN_TOKEN

#: Normalising is quadratic in a run of combining marks, so longer runs are taken in pieces (as in UAX #15).
MOST_MARKS = 30
_LONG_MARK_RUN = regex.compile(rf"(\p{{M}}{{{MOST_MARKS}}})(?=\p{{M}})")
_IGNORED = regex.compile(r"[\xad\u2060\p{Variation_Selector}]")
_SAME_AS = {"’": "'", "´": "'", "＇": "'", "＠": "@", "＃": "#", "＿": "_", "．": ".", "ℹ": "ℹ"}
_SAME_AS[SPACE_IN_TOKEN] = " "
_STYLES = ("<wide>", "<narrow>", "<font>", "<isolated>", "<initial>", "<medial>", "<final>")
_LIGATURE = regex.compile(r"[\ufb00-\ufb4fĲĳǄ-ǌǱ-ǳ]")
_FINAL_SIGMA = regex.compile(r"(?<=\p{L}\p{M}*)Σ(?![\p{L}\p{M}])")
_MAY_COMPOSE = regex.compile(r"\p{NFC_QC=Maybe}")
_DOTLESS_I_LANGUAGES = ("tr", "az")

#: Variants that readers take for the same character: in any language, and then in some.
_VARIANTS = {
    "ʼ": "'",
    "‘": "'",
    "`": "'",
    "‐": "-",
    "‑": "-",
    "＋": "+",
    "＆": "&",
    "µ": "μ",
    "ŀ": "l·",
    "Ŀ": "L·",
}
_LANGUAGE_VARIANTS = {
    lang: dict(zip(variants, usual, strict=True))
    for languages, variants, usual in [
        ("ar", "یک", "يك"),
        ("fa ur", "يىك٠١٢٣٤٥٦٧٨٩", "ییک۰۱۲۳۴۵۶۷۸۹"),
        ("ps", "ك", "ک"),
        ("ro", "şţŞŢ", "șțȘȚ"),
        ("tr az", "șȘ", "şŞ"),
        ("vi hr sr bs", "ðÐ", "đĐ"),
        ("he yi", "׳", "'"),
        ("uz", "ʻ", "'"),
    ]
    for lang in languages.split()
}
_TONED = "àáảãạèéẻẽẹỳýỷỹỵ"
_CHILLUS = dict(zip("ണനരലളകত", "ൺൻർൽൾൿৎ", strict=True))


def _move_tone(match: regex.Match[str]) -> str:
    toned = unicodedata.normalize("NFD", match[2])
    return unicodedata.normalize("NFC", match[1] + toned[1:]) + toned[0]


class _Respelling(NamedTuple):
    """A variant of several characters. Only a word that holds one of the `signs` can have it."""

    signs: str
    pattern: str
    replacement: Callable[[regex.Match[str]], str]


_RESPELLINGS = {
    # The tone of an open syllable stands on either vowel: hoà, hòa.
    "vi": _Respelling(
        _TONED + _TONED.upper(), rf"(?i)(o(?=[{_TONED[:10]}])|(?<!q)u(?=[{_TONED[10:]}]))(.)\b", _move_tone
    ),
    **dict.fromkeys(("he", "yi"), _Respelling('"', r'(?<=[א-ת])"(?=[א-ת])', lambda _: "״")),
    # Before these letters had code points, they were written with a virama and a joiner.
    **dict.fromkeys(
        ("ml", "bn"), _Respelling("\u200d", "[ണനരലളക]്\u200d|ত্\u200d", lambda match: _CHILLUS[match[0][0]])
    ),
}
#: What people type in place of a letter that is not on their keyboard, or that they leave out.
_TYPED_FOR = str.maketrans(
    dict(zip("łŁđĐħĦøØıёЁأإآٱ", "lLdDhHoOiеЕاااا", strict=True))
    | {"œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "ß": "ss", "ẞ": "SS", "\u200c": ""}
)

_COMBINING_ACCENT = r"[\u0300-\u036f]"
_ACCENTED = regex.compile(rf"[\p{{Latin}}\p{{Greek}}]{_COMBINING_ACCENT}*")
# Hebrew and Arabic points, the tatweel, and the acute that shows stress in Cyrillic.
_POINTS = regex.compile(
    r"(?=\p{M})[\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed]|[\u0640\u0301]"
)
#: Letters that look accented, but are letters of their own in these alphabets.
_OWN_LETTERS = {
    **dict.fromkeys(("es", "gl", "eu"), "ñÑ"),
    **dict.fromkeys(("sv", "fi"), "åäöÅÄÖ"),
    **dict.fromkeys(("da", "no", "nb", "nn"), "åÅ"),
}


def unicode_form(form: str, text: str) -> str:
    """`unicodedata.normalize`, in linear time."""
    pieces = _LONG_MARK_RUN.split(text) if len(text) > 10 * MOST_MARKS else [text]
    return "".join([unicodedata.normalize(form, piece) for piece in pieces])  # type: ignore[arg-type]


class _PlainForms(dict[int, str]):
    """A table for `str.translate` that undoes width, ligatures and styles, and no other part of NFKC."""

    def __missing__(self, code: int) -> str:
        plain = character = chr(code)
        if character in _SAME_AS:
            plain = _SAME_AS[character]
        elif _IGNORED.match(character):
            plain = ""
        elif character.isalnum() and (
            unicodedata.decomposition(character).startswith(_STYLES) or _LIGATURE.match(character)
        ):
            plain = unicodedata.normalize("NFKC", character).lstrip(" ")
        self[code] = plain
        return plain


_PLAIN_FORMS = _PlainForms()


def _normalize(text: str, lowercase: bool, dotless_i: bool) -> str:
    text = unicode_form("NFC", text.translate(_PLAIN_FORMS))
    if not lowercase:
        return text
    if "Σ" in text:  # str.lower looks past punctuation, into the next word.
        text = _FINAL_SIGMA.sub("ς", text).replace("Σ", "σ")
    return unicode_form("NFC", text.replace("İ", "i").replace("I", "ı" if dotless_i else "i").lower())


def _needs_context(character: str) -> bool:
    plain = _PLAIN_FORMS[ord(character)]
    normal = unicodedata.normalize("NFC", plain)
    ends_in_new_mark = len(normal) > 1 and unicodedata.combining(normal[-1]) > 0
    return plain == "Σ" or ends_in_new_mark or bool(_MAY_COMPOSE.match(normal))


def _unify(text: str, normalize: Callable[[str], str], variants: dict[int, str], lang: str | None) -> str:
    text = normalize(text).translate(variants)
    respelling = _RESPELLINGS.get(lang or "")
    return regex.sub(respelling.pattern, respelling.replacement, text) if respelling else text


@cache
def _normalizer(lowercase: bool, dotless_i: bool, unify: bool, lang: str | None) -> CharMapper:
    normalize = partial(_normalize, lowercase=lowercase, dotless_i=dotless_i)
    if not unify:
        return CharMapper(normalize, _needs_context)
    own = _LANGUAGE_VARIANTS.get(lang or "", {})
    signs = _RESPELLINGS[lang].signs if lang in _RESPELLINGS else ""
    return CharMapper(
        partial(_unify, normalize=normalize, variants=str.maketrans(_VARIANTS | own), lang=lang),
        lambda character: character in signs or _needs_context(character),
    )


def normalizer(lang: str | None, lowercase: bool, unify: bool = False) -> CharMapper:
    """To NFC with plain letter forms; and if asked, to lower case and to one spelling of each letter."""
    has_variants = unify and (lang in _LANGUAGE_VARIANTS or lang in _RESPELLINGS)
    dotless_i = lowercase and lang in _DOTLESS_I_LANGUAGES
    return _normalizer(lowercase, dotless_i, unify, lang if has_variants else None)


@cache
def as_typed() -> CharMapper:
    """The joins that `unify` adds to stripping accents, alone."""
    return CharMapper(lambda word: word.translate(_TYPED_FOR), lambda _: False)


def _strip_accents(word: str, own_letters: str, unify: bool) -> str:
    def bare(match: regex.Match[str]) -> str:
        letter = match[0][0]
        return letter if letter in own_letters else unicodedata.normalize("NFD", letter)[0]

    stripped = _POINTS.sub("", _ACCENTED.sub(bare, word))
    return stripped.translate(_TYPED_FOR) if unify else stripped


@cache
def _accent_stripper(own_letters: str, unify: bool) -> CharMapper:
    is_accent = regex.compile(_COMBINING_ACCENT).match
    return CharMapper(
        partial(_strip_accents, own_letters=own_letters, unify=unify), lambda mark: bool(is_accent(mark))
    )


def accent_stripper(lang: str | None, unify: bool = False) -> CharMapper:
    """For words that are in NFC already."""
    return _accent_stripper(_OWN_LETTERS.get(lang or "", ""), unify)
