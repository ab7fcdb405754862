"""Questions about some texts. Each is one function, which the commands, the plots and the report call too."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from termspace.explore.collocations import collocations
    from termspace.explore.concordance import concordance
    from termspace.explore.duplicates import duplicates
    from termspace.explore.index_terms import index_terms
    from termspace.explore.keyness import keyness
    from termspace.explore.keyphrases import keyphrases
    from termspace.explore.split_words import split_words
    from termspace.explore.text_map import text_map
    from termspace.explore.top_terms import top_terms
    from termspace.explore.topic_shares import topic_shares
    from termspace.explore.topics import topics

#: Each is in the module of its name, which is imported when first used.
__all__ = [
    "collocations",
    "concordance",
    "duplicates",
    "index_terms",
    "keyness",
    "keyphrases",
    "split_words",
    "text_map",
    "top_terms",
    "topic_shares",
    "topics",
]


class _Package(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        """Importing a module binds its name here, which would hide the function of that name."""
        is_home = name in __all__ and isinstance(value, ModuleType)
        super().__setattr__(name, getattr(value, name) if is_home else value)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"termspace.explore has no {name!r}. It has: {', '.join(__all__)}.")
    return getattr(import_module(f"{__name__}.{name}"), name)


def __dir__() -> list[str]:
    return list(__all__)


sys.modules[__name__].__class__ = _Package
