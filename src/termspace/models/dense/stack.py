"""A dense model's named columns, which may come from several layers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import count
from typing import Any, Self

import numpy as np

from termspace.engine.strings import Strings, offsets_of
from termspace.models.base.model import Input
from termspace.models.dense.layer import Layer
from termspace.models.dense.similar import TermVectors
from termspace.support.arrays import Floats, Int64s


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after each that is taken."""
    taken: dict[str, Iterator[int]] = {}
    for name in names:
        free = name
        while free in taken:
            free = f"{name} ({next(taken[name])})"
        taken[free] = count(2)
    return list(taken)


@dataclass(frozen=True, eq=False)
class Stack:
    """With the layers' dimensions laid side by side, column i is number `order[i]` of them."""

    layers: list[Layer]
    order: Int64s
    names: list[str]

    @classmethod
    def of(cls, layer: Layer) -> Self:
        return cls([layer], np.arange(len(layer.names)), distinct(layer.names))

    def __add__(self, other: "Stack") -> "Stack":
        order = np.concatenate([self.order, other.order + len(self.order)])
        return Stack(self.layers + other.layers, order, distinct(self.names + other.names))

    def __reduce__(self) -> tuple[Any, ...]:
        return Stack, (self.layers, self.order, self.names)

    def scores(self, texts: Input, n_jobs: int | None) -> Floats:
        if len(self.layers) > 1 and isinstance(texts, Iterator):
            texts = list(texts)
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

    def find(self, names: list[str]) -> Int64s:
        columns = {name: column for column, name in enumerate(self.names)}
        if not names:
            raise ValueError("names is empty. Give at least one dimension to keep.")
        for name in names:
            if name not in columns:
                close = get_close_matches(name.lower(), self.names, 1)
                hint = f"Did you mean {close[0]!r}?" if close else "get_feature_names_out() lists them."
                raise ValueError(f"No dimension is named {name!r}. {hint}")
        return np.array([columns[name] for name in dict.fromkeys(names)])

    def take(self, columns: Int64s) -> "Stack":
        kept, order = np.unique(self.order[columns], return_inverse=True)
        starts = offsets_of(np.array([len(layer.names) for layer in self.layers]))
        parts = zip(self.layers, np.split(kept, np.searchsorted(kept, starts[1:-1])), starts, strict=False)
        layers = [layer.take(own - start) for layer, own, start in parts if len(own)]
        return Stack(layers, order, [self.names[column] for column in columns])

    def to_state(self) -> dict[str, Any]:
        layers = [layer.to_state() for layer in self.layers]
        return {"layers": layers, "order": self.order, "names": Strings.of(self.names)}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        stack = cls(list(map(Layer.from_state, state["layers"])), state["order"], state["names"].to_list())
        width = sum(len(layer.names) for layer in stack.layers)
        if len(stack.names) != width or not np.array_equal(np.sort(stack.order), np.arange(width)):
            raise ValueError("its dimensions and their names differ in number")
        return stack

    def _arranged(self, parts: list[Floats]) -> Floats:
        joined = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)
        return joined if (self.order[1:] > self.order[:-1]).all() else joined.take(self.order, axis=-1)
