"""Refusing, in one quick pass, the markup on which an HTML parser takes quadratic time or memory."""

import re
from collections import defaultdict

MAX_DEPTH = 2_000
MAX_ATTRIBUTES = 1_000
MAX_NAMES = 10_000
MAX_REOPENED = 500_000
_TOO_DEEP = f"nests elements more than {MAX_DEPTH:,} deep"
_ALWAYS_SAFE = 2 * MAX_ATTRIBUTES  # characters: too few to pass any limit


def tag_names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TABLE_PARTS = tag_names("caption colgroup tbody td tfoot th thead tr")
_SCOPES = tag_names("applet caption marquee object table td template th")
BLOCKS = _TABLE_PARTS | tag_names(
    "address article aside blockquote button center dd details dir div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr li listing main marquee menu nav ol p pre search section "
    "select summary table ul"
)
_FORMATTING = tag_names("a b big code em font i nobr s small strike strong tt u")
_NEVER_NEST = tag_names(
    "area base body br col embed frame head hr html img input link meta param source track wbr"
)
_ENDS_SVG = BLOCKS | _FORMATTING - {"a"} | tag_names("span sub sup var ruby")

# The groups that an open element belongs to besides its own name. Groups are in upper case.
_GROUPS = {
    "BLOCK": BLOCKS | _SCOPES,
    "SCOPE": _SCOPES,
    "STRUCTURE": (BLOCKS | _SCOPES) - {"address", "div", "p"},
    "CELL": tag_names("td th"),
    "ROWS": tag_names("caption colgroup tbody tfoot thead"),
    "DEFINITION": tag_names("dd dt"),
    "HEADING": tag_names("h1 h2 h3 h4 h5 h6"),
    "RUBY": tag_names("rb rp rt"),
    "SVG": tag_names("math svg"),
}
_GROUPS_OF = {
    name: tuple(group for group, members in _GROUPS.items() if name in members)
    for name in frozenset().union(*_GROUPS.values())
}
# End tags are often optional: start tag -> (what it closes, unless one of these was opened since).
_IMPLIED_ENDS = {
    **dict.fromkeys(BLOCKS - {"button", "marquee", "select"}, (("p", "SCOPE"),)),
    **dict.fromkeys(_GROUPS["HEADING"], (("p", "SCOPE"), ("HEADING", "ANY"))),
    **dict.fromkeys(_GROUPS["DEFINITION"], (("p", "SCOPE"), ("DEFINITION", "STRUCTURE"))),
    **dict.fromkeys(_GROUPS["CELL"], (("CELL", "table"),)),
    **dict.fromkeys(_GROUPS["ROWS"], (("CELL", "table"), ("tr", "table"), ("ROWS", "table"))),
    **dict.fromkeys(_GROUPS["RUBY"], (("RUBY", "ANY"),)),
    "tr": (("CELL", "table"), ("tr", "table")),
    "li": (("p", "SCOPE"), ("li", "STRUCTURE")),
    "table": (("p", "SCOPE"), ("table", "SCOPE")),
    "option": (("option", "ANY"),),
    "optgroup": (("option", "ANY"), ("optgroup", "ANY")),
    "a": (("a", "BLOCK"),),
}

# Whatever is left unclosed runs to the end of the text, as it does for the parser, so nothing is read twice.
_VALUE = r"""=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+)"""
_ATTRIBUTE = re.compile(rf"([^\s/=]++)\s*+(?:{_VALUE})?", re.ASCII)
_TAG = re.compile(
    r"<(?:!(?=--).*?(?:--!?>|\Z)"
    r"|(script|style|textarea|title|noscript|iframe|xmp)(?=[\s>])(?![^<>]*/>).*?(?:</\1|\Z)"
    rf"|(/?)([a-z][^\s/>]*+)((?:[^>=]++|{_VALUE})*+))",
    re.ASCII | re.DOTALL | re.IGNORECASE,
)


class _OpenElements:
    """An outline of the parser's stack, in which every step takes constant time."""

    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []
        self.depths: defaultdict[str, list[int]] = defaultdict(lambda: [-1])
        # Formatting that a block's end cut short, which the parser opens anew in each later block.
        self.cut_short: dict[str, set[str]] = {}
        self.reopened = 0
        self.gaps = 0  # entries of the stack that were closed out of turn

    @property
    def depth(self) -> int:
        return len(self.stack) - self.gaps

    def holds(self, key: str) -> bool:
        return self.depths[key][-1] >= 0

    def start(self, name: str, attributes: str) -> None:
        if (name in _TABLE_PARTS and not self.holds("table")) or (name == "form" and self.holds(name)):
            return  # the parser ignores these
        for closed, barrier in _IMPLIED_ENDS.get(name, ()):
            self._close(closed, barrier)
        if name == "a":
            self.cut_short.pop(name, None)
        in_svg = name in _GROUPS["SVG"] or (self.holds("SVG") and name not in _ENDS_SVG)
        if name not in _NEVER_NEST and not (in_svg and attributes.endswith("/")):
            for key in (name, "ANY", *_GROUPS_OF.get(name, ())):
                self.depths[key].append(len(self.stack))
            self.stack.append((name, attributes))

    def end(self, name: str) -> None:
        if name in _TABLE_PARTS or name == "table":
            self._close(name, "table")
        elif name in _GROUPS["BLOCK"]:
            self._close("HEADING" if name in _GROUPS["HEADING"] else name, "SCOPE")
        elif not self._close(name, "BLOCK") and name in _FORMATTING:
            if self.cut_short.get(name):
                self.cut_short[name].pop()
            elif self.depths[name][-1] > self.depths["SCOPE"][-1]:  # <b><p></b> ends the b alone
                self.stack[self.depths[name].pop()] = ("", "")
                self.depths[""].append(0)
                self.gaps += 1

    def _close(self, key: str, barrier: str) -> bool:
        depth = self.depths[key][-1]
        if depth < 0 or depth < self.depths[barrier][-1]:
            return False
        ends_scope = self.depths["SCOPE"][-1] >= depth
        while len(self.stack) > depth:
            name, attributes = self.stack.pop()
            self.gaps -= not name
            for key in (name, "ANY", *_GROUPS_OF.get(name, ())):
                self.depths[key].pop()
            if name in _FORMATTING and len(self.stack) > depth and not ends_scope:
                self.cut_short.setdefault(name, set()).add(attributes)
        self.reopened += sum(map(len, self.cut_short.values()))
        return True


def check_markup(html: str) -> None:
    """Raise ValueError if `html` is past a limit."""
    if len(html) <= _ALWAYS_SAFE:
        return
    elements = _OpenElements()
    names: set[str] = set()
    page_attributes = 0  # those of every <html> and <body> tag pile up on one element
    for tag in _TAG.finditer(html):
        raw, is_end, name, attributes = tag.groups()
        if raw and elements.holds("SVG") and tag[0].count("<") > MAX_DEPTH:  # there, its content is markup
            raise _refusal(_TOO_DEEP, html)
        if name is None:
            continue
        name = name.lower()
        names.add(name)
        if attributes:
            keys = set(_ATTRIBUTE.findall(attributes))
            if name in ("html", "body"):
                page_attributes += len(keys - names)
            names.update(keys)
            if max(len(keys), page_attributes) > MAX_ATTRIBUTES:
                raise _refusal(f"has an element with more than {MAX_ATTRIBUTES:,} attributes", html)
        if is_end:
            elements.end(name)
        else:
            elements.start(name, attributes)
        if elements.depth > MAX_DEPTH:
            raise _refusal(_TOO_DEEP, html)
        if len(names) > MAX_NAMES:
            raise _refusal(f"has more than {MAX_NAMES:,} different names of tags and attributes", html)
        if elements.reopened > MAX_REOPENED + len(html):
            raise _refusal(f"has unclosed formatting tags that reopen over {MAX_REOPENED:,} times", html)


def _refusal(problem: str, html: str) -> ValueError:
    return ValueError(
        f"The HTML that starts with {html[:40]!r} {problem}, which would stall the parser. "
        "Repair that text or leave it out."
    )
