"""Finding the tokens of a string: the longest match of a table of rules."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from termspace.engine.arrays import Array, Bytes, Ids, Offsets
from termspace.engine.characters import CharacterTable
from termspace.engine.compiler import lean_kernel
from termspace.engine.patterns import Pattern, automaton, one_of
from termspace.engine.rows import BREAK, GLUE, Rows
from termspace.engine.strings import Strings, decode

#: A match is given up after this many bytes that complete nothing, or "a.a.a.a…" would take quadratic time.
LOOKAHEAD = 128
_KEEP, _BREAK, _GLUE = 1, 2, 4


class Rule(NamedTuple):
    """A kind of token. Of two matches of one length, the earlier rule wins."""

    pattern: Pattern
    kind: int = 0
    keep: bool = True
    #: Put a BREAK after it.
    breaks: bool = False
    #: Put GLUE between it and a token of the same rule right before it.
    glues: bool = False
    #: It cannot start right after a token of these kinds.
    not_after: Collection[int] = ()


class Tokens(NamedTuple):
    strings: Strings
    kinds: Bytes
    #: For each input string, the positions of its tokens in `strings`, and marks.
    rows: Rows


class Lexer:
    """`classify` gives each character one of `class_count` classes. What no rule matches is skipped."""

    def __init__(self, classify: Callable[[str], int], class_count: int, rules: Sequence[Rule]) -> None:
        rules = [*rules, Rule(one_of(*range(class_count)), kind=255, keep=False)]
        openings = [[n for n, rule in enumerate(rules) if last.kind not in rule.not_after] for last in rules]
        moves, matched, starts = automaton([rule.pattern for rule in rules], openings, class_count)
        self._classes = CharacterTable(lambda character: classify(character) + 1, np.uint8)
        # A state is the position of its row, whose first cell is the rule that has matched, plus one.
        width = class_count + 1
        accepted = [[0 if number is None else number + 1] for number in matched]
        self._moves = np.hstack([accepted, moves * width]).astype(np.uint32).ravel()
        actions = [rule.keep * _KEEP | rule.breaks * _BREAK | rule.glues * _GLUE for rule in rules]
        columns = actions, [rule.kind for rule in rules], [start * width for start in starts]
        self._rules = np.column_stack(columns).astype(np.uint32)

    def __call__(self, strings: Strings) -> Tokens:
        most = strings.size
        starts, ends, kinds = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.uint8)
        offsets, items = np.empty(len(strings) + 1, np.int64), np.empty(2 * most, np.int32)
        given = strings.data, strings.starts, strings.ends, self._classes.entries, self._moves, self._rules
        while (count := _lex(*given, starts, ends, kinds, offsets, items)) < 0:
            self._classes.learn(strings)
        tokens = Strings(strings.data, starts[:count], ends[:count])
        return Tokens(tokens, kinds[:count], Rows(offsets, items[: offsets[-1]]))


@lean_kernel
def _lex(
    data: Bytes, string_starts: Offsets, string_ends: Offsets,
    classes: Bytes, moves: Array, rules: Array,
    starts: Offsets, ends: Offsets, kinds: Bytes, offsets: Offsets, items: Ids,
) -> int:  # fmt: skip
    count = size = offsets[0] = 0
    for string in range(len(string_starts)):
        start, limit, last_rule = string_starts[string], string_ends[string], len(rules) - 1
        while start < limit:
            state, at, end, rule = rules[last_rule, 2], start, start, 0
            while at < limit and at - end <= LOOKAHEAD:
                code, at = decode(data, at)
                character_class = classes[code]
                if not character_class:
                    return -1
                state = moves[state + character_class]
                if not state:
                    break
                matched = moves[state]
                if matched:
                    rule, end = matched - 1, at
            action = rules[rule, 0]
            if action & _GLUE and rule == last_rule:
                items[size] = GLUE
                size += 1
            if action & _KEEP:
                starts[count], ends[count], kinds[count], items[size] = start, end, rules[rule, 1], count
                count += 1
                size += 1
            if action & _BREAK:
                items[size] = BREAK
                size += 1
            start, last_rule = end, rule
        offsets[string + 1] = size
    return count
