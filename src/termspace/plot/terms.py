"""Clouds and bars of weighted terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox
from scipy.sparse import issparse

from termspace.plot.fonts import families_for
from termspace.plot.lettering import PALETTE, axes, name_ticks, pieces, printable, title
from termspace.plot.packing import pack
from termspace.plot.weights import check_count, weights_of
from termspace.support.arrays import Bytes
from termspace.support.ranking import Explanation

POSITIVE, NEGATIVE = PALETTE[:2]
_SMALLEST = 0.16  # The size of the lightest word, as a share of the heaviest one's.
_MARGIN = 0.07  # Around a word, in ems.


def cloud(
    source: Any,
    *,
    text: str | None = None,
    label: Any = None,
    topic: int | None = None,
    lang: str | None = None,
    n: int = 100,
    color: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the n heaviest terms, the heavier the larger.

    Size shows the order of the weights, and not their ratio: use `bars` to compare them.

    Parameters
    ----------
    source : fitted model, Counts, str, dict, Series or list of (name, weight)
        A model shows the `text`, `label` or `topic` that is given. Counts, a model of terms alone and a text
        show their commonest terms.
    text : str, optional
        Show the model's vector of this text.
    label : str or int, optional
        Show this class of the model.
    topic : int, optional
        Show this topic of the model.
    lang : str, optional
        When `source` is a text, leave out the stop words of this language.
    n : int, default 100
        How many terms, up to 1,000.
    color : Matplotlib colour, optional
        One colour for all. By default positive weights are blue, and negative ones orange.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> ax = ts.plot.cloud("The queue, the long queue", lang="en", n=1)
    >>> [word.get_label() for word in ax.patches]
    ['queue']
    """
    weights = weights_of(source, n, text=text, label=label, topic=topic, lang=lang)
    ax = axes(ax, 8, 4.5)
    _draw_cloud(ax, weights, color)
    title(ax, label if topic is None else f"Topic {topic}")
    return ax


def signed_clouds(
    model: Any, text: str, *, n: int = 40, ax: Sequence[Axes] | None = None
) -> tuple[Axes, Axes]:
    """Draw the most positive and the most negative dimensions of a text's dense vector, on two axes.

    Parameters
    ----------
    model : fitted model
        One with dense vectors, such as `DenseBagOfWords` or `LSA`.
    text : str
        The text whose vector is shown.
    n : int, default 40
        The most dimensions in each cloud.
    ax : pair of matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    positive, negative : matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> model = ts.LSA(n_components=2).fit(["red fox", "red owl", "blue bus", "blue car"])
    >>> [ax.get_title() for ax in ts.plot.signed_clouds(model, "red bus")]
    ['Positive', 'Negative']
    """
    check_count(n)
    if not isinstance(text, str):
        raise TypeError(f"Expected one text, got {type(text).__name__}.")
    vector = model.transform([text])
    if issparse(vector):
        raise TypeError(f"{type(model).__name__} has no negative weights. Use cloud(model, text=...).")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(1, 2, figsize=(11, 4), layout="constrained")[1]
    if np.shape(np.asarray(ax, object)) != (2,):
        raise ValueError("ax must be two axes: one for the positive cloud, and one for the negative.")
    values, names = np.asarray(vector)[0], model.get_feature_names_out()
    for side, sign, name in zip(ax, (1, -1), ("Positive", "Negative"), strict=True):
        top = np.argsort(-sign * values, kind="stable")[:n]
        _draw_cloud(side, [(names[at], values[at]) for at in top if sign * values[at] > 0], None)
        title(side, name)
    return ax[0], ax[1]


def bars(
    source: Any,
    *,
    text: str | None = None,
    label: Any = None,
    topic: int | None = None,
    lang: str | None = None,
    n: int = 15,
    color: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a bar for each of the n heaviest terms.

    Parameters
    ----------
    source : fitted model, Counts, str, dict, Series or list of (name, weight)
        A model shows the `text`, `label` or `topic` that is given. Counts, a model of terms alone and a text
        show their commonest terms.
    text : str, optional
        Show the model's vector of this text.
    label : str or int, optional
        Show this class of the model.
    topic : int, optional
        Show this topic of the model.
    lang : str, optional
        When `source` is a text, leave out the stop words of this language.
    n : int, default 15
        How many terms, up to 1,000.
    color : Matplotlib colour, optional
        One colour for all. By default positive weights are blue, and negative ones orange.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import termspace as ts
    >>> ax = ts.plot.bars({"queue": -1.5, "friendly": 2.0})
    >>> [name.get_text() for name in ax.get_yticklabels()]
    ['friendly', 'queue']
    """
    weights = weights_of(source, n, text=text, label=label, topic=topic, lang=lang)
    weights.sort(key=lambda pair: -pair[1])
    ax = axes(ax, 6, 0.9 + 0.28 * len(weights))
    places = range(0, -len(weights), -1)
    ax.barh(places, [weight for _, weight in weights], 0.7, color=_colors(weights, color))
    name_ticks(ax, ax.yaxis, places, [name for name, _ in weights])
    ax.margins(y=0.02)
    ax.spines[["top", "right", "left"]].set_visible(False)
    title(ax, label if topic is None else f"Topic {topic}")
    return ax


def _colors(weights: Explanation, color: Any) -> list[Any]:
    return [color if color is not None else POSITIVE if weight > 0 else NEGATIVE for _, weight in weights]


def _draw_cloud(ax: Axes, weights: Explanation, color: Any) -> None:
    """Words are outlines in the axes' own units, so that no resizing can make them overlap."""
    ax.set_axis_off()
    if not weights:
        ax.text(0.5, 0.5, "No terms", ha="center", va="center", color="gray", transform=ax.transAxes)
        return
    lines = [printable(name) for name, _ in weights]
    words = [_Word(line, "".join(lines)) for line in lines]
    strengths = np.abs([weight for _, weight in weights])
    # Weights that are all close are spread out, or a dense vector's words would have one size.
    floor = 0.9 * strengths.min()
    strengths = (strengths - floor) / (strengths.max() - floor)
    sizes = np.maximum(_SMALLEST, strengths**0.6)
    aspect = ax.bbox.width / ax.bbox.height
    boxes = np.array([word.box.size for word in words]) * sizes[:, None]
    corners, scale = pack(boxes, aspect)
    for word, corner, size, tint in zip(words, corners, sizes, _colors(weights, color), strict=True):
        placing = Affine2D().translate(*-word.box.p0).scale(size * scale).translate(*corner)
        word.draw(ax, placing, tint, alpha=0.62 + 0.38 * size)
    ax.set(xlim=(0, aspect), ylim=(0, 1), aspect="equal")


class _Word:
    """The outlines and pictures of one term, in ems."""

    def __init__(self, line: str, context: str) -> None:
        self.line = line
        self.pictures: list[tuple[Bytes, Bbox]] = []
        outlines, x = [], 0.0
        for piece in pieces(line):
            if isinstance(piece, str):
                font = FontProperties(family=families_for(piece, context), size=1)
                vertices, codes = text_to_path.get_text_path(font, piece)
                if len(codes):
                    path = Path(np.array(vertices) / text_to_path.FONT_SCALE + (x, 0), codes)
                    outlines.append(path)
                x += text_to_path.get_text_width_height_descent(piece, font, False)[0] + _MARGIN
            else:
                width = piece.shape[1] / piece.shape[0]
                self.pictures.append((piece, Bbox.from_bounds(x, -0.15, width, 1)))
                x += width + _MARGIN
        self.outline = Path.make_compound_path(*outlines)
        ink = (
            np.asarray(self.outline.vertices)[self.outline.codes != Path.CLOSEPOLY]
            if outlines
            else np.empty((0, 2))
        )
        points = np.vstack([ink, [(0.1, 0.1)], *(box.get_points() for _, box in self.pictures)])
        self.box = Bbox([points.min(axis=0), points.max(axis=0)]).padded(2 * _MARGIN, _MARGIN)

    def draw(self, ax: Axes, placing: Affine2D, color: Any, alpha: float) -> None:
        outline = self.outline.transformed(placing)
        ax.add_artist(PathPatch(outline, facecolor=color, alpha=alpha, linewidth=0, label=self.line))
        for picture, box in self.pictures:
            left, bottom, right, top = box.transformed(placing).extents
            ax.imshow(picture, extent=(left, right, bottom, top), origin="upper", label=self.line)
