"""Pictures of terms, classes and texts, on Matplotlib axes. They need the "plot" extra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from termspace.support.extras import require

if TYPE_CHECKING:
    from termspace.plot.classes import class_heatmap, class_tree
    from termspace.plot.findings import keyness, topics, trend
    from termspace.plot.fonts import MissingFontError
    from termspace.plot.terms import bars, cloud, signed_clouds
    from termspace.plot.texts import similarity_histogram, text_map

__all__ = [
    "MissingFontError",
    "bars",
    "class_heatmap",
    "class_tree",
    "cloud",
    "keyness",
    "signed_clouds",
    "similarity_histogram",
    "text_map",
    "topics",
    "trend",
]

# Imported when first used, so that a missing Matplotlib gets an error that names the extra.
_MODULES = ("terms", "classes", "texts", "findings", "fonts")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"termspace.plot has no {name!r}. It has: {', '.join(__all__)}.")
    require("matplotlib", extra="plot", needed_for="termspace.plot")
    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return list(__all__)
