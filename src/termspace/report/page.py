"""The whole page, under a policy that lets it run its own script and load nothing."""

import base64
import hashlib
import json
from pathlib import Path

from termspace.report.chart import map_section
from termspace.report.markup import Markup, tag
from termspace.report.masthead import masthead, notes_section
from termspace.report.payload import Payload
from termspace.report.sections import (
    labels_section,
    likeness_section,
    repeats_section,
    terms_section,
    topics_section,
)
from termspace.report.study import Study
from termspace.report.timeline import trends_section
from termspace.support.shortening import shortened

_FOLDER = Path(__file__).parent
#: The files of script/ share one scope, and run in this order.
_SCRIPTS = (
    "elements", "wording", "address", "data", "vocabulary", "query", "search", "selection", "entries", "downloads",
    "summary", "panel", "map", "start",
)  # fmt: skip
_RIGHT_TO_LEFT = ("ar", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi")


def render(study: Study, payload: Payload) -> str:
    say, comparison = study.say, study.comparison
    sections = {
        "terms": terms_section(study),
        "labels": labels_section(study, comparison) if comparison else None,
        "likeness": likeness_section(study, comparison) if comparison else None,
        "topics": topics_section(study, study.topics) if study.topics else None,
        "trends": trends_section(study, study.trends) if study.trends else None,
        "map": map_section(study, study.map) if study.map else None,
        "repeats": repeats_section(study, payload.n_groups),
        "notes": notes_section(study, payload),
    }
    links = [tag("a", say(f"menu.{name}"), href=f"#{name}") for name, content in sections.items() if content]
    search = tag("form", _search_box(study), id="search", role="search") if study.has_texts else None
    script = "\n".join(['"use strict";', *(_read(f"script/{name}.js") for name in _SCRIPTS)])
    style = _read("page.css") + "".join(f".v{n}{{--v:{n}}}.y{n}{{--y:{n}}}" for n in range(101))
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
    phrases = json.dumps(say.phrases, ensure_ascii=False).replace("<", r"\u003c")
    body = tag(
        "body.rtl" if study.lang in _RIGHT_TO_LEFT else "body",
        masthead(study),
        tag("nav", tag("div.within", tag("div.links", links), search)),
        tag("main.within", sections.values()),
        _panel(study) if study.has_texts else None,
        tag("script", Markup(phrases), id="wording", type="application/json"),
        tag("script", Markup(payload.encoded), id="data", type="application/octet-stream"),
        tag("script", Markup(script)),
        data_lang=study.lang,
    )
    return f"<!doctype html>\n{tag('html', head, body, lang=say.lang).html}\n"


def _search_box(study: Study) -> Markup:
    name, help = study.say("menu.search"), study.say("panel.help")
    return tag(
        "input", name="q", type="search", placeholder=name, aria_label=name, title=help, dir="auto",
        autocomplete="off", autocapitalize="none",
    )  # fmt: skip


def _panel(study: Study) -> Markup:
    """What stays in place while script/panel.js changes the results, so that the keyboard's focus does too."""
    say = study.say
    choices = [
        tag(
            "label", say(f"panel.{name}"), tag("select", tag("option", say("panel.any"), value=""), name=name)
        )
        for name, exists in (("label", study.labels.names), ("topic", study.topics))
        if exists
    ]
    days = [
        tag("label", say(f"panel.{name}"), tag("input", name=name, type="date")) for name in ("from", "to")
    ]
    help = tag("p.help", say("panel.help"))
    filters = tag("form", _search_box(study), help, choices, days if study.dates else None, id="filters")
    return tag(
        "dialog",
        tag("header", tag("h2", id="panel-title"), tag("button.close", "×", aria_label=say("panel.close"))),
        tag("div.reading", filters, tag("div", id="results"), tabindex=0),
        id="panel",
        aria_labelledby="panel-title",
    )


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _digest(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
