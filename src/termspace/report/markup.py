"""Building HTML in which a string is always text. Only what `tag` returns is markup."""

import re
from collections.abc import Iterable
from html import escape

_EMPTY_TAGS = frozenset({"meta", "link", "input"})
_UNWRITABLE = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


class Markup:
    def __init__(self, html: str) -> None:
        self.html = html


#: None stands for nothing, so that a part can be left out in place.
Content = Markup | str | None | Iterable["Content"]


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """`name` may have classes, as in "p.note.wide". In an attribute's name, `_` stands for `-`."""
    name, *classes = name.split(".")
    attributes = {"class": " ".join(classes) or None} | attributes
    written = "".join(
        f' {key.replace("_", "-")}="{_text(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>" + ("" if name in _EMPTY_TAGS else f"{_html(content)}</{name}>"))


def _html(content: Content) -> str:
    if isinstance(content, Markup):
        return content.html
    return _text(content) if isinstance(content, str) else "".join(map(_html, content or ()))


def _text(text: str) -> str:
    return escape(_UNWRITABLE.sub("\ufffd", text))
