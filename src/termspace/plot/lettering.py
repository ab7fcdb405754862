"""Users' words on axes: in a font that has them, with emoji as pictures, and never read as TeX."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import regex
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.image import BboxImage
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from termspace.plot.fonts import emoji_picture, families_for
from termspace.support.arrays import Bytes
from termspace.support.shortening import shortened

#: Told apart with the common kinds of colour blindness, and dark enough to be read as text.
PALETTE = (
    "#2166ac", "#d1590a", "#12866f", "#b03a7e", "#6f55b8", "#8f7400",
    "#0b8fb3", "#c0392b", "#5c8a1c", "#7a5240", "#44506b", "#d4699e",
)  # fmt: skip
_LONGEST_NAME = 40
_GAP = "\u2003"  # An em space, over which an emoji is drawn.
_EMOJI = regex.compile(
    r"(?![©®™])[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]|.*\u20e3"
)
_NO_GLYPH = regex.compile(r"[\p{Cc}\p{Cs}\p{Co}\p{Cn}]")
_RIGHT_TO_LEFT = regex.compile(r"\P{L}*[\p{bc=R}\p{bc=AL}]")


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """The given axes, or new ones of this size in inches."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    return ax


def printable(name: object) -> str:
    """One short line. A code point that no font can have is shown as the replacement character."""
    return _NO_GLYPH.sub("\ufffd", shortened(str(name), _LONGEST_NAME))


def pieces(line: str) -> list[str | Bytes]:
    """Runs of text and pictures of emoji, from left to right."""
    found: list[str | Bytes] = []
    for grapheme in regex.findall(r"\X", line):
        picture = emoji_picture(grapheme) if _EMOJI.match(grapheme) else None
        if picture is None and found and isinstance(found[-1], str):
            found[-1] += grapheme
        else:
            found.append(grapheme if picture is None else picture)
    return found[::-1] if _RIGHT_TO_LEFT.match(line) else found


def write(ax: Axes, artists: Iterable[Text], names: Sequence[object]) -> list[str]:
    """Make each artist show a name. Return their strings, in which gaps stand for emoji."""
    lines = list(map(printable, names))
    context, strings = "".join(lines), []
    for artist, line in zip(artists, lines, strict=True):
        parts = pieces(line)
        in_reading_order = parts[::-1] if _RIGHT_TO_LEFT.match(line) else parts
        strings.append("".join(part if isinstance(part, str) else _GAP for part in in_reading_order))
        artist.set(
            text=strings[-1], family=families_for(strings[-1], context), parse_math=False, usetex=False
        )
        for before, picture in _pictures(parts):
            image = BboxImage(partial(_gap_in, artist, before), data=picture, zorder=10, clip_on=False)
            image.set_in_layout(False)
            ax.add_artist(image).set_clip_on(False)
    return strings


def name_ticks(ax: Axes, axis: Axis, places: Sequence[float], names: Sequence[object], **style: Any) -> None:
    axis.set_ticks(places, [""] * len(places))
    axis.set_ticklabels(write(ax, axis.get_ticklabels(), names), **style)
    axis.set_tick_params(length=0)


def title(ax: Axes, name: object | None) -> None:
    if name is not None:
        write(ax, [ax.set_title("")], [name])


def _pictures(parts: list[str | Bytes]) -> Iterator[tuple[str, Bytes]]:
    """Each picture, after all that is to its left."""
    before = ""
    for part in parts:
        if not isinstance(part, str):
            yield before, part
        before += part if isinstance(part, str) else _GAP


def _gap_in(artist: Text, before: str, renderer: RendererBase) -> Bbox:
    font: FontProperties = artist.get_fontproperties()

    def width(text: str) -> float:
        return renderer.get_text_width_height_descent(text, font, False)[0]

    box = artist.get_window_extent(renderer)
    size: Any = renderer.points_to_pixels(font.get_size_in_points())
    along = width(f"|{before}|") - width("||")  # Without the bars, spaces at the ends have no width.
    if artist.get_rotation() == 90:
        return Bbox.from_bounds(box.intervalx.mean() - size / 2, box.y0 + along, size, size)
    return Bbox.from_bounds(box.x0 + along, box.intervaly.mean() - size / 2, size, size)
