"""A dense model's named columns, which may come from several layers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import count
from typing import Any, Self

import numpy as np

from termspace.engine.strings import Strings, offsets_of
from termspace.models.base.reading import Input, rereadable
from termspace.models.base.state import State
from termspace.models.dense.layer import Layer
from termspace.models.dense.similar import TermVectors
from termspace.support.arrays import Floats, Int64s
from termspace.support.sharing import cached_property


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after each that is taken."""
    taken: dict[str, Iterator[int]] = {}
    for name in names:
        free = name
        while free in taken:
            free = f"{name} ({next(taken[name])})"
        taken[free] = count(2)
    return list(taken)


@dataclass(frozen=True, eq=False, repr=False)
class Stack(State):
    """With the layers' dimensions laid side by side, column i is number `order[i]` of them."""

    layers: list[Layer]
    order: Int64s
    column_names: list[str]

    @classmethod
    def of(cls, layer: Layer) -> Self:
        return cls(layer.tfidf.vocabulary_, [layer], np.arange(len(layer.names)), distinct(layer.names))

    def __add__(self, other: "Stack") -> "Stack":
        order = np.concatenate([self.order, other.order + len(self.order)])
        names = distinct(self.column_names + other.column_names)
        return replace(self, layers=self.layers + other.layers, order=order, column_names=names)

    @property
    def width(self) -> int:
        return len(self.column_names)

    def names(self, columns: Int64s) -> list[str]:
        return list(map(self.column_names.__getitem__, columns.tolist()))

    def scores(self, texts: Input, n_jobs: int | None) -> Floats:
        texts = rereadable(texts) if len(self.layers) > 1 else texts
        return self._arranged([layer.scores(texts, n_jobs) for layer in self.layers])

    def gather(self, attribute: str) -> Floats:
        """For each column, the value that its layer holds in an array of this name."""
        return self._arranged([getattr(layer, attribute) for layer in self.layers]).copy()

    def weights(self) -> Floats:
        from scipy.linalg import block_diag

        blocks = [layer.weights().T for layer in self.layers]
        return self._arranged([block_diag(*blocks)] if len(blocks) > 1 else blocks).T

    @cached_property
    def term_vectors(self) -> TermVectors:
        return TermVectors(self.layers[0])

    def only(self, names: list[str]) -> "Stack":
        columns = {name: column for column, name in enumerate(self.column_names)}
        if not names:
            raise ValueError("names is empty. Give at least one dimension to keep.")
        for name in names:
            if name not in columns:
                close = get_close_matches(name.lower(), self.column_names, 1)
                hint = f"Did you mean {close[0]!r}?" if close else "get_feature_names_out() lists them."
                raise ValueError(f"No dimension is named {name!r}. {hint}")
        names = list(dict.fromkeys(names))
        kept, order = np.unique(self.order[[columns[name] for name in names]], return_inverse=True)
        starts = offsets_of(np.array([len(layer.names) for layer in self.layers]))
        parts = zip(self.layers, np.split(kept, np.searchsorted(kept, starts[1:-1])), starts, strict=False)
        layers = [layer.take(own - start) for layer, own, start in parts if len(own)]
        return Stack(layers[0].tfidf.vocabulary_, layers, order, names, frozen=self.frozen)

    def to_tree(self) -> dict[str, Any]:
        layers = [layer.to_state() for layer in self.layers]
        return {"layers": layers, "order": self.order, "names": Strings.of(self.column_names)}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        layers = list(map(Layer.from_state, tree["layers"]))
        stack = cls(layers[0].tfidf.vocabulary_, layers, tree["order"], tree["names"].to_list())
        width = sum(len(layer.names) for layer in stack.layers)
        if len(stack.column_names) != width or not np.array_equal(np.sort(stack.order), np.arange(width)):
            raise ValueError("its dimensions and their names differ in number")
        return stack

    def _arranged(self, parts: list[Floats]) -> Floats:
        joined = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)
        return joined if (self.order[1:] > self.order[:-1]).all() else joined.take(self.order, axis=-1)
