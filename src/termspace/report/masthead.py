"""The facts at the top of the page, and the notes at its end."""

from collections.abc import Iterator

import numpy as np

from termspace import __version__
from termspace.report.markup import Markup, tag
from termspace.report.parts import opener, own
from termspace.report.payload import Payload
from termspace.report.source import LONGEST_TEXT
from termspace.report.study import Study


def masthead(study: Study) -> Markup:
    say, source = study.say, study.source
    columns = [
        tag("span", say(f"column.{kind}"), ": ", tag("b", own(study, name, 300)))
        for kind, name in study.column_names.items()
    ]
    facts = [
        tag("div", tag("dt", say(f"facts.{name}")), tag("dd.value", value), tag("dd", note))
        for name, value, note in _facts(study)
    ]
    return tag(
        "header.masthead",
        tag(
            "div.within",
            tag("h1", own(study, study.title, 200)),
            tag("p.columns", columns) if columns else None,
            tag("dl.facts", facts),
            tag("p.columns", say("in_sample", n=len(source))) if source.is_sample else None,
            tag("p.columns", say("facts.weighted")) if study.weights is not None else None,
        ),
    )


def _facts(study: Study) -> Iterator[tuple[str, str | Markup, str]]:
    say, source, labels = study.say, study.source, study.labels
    in_sample = f" {say('of_sample')}" * source.is_sample
    every = opener(study, "name", {"all": 1}, say.number(source.n_read))
    yield "texts", every, say("facts.length", n=int(np.median(source.lengths)))
    yield (
        "blank",
        say.number(source.n_blank),
        say("facts.left_out" if source.n_blank else "facts.none_left_out"),
    )
    if study.lang:
        yield (
            "language",
            say.language(study.lang),
            say("facts.detected" if study.lang_detected else "facts.given"),
        )
    else:
        yield "language", say("facts.unclear"), say("facts.mixed")
    if labels.names:
        n_without = int((labels.numbers < 0).sum())
        note = say("facts.unlabelled", n=n_without) if n_without else say("facts.all_labelled")
        yield "labels", say.number(len(labels.names)), note + in_sample
    is_repeat = np.zeros(len(source))
    is_repeat[[row for group in study.repeats for row in group[1:]]] = 1
    share = float(np.average(is_repeat, weights=study.weights))
    yield "repeats", say.percent(share), say("facts.copies") + in_sample


def notes_section(study: Study, payload: Payload) -> Markup:
    notes = tag("ul.notes", [tag("li", note) for note in _notes(study, payload)])
    return tag("section", tag("h2", study.say("notes.heading")), notes, id="notes")


def _notes(study: Study, payload: Payload) -> Iterator[str]:
    say, source, analyzer = study.say, study.source, study.analyzer
    dropped = [name for name in ("urls", "mentions", "numbers", "emoji") if getattr(analyzer, name) == "drop"]
    if left_out := ["function_words"] * study.hides_function_words + dropped:
        yield say("notes.left_out", kinds=", ".join(say(f"notes.{kind}") for kind in left_out))
    if analyzer.reduce:
        yield say("notes.forms")
    if n_long := int(np.count_nonzero(source.unread)):
        yield say("notes.long", n=n_long, length=LONGEST_TEXT)
    if study.topics is None:
        yield say("notes.no_topics")
    if len(study.labels.names) == 1:
        yield say("notes.one_label")
    n_all = source.n_read - source.n_blank
    held = "none" if not study.has_texts else "all" if payload.n_texts == n_all else "sample"
    yield say(f"notes.holds_{held}", n=payload.n_texts, all=n_all)
    if payload.n_cut:
        yield say("notes.cut", n=payload.n_cut)
    yield say("notes.method", version=__version__, model=study.topics.method if study.topics else "Clusters")
