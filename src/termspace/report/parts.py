"""The small pieces that the sections of the page share.

The page's policy forbids style attributes, so a size is one of the classes v0 to v100, and a colour c0 to c11.
"""

from typing import Any
from urllib.parse import urlencode

from termspace.report.markup import Content, Markup, tag
from termspace.report.study import Study
from termspace.support.shortening import shortened

N_COLORS = 12


def section(
    study: Study, name: str, heading: str, lead: list[str | None], *content: Content, table: str | None = None
) -> Markup:
    """`lead` is sentences, of which some may be missing."""
    sampled = tag("b", study.say("in_sample", n=len(study.source))) if study.source.is_sample else None
    return tag(
        "section",
        tag("header", tag("h2", heading), download(study, table) if table else None),
        tag("p.lead", " ".join(filter(None, lead)), " ", sampled),
        content,
        id=name,
    )


def download(study: Study, table: str) -> Markup:
    return tag("button.link.save", study.say("csv"), data_table=table)


def opener(
    study: Study, classes: str, view: dict[str, Any], *content: Content, **attributes: object
) -> Markup:
    """A link to a view of some texts, as script/address.js reads it. With no texts in the page, it leads nowhere."""
    address = "#" + urlencode(view, errors="replace") if study.has_texts else None
    return tag(f"a.{classes}", *content, href=address, **attributes)


def query(term: str) -> dict[str, Any]:
    return {"q": f'"{term}"' if " " in term else term}


def texts_count(study: Study, count: int) -> str:
    return study.say("texts", n=int(count)) + f" {study.say('of_sample')}" * study.source.is_sample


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


def chip(study: Study, term: str, **view: int) -> Markup:
    return opener(study, "chip", query(term) | view, own(study, term))


def label_name(study: Study, label: int) -> Markup:
    short, name = study.short_labels[label], study.labels.names[label]
    return tag("bdi", short, lang=study.lang, title=None if short == name else name)


def quote(study: Study, row: int, *, with_label: bool = True) -> Markup | None:
    """The start of a text. Its id leads to the whole."""
    if not study.has_texts:
        return None
    who, label = study.identities, study.labels.numbers[row]
    name: Content = f"{study.say(f'place.{who.unit}')} {who.numbers[row]}"
    if id := who.ids and who.ids[row]:
        name = [own(study, who.id_name, 40), " ", tag("bdi", id)]
    return tag(
        "blockquote",
        tag("p", shortened(study.source.texts[row], 220), dir="auto", lang=study.lang),
        tag(
            "footer",
            opener(study, "link", {"text": study.source.places[row]}, name),
            label_name(study, label) if with_label and label >= 0 else None,
        ),
    )


def folded(study: Study, cards: list[Markup], more: str, shown: int = 12) -> Markup:
    """A grid of cards, of which the later ones wait behind a button."""
    summary = tag("summary", study.say(more, n=len(cards) - shown))
    rest = tag("details.more", summary, tag("div.cards", cards[shown:]))
    return tag("div", tag("div.cards", cards[:shown]), rest if len(cards) > shown else None)
