"""The entities and line breaks that an export from the web leaves in plain text."""

import re
from functools import cache
from html import unescape
from html.entities import html5

import numpy as np

from termspace.engine.scan.lexer import Lexer, Rule
from termspace.engine.scan.patterns import Pattern, maybe, one_of, some
from termspace.engine.strings import Strings
from termspace.support.arrays import Int64s

#: Texts are cut at white space first, so `<br />` comes in two halves. One class of characters comes first
#: because `re` then skips to it quickly.
MARKUP = re.compile(
    r"""[<&/](?:(?P<tag>(?:(?<=<)|(?<=&)lt;)(?i:/?br/?(?:>|&gt;)|br(?=[\s,.:;!?"]*$))|(?<=^/)(?:>|&gt;))"""
    r"|(?<=&)(?:amp;){0,3}(?:(?P<name>[A-Za-z][A-Za-z0-9]{1,31}+;|(?:amp|lt|gt|quot|nbsp)\b)"
    r"|(?P<code>#[0-9]{1,7};|#[xX][0-9A-Fa-f]{1,6};)))"
)
_SIGNS = "&;#<>/bBrR"
_SMALL, _OTHER_ALPHANUMERIC, _OTHER = range(len(_SIGNS), len(_SIGNS) + 3)


def _classify(character: str) -> int:
    if character in _SIGNS:
        return _SIGNS.index(character)
    return _SMALL if character.islower() else _OTHER_ALPHANUMERIC if character.isalnum() else _OTHER


@cache
def _hints() -> Lexer:
    """Finds at least one token in each form that `MARKUP` matches, and in few others."""

    def sign(characters: str) -> Pattern:
        return one_of(*map(_SIGNS.index, characters))

    small = one_of(_SMALL) | sign("br")
    entity = sign("&") + (small + small | some(small | sign("#BR") | one_of(_OTHER_ALPHANUMERIC)) + sign(";"))
    tag = sign("<") + maybe(sign("/")) + sign("bB") + sign("rR") | sign("/") + sign(">")
    return Lexer(_classify, _OTHER + 1, [Rule(entity | tag)])


def may_hold_markup(forms: Strings) -> Int64s:
    """The positions of the few forms that are worth a call of `read_markup`."""
    found = forms.holding(b"&<>")
    if not len(found):
        return found
    found = found[forms[found].holding(b"&</")]
    return found[np.diff(_hints()(forms[found].compact()).rows.offsets) > 0]


def meaning(match: re.Match[str]) -> str:
    """What one match of `MARKUP` stands for."""
    if match["tag"]:
        return "\n"
    if match["code"]:
        return unescape("&" + match["code"]) or " "
    return html5.get(match["name"]) or "&" + match["name"]


def read_markup(form: str) -> str:
    return MARKUP.sub(meaning, form)
