"""Regular expressions over classes of characters, compiled to the tables of one automaton."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from termspace.support.arrays import Array


@dataclass(frozen=True)
class Pattern:
    """Build with `one_of`, `a + b`, `a | b`, `maybe`, `some` and `many`."""

    operator: str
    parts: tuple["Pattern", ...] = ()
    classes: frozenset[int] = frozenset()

    def __add__(self, other: "Pattern") -> "Pattern":
        return Pattern("then", (self, other))

    def __or__(self, other: "Pattern") -> "Pattern":
        if self.operator == other.operator == "one":
            return one_of(*self.classes, *other.classes)
        return Pattern("or", (self, other))

    def __sub__(self, other: "Pattern") -> "Pattern":
        """For two single characters: the first, less the second."""
        return one_of(*self.classes - other.classes)


def one_of(*classes: int) -> Pattern:
    return Pattern("one", classes=frozenset(classes))


def some(pattern: Pattern) -> Pattern:
    return Pattern("some", (pattern,))


def maybe(pattern: Pattern) -> Pattern:
    return Pattern("maybe", (pattern,))


def many(pattern: Pattern) -> Pattern:
    return maybe(some(pattern))


class _Positions:
    """Glushkov's construction: one position for each character of a pattern, and which may follow which."""

    def __init__(self) -> None:
        self.classes: list[frozenset[int]] = []
        self.follow: list[set[int]] = []

    def add(self, pattern: Pattern) -> tuple[set[int], set[int], bool]:
        """The positions that can start and end a match, and whether it can be empty."""
        if pattern.operator == "one":
            position = len(self.classes)
            self.classes.append(pattern.classes)
            self.follow.append(set())
            return {position}, {position}, False
        first, last, empty = self.add(pattern.parts[0])
        if pattern.operator == "maybe":
            return first, last, True
        if pattern.operator == "some":
            self._link(last, first)
            return first, last, empty
        next_first, next_last, next_empty = self.add(pattern.parts[1])
        if pattern.operator == "or":
            return first | next_first, last | next_last, empty or next_empty
        self._link(last, next_first)
        return (
            first | next_first if empty else first,
            next_last | last if next_empty else next_last,
            (empty and next_empty),
        )

    def _link(self, sources: Iterable[int], targets: set[int]) -> None:
        for source in sources:
            self.follow[source] |= targets


def automaton(
    patterns: Sequence[Pattern], openings: Sequence[Iterable[int]], class_count: int
) -> tuple[Array, list[int | None], list[int]]:
    """Compile patterns; each of `openings` lists the ones that may start from it.

    Returns the next state by state and class (0 is dead), the first pattern that has matched in each state,
    and the state of each opening.
    """
    positions = _Positions()
    ends = [positions.add(pattern) for pattern in patterns]
    pattern_ending_at = {position: number for number, (_, last, _) in enumerate(ends) for position in last}
    # A state is what may come next and what has matched, so most equal states are one from the start.
    states: list[tuple[frozenset[int], int | None]] = [(frozenset(), None)]

    def state(following: Iterable[set[int]], matched: int | None) -> int:
        key = (frozenset[int]().union(*following), matched)
        if key not in states:
            states.append(key)
        return states.index(key)

    starts = [state((ends[number][0] for number in opening), None) for opening in openings]
    moves = []
    for following, _ in states:
        row = []
        for kind in range(class_count):
            reached = [position for position in following if kind in positions.classes[position]]
            matched = min((pattern_ending_at[p] for p in reached if p in pattern_ending_at), default=None)
            row.append(state((positions.follow[p] for p in reached), matched) if reached else 0)
        moves.append(row)
    return np.array(moves), [matched for _, matched in states], starts
