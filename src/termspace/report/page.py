"""The whole page, under a policy that lets it run its own script and load nothing."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from termspace import __version__
from termspace.report.chart import map_section
from termspace.report.markup import Content, Markup, tag
from termspace.report.parts import counted, own, percent, section
from termspace.report.payload import Payload, pack
from termspace.report.sections import (
    labels_section,
    likeness_section,
    repeats_section,
    terms_section,
    topics_section,
)
from termspace.report.source import LONGEST_TEXT
from termspace.report.study import Study
from termspace.support.language_names import NAMES
from termspace.support.shortening import shortened

#: The sections and the texts together. The rest of the page is about 30 kB.
MOST_BYTES = 4_400_000
_FOLDER = Path(__file__).parent
_RIGHT_TO_LEFT = ("ar", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi")


def render(study: Study) -> str:
    comparison = study.comparison
    sections = {
        ("terms", "Terms"): terms_section(study),
        ("labels", "Labels"): labels_section(study, comparison) if comparison else None,
        ("likeness", "Likeness"): likeness_section(study, comparison) if comparison else None,
        ("topics", "Topics"): topics_section(study, study.topics) if study.topics else None,
        ("map", "Map"): map_section(study, study.map) if study.map else None,
        ("repeats", "Duplicates"): repeats_section(study),
    }
    payload = pack(study, MOST_BYTES - len(tag("main", sections.values()).html.encode()))
    notes = tag("ul.notes", [tag("li", note) for note in _notes(study, payload)])
    sections["notes", "Notes"] = section("notes", "How this was made", None, notes)
    links = [tag("a", name, href=f"#{anchor}") for (anchor, name), content in sections.items() if content]
    search = tag(
        "input", id="search", type="search", placeholder="Search", aria_label="Search the texts", dir="auto"
    )
    script = (_FOLDER / "page.js").read_text(encoding="utf-8")
    style = (_FOLDER / "page.css").read_text(encoding="utf-8")
    style += "".join(f".v{n}{{--v:{n}}}.y{n}{{--y:{n}}}" for n in range(101))
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", shortened(study.title, 200)),
        tag("link", rel="icon", href="data:,"),  # Without it, a browser requests /favicon.ico.
        tag("style", Markup(style)),
    )
    body = tag(
        "body.rtl" if study.lang in _RIGHT_TO_LEFT else "body",
        _masthead(study),
        tag("nav", tag("div.within", tag("div.links", links), search)),
        tag("main.within", sections.values()),
        tag(
            "dialog",
            tag("header", tag("h2", id="reader-title"), tag("button.close", "×", aria_label="Close")),
            tag("div.reading"),
            id="reader",
            aria_labelledby="reader-title",
        ),
        tag("script", Markup(payload.encoded), id="data", type="application/octet-stream"),
        tag("script", Markup(script)),
        data_lang=study.lang,
    )
    return f"<!doctype html>\n{tag('html', head, body, lang='en').html}\n"


def _digest(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


def _masthead(study: Study) -> Markup:
    source, labels, repeats = study.source, study.labels, study.repeats
    n_unlabelled = int((labels.numbers < 0).sum())
    n_repeats = sum(map(len, repeats)) - len(repeats)
    language = NAMES[study.lang][0] if study.lang else "Unclear"
    facts = [
        ("Texts", f"{source.n_read:,}", f"typically {counted(int(np.median(source.lengths)), 'character')}"),
        (
            "Blank",
            f"{source.n_blank:,}",
            f"{percent(source.n_blank / source.n_read)}, left out below"
            if source.n_blank
            else "none is left out",
        ),
        (
            "Language",
            language,
            "detected" if study.lang_detected else "as given" if study.lang else "mixed, or too little text",
        ),
        (
            "Labels",
            f"{len(labels.names):,}",
            f"{counted(n_unlabelled, 'text')} without" if n_unlabelled else "every text has one",
        ),
        (
            "Repeats",
            percent(n_repeats / len(source)),
            "copy an earlier text, or nearly",
        ),
    ]
    columns: list[Content] = [
        ["Texts from ", tag("b", own(study, study.text_name))] if study.text_name else None,
        [", by " if study.text_name else "By ", tag("b", own(study, study.label_name))]
        if study.label_name
        else None,
    ]
    sampled = len(source) < source.n_read - source.n_blank
    return tag(
        "header.masthead",
        tag(
            "div.within",
            tag("h1", own(study, study.title, 200)),
            tag("p.columns", columns) if any(columns) else None,
            tag(
                "dl.facts",
                [
                    tag("div", tag("dt", name), tag("dd.value", value), tag("dd", note))
                    for name, value, note in facts
                    if name != "Labels" or labels.names
                ],
            ),
            tag("p.columns", f"All that follows is about a random sample of {len(source):,} texts.")
            if sampled
            else None,
        ),
    )


def _notes(study: Study, payload: Payload) -> Iterator[str]:
    source, analyzer = study.source, study.analyzer
    dropped = [name for name in ("urls", "mentions", "numbers", "emoji") if getattr(analyzer, name) == "drop"]
    if left_out := ["function words"] * study.hides_function_words + dropped:
        yield f"Left out of the top words: {', '.join(left_out).replace('urls', 'web addresses')}."
    if analyzer.reduce:
        yield "The forms of a word are counted together. Click it to see them."
    if source.n_cut:
        yield f"Of {counted(source.n_cut, 'very long text')}, the first {LONGEST_TEXT:,} characters were read."
    if study.topics is None:
        yield "There are too few different texts with words in common to find topics."
    if len(study.labels.names) == 1:
        yield "There is only one label, so labels are not compared."
    sample = f"a sample of {len(payload.rows):,} of " if len(payload.rows) < len(source) else ""
    cut = f", {payload.n_cut:,} of them shortened" if payload.n_cut else ""
    yield f"This file holds {sample}the {counted(len(source), 'text')}{cut}. Whoever gets it can read them."
    yield f"Made by termspace {__version__}: G² and Fisher's test for labels, LDA for topics, LSA for the map."
