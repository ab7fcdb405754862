"""The sections on terms, labels, topics and repeats."""

import numpy as np

from termspace.report.findings import LEAST_SIMILARITY, Comparison, FoundTopics, Profile
from termspace.report.markup import Markup, tag
from termspace.report.parts import (
    bar,
    chip,
    color,
    counted,
    folded,
    label_name,
    level,
    own,
    percent,
    quote,
    section,
    term_button,
)
from termspace.report.study import Study
from termspace.support.shortening import shortened
from termspace.support.trees import likeness_order

_CARDS = 12
_MOST_IN_HEATMAP = 20


def terms_section(study: Study) -> Markup:
    def ranking(heading: str, shares: dict[str, float], otherwise: str) -> Markup:
        rows = [
            term_button(
                study,
                term,
                "row",
                bar(share / max(shares.values())),
                tag("span.figure", f"{len(study.terms.rows_with(term)):,}"),
                tag("span.figure.faint", percent(share)),
            )
            for term, share in shares.items()
        ]
        return tag("div.card.ranking", tag("h3", heading), rows or tag("p.faint", otherwise))

    return section(
        "terms",
        "Top terms",
        "How many texts hold each one. Click a term, here or anywhere below, to read them.",
        tag(
            "div.pair",
            ranking("Words", study.words, "The texts have no words to show."),
            ranking("Phrases", study.phrases, "No phrase is in two different texts."),
        ),
    )


def labels_section(study: Study, comparison: Comparison) -> Markup:
    def card(profile: Profile) -> Markup:
        longest = max((inside for _, inside, _ in profile.terms), default=1)
        rows = [
            term_button(
                study,
                term,
                "row",
                bar(inside / longest, outside / longest),
                tag("span.figure", percent(inside)),
                tag("span.figure.faint", percent(outside)),
                label=profile.label,
            )
            for term, inside, outside in profile.terms
        ]
        size = counted(study.labels.sizes[profile.label], "text")
        return tag(
            f"article.card.{color(profile.label)}",
            tag(
                "header",
                tag("h3", label_name(study, profile.label)),
                tag("button.link", size, data_label=profile.label),
            ),
            tag("div.row.heads", tag("span.figure", "here"), tag("span.figure", "others")) if rows else None,
            rows or tag("p.faint", "No word or phrase stands out beyond chance."),
            None if profile.typical is None else quote(study, profile.typical, with_label=False),
        )

    n_shown, n_labels = len(comparison.profiles), len(study.labels.names)
    differ = any(profile.terms for profile in comparison.profiles)
    return section(
        "labels",
        ["What sets each ", own(study, study.label_name or "label"), " apart"]
        if differ
        else "Nothing sets the labels apart",
        [
            "The words and phrases that a label's texts hold more often than the others' do, beyond chance (a false "
            "discovery rate of 5%), the share of texts that hold each, and a typical text."
            if differ
            else "No word or phrase differs between the labels by more than chance would explain. With few texts, "
            "only a large difference can show.",
            f" These are the {n_shown} largest of {n_labels:,} labels." if n_shown < n_labels else None,
        ],
        folded(list(map(card, comparison.profiles)), _CARDS, "labels"),
    )


def likeness_section(study: Study, comparison: Comparison) -> Markup:
    labels, similarity = np.array([profile.label for profile in comparison.profiles]), comparison.similarity
    pairs = [
        tag(
            "div.couple",
            tag(
                "div",
                label_name(study, labels[left], 40),
                tag("span.faint", " and "),
                label_name(study, labels[right], 40),
            ),
            tag("span.figure", f"{similarity[left, right]:.2f}"),
            tag("div.chips", [chip(study, term, 0) for term in shared]),
        )
        for left, right, shared in comparison.closest
    ]
    largest = np.sort(np.argsort(-study.labels.sizes[labels], kind="stable")[:_MOST_IN_HEATMAP])
    largest = largest[likeness_order(similarity[np.ix_(largest, largest)])]
    heading = "All pairs" if len(largest) == len(labels) else f"The {len(largest)} largest labels"
    heatmap = _heatmap(study, labels[largest].tolist(), similarity[np.ix_(largest, largest)])
    return section(
        "likeness",
        "Which labels resemble each other",
        "How far two labels favour the same words: from 0, none in common, to 1, all alike.",
        tag(
            "div.pair" if len(largest) <= 10 else "div.stack",
            tag("div.card", tag("h3", heading), tag("div.scroll", heatmap)) if len(labels) > 2 else None,
            tag("div.card", tag("h3", "Closest pairs, and words that they share"), tag("div.couples", pairs)),
        ),
    )


def _heatmap(study: Study, labels: list[int], similarity: np.ndarray) -> Markup:
    others = similarity[~np.eye(len(labels), dtype=bool)]
    shades = (similarity - others.min()) / max(np.ptp(others), 0.2)  # Small differences stay pale.

    def cell(row: int, column: int) -> Markup:
        if row == column:
            return tag("td.same")
        shade, names = (
            shades[row, column],
            (shortened(study.labels.names[labels[at]], 40) for at in (row, column)),
        )
        return tag(
            f"td.{level(shade)}{'.deep' * int(shade > 0.6)}",
            f"{similarity[row, column]:.2f}",
            title="\n".join(names),
        )

    names = [label_name(study, label, 26) for label in labels]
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
    main, labels = topics.main, study.labels.numbers[topics.rows]
    label_sizes = np.bincount(labels + 1, minlength=len(study.labels.names) + 1)[1:]
    differs = np.zeros(len(label_sizes), np.bool_)
    for profile in study.comparison.profiles if study.comparison else ():
        differs[profile.label] = bool(profile.terms)

    def main_label(topic: int) -> Markup | None:
        """The label whose texts have this topic most often, if that is well above the rest and it differs from them."""
        counts = np.bincount(labels[main == topic] + 1, minlength=len(label_sizes) + 1)[1:]
        shares = np.where(differs & (counts >= max(4, counts.sum() / 20)), counts / label_sizes.clip(1), 0)
        if shares.max(initial=0) < 1.5 * (main == topic).mean():
            return None
        label = int(shares.argmax())
        return tag("p.home", f"{percent(shares[label])} of the texts of ", tag("b", label_name(study, label)))

    def card(topic: int) -> Markup:
        terms = topics.terms[topic]
        chips = [chip(study, term, weight / terms[0][1]) for term, weight in terms]
        share = f"{percent((main == topic).mean())} of texts"
        return tag(
            f"article.card.topic.{color(topic)}",
            tag("header", tag("h3", f"Topic {topic + 1}"), tag("button.link", share, data_topic=topic)),
            tag("div.chips", chips),
            main_label(topic),
            [quote(study, row) for row in topics.typical[topic]],
        )

    sampled = len(topics.rows) < len(study.source)
    return section(
        "topics",
        "Topics",
        [
            "Words that tend to occur together, with the texts most typical of them. Each text counts for its "
            "main topic.",
            f" From a random {counted(len(topics.rows), 'text')}." if sampled else None,
            " With so few texts, take them as hints." if len(topics.rows) < 100 else None,
        ],
        folded(list(map(card, range(len(topics.terms)))), _CARDS, "topics"),
    )


def repeats_section(study: Study) -> Markup:
    groups = study.repeats

    def card(group: list[int], variants: list[tuple[int, int]]) -> Markup:
        rest = len(group) - sum(count for _, count in variants)
        lines = [
            tag("div.variant", tag("span.figure.faint", f"{count:,}×"), quote(study, row, with_label=False))
            for row, count in variants
        ]
        return tag(
            "article.card",
            tag("h3", counted(len(group), "text")),
            lines,
            tag("p.faint", f"and {rest:,} in other wordings") if rest else None,
        )

    lead = ["No two texts are nearly the same."]
    if groups:
        lead = [
            f"Dropping {counted(sum(map(len, groups)) - len(groups), 'duplicate')} would leave one text of each of "
            f"{counted(len(groups), 'group')} with the same or nearly the same words (a similarity of "
            f"{LEAST_SIMILARITY} or more)."
        ]
    if len(groups) > len(study.variants):
        lead.append(f" These are the {len(study.variants)} largest.")
    return section(
        "repeats", "Near-duplicates", lead, folded(list(map(card, groups, study.variants)), 6, "groups")
    )
