"""What the speller and the stemmer made of each word that a model has seen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Lock
from typing import Any, Self

import numpy as np

from termspace.engine.runtime.memory import grown
from termspace.engine.strings import Strings
from termspace.engine.strings.ordering import sorted_order
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Ids

Rewrite = Callable[[Strings], Strings]


class Rewrites:
    """A table from words to what one step made of them."""

    def __init__(self, words: Strings | None = None, results: Strings | None = None) -> None:
        self._words, self._results = StringTable(), StringTable()
        self._result_of: Ids = np.zeros(0, np.int32)
        if words is not None and results is not None:
            self.remember(words, results)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rewrites, self.items()

    def items(self) -> tuple[Strings, Strings]:
        """The words in code point order, and their results."""
        order = sorted_order(self._words.strings())
        return self._words.strings()[order], self._known(order)

    def learn(self, words: Strings, rewrite: Rewrite) -> Strings:
        """The result of each word. `rewrite` gets the new ones, which are then remembered."""
        known = len(self._words)
        numbers = self._words.intern(words)
        if known < len(self._words):
            results = self._results.intern(rewrite(self._words.strings(known)))
            self._result_of = grown(self._result_of, len(self._words))
            self._result_of[known : len(self._words)] = results
        return self._known(numbers)

    def remember(self, words: Strings, results: Strings) -> None:
        """Add some words with their results. Those known already keep theirs."""
        known = len(self._words)
        numbers = self._words.intern(words)
        new = (numbers >= known).nonzero()[0]
        self._result_of = grown(self._result_of, len(self._words))
        self._result_of[numbers[new]] = self._results.intern(results[new])

    def consult(self, words: Strings, rewrite: Rewrite) -> Strings:
        """Like `learn`, but nothing changes."""
        numbers = self._words.find(words)
        known, new = numbers >= 0, numbers < 0
        if not (n_new := np.count_nonzero(new)):
            return self._known(numbers)
        if n_new == len(words):
            return rewrite(words)
        return words.replace(known, self._known(numbers[known])).replace(new, rewrite(words[new]))

    def add(self, other: "Rewrites") -> None:
        """Learn the words of `other`. Those known already keep their results."""
        self.remember(other._words.strings(), other._results.strings()[other._result_of[: len(other._words)]])

    def _known(self, numbers: Ids) -> Strings:
        return self._results.strings()[self._result_of[numbers]].compact()


@dataclass(frozen=True)
class Lexicon:
    """Saved with a model, so that a newer stemmer or dictionary cannot change the vectors of known words."""

    #: By the name of the step.
    steps: dict[str, Rewrites] = field(default_factory=dict)

    def merge(self, *later: "Lexicon") -> "Lexicon":
        """A new lexicon with the words of all."""
        merged = Lexicon()
        for lexicon in (self, *later):
            for step, rewrites in lexicon.steps.items():
                if step not in merged.steps:
                    merged.steps[step] = Rewrites()
                merged.steps[step].add(rewrites)
        return merged

    def to_state(self) -> dict[str, Any]:
        return {step: list(rewrites.items()) for step, rewrites in self.steps.items()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        if any(len(words) != len(results) for words, results in state.values()):
            raise ValueError("its words and their stems differ in number")
        return cls({step: Rewrites(*items) for step, items in state.items()})


class StemLookup:
    """One job's use of a lexicon, from all its threads. If it `learns`, the job's words make a new one."""

    def __init__(self, lexicon: Lexicon, *, learns: bool) -> None:
        self._earlier, self.lexicon = lexicon, Lexicon() if learns else lexicon
        # Threads that learn take turns, so that no word is worked out twice.
        self._turn = Lock() if learns else None

    def __call__(self, step: str, words: Strings, rewrite: Rewrite, *, at_once: bool = False) -> Strings:
        """What `step` makes of each word; `rewrite` gets the ones that the lexicon lacks.

        `at_once` lets all threads run it at the same time, though two may then work out the same word.
        """
        if step in self._earlier.steps:
            rewrite = partial(self._earlier.steps[step].consult, rewrite=rewrite)
        if self._turn is None:
            return rewrite(words)
        results = rewrite(words) if at_once else None
        with self._turn:
            if step not in self.lexicon.steps:
                self.lexicon.steps[step] = Rewrites()
            if results is None:
                return self.lexicon.steps[step].learn(words, rewrite)
            self.lexicon.steps[step].remember(words, results)
        return results
