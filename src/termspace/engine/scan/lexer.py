"""Finding the tokens of a string: the longest match of a table of rules."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.scan.patterns import Pattern, automaton, one_of
from termspace.engine.scan.rows import GLUE, Rows
from termspace.engine.strings import Strings, decode
from termspace.engine.strings.characters import CharacterTable
from termspace.support.arrays import Array, Bytes, Ids, Offsets

#: A match is given up after this many bytes that complete nothing, or "a.a.a.a…" would take quadratic time.
LOOKAHEAD = 96
#: The kind of a character that no rule matches, and of the start of a string.
UNMATCHED = 255
_KEEPS, _MARK, _GLUES, _KIND, _OPENING = range(5)
_NEXT_TOKEN = 1 << 30


class Rule(NamedTuple):
    """A kind of token. Of two matches of one length, the earlier rule wins."""

    pattern: Pattern
    kind: int = 0
    keep: bool = True
    #: The mark to put after it, or 0.
    mark: int = 0
    #: Put GLUE between it and a token of the same rule right before it.
    glues: bool = False
    #: It cannot start right after a token of these kinds.
    not_after: Collection[int] = ()


class Lexemes(NamedTuple):
    strings: Strings
    kinds: Bytes
    #: For each input string, the positions of its tokens in `strings`, and marks.
    rows: Rows


class Lexer:
    """`classify` gives each character one of `class_count` classes. What no rule matches is skipped."""

    def __init__(self, classify: Callable[[str], int], class_count: int, rules: Sequence[Rule]) -> None:
        rules = [*rules, Rule(one_of(*range(class_count)), kind=UNMATCHED, keep=False)]
        openings = [[n for n, rule in enumerate(rules) if last.kind not in rule.not_after] for last in rules]
        moves, matched, starts = automaton([rule.pattern for rule in rules], openings, class_count)
        self._classes = CharacterTable(lambda character: classify(character) + 1, np.uint8)
        # A state is the position of its row, whose first cell is the rule that has matched, plus one.
        width = class_count + 1
        table = np.hstack([[[0 if rule is None else rule + 1] for rule in matched], moves * width])
        for state, rule in enumerate(matched):
            if rule is not None:  # Where a whole token cannot go on, the next one starts in the same move.
                ended = np.flatnonzero(moves[state] == 0)
                table[state, ended + 1] = moves[starts[rule], ended] * width + _NEXT_TOKEN
        self._moves = table.astype(np.int32).ravel()
        self._rules = np.array(
            [
                (r.keep, r.mark, r.glues, r.kind, start * width)
                for r, start in zip(rules, starts, strict=True)
            ],
            np.int32,
        )

    def __call__(self, strings: Strings) -> Lexemes:
        most = strings.size + 1
        starts, ends, kinds = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.uint8)
        offsets, items = np.empty(len(strings) + 1, np.int64), np.empty(2 * most + 1, np.int32)
        given = strings.data, strings.starts, strings.ends, self._classes.entries, self._moves, self._rules
        while (count := _lex(*given, starts, ends, kinds, offsets, items)) < 0:
            self._classes.learn(strings)
        tokens = Strings(strings.data, starts[:count], ends[:count])
        return Lexemes(tokens, kinds[:count], Rows(offsets, items[: offsets[-1]]))


@lean_kernel
def _lex(
    data: Bytes, string_starts: Offsets, string_ends: Offsets,
    classes: Bytes, moves: Array, rules: Array,
    starts: Offsets, ends: Offsets, kinds: Bytes, offsets: Offsets, items: Ids,
) -> int:  # fmt: skip
    """Lexemes end at random, so both passes write at every step and only move their cursors on or not.

    The first cuts all the strings into tokens. The second keeps some of them, in place, and adds marks.
    """
    count = offsets[0] = 0
    for string in range(len(string_starts)):
        at, limit, rule = string_starts[string], string_ends[string], len(rules) - 1
        while at < limit:  # Once, unless a match fails and must fall back on a shorter one.
            state, end = rules[rule, _OPENING], at
            while at < limit and at - end <= LOOKAHEAD:
                code, at = decode(data, at)
                character_class = classes[code]
                if not character_class:
                    return -1
                move = moves[np.uint32(state + character_class)]
                if not move:
                    break
                ends[np.uint64(count)], kinds[np.uint64(count)] = end, rule
                count += move >= _NEXT_TOKEN
                state = move & _NEXT_TOKEN - 1
                matched = moves[np.uint32(state)]
                rule, end = (matched - 1, at) if matched else (rule, end)
            ends[np.uint64(count)], kinds[np.uint64(count)] = end, rule
            count += 1
            at = end
        offsets[string + 1] = count
    token = count = size = 0
    for string in range(len(string_starts)):
        start, last_rule = string_starts[string], -1
        while token < offsets[string + 1]:
            end, rule = ends[np.uint64(token)], kinds[np.uint64(token)]
            items[np.uint64(size)] = GLUE
            size += rules[rule, _GLUES] & (rule == last_rule)
            kept = np.uint64(count)
            starts[kept], ends[kept], kinds[kept], items[np.uint64(size)] = (
                start,
                end,
                rules[rule, _KIND],
                count,
            )
            count += rules[rule, _KEEPS]
            size += rules[rule, _KEEPS]
            items[np.uint64(size)] = rules[rule, _MARK]
            size += rules[rule, _MARK] < 0
            start, last_rule, token = end, rule, token + 1
        offsets[string + 1] = size
    return count
