import importlib.metadata
import re
import sys

import pytest

from termspace.support import extras

REQUIREMENTS = [
    "numpy>=9999",
    "scikit-learn<1.12,>=1.9; extra == 'sklearn'",
    'dask[array]>=2025.3; extra == "dask"',
]


@pytest.fixture
def installed(monkeypatch):
    """Makes every package seem to have the version that it is given."""

    def pretend(version):
        monkeypatch.setattr(importlib.metadata, "version", lambda _: version)
        extras._outdated.cache_clear()

    yield pretend
    extras._outdated.cache_clear()


@pytest.mark.parametrize(
    ("extra", "version", "message"),
    [
        ("sklearn", "1.8.2", "scikit-learn 1.9 or later, but 1.8.2 is installed"),
        ("dask", "2024.12.1", "dask 2025.3 or later, but 2024.12.1 is installed"),
        ("sklearn", "1.9", None),
        ("sklearn", "1.10.0rc1", None),
        ("dask", "2025.3.0+local", None),
    ],
)
def test_an_extra_that_is_too_old_says_so(installed, monkeypatch, extra, version, message):
    monkeypatch.setattr(importlib.metadata, "requires", lambda _: REQUIREMENTS)
    installed(version)
    if message:
        with pytest.raises(
            extras.MissingExtraError, match=rf'This needs {message}.*pip install "\.\[{extra}\]"'
        ):
            extras.require("re", extra=extra, needed_for="This")
    else:
        assert extras.require("re", extra=extra, needed_for="This") is re


@pytest.mark.parametrize("extra", ["sklearn", "dask", "plot", "excel", "segment", "spelling", "pretrained"])
def test_the_minimums_are_found_in_the_installed_package(installed, extra):
    installed("0.0.1")
    with pytest.raises(extras.MissingExtraError, match=r"or later, but 0\.0\.1 is installed"):
        extras.require("re", extra=extra, needed_for="This")


def test_a_missing_package_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(extras.MissingExtraError, match=r'needs the package matplotlib.*"plot" extra'):
        extras.require("matplotlib", extra="plot", needed_for="This")
