"""What the speller and the stemmer made of each word that a model has seen."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import filterfalse
from threading import Lock
from typing import Any, Self

from termspace.engine.strings import Strings

_STEPS = ("spellings", "reductions")


@dataclass
class Lexicon:
    """Saved with a model, so that a newer stemmer or dictionary cannot change the vectors of known words."""

    spellings: dict[str, str] = field(default_factory=dict)
    reductions: dict[str, str] = field(default_factory=dict)

    def merge(self, later: "Lexicon") -> "Lexicon":
        return Lexicon(later.spellings | self.spellings, later.reductions | self.reductions)

    def to_state(self) -> dict[str, Any]:
        state = {}
        for step in _STEPS:
            table = getattr(self, step)
            words = sorted(table)
            state[step] = [Strings.of(words), Strings.of([table[word] for word in words])]
        return state

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        tables = (state[step] for step in _STEPS)
        return cls(*(dict(zip(words.to_list(), results.to_list(), strict=True)) for words, results in tables))


class Recall:
    """One job's use of a lexicon, from all its threads. If it `learns`, new words go into a copy."""

    def __init__(self, lexicon: Lexicon, *, learns: bool) -> None:
        self.lexicon = lexicon.merge(Lexicon()) if learns else lexicon
        # Threads that learn take turns, so that no word is worked out twice.
        self._turn = Lock() if learns else None

    def __call__(self, step: str, words: list[str], work_out: Callable[[list[str]], list[str]]) -> list[str]:
        """What `step` makes of each word; `work_out` gets the ones that the lexicon lacks."""
        table: dict[str, str] = getattr(self.lexicon, step)
        with self._turn or nullcontext():
            new = list(dict.fromkeys(filterfalse(table.__contains__, words)))
            found = zip(new, work_out(new) if new else [], strict=True)
            if self._turn:
                table.update(found)
                return list(map(table.__getitem__, words))
        return list(map(table.get, words, map(dict(found).get, words)))  # type: ignore[arg-type]
