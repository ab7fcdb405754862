"""How texts resemble each other: all their cosines, and a map."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from termspace.models.base.model import Input
from termspace.models.classes.labels import check_lengths, label_column
from termspace.models.topics.lsa import LSA
from termspace.plot.layout import MOST_POINTS, lay_out, sample_rows
from termspace.plot.lettering import PALETTE, axes, write
from termspace.text.inputs import Texts, batches, is_missing

_MOST_LABELS = 20
_GRAY = "#c4c4c4"


def similarity_histogram(
    model: Any, texts: Input, *, bins: int = 50, log: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw how many pairs of texts have each cosine under a fitted model. Most are near 0, hence `log`."""
    counts, edges = model.similarity_histogram(texts, bins=bins)
    ax = axes(ax, 7, 4)
    ax.bar(
        edges[:-1], counts, 0.92 * np.diff(edges), align="edge", color=PALETTE[0], log=log and counts.any()
    )
    ax.set(xlim=edges[[0, -1]], xlabel="Cosine", ylabel="Pairs of texts")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def text_map(
    texts: Texts,
    labels: Iterable[Any] | None = None,
    *,
    model: Any = None,
    random_state: int | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw a dot for each text, near those that resemble it and coloured by its label.

    `model` is a fitted model whose cosines are used; by default, an LSA of these texts. Blank texts are left
    out. Of more than 3,000 a random sample is drawn, and the plot says so.
    """
    listed = [text for batch in batches(texts) for text in batch.to_list()]
    labels = getattr(texts, "labels", None) if labels is None else labels
    names = (
        [None] * len(listed)
        if labels is None
        else [None if is_missing(x) else x for x in label_column(labels)]
    )
    check_lengths(len(listed), len(names))
    rng = np.random.default_rng(random_state)
    filled = np.flatnonzero([bool(text.strip()) for text in listed])
    rows = sample_rows(filled, MOST_POINTS, rng)
    model = LSA().fit(listed) if model is None else model
    points = lay_out(model.similarity([listed[row] for row in rows]), rng)

    ax = axes(ax, 9, 6)
    _scatter(ax, points, [names[row] for row in rows])
    ax.set_axis_off()
    if len(rows) < len(filled):
        note = f"A random {len(rows):,} of {len(filled):,} texts"
        ax.text(0, 0, note, transform=ax.transAxes, va="top", color="gray", fontsize=9)
    return ax


def _scatter(ax: Axes, points: np.ndarray, names: list[Any]) -> None:
    """The largest labels get a colour and a shape; the rest are gray."""
    largest = [name for name, _ in Counter(names).most_common() if name is not None][:_MOST_LABELS]
    style = {"s": np.clip(20_000 / max(1, len(points)), 9, 50), "linewidths": 0, "alpha": 0.85}
    numbers = {name: number for number, name in enumerate(largest)}
    groups = np.array([numbers.get(name, -1) for name in names])
    rest = ax.scatter(*points[groups < 0].T, color=_GRAY if largest else PALETTE[0], **style)
    dots = [
        ax.scatter(
            *points[groups == n].T, color=PALETTE[n % len(PALETTE)], marker="o^"[n // len(PALETTE)], **style
        )
        for n in range(len(largest))
    ]
    if largest:
        if (groups < 0).any():
            dots, largest = [*dots, rest], [*largest, "Others"]
        scale = float(np.sqrt(50 / style["s"]))
        legend = ax.legend(
            dots, ["."] * len(dots), loc="center left", bbox_to_anchor=(1, 0.5), markerscale=scale
        )
        legend.set_frame_on(False)
        write(ax, legend.get_texts(), largest)
