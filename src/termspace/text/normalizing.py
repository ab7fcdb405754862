"""One spelling for each word: Unicode forms, case and accents."""

import unicodedata
from functools import cache, partial

import regex

from termspace.engine.strings.characters import CharMapper

#: Normalising is quadratic in a run of combining marks, so longer runs are taken in pieces (as in UAX #15).
MOST_MARKS = 30
_LONG_MARK_RUN = regex.compile(rf"(\p{{M}}{{{MOST_MARKS}}})(?=\p{{M}})")
_IGNORED = regex.compile(r"[\xad\u2060\p{Variation_Selector}]")
_SAME_AS = {"’": "'", "´": "'", "＇": "'", "＠": "@", "＃": "#", "＿": "_", "．": ".", "ℹ": "ℹ"}
_STYLES = ("<wide>", "<narrow>", "<font>", "<isolated>", "<initial>", "<medial>", "<final>")
_LIGATURE = regex.compile(r"[\ufb00-\ufb4fĲĳǄ-ǌǱ-ǳ]")
_FINAL_SIGMA = regex.compile(r"(?<=\p{L}\p{M}*)Σ(?![\p{L}\p{M}])")
_MAY_COMPOSE = regex.compile(r"\p{NFC_QC=Maybe}")
_DOTLESS_I_LANGUAGES = ("tr", "az")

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


@cache
def _normalizer(lowercase: bool, dotless_i: bool) -> CharMapper:
    return CharMapper(partial(_normalize, lowercase=lowercase, dotless_i=dotless_i), _needs_context)


def normalizer(lang: str | None, lowercase: bool) -> CharMapper:
    """To NFC with plain letter forms, and to lower case if asked."""
    return _normalizer(lowercase, lowercase and lang in _DOTLESS_I_LANGUAGES)


def _strip_accents(word: str, own_letters: str) -> str:
    def bare(match: regex.Match[str]) -> str:
        letter = match[0][0]
        return letter if letter in own_letters else unicodedata.normalize("NFD", letter)[0]

    return _POINTS.sub("", _ACCENTED.sub(bare, word))


@cache
def _accent_stripper(own_letters: str) -> CharMapper:
    is_accent = regex.compile(_COMBINING_ACCENT).match
    return CharMapper(partial(_strip_accents, own_letters=own_letters), lambda mark: bool(is_accent(mark)))


def accent_stripper(lang: str | None) -> CharMapper:
    """For words that are in NFC already."""
    return _accent_stripper(_OWN_LETTERS.get(lang or "", ""))
