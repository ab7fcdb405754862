"""Importing a package that only an extra installs."""

from importlib import import_module
from typing import Any


class MissingExtraError(ImportError, ValueError):
    """An option needs a package that is not installed."""


def require(module: str, *, extra: str, needed_for: str) -> Any:
    """Import `module`, or say which extra brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{needed_for} needs the package {module.partition('.')[0]}, which comes with termspace's "
            f'"{extra}" extra. In a clone of termspace, run: pip install ".[{extra}]"'
        ) from error
