"""The entities and line breaks that an export from the web leaves in plain text."""

import re
from html import unescape
from html.entities import html5

#: Texts are cut at white space first, so `<br />` comes in two halves. One class of characters comes first
#: because `re` then skips to it quickly.
MARKUP = re.compile(
    r"""[<&/](?:(?P<tag>(?:(?<=<)|(?<=&)lt;)(?i:/?br/?(?:>|&gt;)|br(?=[\s,.:;!?"]*$))|(?<=^/)(?:>|&gt;))"""
    r"|(?<=&)(?:amp;){0,3}(?:(?P<name>[A-Za-z][A-Za-z0-9]{1,31}+;|(?:amp|lt|gt|quot|nbsp)\b)"
    r"|(?P<code>#[0-9]{1,7};|#[xX][0-9A-Fa-f]{1,6};)))"
)


def meaning(match: re.Match[str]) -> str:
    """What one match of `MARKUP` stands for."""
    if match["tag"]:
        return "\n"
    if match["code"]:
        return unescape("&" + match["code"]) or " "
    return html5.get(match["name"]) or "&" + match["name"]


def read_markup(form: str) -> str:
    return MARKUP.sub(meaning, form)
