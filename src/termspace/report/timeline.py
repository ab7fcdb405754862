"""The section on trends: a small bar chart for each topic, label and word."""

from typing import Any

import numpy as np
import pandas as pd

from termspace.report.markup import Content, Markup, tag
from termspace.report.parts import color, download, label_name, opener, own, query, section, texts_count
from termspace.report.study import Study
from termspace.report.trends import MOST_SERIES, Trends

#: A share of fewer texts is drawn pale.
_FEW = 20
#: Each period's name in pandas, and how much of a date names one.
_PERIODS = {"day": ("D", 10), "week": ("W-SUN", 10), "month": ("M", 7), "year": ("Y", 4)}


class _Axis:
    """The periods that have texts. Those between them that have none are left as gaps."""

    def __init__(self, trends: Trends) -> None:
        unit, length = _PERIODS[trends.period]
        self.starts = pd.DatetimeIndex(trends.sizes["group"])
        periods = self.starts.to_period(unit)
        self.places = periods.asi8 - periods.asi8[0]
        self.names = [day.isoformat()[:length] for day in self.starts.date]
        ends = periods.asfreq("D", "end").strftime("%Y-%m-%d")
        self.views = [{"from": a.isoformat(), "to": b} for a, b in zip(self.starts.date, ends, strict=True)]
        self.is_few = trends.sizes["texts"].to_numpy() < _FEW


def trends_section(study: Study, trends: Trends) -> Markup:
    say, axis = study.say, _Axis(trends)

    def card(heading: Content, view: dict[str, Any], table: pd.DataFrame, classes: str) -> Markup:
        at, is_share = axis.starts.get_indexer(table["group"]), bool(view)
        values, is_pale = table["share" if is_share else "texts"].to_numpy(), axis.is_few[at] & is_share
        top = values[~is_pale].max(initial=0) or values.max() or 1
        bars = []
        for row, place, height, pale in zip(
            table.itertuples(), at, np.minimum(values / top, 1), is_pale, strict=True
        ):
            figures = texts_count(study, row.texts) + f", {say.percent(row.share)}" * is_share
            x = axis.places[place]
            shapes = [
                tag("rect.reach", x=x, y=0, width=1, height=100),
                tag(
                    "rect",
                    x=f"{x + 0.08:.2f}",
                    y=f"{100 - 100 * height:.1f}",
                    width=0.84,
                    height=f"{100 * height:.1f}",
                ),
            ]
            title = tag("title", f"{axis.names[place]}: {figures}")
            bars.append(
                opener(
                    study, "pale" if pale else "firm", view | axis.views[place], title, shapes, tabindex=-1
                )
            )
        scale = say("trends.top", value=say.percent(top) if is_share else int(top))
        return tag(
            f"article.card.trend.{classes}",
            tag("header", tag("h3", heading), None if is_share else download(study, "sizes-trends")),
            tag(
                "svg", bars, viewBox=f"0 0 {axis.places[-1] + 1} 100", preserveAspectRatio="none", role="img"
            ),
            tag("footer", [tag("span", part) for part in (axis.names[0], scale, axis.names[-1])]),
        )

    def series(kind: str, table: pd.DataFrame) -> Markup:
        keys, cards = table[kind].unique().tolist(), []
        if kind == "topic" and study.topics:
            keys.sort(key=study.topics.ranks.__getitem__)
        for rank, key in enumerate(keys[:MOST_SERIES]):
            if kind == "term":
                name, view, tint = own(study, key), query(key), "plain"
            elif kind == "label":
                name, view, tint = label_name(study, key), {kind: key}, color(key)
            else:
                name, view, tint = own(study, study.topic_names[key]), {kind: key}, color(rank)
            cards.append(card(opener(study, "name", view, name), view, table[table[kind] == key], tint))
        header = tag(
            "header.subheading", tag("h3", say(f"trends.{kind}s")), download(study, f"{kind}-trends")
        )
        return tag("div", header, tag("div.cards.small", cards), id=f"{kind}-trends")

    n_undated = len(study.source) - int(trends.sizes["texts"].sum())
    return section(
        study,
        "trends",
        say("trends.heading"),
        [
            say("trends.lead"),
            say("trends.pale", n=_FEW) if axis.is_few.any() else None,
            say("trends.undated", n=n_undated) if n_undated else None,
        ],
        card(say(f"trends.{trends.period}"), {}, trends.sizes, "plain"),
        [series(kind, table) for kind, table in trends.series.items()],
    )
