"""How texts resemble each other: all their cosines, and a map."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from termspace import Analyzer, Counts, Tokens, explore
from termspace.files.texts import text_batches
from termspace.plot.lettering import PALETTE, axes, write
from termspace.support.columns import one_for_each

_MOST_DOTS = 3000
_MOST_LABELS = 20
_GRAY = "#c4c4c4"


def similarity_histogram(
    model: Any,
    texts: Iterable[Any] | Tokens | Counts,
    *,
    bins: int = 50,
    log: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw how many pairs of texts have each cosine.

    Parameters
    ----------
    model : fitted model
        The one whose vectors are compared.
    texts : list, column, Corpus, Tokens or Counts
        Every pair of them is counted once.
    bins : int, default 50
        The number of bars.
    log : bool, default True
        Use a logarithmic axis for the counts, since most cosines are near 0.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["red fox", "red fox", "blue bus"]
    >>> ax = ts.plot.similarity_histogram(ts.TfIdf().fit(texts), texts, bins=2)
    >>> [int(bar.get_height()) for bar in ax.patches]
    [2, 1]
    """
    counts, edges = model.similarity_histogram(texts, bins=bins)
    ax = axes(ax, 7, 4)
    ax.bar(
        edges[:-1], counts, 0.92 * np.diff(edges), align="edge", color=PALETTE[0], log=log and counts.any()
    )
    ax.set(xlim=edges[[0, -1]], xlabel="Cosine", ylabel="Pairs of texts")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def text_map(
    texts: Iterable[Any] | Tokens | Counts,
    labels: Iterable[Any] | None = None,
    *,
    analyzer: Analyzer | str | None = None,
    model: Any = None,
    random_state: int | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw a dot for each text, near those that resemble it and coloured by its label.

    The places are those of `explore.text_map`. Of more than 3,000 texts a random sample is drawn, and the plot
    says so.

    Parameters
    ----------
    texts : list, column, Corpus, Tokens or Counts
        Blank texts are left out, and so are those that have no term of the model.
    labels : iterable, optional
        One for each text; by default, those of a Corpus. The 20 commonest are told apart.
    analyzer : Analyzer or str, optional
        What a term is, or a language code, for the `LSA` that is fitted on the texts.
    model : fitted model, optional
        Use its cosines in place of those of an `LSA`.
    random_state : int or None, default 0
        The seed of the layout and the sample.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> ax = ts.plot.text_map(["red fox", "red owl", "blue bus"], ["animal", "animal", "vehicle"])
    >>> [name.get_text() for name in ax.get_legend().get_texts()]
    ['animal', 'vehicle']
    """
    labels = getattr(texts, "labels", None) if labels is None else labels
    if not isinstance(texts, Tokens | Counts):  # A list has no ids, so the map's are positions.
        texts = [text for batch in text_batches(texts) for text in batch]
    given = [None] * len(texts) if labels is None else one_for_each(labels, "labels", len(texts))
    names = [None if pd.isna(label) is True else label for label in given]
    places = explore.text_map(
        texts, analyzer=analyzer, model=model, max_texts=_MOST_DOTS, random_state=random_state
    )

    ax = axes(ax, 9, 6)
    _scatter(ax, places[["x", "y"]].to_numpy(), [names[row] for row in places["id"]])
    ax.set_axis_off()
    if len(places) < places.attrs["n_texts"]:
        note = f"A random {len(places):,} of {places.attrs['n_texts']:,} texts"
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
