"""Distinct, readable names for themes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from termspace.models.dense.stack import distinct
from termspace.support.arrays import Int64s

TERMS_IN_A_NAME = 3
#: A name is chosen from so many leading terms.
CANDIDATES = 10


@dataclass(frozen=True, eq=False)
class Naming:
    """What a user did to the themes: each one's given name or "", and how many fitted themes it was merged from."""

    given: list[str]
    parts: Int64s
    #: The word that each stem is shown as.
    words: dict[str, str] = field(default_factory=dict)

    @classmethod
    def untouched(cls, count: int) -> Self:
        return cls([""] * count, np.ones(count, np.int64))

    def __len__(self) -> int:
        return len(self.given)

    def written(self, term: str) -> str:
        return " ".join(self.words.get(stem, stem) for stem in term.split(" "))

    def with_names(self, names: Mapping[int, str]) -> Self:
        for name in names.values():
            if not isinstance(name, str) or not name.strip():
                raise ValueError(f"A theme's name must be a string that is not blank; got {name!r:.60}.")
        given = [str(names.get(theme, old)) for theme, old in enumerate(self.given)]
        if repeated := [name for name, count in Counter(given).items() if name and count > 1]:
            raise ValueError(f"Two themes would be named {repeated[0]!r}. To make one of them, use merge.")
        return replace(self, given=given)

    def merged(self, groups: Int64s) -> Self:
        """A group keeps the first name that any of its parts was given."""
        given = [""] * (int(groups.max()) + 1)
        for group, name in zip(groups.tolist(), self.given, strict=True):
            given[group] = given[group] or name
        return replace(self, given=given, parts=np.bincount(groups, self.parts).astype(np.int64))

    def names(self, terms: list[list[str]]) -> list[str]:
        """The given names, and for the other themes their first terms. One that would repeat a name takes more."""
        names, taken = [], {frozenset(name.split(", ")) for name in self.given if name}
        for theme, (given, leading) in enumerate(zip(self.given, terms, strict=True)):
            unlike, size = _unlike(leading), TERMS_IN_A_NAME
            while frozenset(unlike[:size]) in taken and size < len(unlike):
                size += 1
            taken.add(frozenset(unlike[:size]))
            names.append("" if given else ", ".join(unlike[:size]) or f"topic {theme}")
        own = [name for name in self.given if name]
        made = iter(distinct([*own, *filter(None, names)])[len(own) :])
        return [given or next(made) for given in self.given]

    def to_tree(self) -> dict[str, Any]:
        return vars(self) | {"words": [list(self.words), list(self.words.values())]}

    @classmethod
    def from_tree(cls, tree: dict[str, Any], count: int) -> Self:
        naming = cls(tree["given"], tree["parts"], dict(zip(*tree["words"], strict=True)))
        names = [*naming.given, *naming.words.values()]
        is_sound = all(isinstance(name, str) for name in names) and naming.parts.dtype == np.int64
        if not is_sound or (len(naming), *naming.parts.shape) != (count, count) or naming.parts.min() < 1:
            raise ValueError("its themes and their names do not fit")
        return naming


def _unlike(terms: list[str]) -> list[str]:
    """Leave out each term that repeats a word of an earlier one, or a form of that word."""
    kept: list[str] = []
    for term in terms:
        if not any(_are_alike(word, other) for word in term.split() for other in " ".join(kept).split()):
            kept.append(term)
    return kept


def _are_alike(word: str, other: str) -> bool:
    word, other = word.lstrip("#"), other.lstrip("#")
    shared = max(4, len(word) - 2, len(other) - 2)
    return word[:shared] == other[:shared]
