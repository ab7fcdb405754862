"""Finding the tokens of a string: the longest match of a table of rules."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.scan.patterns import Pattern, automaton, one_of
from termspace.engine.scan.rows import GAP, GLUE, Rows
from termspace.engine.strings import Strings, decode
from termspace.engine.strings.characters import CharacterTable
from termspace.support.arrays import Array, Bytes, Ids, Offsets

#: A match is given up after this many bytes that complete nothing, or "a.a.a.a…" would take quadratic time.
LOOKAHEAD = 96
#: The kind of a character that no rule matches, and of the start of a string.
UNMATCHED = 255
_KEEPS, _MARK, _GLUES, _KIND, _OPENING, _REPEATS = range(6)
#: A move holds the next state, above that the rule (plus one) that matches before this character, and a flag.
_RULE_SHIFT, _NEXT_TOKEN = 22, 1 << 30
_STATE = (1 << _RULE_SHIFT) - 1


class Rule(NamedTuple):
    """A kind of token. Of two matches of one length, the earlier rule wins."""

    pattern: Pattern
    kind: int = 0
    keep: bool = True
    #: The mark to put after it, or 0. A run of dropped tokens gets one, unless that is a GAP.
    mark: int = 0
    #: Put GLUE between it and a token of the same rule right before it.
    glues: bool = False
    #: It cannot start right after a token of these kinds.
    not_after: Collection[int] = ()
    #: It cannot end right before one of these characters.
    not_before: Pattern = one_of()


class Lexemes(NamedTuple):
    strings: Strings
    kinds: Bytes
    #: For each input string, the positions of its tokens in `strings`, and marks.
    rows: Rows


class Lexer:
    """`classify` gives each character one of `class_count` classes. What no rule matches is skipped.

    The end of a string counts as a space.
    """

    def __init__(self, classify: Callable[[str], int], class_count: int, rules: Sequence[Rule]) -> None:
        rules = [*rules, Rule(one_of(*range(class_count)), kind=UNMATCHED, keep=False)]
        openings = [[n for n, rule in enumerate(rules) if last.kind not in rule.not_after] for last in rules]
        moves, matched, starts = automaton([rule.pattern for rule in rules], openings, class_count)
        self._classes = CharacterTable(lambda character: classify(character) + 1, np.uint8)
        refuses = np.array([[kind in r.not_before.classes for kind in range(class_count)] for r in rules])
        winners = {numbers: np.zeros(class_count, np.int64) for numbers in set(matched)}
        for numbers, winner in winners.items():
            for number in reversed(numbers):
                winner[~refuses[number]] = number + 1
        accepted = np.array([winners[numbers] for numbers in matched])
        # Where a whole token cannot go on, the next one starts in the same move.
        ended = (moves == 0) & (accepted > 0)
        moves = np.where(ended, moves[np.array(starts)[accepted - 1], np.arange(class_count)], moves)
        # A state is the position of its row, whose first cell is for the end of the string.
        width = class_count + 1
        table = moves * width | accepted << _RULE_SHIFT | ended * _NEXT_TOKEN
        at_end = accepted[:, [int(classify(" "))]]
        self._moves = np.hstack([at_end, table]).astype(np.int32).ravel()
        self._rules = np.array(
            [
                (r.keep, r.mark, r.glues, r.kind, start * width, r.keep or r.mark == GAP)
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
            while at < limit:
                code, following = decode(data, at)
                character_class = classes[code]
                if not character_class:
                    return -1
                move = moves[np.uint32(state + character_class)]
                matched, state = move >> _RULE_SHIFT & 0xFF, move & _STATE
                rule, end = (matched - 1, at) if matched else (rule, end)
                if not state or at - end > LOOKAHEAD:
                    break
                ends[np.uint64(count)], kinds[np.uint64(count)] = end, rule
                count += move >= _NEXT_TOKEN
                at = following
            if at == limit and moves[np.uint32(state)]:
                rule, end = moves[np.uint32(state)] - 1, at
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
            size += (rules[rule, _MARK] < 0) & ((rule != last_rule) | rules[rule, _REPEATS])
            start, last_rule, token = end, rule, token + 1
        offsets[string + 1] = size
    return count
