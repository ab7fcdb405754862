import io
import subprocess
import sys
import warnings

import numpy as np
import pytest
from matplotlib import font_manager

import termspace as ts
from termspace.plot import fonts


def pixels(ax):
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # Matplotlib warns of each glyph that it draws as a box.
        ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba())[..., :3].astype(int)


@pytest.fixture
def bundled_fonts_only(monkeypatch):
    def forget():
        for cached in (fonts._family_with, fonts._add_new_fonts, fonts._emoji_font, fonts.emoji_picture):
            cached.cache_clear()

    everywhere = font_manager.findSystemFonts
    bundled = [entry for entry in font_manager.fontManager.ttflist if "mpl-data" in entry.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", bundled)
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    forget()
    yield lambda: (monkeypatch.setattr(font_manager, "findSystemFonts", everywhere), forget())
    forget()


@pytest.mark.parametrize(
    "word", ["привет", "مرحبا", "ہے", "你好", "ありがとう", "한국어", "ภาษาไทย", "हिन्दी", "a\0\ue000\ud800"]
)
def test_no_script_is_drawn_as_boxes(word):
    try:
        drawn = [ts.plot.bars({word: 1})]
    except ts.plot.MissingFontError as error:
        pytest.skip(str(error))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        drawn.append(ts.plot.cloud({word: 1}))
    assert all(pixels(ax).min() < 100 for ax in drawn)


@pytest.mark.parametrize("plot", ["cloud", "bars"])
def test_emoji_are_drawn_in_colour(plot):
    if fonts.emoji_picture("🥑") is None:
        pytest.skip("no colour emoji font")
    ax = getattr(ts.plot, plot)({"ripe 🥑": 1}, color="black")
    red, green, blue = pixels(ax).T
    assert ((green > blue + 50) & (green >= red)).sum() > 20
    ax.figure.savefig(io.BytesIO(), format="pdf")


@pytest.mark.parametrize(
    ("word", "package"),
    [("你好", "fonts-noto-cjk"), ("ไทย", "fonts-noto-core"), ("🥑", "fonts-noto-color-emoji")],
)
def test_without_a_font_the_error_says_which_to_install(bundled_fonts_only, word, package):
    for plot in (ts.plot.cloud, ts.plot.bars):
        with pytest.raises(ts.plot.MissingFontError, match=f"No installed font has {word[0]} .*{package}"):
            plot({word: 1})


def test_a_font_installed_after_matplotlib_made_its_list_is_found(bundled_fonts_only):
    bundled_fonts_only()
    if not any("NotoSansThai" in path for path in font_manager.findSystemFonts()):
        pytest.skip("Noto Sans Thai is not installed")
    assert "Thai" in fonts.families_for("ไทย")[0]


def test_without_matplotlib_the_error_names_the_extra():
    code = "import sys; sys.modules['matplotlib'] = None; import termspace as ts; ts.plot.cloud"
    assert (
        'pip install ".[plot]"'
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
