"""The map of the texts, as SVG."""

import numpy as np

from termspace.report.findings import Map
from termspace.report.markup import Content, Markup, tag
from termspace.report.parts import N_COLORS, color, counted, label_name, level, section
from termspace.report.study import Study
from termspace.support.arrays import Doubles
from termspace.support.shortening import shortened

_MARGIN = 2.5  # Per cent of the map.
_SIGN_WIDTH, _SIGN_HEIGHT = 35, 6  # The most that a topic's name covers, in per cent of the map.


def map_section(study: Study, chart: Map) -> Markup:
    """Places are percentages, so the map takes any screen's shape while dots and names keep their size."""
    points = _MARGIN + chart.points * (100 - 2 * _MARGIN)
    labels = study.labels.numbers[chart.rows]
    topic_names = (
        [_topic_name(study, topic) for topic in range(len(study.topics.terms))] if study.topics else []
    )
    dots = [
        tag(f"circle.t{color(topic)}.l{color(label)}", cx=f"{x:.1f}%", cy=f"{y:.1f}%", r=4)
        for (x, y), topic, label in zip(points.tolist(), chart.topics.tolist(), labels.tolist(), strict=True)
    ]
    signed = [topic for topic in range(min(len(topic_names), N_COLORS)) if (chart.topics == topic).any()]
    places = _apart([_densest(points[chart.topics == topic]) for topic in signed])
    signs = [
        tag(f"span.sign.{color(topic)}.{level(x / 100)}.y{y}", tag("b", str(topic + 1)), topic_names[topic])
        for topic, (x, y) in zip(signed, places, strict=True)
    ]
    keys: dict[str, list[Content]] = {
        "topic": [[f"{topic + 1}. ", name] for topic, name in enumerate(topic_names)],
        "label": [
            label_name(study, label, 30) for label in range(min(len(study.labels.names), N_COLORS + 1))
        ],
    }
    keys = {kind: names for kind, names in keys.items() if names}
    switches = [
        tag(
            "button", f"Colour by {kind}", data_color=kind, aria_pressed=str(kind == next(iter(keys))).lower()
        )
        for kind in keys
    ]
    legends = [
        tag(
            f"ul.legend.of-{kind}",
            [
                tag(f"li.{color(n)}", name if n < N_COLORS else "Others")
                for n, name in enumerate(names[: N_COLORS + 1])
            ],
        )
        for kind, names in keys.items()
    ]
    which = (
        "a random sample, less" if chart.sampled else "all but"
    ) + " repeats and those with only rare or very common words"
    density = "few" if len(dots) <= 400 else "many"
    picture = tag(f"svg.{density}", dots, role="img", aria_label=f"A map of {counted(len(dots), 'text')}")
    return section(
        "map",
        "Map of the texts",
        [
            "Each dot is a text, near those with similar words. The axes mean nothing. Point at a "
            "dot, or tap it, to read it.",
            f" It shows {len(dots):,} of the {len(study.source):,} texts: {which}."
            if len(dots) < len(study.source)
            else None,
        ],
        tag(
            "div.card",
            tag("div.switch", switches) if len(switches) > 1 else None,
            tag("div.plane", picture, signs, tag("div.tip", hidden="")),
            legends,
            id="chart",
            data_by=next(iter(keys), "nothing"),
        ),
    )


def _topic_name(study: Study, topic: int) -> Markup:
    assert study.topics
    words = (term for term, _ in study.topics.terms[topic][:2])
    return tag("bdi", shortened(" · ".join(words), 32), lang=study.lang)


def _apart(places: list[list[float]]) -> list[tuple[float, int]]:
    """Move each sign up or down, as little as it takes to clear the earlier ones."""
    placed: list[tuple[float, int]] = []
    for x, y in places:
        taken = [top for left, top in placed if abs(left - x) < _SIGN_WIDTH]
        free = [top for top in range(2, 99) if all(abs(top - other) >= _SIGN_HEIGHT for other in taken)]
        placed.append((x, min(((abs(top - y), top) for top in free), default=(0, round(y)))[1]))
    return placed


def _densest(points: Doubles) -> list[float]:
    """The point with the most others close to it."""
    squares = ((points[:300, None] - points[:300]) ** 2).sum(axis=2)
    return points[np.exp(-squares / 100).sum(axis=1).argmax()].tolist()  # type: ignore[no-any-return]
