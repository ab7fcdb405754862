"""Regular expressions over classes of characters, compiled to the tables of one automaton."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_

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
    """Glushkov's construction: one position for each character of a pattern, and which may follow which.

    A set of positions is an integer with a bit for each.
    """

    def __init__(self, class_count: int) -> None:
        self.of_class = [0] * class_count
        self.follow: list[int] = []

    def add(self, pattern: Pattern) -> tuple[int, int, bool]:
        """The positions that can start and end a match, and whether it can be empty."""
        if pattern.operator == "one":
            position = 1 << len(self.follow)
            self.follow.append(0)
            for kind in pattern.classes:
                self.of_class[kind] |= position
            return position, position, False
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
        return first | next_first * empty, next_last | last * next_empty, empty and next_empty

    def _link(self, sources: int, targets: int) -> None:
        for source in _members(sources):
            self.follow[source] |= targets


def _members(positions: int) -> Iterator[int]:
    while positions:
        highest = positions.bit_length() - 1
        positions ^= 1 << highest
        yield highest


def automaton(
    patterns: Sequence[Pattern], openings: Sequence[Iterable[int]], class_count: int
) -> tuple[Array, list[tuple[int, ...]], list[int]]:
    """Compile patterns; each of `openings` lists the ones that may start from it.

    Returns the next state by state and class (0 is dead), the patterns that have matched in each state,
    and the state of each opening.
    """
    positions = _Positions(class_count)
    ends = [positions.add(pattern) for pattern in patterns]
    # A state is what may come next and what has matched, so most equal states are one from the start.
    states: list[tuple[int, tuple[int, ...]]] = []

    @cache
    def state(following: int, matched: tuple[int, ...]) -> int:
        states.append((following, matched))
        return len(states) - 1

    @cache
    def state_after(reached: int) -> int:
        following = reduce(or_, [positions.follow[position] for position in _members(reached)], 0)
        return state(following, tuple(n for n, (_, last, _) in enumerate(ends) if last & reached))

    state_after(0)
    starts = [state(sum(ends[number][0] for number in opening), ()) for opening in openings]
    moves = [[state_after(following & held) for held in positions.of_class] for following, _ in states]
    return np.array(moves), [matched for _, matched in states], starts
