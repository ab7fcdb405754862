"""Which classes resemble each other."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.cluster.hierarchy import dendrogram

from termspace.plot.lettering import PALETTE, axes, name_ticks
from termspace.support.arrays import Array
from termspace.support.trees import likeness_order, tree_of

MOST_CLASSES = 300
_MOST_WITH_NUMBERS = 12


def class_heatmap(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the cosine between each two classes, with similar classes side by side.

    Parameters
    ----------
    model : ClassTfIdf
        A fitted one, with 2 to 300 classes.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> model = ts.ClassTfIdf().fit(["red fox", "blue bus", "red owl"], ["fox", "bus", "owl"])
    >>> ts.plot.class_heatmap(model).images[0].get_array().shape
    (3, 3)
    """
    names, similarity = _classes(model)
    order = likeness_order(similarity)
    # A class's cosine with itself would take up the whole scale of colours.
    cells = np.ma.masked_where(np.eye(len(order), dtype=bool), similarity[np.ix_(order, order)])
    side = min(4 + 0.2 * len(order), 30)
    ax = axes(ax, side + 1, side)
    image = ax.imshow(cells, cmap="Blues")
    ax.figure.colorbar(image, ax=ax, shrink=0.7, label="Cosine").outline.set_visible(False)
    size = _font_size(len(order))
    name_ticks(ax, ax.yaxis, range(len(order)), list(names[order]), fontsize=size)
    name_ticks(ax, ax.xaxis, range(len(order)), list(names[order]), fontsize=size, rotation=90)
    ax.spines[:].set_visible(False)
    if len(order) <= _MOST_WITH_NUMBERS:
        for row, column in np.argwhere(~cells.mask).tolist():
            value = cells[row, column]
            ink = "white" if value > 0.4 * cells.min() + 0.6 * cells.max() else "black"
            ax.text(column, row, f"{value:.2f}", ha="center", va="center", color=ink, fontsize=9)
    return ax


def class_tree(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw how the classes join up, the closest first, by their mean cosine. `merge` joins them in this order.

    Parameters
    ----------
    model : ClassTfIdf
        A fitted one, with 2 to 300 classes.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> model = ts.ClassTfIdf().fit(["red fox", "blue bus", "red owl"], ["fox", "bus", "owl"])
    >>> sorted(name.get_text() for name in ts.plot.class_tree(model).get_yticklabels())
    ['bus', 'fox', 'owl']
    """
    names, similarity = _classes(model)
    tree = dendrogram(tree_of(similarity, ordered=True), no_plot=True)
    ax = axes(ax, 7, min(1 + 0.28 * len(names), 30))
    # SciPy puts leaf i at 10 i + 5.
    branches = np.stack([1 - np.array(tree["dcoord"]), (5 - np.array(tree["icoord"])) / 10], axis=-1)
    ax.add_collection(LineCollection(list(branches), colors=PALETTE[0], linewidths=1.4))
    ax.set(xlim=(1, branches[..., 0].min() - 0.03), ylim=(0.4 - len(names), 0.6), xlabel="Mean cosine")
    leaves = list(names[tree["leaves"]])
    name_ticks(ax, ax.yaxis, range(0, -len(names), -1), leaves, fontsize=_font_size(len(names)))
    ax.spines[["top", "right", "left"]].set_visible(False)
    return ax


def _font_size(classes: int) -> float:
    return min(10, 1500 / classes)


def _classes(model: Any) -> tuple[Array, Array]:
    if not hasattr(model, "merge"):
        raise TypeError(f"Expected a fitted ClassTfIdf, got {type(model).__name__}.")
    names = np.asarray(model.classes_, object)
    if len(names) < 2:
        raise ValueError("The model has only one class, so there is nothing to compare.")
    if len(names) > MOST_CLASSES:
        raise ValueError(
            f"The model has {len(names):,} classes, and a plot can name {MOST_CLASSES}. Join some with merge()."
        )
    return names, np.asarray(model.similarity())
