"""The sections on terms, labels, topics and repeats."""

from typing import Any

import numpy as np
import pandas as pd

from termspace import explore
from termspace.report.findings import LEAST_SIMILARITY, Comparison, Profile
from termspace.report.markup import Markup, tag
from termspace.report.names import short_names
from termspace.report.parts import (
    bar,
    chip,
    color,
    download,
    folded,
    label_name,
    level,
    opener,
    own,
    query,
    quote,
    section,
    texts_count,
)
from termspace.report.study import Study
from termspace.report.topics import FoundTopics
from termspace.support.trees import likeness_order

_MOST_IN_HEATMAP = 20


def terms_section(study: Study) -> Markup:
    say = study.say

    def ranking(kind: str, table: pd.DataFrame) -> Markup:
        rows = [
            opener(
                study,
                "row",
                query(row.term),
                own(study, row.term),
                bar(row.share / (table["share"].max() or 1)),
                tag("span.figure", say.number(row.texts)),
                tag("span.figure.faint", say.percent(row.share)),
            )
            for row in table.itertuples()
        ]
        header = tag("header", tag("h3", say(f"terms.{kind}")), download(study, kind) if rows else None)
        return tag("div.card.ranking", header, rows or tag("p.faint", say(f"terms.no_{kind}")))

    return section(
        study,
        "terms",
        say("terms.heading"),
        [say("terms.lead"), say("terms.click") if study.has_texts else None],
        tag("div.pair", ranking("words", study.words), ranking("phrases", study.phrases)),
    )


def labels_section(study: Study, comparison: Comparison) -> Markup:
    say = study.say
    shown = [profile.label for profile in comparison.profiles]
    names = dict(zip(shown, short_names([study.labels.names[label] for label in shown], 150), strict=True))

    def card(profile: Profile) -> Markup:
        longest = max((inside for _, inside, _ in profile.terms), default=1)
        rows = [
            opener(
                study,
                "row",
                query(term) | {"label": profile.label},
                own(study, term),
                bar(inside / longest, outside / longest),
                tag("span.figure", say.percent(inside)),
                tag("span.figure.faint", say.percent(outside)),
            )
            for term, inside, outside in profile.terms
        ]
        size = texts_count(study, study.labels.sizes[profile.label])
        heads = [tag("span.figure", say(f"labels.{side}")) for side in ("here", "others")]
        return tag(
            f"article.card.{color(profile.label)}",
            tag(
                "header",
                tag("h3", tag("bdi", names[profile.label], lang=study.lang)),
                opener(study, "link", {"label": profile.label}, size),
            ),
            [tag("div.row.heads", heads), rows] if rows else tag("p.faint", say("labels.nothing")),
            None if profile.typical is None else quote(study, profile.typical, with_label=False),
        )

    n_shown, n_labels = len(comparison.profiles), len(study.labels.names)
    alike = "" if any(profile.terms for profile in comparison.profiles) else "_alike"
    return section(
        study,
        "labels",
        say(f"labels.heading{alike}"),
        [say(f"labels.lead{alike}"), say("labels.largest", n=n_shown, all=n_labels) * (n_shown < n_labels)],
        folded(study, list(map(card, comparison.profiles)), "labels.more"),
        table=None if alike else "labels",
    )


def likeness_section(study: Study, comparison: Comparison) -> Markup:
    say = study.say
    labels, similarity = np.array([profile.label for profile in comparison.profiles]), comparison.similarity

    def couple(left: int, right: int, shared: list[str]) -> Markup:
        one, other = (tag("b", label_name(study, labels[at])) for at in (left, right))
        return tag(
            "div.couple",
            tag("div", say.around("likeness.pair", one=one, other=other)),
            tag("span.figure", say.number(similarity[left, right], 2)),
            tag("div.chips", [chip(study, term) for term in shared]),
        )

    largest = np.sort(np.argsort(-study.labels.sizes[labels], kind="stable")[:_MOST_IN_HEATMAP])
    largest = largest[likeness_order(similarity[np.ix_(largest, largest)])]
    heading = say("likeness.all") if len(largest) == len(labels) else say("likeness.largest", n=len(largest))
    heatmap = _heatmap(study, labels[largest].tolist(), similarity[np.ix_(largest, largest)])
    couples = tag("div.couples", [couple(*pair) for pair in comparison.closest])
    return section(
        study,
        "likeness",
        say("likeness.heading"),
        [say("likeness.lead")],
        tag(
            "div.pair" if len(largest) <= 10 else "div.stack",
            tag("div.card", tag("h3", heading), tag("div.scroll", heatmap)) if len(labels) > 2 else None,
            tag("div.card", tag("h3", say("likeness.closest")), couples),
        ),
        table="likeness",
    )


def _heatmap(study: Study, labels: list[int], similarity: np.ndarray) -> Markup:
    others = similarity[~np.eye(len(labels), dtype=bool)]
    shades = (similarity - others.min()) / max(np.ptp(others), 0.2)  # Small differences stay pale.

    def cell(row: int, column: int) -> Markup:
        if row == column:
            return tag("td.same")
        shade = shades[row, column]
        return tag(
            f"td.{level(shade)}{'.deep' * int(shade > 0.6)}",
            study.say.number(similarity[row, column], 2),
            title="\n".join(study.short_labels[labels[at]] for at in (row, column)),
        )

    names = [label_name(study, label) for label in labels]
    places = range(len(labels))
    return tag(
        "table.heatmap",
        tag("tr", tag("td.same"), [tag("th", tag("span", name), scope="col") for name in names]),
        [
            tag("tr", tag("th", names[row], scope="row"), [cell(row, column) for column in places])
            for row in places
        ],
    )


def topics_section(study: Study, topics: FoundTopics) -> Markup:
    say, homes = study.say, _homes(study, topics)

    def card(rank: int, row: Any) -> Markup:
        view, home = {"topic": row.topic}, None
        if row.topic in homes:
            label, share = homes[row.topic]
            words = say.around(
                "topics.home", share=say.percent(share), label=tag("b", label_name(study, label))
            )
            home = tag("p.home", opener(study, "link", view | {"label": label}, words))
        return tag(
            f"article.card.topic.{color(rank)}{'.weak' * row.weak}",
            tag("header", tag("h3", own(study, row.name)), tag("b.share", say.percent(row.share))),
            tag(
                "p.about",
                tag("span.number", say("topics.topic", n=row.topic)),
                opener(study, "link.size", view, texts_count(study, row.size)),
                tag("span.stability", say("topics.stability", value=say.number(row.stability, 2))),
                tag("b.badge", say("topics.weak")) if row.weak else None,
            ),
            # A term of LDA's topic may be in no text whose main topic that is.
            tag(
                "div.chips",
                [chip(study, term, **{} if topics.method == "LDA" else view) for term in row.terms],
            ),
            home,
            [quote(study, typical) for typical in row.rows],
        )

    n_without = int((topics.numbers < 0).sum())
    return section(
        study,
        "topics",
        say("topics.heading"),
        [
            say("topics.lead"),
            say("topics.without", n=n_without) if n_without else None,
            say("topics.few") if len(study.source) < 100 else None,
        ],
        folded(study, [card(*ranked) for ranked in enumerate(topics.table.itertuples())], "topics.more"),
        table="topics",
    )


def _homes(study: Study, topics: FoundTopics) -> dict[int, tuple[int, float]]:
    """For a topic, the label whose texts have it most often, if that is well above the rest and differs from them."""
    differing = (
        [profile.label for profile in study.comparison.profiles if profile.terms] if study.comparison else []
    )
    if not differing:
        return {}
    labels = np.where(np.isin(study.labels.numbers, differing), study.labels.numbers, np.nan)
    found = explore.topic_shares(topics.numbers, labels, study.weights)
    overall = topics.table.set_index("topic").loc[found["topic"]]
    is_high = found["share"].to_numpy() >= 1.5 * overall["share"].to_numpy()
    is_many = found["texts"].to_numpy() >= (overall["size"].to_numpy() / 20).clip(4)
    rising = found[is_high & is_many].sort_values("share", kind="stable")
    return {row.topic: (int(row.group), row.share) for row in rising.itertuples()}


def repeats_section(study: Study, n_held: int) -> Markup:
    """`n_held` is how many of the groups have their texts in the page."""
    say, groups = study.say, study.repeats

    def card(number: int, variants: list[tuple[int, int]]) -> Markup:
        size = len(groups[number - 1])
        rest = size - sum(count for _, count in variants)
        lines = [
            tag(
                "div.variant",
                tag("span.figure.faint", say.number(count), "×"),
                quote(study, row, with_label=count == 1),
            )
            for row, count in variants
        ]
        count = texts_count(study, size)
        return tag(
            "article.card",
            tag(
                "header",
                tag("h3", say("panel.group", n=number)),
                opener(study, "link.size", {"group": number}, count) if number <= n_held else count,
            ),
            lines,
            tag("p.faint", say("repeats.rest", n=rest)) if rest else None,
        )

    if not groups:
        return section(study, "repeats", say("repeats.heading"), [say("repeats.none")])
    lead = say(
        "repeats.lead",
        n=sum(map(len, groups)) - len(groups),
        groups=say("repeats.groups", n=len(groups)),
        least=say.number(LEAST_SIMILARITY, 1),
    )
    cards = [card(*numbered) for numbered in enumerate(study.variants, 1)] if study.has_texts else []
    every = say("repeats.all" if n_held == len(groups) else "repeats.largest", n=n_held)
    return section(
        study,
        "repeats",
        say("repeats.heading"),
        [lead],
        tag("div.cards", cards),
        opener(study, "next", {"groups": 1}, every) if n_held > 1 else None,
        table="repeats",
    )
