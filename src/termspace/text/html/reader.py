"""The text that a reader sees in an HTML page, or in the part of it that a CSS selector picks."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from termspace.support.errors import Option, OptionError
from termspace.text.html.limits import check_markup, parse

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_BLANK_LINE = "\n\n"
_BLOCK_END = re.compile(r"\n\s*\n")
_BLOCKS = (
    "address article aside blockquote button caption center colgroup dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main marquee menu nav ol "
    "option p pre search section select summary table tbody td textarea tfoot th thead title tr ul"
)
_SEPARATORS = {
    **dict.fromkeys(_BLOCKS.split(), _BLANK_LINE),
    **dict.fromkeys(["img", "input", "rt", "svg", "text"], " "),
}
_UNSEEN = {
    "script", "style", "template", "noscript", "noembed", "noframes", "iframe", "audio", "video", "canvas",
    "datalist", "rp", "desc", "metadata",
}  # fmt: skip
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
# The parser drops these, which would glue their neighbours together.
_DROPPED = re.compile("[\0\ud800-\udfff]")


def html_reader(selector: str | None) -> Callable[[str], str]:
    """Return a function from HTML to its visible text, with a blank line between blocks."""
    from selectolax.lexbor import SelectolaxError

    if selector is not None:
        try:
            parse("").css(selector)
        except SelectolaxError:
            raise OptionError(
                Option("html", selector),
                ' is not a CSS selector. Give one such as "div.review p", or ',
                Option("html", True),
                " for all the visible text.",
            ) from None

    def read(text: str) -> str:
        has_tags = "<" in text
        if selector is None and not has_tags and "&" not in text:
            return text
        check_markup(text := _DROPPED.sub(" ", text))
        page = parse(text)
        picked = {node.mem_id for node in page.css(selector or ":root")}
        hidden = {
            node.mem_id
            for node in page.css("[hidden], [style], title, dialog:not([open])")
            if _is_hidden(node, node.mem_id in picked)
        }
        blocks = _BLOCK_END.split("".join(_visible_pieces(page.root, picked, hidden, not has_tags)))
        return _BLANK_LINE.join(filter(None, map(str.strip, blocks)))

    return read


def _is_hidden(node: "LexborNode", picked: bool) -> bool:
    if node.tag == "title":  # no part of the page, but there for whoever asks for it
        return not picked
    closed = node.tag == "dialog" and "open" not in node.attrs
    return closed or "hidden" in node.attrs or bool(_HIDING_STYLE.search(node.attrs.get("style") or ""))


def _visible_pieces(
    node: "LexborNode | None", picked: set[int], hidden: set[int], keep_lines: bool
) -> Iterator[str]:
    """Walk the tree once and without recursion, so a match inside another is read once, at any depth."""
    inside = False
    ancestors: list[tuple[LexborNode, str, bool, bool]] = []
    while node is not None or ancestors:
        if node is None:
            node, separator, inside, keep_lines = ancestors.pop()
            yield separator
        elif (tag := node.tag) == "-text":
            if inside:
                text = node.text_content or ""
                yield text if keep_lines else text.replace("\n", " ")
        elif tag == "br":
            yield "\n"
        elif tag not in _UNSEEN and node.mem_id not in hidden:
            enters = not inside and node.mem_id in picked
            separator = _BLANK_LINE if enters else _SEPARATORS.get(tag or "", "")
            yield separator
            ancestors.append((node, separator, inside, keep_lines))
            node, inside, keep_lines = node.first_child, inside or enters, keep_lines or tag == "pre"
            continue
        node = node.next
