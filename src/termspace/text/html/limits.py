"""Parsing HTML, after a quick refusal of the markup on which the parser takes quadratic time or memory."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

MAX_DEPTH = 2_000
MAX_ATTRIBUTES = 1_000
MAX_NAMES = 10_000
MAX_REOPENED = 500_000

# Whatever is left unclosed runs to the end of the text, as it does for the parser, so nothing is read twice.
_VALUE = r"""=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+)"""
_ATTRIBUTE = re.compile(rf"([^\s/=]++)\s*+(?:{_VALUE})?", re.ASCII)
_TAG = re.compile(
    rf"<(?:!(?=--).*?(?:-->|\Z)|(script|style)[\s>].*?(?:</\1|\Z)|/?([a-z][^\s/>]*+)((?:[^>=]++|{_VALUE})*+))",
    re.ASCII | re.DOTALL | re.IGNORECASE,
)
_TAGS_IN_A_PIECE = 500
_PIECE = re.compile(rf"(?:<[^<]*+){{1,{_TAGS_IN_A_PIECE}}}")
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
# Text reopens the formatting that a block cut short, and a script may stand anywhere, even between rows.
_MARK = "x<script termspace-mark>"


def parse(html: str) -> Any:
    from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS, scripting=True)


def check_markup(html: str) -> None:
    """Raise ValueError if `html` is past a limit."""
    if len(html) > 2 * MAX_ATTRIBUTES and (problem := _too_many_names(html) or _too_nested(html)):
        raise ValueError(
            f"The HTML that starts with {html[:40]!r} {problem}, which would stall the parser. "
            "Repair that text or leave it out."
        )


def _too_many_names(html: str) -> str | None:
    names: set[str] = set()
    for _, name, attributes in set(_TAG.findall(html)):
        keys = set(_ATTRIBUTE.findall(attributes))
        if len(keys) > MAX_ATTRIBUTES:
            return f"has an element with more than {MAX_ATTRIBUTES:,} attributes"
        names.update(keys, [name])
    return (
        f"has over {MAX_NAMES:,} different names of tags and attributes" if len(names) > MAX_NAMES else None
    )


def _too_nested(html: str) -> str | None:
    """Ask the parser itself, about pieces too short to stall it. Each starts with the tags left open so far."""
    if html.count("<") <= 2 * _TAGS_IN_A_PIECE:
        return None
    still_open: list[str] = []
    reopened = 0
    for piece in _PIECE.findall(
        re.sub("(?i)(</?)template", r"\1object", html)
    ):  # A template hides its content.
        page = parse("".join([*reversed(still_open), piece, _MARK]))
        reopened += page.html.count("</") - len(still_open) - _TAGS_IN_A_PIECE
        still_open = list(_open_tags(page))
        if len(still_open) > MAX_DEPTH:
            return f"nests elements more than {MAX_DEPTH:,} deep"
        if reopened > MAX_REOPENED + len(html):
            return f"has unclosed formatting tags that reopen over {MAX_REOPENED:,} times"
    return None


def _open_tags(page: Any) -> Iterator[str]:
    """The start tags around the mark, from the inside out."""
    if mark := page.css_first("script[termspace-mark]"):
        node = mark.parent
    else:  # It fell into a comment, a script or the like, which is then the last thing in the page.
        node = page.body if page.body and page.body.last_child else page.head
        while node.last_child and not node.last_child.is_text_node:
            node = node.last_child
    while node.tag not in ("body", "html", "-document"):
        attributes = "".join(f' {key}="{escape(value or "")}"' for key, value in node.attributes.items())
        yield "<!--" if node.is_comment_node else f"<{node.tag}{attributes}>"
        if node.next and node.next.tag == "table":  # The parser moves stray content in front of its table.
            yield "<table>"
        if {node.tag, node.parent.tag} <= _HEADINGS:  # Or the one would close the other.
            yield "<span>"
        node = node.parent
