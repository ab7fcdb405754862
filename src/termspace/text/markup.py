"""The entities and line breaks that an export from the web leaves in plain text."""

import re
from functools import reduce
from html import unescape
from html.entities import html5

import numpy as np

from termspace.engine.strings import Strings
from termspace.support.arrays import Int64s

#: Texts are cut at white space first, so `<br />` comes in two halves. One class of characters comes first
#: because `re` then skips to it quickly.
MARKUP = re.compile(
    r"""[<&/](?:(?P<tag>(?:(?<=<)|(?<=&)lt;)(?i:/?br/?(?:>|&gt;)|br(?=[\s,.:;!?"]*$))|(?<=^/)(?:>|&gt;))"""
    r"|(?<=&)(?:amp;){0,3}(?:(?P<name>[A-Za-z][A-Za-z0-9]{1,31}+;|(?:amp|lt|gt|quot|nbsp)\b)"
    r"|(?P<code>#[0-9]{1,7};|#[xX][0-9A-Fa-f]{1,6};)))"
)
#: Each match holds a byte of every item of one of these.
_SIGNS = ((b"&", b";"), (b"&", b"pt"), (b"<", b"bB", b"rR"))


def may_hold_markup(forms: Strings) -> Int64s:
    """The positions of the few forms that are worth a call of `read_markup`."""
    found = forms.holding(b"&<>")
    if not len(found):
        return found
    wanted = [found[forms.data[forms.starts[found]] == ord("/")]]
    for signs in _SIGNS:
        wanted.append(reduce(lambda which, sign: which[forms[which].holding(sign)], signs, found))
    return np.unique(np.concatenate(wanted))


def meaning(match: re.Match[str]) -> str:
    """What one match of `MARKUP` stands for."""
    if match["tag"]:
        return "\n"
    if match["code"]:
        return unescape("&" + match["code"]) or " "
    return html5.get(match["name"]) or "&" + match["name"]


def read_markup(form: str) -> str:
    return MARKUP.sub(meaning, form)
