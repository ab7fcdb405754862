"""Giving words back the accents that stemmers and dictionaries expect.

Where accents are stripped, a word loses them before it is reduced, so that its term cannot depend on them. It
then gets back those that the reducer needs: informacao and informação both reach it as informação.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise

import numpy as np

from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.characters import CharMapper
from termspace.engine.strings.table import StringTable
from termspace.text.languages.word_lists import words_of

Rewrite = Callable[[list[str]], list[str]]

# Once bare, the i of these endings may as well end the root: comió and cambio, marié and marie.
_LOOSE_I = ("es", "fr")
_TURKISH_FRONT_VOWELS = re.compile(r"[ou][^aı]*e[^aı]*$")
_TURKISH_BACK_VOWELS = re.compile(r"a[^e]*$")
_TURKISH_CUT_SHORT = re.compile(r"[^m]?[aeiıouöü]")
_TURKISH_PAST = re.compile(r"(?<=..m[iıuü])s")
_TURKISH_SOFT_G = re.compile(r"(?<=[aeiıouöü])g(?=[aeiıuü])")


def for_bare_words(stem: Rewrite, lang: str, strip: CharMapper) -> Rewrite:
    """Return a stemmer that joins the words without accents that `stem` joins when they have them."""
    if lang == "tr":
        return partial(_stem_turkish, stem, strip(Strings.of(["ı"])).to_list() == ["i"])
    accented = sorted(words_of("accented_endings", lang), key=lambda ending: (-len(ending), ending))
    if not accented:
        return stem
    bare = strip(Strings.of(accented)).to_list()
    endings = {plain[::-1]: ending for plain, ending in zip(bare, accented, strict=True)}
    longest_ending = re.compile("|".join(endings)).match  # of a word written backwards

    def stem_bare(words: list[str]) -> list[str]:
        restored = [
            word[: -found.end()] + endings[found[0]] if (found := longest_ending(word[::-1])) else word
            for word in words
        ]
        if lang not in _LOOSE_I:
            return stem(restored)
        return [root[:-1] if len(root) > 3 and root[-1] == "i" else root for root in stem(restored)]

    return stem_bare


def _stem_turkish(stem: Rewrite, dotless_i: bool, words: list[str]) -> list[str]:
    roots = stem([_with_harmony(word, dotless_i) for word in words])
    # So early in a word, an s that looks like the start of a suffix is the ş of the root: iş, baş.
    return [
        root + "s" if _TURKISH_CUT_SHORT.fullmatch(root) and word.startswith("s", len(root)) else root
        for root, word in zip(roots, words, strict=True)
    ]


def _with_harmony(word: str, dotless_i: bool) -> str:
    """Suffixes chain too freely to be listed, but their vowels agree with the root's: gunler is günler."""
    if _TURKISH_FRONT_VOWELS.search(word):
        word = word.replace("o", "ö").replace("u", "ü")
    elif dotless_i and _TURKISH_BACK_VOWELS.search(word):
        word = word.replace("i", "ı").replace("dakı", "daki")  # -ki agrees with no vowel
    if "m" in word:
        word = _TURKISH_PAST.sub("ş", word)
    return _TURKISH_SOFT_G.sub("ğ", word) if "g" in word else word


class Spellings:
    """The accented words of a dictionary, in lower case, found by their bare forms."""

    def __init__(self, words: Iterable[str], strip: CharMapper) -> None:
        accented = Strings.of([word.lower() for word in words if not word.isascii()])
        bare = strip(accented)
        self._bare = StringTable()
        changed = StringTable.of(bare).find(accented) < 0
        accented, numbers = accented[changed], self._bare.intern(bare[changed])
        self._words = accented[np.argsort(numbers, kind="stable")]
        self._offsets = offsets_of(np.bincount(numbers))

    def of(self, bare: list[str]) -> dict[str, list[str]]:
        """The accented spellings of those of these words that have any."""
        numbers = self._bare.find(Strings.of(bare))
        rows = np.flatnonzero(numbers >= 0)
        starts = self._offsets[numbers[rows]]
        sizes = self._offsets[numbers[rows] + 1] - starts
        cuts = offsets_of(sizes)
        words = self._words[np.arange(cuts[-1]) + (starts - cuts[:-1]).repeat(sizes)].to_list()
        return {
            bare[row]: words[a:b] for row, (a, b) in zip(rows.tolist(), pairwise(cuts.tolist()), strict=True)
        }
