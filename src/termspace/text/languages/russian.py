"""What Russian lemmas need besides a dictionary and a table of endings."""

import re

from termspace.engine.strings import Strings
from termspace.engine.strings.characters import CharMapper
from termspace.text.languages.endings import LookUp

REFLEXIVE = ("ся", "сь")
_STRESS = "\u0301"
_ADJECTIVE = re.compile(
    r"([сц]к)(?:ая|ую|ое|ой|ого|ому|ом|ие|их|им|ими)$|(н|ов)(?:ая|ую|ое|ого|ому|ые|ых|ым|ыми)$"
)
_DRAWN_OUT = re.compile(r"([а-яё])\1(?:\1+|(?<=[аоуы])$)")

#: Most writers leave the dots out.
without_dots = CharMapper(lambda word: word.replace("ё", "е"), lambda _: False)


def unstressed(words: Strings) -> Strings:
    if not len(marked := words.holding(_STRESS.encode()[:1])):
        return words
    return words.replace(
        marked, Strings.of(word.replace(_STRESS, "") or word for word in words[marked].to_list())
    )


def guesser(look_up: LookUp) -> LookUp:
    """Return a function from a word in lower case to its lemma, or None.

    It stands in for simplemma's search for compounds, which is slow, and cuts good words: салатовый -> салат.
    """
    from simplemma.strategies import PrefixDecompositionStrategy

    without_prefix = PrefixDecompositionStrategy().get_lemma

    def hyphenated(word: str) -> str | None:
        """The last part declines, unless it is a particle or a bare ending: игра-то, 25-ый, по-быстрому."""
        head, _, tail = word.rpartition("-")
        lemma = look_up(tail) if len(tail) > 3 and head != "по" else None
        return look_up(word.replace("-", "")) or (lemma and f"{head}-{lemma}")

    def guess(word: str) -> str | None:
        if word.isascii():
            return None
        if name := look_up(word.capitalize()):
            return name
        if adjective := _ADJECTIVE.search(word, max(3, len(word) - 5)):
            return word[: adjective.start()] + (f"{adjective[1]}ий" if adjective[1] else f"{adjective[2]}ый")
        if "-" in word:
            return hyphenated(word)
        if word.endswith(REFLEXIVE) and len(word) > 6:
            verb = look_up(word[:-2])
            if verb and verb.endswith("ть"):
                return verb + "ся"
        if _DRAWN_OUT.search(word) and len(plain := _DRAWN_OUT.sub(r"\1", word)) > 3:  # люблююю, but not ммм
            return look_up(plain)
        lemma = without_prefix(word, "ru")
        return lemma if lemma and look_up(lemma) else None

    return guess
