"""What `explore` finds: distinctive terms, trends and topics."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator, PercentFormatter

from termspace.plot.lettering import PALETTE, axes, name_ticks, title, write
from termspace.plot.weights import check_count

MOST_PANELS = 60
_ACROSS = 4
_GRAY = "#b4b4b4"
_FREQUENCIES = {"day": "D", "week": "W-MON", "month": "MS", "year": "YS"}
_MOST_MARKERS = 40


def keyness(found: pd.DataFrame, *, n: int = 15, ax: Sequence[Axes] | None = None) -> list[Axes]:
    """Draw each label's distinctive terms, with the share of its texts and of the others that hold them.

    Parameters
    ----------
    found : pandas.DataFrame
        What `explore.keyness` returns, or some of its rows. If it is empty, the plot says that nothing passes.
    n : int, default 15
        The most terms for each label.
    ax : list of matplotlib.axes.Axes, optional
        One for each label. By default, on a new figure.

    Returns
    -------
    list of matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> found = ts.explore.keyness(["cold"] * 9 + ["tasty"] * 9, ["bad"] * 9 + ["good"] * 9)
    >>> [(ax.get_title(), ax.get_yticklabels()[0].get_text()) for ax in ts.plot.keyness(found)]
    [('bad', 'cold'), ('good', 'tasty')]
    """
    check_count(n)
    _check_columns(found, ("label", "term", "share", "other_share"), "explore.keyness")
    labels = [(label, rows.head(n)) for label, rows in found.groupby("label", sort=False, observed=True)]
    panels = _panels(ax, max(1, len(labels)), max((len(rows) for _, rows in labels), default=3), "labels")
    if not labels:
        panels[0].set_axis_off()
        panels[0].text(0.5, 0.5, "Nothing sets the labels apart", ha="center", transform=panels[0].transAxes)
    for panel, (label, rows) in zip(panels, labels, strict=False):
        places = -np.arange(len(rows))
        panel.barh(places + 0.14, rows["share"], 0.5, color=PALETTE[0], label="This label")
        panel.barh(places - 0.25, rows["other_share"], 0.25, color=_GRAY, label="The others")
        panel.set_xlim(0, 1.03 * max(own["share"].max() for _, own in labels))
        panel.xaxis.set_major_formatter(PercentFormatter(1))
        _finish(
            panel, label, list(rows["term"]), max(len(rows) for _, rows in labels), "Texts that hold the term"
        )
    if labels and ax is None:
        panels[0].figure.legend(
            *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
        )
    elif labels:
        panels[0].legend(frameon=False)
    return panels


def trend(found: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw a line for each term: the share of texts that hold it, from one period or group to the next.

    Parameters
    ----------
    found : pandas.DataFrame
        What `explore.top_terms` returns with `by` and up to 12 `terms`. A period without texts is a gap.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> days = ["2024-01-05", "2024-01-20", "2024-02-03"]
    >>> found = ts.explore.top_terms(["queue", "soup", "queue"], by=days, period="month", terms=["queue"])
    >>> ax = ts.plot.trend(found)
    >>> ax.get_xlabel(), ax.lines[0].get_ydata().tolist()
    ('Month', [0.5, 1.0])
    """
    _check_columns(found, ("group", "term", "share"), "explore.top_terms with by=")
    terms, groups = found["term"].unique(), found["group"].unique()
    if not 0 < len(terms) <= len(PALETTE) or len(found) != len(terms) * len(groups):
        raise ValueError(
            f"A trend needs the same 1 to {len(PALETTE)} terms in every group. Give them to top_terms as terms=[...]."
        )
    shares = found.pivot(index="group", columns="term", values="share").loc[groups, terms]
    period, ax = found.attrs.get("period"), axes(ax, 8, 4.5)
    if is_dated := isinstance(shares.index, pd.DatetimeIndex):
        shares = shares.sort_index().asfreq(_FREQUENCIES[period]) if period else shares.sort_index()
        ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2))  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    places = shares.index.to_numpy() if is_dated else np.arange(len(shares))
    size = 5 if len(shares) <= _MOST_MARKERS else 2  # A point between two gaps has no line.
    lines = [
        ax.plot(places, shares[term].to_numpy(), "o-", color=color, markersize=size)[0]
        for term, color in zip(terms, PALETTE, strict=False)
    ]
    if not is_dated:
        name_ticks(ax, ax.xaxis, range(len(shares)), list(shares.index), rotation=90 * (len(shares) > 6))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel=(period or ("date" if is_dated else "group")).title(), ylabel="Texts that hold the term")
    ax.set_ylim(bottom=0)
    ax.spines[["top", "right"]].set_visible(False)
    legend = ax.legend(lines, ["."] * len(lines), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    write(ax, legend.get_texts(), list(terms))
    return ax


def topics(model: Any, *, n: int = 8, ax: Sequence[Axes] | None = None) -> list[Axes]:
    """Draw the leading terms of every topic, on one figure.

    Parameters
    ----------
    model : fitted model
        One that has `top_terms`, such as `Clusters`, `LDA`, `LSA` or `ClassTfIdf`, with up to 60 topics.
    n : int, default 8
        How many terms for each topic.
    ax : list of matplotlib.axes.Axes, optional
        One for each topic. By default, on a new figure.

    Returns
    -------
    list of matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> model = ts.LDA(n_topics=2).fit(["red fox", "red fox", "blue bus", "blue bus"])
    >>> [ax.get_title() for ax in ts.plot.topics(model)]
    ['Topic 0', 'Topic 1']
    """
    check_count(n)
    if not hasattr(model, "top_terms"):
        raise TypeError(f"{type(model).__name__} has no topics. Give a fitted model of topics or classes.")
    top = model.top_terms(n)
    height = max(map(len, top.values()))
    panels = _panels(ax, len(top), height, "topics")
    for number, (panel, (key, terms)) in enumerate(zip(panels, top.items(), strict=True)):
        terms = sorted(terms, key=lambda pair: -pair[1])
        panel.barh(
            -np.arange(len(terms)), [weight for _, weight in terms], 0.7, color=PALETTE[number % len(PALETTE)]
        )
        _finish(panel, _title(model, key), [term for term, _ in terms], height, "Weight of the term")
    return panels


def _title(model: Any, key: Any) -> Any:
    if hasattr(model, "classes_"):
        return key
    return f"Topic {key}" + " (weak)" * bool(hasattr(model, "weak_") and model.weak_[key])


def _check_columns(found: Any, columns: tuple[str, ...], maker: str) -> None:
    if not (isinstance(found, pd.DataFrame) and set(columns) <= set(found.columns)):
        raise TypeError(f"Expected the table of {maker}, which has the columns {', '.join(columns)}.")


def _panels(given: Any, count: int, n_bars: int, things: str) -> list[Axes]:
    if given is not None:
        panels = list(np.ravel(np.asarray(given, object)))
        if len(panels) != count:
            raise ValueError(f"ax must be {count} axes, one for each of the {things}; got {len(panels)}.")
        return panels
    if count > MOST_PANELS:
        raise ValueError(
            f"There are {count:,} {things}, and a figure can show {MOST_PANELS}. Merge or choose some."
        )
    from matplotlib import pyplot

    down = -(-count // _ACROSS)
    across = -(-count // down)
    figure = pyplot.figure(
        figsize=(0.8 + 3.5 * across, 0.3 + (1.1 + 0.26 * n_bars) * down), layout="constrained"
    )
    return [figure.add_subplot(down, across, place + 1) for place in range(count)]


def _finish(panel: Axes, name: object, terms: list[str], n_bars: int, xlabel: str) -> None:
    """Every panel has room for `n_bars`, so that bars are equally thick."""
    name_ticks(panel, panel.yaxis, range(0, -len(terms), -1), terms)
    panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    panel.set(xlabel=xlabel, ylim=(0.4 - max(1, n_bars), 0.6))
    panel.spines[["top", "right", "left"]].set_visible(False)
    title(panel, name)
