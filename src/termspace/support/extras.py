"""Importing a package that only an extra installs."""

import re
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

# As in the package's metadata: dask[array]>=2025.3; extra == 'dask'
_MINIMUM = re.compile(r"""([\w.-]+)[^;]*>=([\d.]+)[^;]*; extra == ['"](.+)['"]""")


class MissingExtraError(ImportError, ValueError):
    """An option needs a package that is not installed, or is too old."""


def require(module: str, *, extra: str, needed_for: str) -> Any:
    """Import `module`, or say which extra brings it."""
    remedy = f'termspace\'s "{extra}" extra. In a clone of termspace, run: pip install ".[{extra}]"'
    if outdated := _outdated(extra):
        raise MissingExtraError(f"{needed_for} needs {outdated}. A newer one comes with {remedy}")
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{needed_for} needs the package {module.partition('.')[0]}, which comes with {remedy}"
        ) from error


@cache
def _outdated(extra: str) -> str | None:
    """pip holds a package to an extra's minimum only if it was asked for that extra."""
    from importlib.metadata import PackageNotFoundError, requires, version

    with suppress(PackageNotFoundError):
        for requirement in requires("termspace") or ():
            if (found := _MINIMUM.fullmatch(requirement)) and found[3] == extra:
                package, least, installed = found[1], found[2], version(found[1])
                if _release(installed) < _release(least):
                    return f"{package} {least} or later, but {installed} is installed"
    return None


def _release(version: str) -> list[int]:
    """The first three numbers, so that 1.10 follows 1.9, and 6 equals 6.0.0."""
    return [*map(int, re.findall(r"\d+", version)), 0, 0][:3]
