"""Finding installed fonts that have every character, so that nothing is drawn as a box."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import regex
from matplotlib import font_manager, rcParams
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

from termspace.support.arrays import Bytes

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\s]")
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}]")
_PICTURE = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Component}]")
# TeX's fonts hold other glyphs than they claim, and Last Resort's are the boxes.
_UNFIT = regex.compile(r"cm[a-z]+10|.*Last ?Resort.*|STIX(?:Size|NonUnicode).*|.*Color Emoji")
#: Colour emoji fonts, each with a size that it holds pictures for.
_EMOJI_FONTS = {"notocoloremoji": 109, "apple color emoji": 160, "seguiemj": 128}


class MissingFontError(OSError):
    """No installed font has a character that a plot must show. The message says which font to install.

    Examples
    --------
    >>> import termspace as ts
    >>> try:
    ...     ax = ts.plot.bars({"房间": 2, "早餐": 1})
    ... except ts.plot.MissingFontError:
    ...     ax = ts.plot.bars({"room": 2, "breakfast": 1})
    >>> len(ax.patches)
    2
    """


def families_for(text: str, context: str = "") -> list[str]:
    """Font families that have all of `text` between them. The `context` tells Japanese from Chinese."""
    usual = list(rcParams["font.family"])
    path = font_manager.findfont(font_manager.FontProperties(family=usual))
    region = "JP" if regex.search(r"\p{Hiragana}|\p{Katakana}", context) else "SC"
    needed = [
        _family_with(character, region)
        for character in _INVISIBLE.sub("", text)
        if not _font(str(path), path.face_index).get_char_index(ord(character))
    ]
    # A script's own font goes first, because letters from two fonts do not join.
    return [*dict.fromkeys(needed), *usual]


@lru_cache(1024)
def emoji_picture(emoji: str) -> Bytes | None:
    """An RGBA picture from the colour emoji font, which Matplotlib cannot read; None if it has none."""
    font = _emoji_font()
    if font is None:
        return None
    left, top, right, bottom = map(int, font.getbbox(emoji))
    image = Image.new("RGBA", (max(1, right - left), max(1, bottom - top)), (255, 255, 255, 0))
    ImageDraw.Draw(image).text((-left, -top), emoji, font=font, embedded_color=True)
    return np.asarray(image.crop(image.getbbox())) if image.getbbox() else None


@cache
def _emoji_font() -> ImageFont.FreeTypeFont | None:
    for path in sorted(font_manager.findSystemFonts()):
        if size := _EMOJI_FONTS.get(Path(path).stem.lower()):
            with suppress(OSError):
                return ImageFont.truetype(path, size)
    return None


@cache
def _font(path: str, index: int) -> FT2Font:
    return FT2Font(path, face_index=index)


@cache
def _family_with(character: str, region: str) -> str:
    for name, font in _installed(region):
        if font.get_char_index(ord(character)):
            return name
    if _CJK.match(character):
        font_name, package = "Noto Sans CJK", "fonts-noto-cjk"
    elif _PICTURE.match(character):
        font_name, package = "Noto Color Emoji", "fonts-noto-color-emoji"
    else:
        font_name, package = "the Noto font for its script", "fonts-noto-core"
    raise MissingFontError(
        f"No installed font has {character} (U+{ord(character):04X} {unicodedata.name(character, '')}). "
        f"Install {font_name} from https://fonts.google.com/noto, or on Debian and Ubuntu the package "
        f"{package}, and restart Python."
    )


def _installed(region: str) -> Iterator[tuple[str, FT2Font]]:
    """The plainest face of each family, those for ordinary text first."""

    def rank(entry: font_manager.FontEntry) -> tuple[object, ...]:
        name = entry.name
        plain = entry.style == "normal" and entry.weight in (400, "normal", "regular")
        sans = "Sans" in name and not regex.search("Mono|Math|Symbols", name)
        return not plain, not sans, "CJK" in name and not name.endswith(region), len(name), name

    _add_new_fonts()
    seen = set()
    for entry in sorted(font_manager.fontManager.ttflist, key=rank):
        if entry.name not in seen and not _UNFIT.fullmatch(entry.name):
            seen.add(entry.name)
            with suppress(OSError, RuntimeError):  # Removed since Matplotlib listed it.
                yield entry.name, _font(entry.fname, entry.index)


@cache
def _add_new_fonts() -> None:
    """Matplotlib lists the fonts once, at its first import ever, and misses any installed later."""
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(OSError, RuntimeError):  # It holds pictures and no outlines, or is broken.
            font_manager.fontManager.addfont(path)
