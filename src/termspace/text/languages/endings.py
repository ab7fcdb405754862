"""Lemmas of the forms that simplemma's dictionaries lack, found by changing their endings."""

from collections.abc import Callable
from functools import cache
from itertools import product

LookUp = Callable[[str], str | None]

_SHORTEST_STEM = 3
_CASES = "ий ый ая ое ее ие ые ого его ому ему ым им ом ем ой ей ую ых их ыми ими"


def _each(*parts: str) -> str:
    """Every way to take one word from each part, joined. A dash is nothing."""
    return " ".join("".join(chosen).replace("-", "") or "-" for chosen in product(*map(str.split, parts)))


_SHORT_OR_LONG = "- а о ы " + _each("н", _CASES)
_PASSIVE = _each("ен ён", _SHORT_OR_LONG)
#: The letters that must come before (a dash for any), some endings, and those of the words they may be forms of.
_RULES = {
    "es": [("-", _each("ísim isim", "o a os as"), "o e"), ("-", "a as", "o")],
    "ru": [
        ("-", _each("вш ющ ем", _CASES) + " л ла ло ли ет ют вши", "ть"),
        ("-", _each("ующ уем", _CASES) + " ует уют", "овать"),
        ("-", _each("ящ ащ", _CASES), "ить еть ать ять"),
        ("-", _each("им", _CASES), "ить еть"),
        ("-", _PASSIVE, "ить ти еть"),
        ("-", _each("ж жд", _PASSIVE), "дить зить"),
        ("-", _each("ч щ", _PASSIVE), "тить стить"),
        ("-", _each("ш", _PASSIVE), "сить"),
        ("б в м п", _each("л", _PASSIVE), "ить"),
        ("а я", _each("н", _SHORT_OR_LONG), "ть"),
        ("у ы", _each("т", f"- а о ы {_CASES}"), "ть"),
        ("б з к п х", _each("ш", _CASES), "нуть"),
        ("а и у я", "в", "ть"),
        ("в л н", "ее", "ый"),
    ],
}
#: What may follow an ending, and what the lemma then ends in.
_PARTICLES = {"ru": {"ся": "ся", "сь": "ся"}}


@cache
def _changes(code: str) -> dict[str, list[tuple[int, str]]]:
    """For the last letters of a word: how many to cut, and what to add. Shorter tails of these are keys too."""
    changes: dict[str, list[tuple[int, str]]] = {}
    particles = {"": "", **_PARTICLES.get(code, {})}
    for letters, endings, others in _RULES.get(code, []):
        for letter, ending, particle in product(letters.split(), endings.split(), particles):
            tail = letter.strip("-") + ending + particle
            for start in range(len(tail)):
                changes.setdefault(tail[start:], [])
            changes[tail] += [
                (len(ending + particle), other + particles[particle]) for other in others.split()
            ]
    return changes


def ending_finder(code: str, look_up: LookUp) -> LookUp:
    """Return a function from a word to the lemma of the dictionary that a change of its ending gives, or None."""
    changes_of = _changes(code).get

    def by_ending(word: str) -> str | None:
        start = len(word) - 1
        while start > 1 and (changes := changes_of(word[start:])) is not None:
            for cut, added in changes:
                if len(word) - cut >= _SHORTEST_STEM and look_up(lemma := word[:-cut] + added) == lemma:
                    return lemma
            start -= 1
        return None

    return by_ending
