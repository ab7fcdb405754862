"""The map of the texts, as SVG."""

from typing import Any

import numpy as np

from termspace.report.findings import Map
from termspace.report.markup import Content, Markup, tag
from termspace.report.parts import N_COLORS, color, label_name, level, opener, own, section
from termspace.report.study import Study
from termspace.support.arrays import Doubles
from termspace.support.shortening import shortened

_MARGIN = 2.5  # Per cent of the map.
_SIGN_WIDTH, _SIGN_HEIGHT = 35, 6  # The most that a topic's name covers, in per cent of the map.


def map_section(study: Study, chart: Map) -> Markup:
    """Places are percentages, so the map takes any screen's shape while dots and names keep their size."""
    points = _MARGIN + chart.points * (100 - 2 * _MARGIN)
    say, labels = study.say, study.labels.numbers[chart.rows]
    topics = list(study.topics.table.itertuples()) if study.topics else []
    ranks = study.topics.ranks[study.topics.numbers[chart.rows]] if study.topics else np.full(len(points), -1)
    dots = [
        tag(f"circle.t{color(rank)}.l{color(label)}", cx=f"{x:.1f}%", cy=f"{y:.1f}%", r=4)
        for (x, y), rank, label in zip(points.tolist(), ranks.tolist(), labels.tolist(), strict=True)
    ]
    signed = [rank for rank in range(min(len(topics), N_COLORS)) if (ranks == rank).any()]
    places = _apart([_densest(points[ranks == rank]) for rank in signed])
    signs = [_sign(study, topics[rank], rank, *place) for rank, place in zip(signed, places, strict=True)]
    keys: dict[str, list[Content]] = {
        "topic": [
            opener(study, "name", {"topic": row.topic}, own(study, study.topic_names[row.topic]))
            for row in topics
        ],
        "label": [
            opener(study, "name", {"label": label}, label_name(study, label))
            if label < N_COLORS
            else say("map.others")
            for label in range(min(len(study.labels.names), N_COLORS + 1))
        ],
    }
    keys = {kind: names for kind, names in keys.items() if names}
    first = next(iter(keys), "nothing")
    switches = [
        tag("button", say(f"map.by_{kind}"), data_color=kind, aria_pressed=str(kind == first).lower())
        for kind in keys
    ]
    legends = [
        tag(f"ul.legend.of-{kind}", [tag(f"li.{color(n)}", name) for n, name in enumerate(names)])
        for kind, names in keys.items()
    ]
    picture = tag(
        "svg.few" if len(dots) <= 400 else "svg.many", dots, role="img", aria_label=say("map.heading")
    )
    which = say("map.sample" if chart.sampled else "map.most", n=len(dots), all=len(study.source))
    return section(
        study,
        "map",
        say("map.heading"),
        [say("map.lead"), say("map.click") * study.has_texts, which * (len(dots) < len(study.source))],
        tag(
            "div.card",
            tag("div.switch", switches) if len(switches) > 1 else None,
            tag("div.plane", picture, signs, tag("div.tip", hidden="")),
            legends,
            id="chart",
            data_by=first,
        ),
    )


def _sign(study: Study, topic: Any, rank: int, x: float, y: int) -> Markup:
    weak = f" ({study.say('topics.weak')})" * topic.weak
    return opener(
        study,
        f"sign.{color(rank)}.{level(x / 100)}.y{y}{'.weak' * topic.weak}",
        {"topic": topic.topic},
        tag("b", str(topic.topic)),
        tag("bdi", shortened(topic.name, 32 - len(weak)), weak, lang=study.lang),
    )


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
