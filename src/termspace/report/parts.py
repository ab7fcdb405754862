"""The small pieces that the sections of the page share.

The page's policy forbids style attributes, so a size is one of the classes v0 to v100, and a colour c0 to c11.
"""

from termspace.report.markup import Content, Markup, tag
from termspace.report.study import Study
from termspace.support.shortening import shortened

N_COLORS = 12


def section(name: str, heading: Content, lead: Content, *content: Content) -> Markup:
    return tag("section", tag("h2", heading), tag("p.lead", lead), content, id=name)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    return (
        "0%"
        if not share
        else "<0.1%"
        if share < 0.001
        else f"{share:.1%}"
        if share < 0.0995
        else f"{share:.0%}"
    )


def level(share: float) -> str:
    return f"v{round(100 * min(max(share, 0), 1))}"


def color(number: int) -> str:
    return f"c{number}" if 0 <= number < N_COLORS else "cx"


def bar(*shares: float) -> Markup:
    """A bar, and perhaps a thin one to compare it with."""
    return tag("span.bar", [tag(f"i.{level(share)}") for share in shares])


def own(study: Study, text: str, length: int = 80) -> Markup:
    """A user's words, isolated so that right-to-left text does not reorder what is around it."""
    return tag("bdi", shortened(text, length), lang=study.lang)


def term_button(study: Study, term: str, classes: str, *content: Content, label: int | None = None) -> Markup:
    """A term that opens the texts that hold it."""
    return tag(
        f"button.{classes}", own(study, term), *content, data_term=study.terms.numbers[term], data_label=label
    )


def chip(study: Study, term: str, strength: float) -> Markup:
    return term_button(study, term, f"chip.{level(strength)}")


def label_name(study: Study, label: int, length: int = 80) -> Markup:
    return own(study, study.labels.names[label], length)


def quote(study: Study, row: int, *, with_label: bool = True) -> Markup:
    label = study.labels.numbers[row]
    return tag(
        "blockquote",
        tag("p", shortened(study.source.texts[row], 220), dir="auto", lang=study.lang),
        tag("footer", label_name(study, label)) if with_label and label >= 0 else None,
    )


def folded(items: list[Markup], shown: int, noun: str) -> Markup:
    """A grid of cards, of which the later ones wait behind a button."""
    rest = tag(
        "details.more",
        tag("summary", f"Show {len(items) - shown:,} more {noun}"),
        tag("div.cards", items[shown:]),
    )
    return tag("div", tag("div.cards", items[:shown]), rest if len(items) > shown else None)
