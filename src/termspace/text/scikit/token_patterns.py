r"""The token patterns that a lexer can stand in for: `\w+`, `\b\w\w+\b`, `\S+`, `[a-z]{3,}` and the like."""

import re
import sys
from functools import lru_cache, reduce
from operator import add

import numpy as np

from termspace.engine.scan.lexer import Lexer, Rule
from termspace.engine.scan.patterns import maybe, one_of, some

_CHARACTER = r"\\[wdS]|\[\^?+(?:\\.|[^\\\[\]])+\]"
# Counts stay under 30, so that a match is never further away than the lexer looks.
_SIMPLE = re.compile(
    rf"""(?:\(\?u\))? (?P<edge>(?:\\b)?) (?P<group>\()?
    (?P<characters>(?:{_CHARACTER}){{1,3}})
    (?: (?P<sign>[+*]) | \{{(?P<least>[12]?\d),(?P<most>[12]?\d)?\}} )
    (?(group)\)) (?P=edge)""",
    re.VERBOSE | re.ASCII,
)


@lru_cache(64)
def lexer_of(pattern: str) -> Lexer | None:
    """A lexer that finds what `re.findall(pattern, form)` does, or None. `re` classifies the characters."""
    simple = _SIMPLE.fullmatch(pattern)
    if not simple:
        return None
    *leading, repeated = characters = re.findall(_CHARACTER, simple["characters"])
    least = int(simple["least"] or simple["sign"] == "+")
    if not (leading or least) or any(re.search(character, " \t\n\v\f\r") for character in characters):
        return None  # It would find empty tokens, or tokens that span two forms.
    if simple["edge"] and not all(map(_is_part_of_words, characters)):
        return None

    # A class of characters has one bit for each of these that matches.
    tests = {character: re.compile(character).match for character in (r"\w", *characters)}
    classes = range(1 << len(tests))
    one = {character: one_of(*(c for c in classes if c >> bit & 1)) for bit, character in enumerate(tests)}
    rest = [one[repeated]] * (int(simple["most"]) - least) if simple["most"] else [some(one[repeated])]
    parts = [one[character] for character in leading + [repeated] * least] + list(map(maybe, rest))
    rules = [Rule(reduce(add, parts))]
    if simple["edge"]:  # Only a whole word counts: a longer one wins, and is dropped.
        rules.append(Rule(some(one[r"\w"]), keep=False))

    def classify(character: str) -> int:
        return sum(1 << bit for bit, test in enumerate(tests.values()) if test(character))

    return Lexer(classify, len(classes), rules)


def ignores_closing_marks(pattern: str) -> bool:
    """For a pattern that has a lexer: whether no token can hold a mark that `split_forms` trims."""
    return not any(re.search(character, ',.:;!?"') for character in re.findall(_CHARACTER, pattern))


def _is_part_of_words(character: str) -> bool:
    if character in (r"\w", r"\d"):
        return True
    everything = np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return not re.search(rf"{character}(?<!\w)", everything)
