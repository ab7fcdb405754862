"""Mending typos of one edit, by word frequencies.

A word that no dictionary lists gives way to a neighbour when a slip of that neighbour is the likelier story:
frequency(neighbour) * chance(edit) > frequency(word). Words of one length form a matrix of code points, so
every edit of every word is hashed and looked up at once.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib.metadata import version
from typing import Any

import numpy as np

from termspace.support.arrays import Array
from termspace.support.errors import Option
from termspace.support.extras import require
from termspace.text.languages.codes import covered_code
from termspace.text.languages.lemmas import lemma_languages, lemma_table

SHORTEST, LONGEST = 5, 30  # a shorter word has too many neighbours to choose from

# Frequencies and chances are in wordfreq's centibels of rarity: 600 is one in a million.
_RAREST_NEIGHBOUR = 680
_RAREST_WORD = 800
_NO_ACCENTS = 40
_SLIP = 120  # a letter left out, or two swapped
_STRAY = 200  # a wrong or extra letter, which could have been any of the alphabet
# By length: names and slang are often one edit from a word if they are short, and seldom if they are long.
_CAUTION = {5: 160, 6: 70, 7: 20, 8: 0, 9: -40}
_WORDS_A_STEP = 50_000
_RENAMED = {"fil": "tl", "sh": "hbs"}  # wordfreq's code -> simplemma's
_BARE_LETTERS = {point: unicodedata.normalize("NFD", chr(point))[0] for point in range(0xC0, 0x250)}

_WEIGHTS, _GAPS = np.random.default_rng(0).integers(2**64, size=(2, LONGEST + 2), dtype=np.uint64)


def speller(lang: str | None) -> Callable[[list[str]], list[str]]:
    """Return a function that gives each lower-case word back, mended if it looks like a typo."""
    counted = _wordfreq().available_languages()
    listed = lemma_languages()
    # Where vowels are marks or go unwritten, one edit mostly gives another real word.
    covered = {code for code in counted if _RENAMED.get(code, code) in listed} - {"ar", "fa", "he", "hi"}
    code = covered_code(
        lang,
        covered,
        Option("spelling", True),
        "Elsewhere, ",
        Option("chars", (3, 5)),
        " makes typos matter less.",
    )
    return lambda words: _speller_for(code).mend(words)


def speller_versions() -> dict[str, str]:
    """Return the versions of the packages whose upgrade could change a correction."""
    return {package: version(package) for package in ("simplemma", "wordfreq")}


def _wordfreq() -> Any:
    return require("wordfreq", extra="spelling", needed_for="Correcting spelling")


class _Speller:
    def __init__(self, code: str) -> None:
        bands: list[list[str]] = _wordfreq().get_frequency_list(code)
        self.dictionary = lemma_table(_RENAMED.get(code, code))
        self.rarity = {word: rarity for rarity, band in enumerate(bands) for word in band}
        self.unseen = min(len(bands), _RAREST_WORD)
        common = [
            (word, rarity)
            for rarity, band in enumerate(bands[:_RAREST_NEIGHBOUR])
            for word in band
            if SHORTEST - 1 <= len(word) <= LONGEST and word.isalpha()
        ]
        self.code = code
        self.neighbours = [word for word, _ in common]
        self.neighbour_rarity = np.array([rarity for _, rarity in common])
        self.accented = {
            bare: word
            for word, rarity in reversed(common)
            if not word.isascii()
            and word[0] < "\u0250"
            and rarity + _NO_ACCENTS < self.rarity.get(bare := word.translate(_BARE_LETTERS), self.unseen)
        }
        keys, owners = [], []
        for rows, letters in _by_length(self.neighbours):
            hashes = np.column_stack([_whole(letters), _without_each(letters) + _GAPS[: letters.shape[1]]])
            keys.append(hashes.ravel())
            owners.append(rows.repeat(hashes.shape[1]))
        # Words with one key have one length, and are in order of frequency: the first is the likeliest.
        self.keys, first = np.unique(np.concatenate(keys), return_index=True)
        self.owners = np.concatenate(owners)[first]

    def mend(self, words: list[str]) -> list[str]:
        doubtful = [
            word
            for word in words
            if SHORTEST <= len(word) <= LONGEST and word.isalpha() and not self._is_listed(word)
        ]
        mended: dict[str, str] = {}
        for start in range(0, len(doubtful), _WORDS_A_STEP):
            mended.update(self._corrections(doubtful[start : start + _WORDS_A_STEP]))
        # Accents are left out so often, and so many at a time, that they are not counted as edits.
        mended |= {word: self._unfolded(self.accented[word]) for word in doubtful if word in self.accented}
        return [mended.get(word, word) for word in words]

    def _corrections(self, words: list[str]) -> Iterator[tuple[str, str]]:
        folded = [word.casefold()[:LONGEST] for word in words]  # as wordfreq's words are
        own_rarity = np.array([self.rarity.get(word, self.unseen) for word in folded])
        for rows, letters in _by_length(folded):
            hashes, edit_rarity = _edits(letters)
            places = np.searchsorted(self.keys, hashes).clip(max=len(self.keys) - 1)
            owners = self.owners[places]
            rarity = np.where(
                self.keys[places] == hashes, self.neighbour_rarity[owners] + edit_rarity, np.inf
            )
            best = owners[np.arange(len(rows)), rarity.argmin(axis=1)]
            likelier = rarity.min(axis=1) + _CAUTION.get(letters.shape[1], _CAUTION[9]) < own_rarity[rows]
            for row, owner in zip(rows[likelier].tolist(), best[likelier].tolist(), strict=True):
                yield words[row], self._unfolded(self.neighbours[owner])

    def _is_listed(self, word: str) -> bool:
        return bool(self.dictionary.get(word) or self.dictionary.get(word.title()))

    def _unfolded(self, word: str) -> str:
        """Undo wordfreq's case folding: strasse is straße, and a Greek word ends in ς."""
        if self.code == "de" and "ss" in word:
            spellings = (word.replace("ss", "ß"), word.replace("ss", "ß", 1))
            return next(filter(self._is_listed, spellings), word)
        return word[:-1] + "ς" if word.endswith("σ") else word


_speller_for = lru_cache(maxsize=4)(_Speller)


def _by_length(words: list[str]) -> Iterator[tuple[Array, Array]]:
    """Yield the positions of the words of each length, and their code points, a row a word."""
    groups = defaultdict(list)
    for row, word in enumerate(words):
        groups[len(word)].append(row)
    for length, rows in groups.items():
        letters = np.frombuffer("".join([words[row] for row in rows]).encode("utf-32-le"), dtype="<u4")
        yield np.array(rows, dtype=np.int32), letters.reshape(-1, length).astype(np.uint64)


def _whole(letters: Array) -> Array:
    """Hash each row, as a weighted sum that wraps around."""
    return np.asarray(letters @ _WEIGHTS[: letters.shape[1]])


def _without_each(letters: Array) -> Array:
    """Hash each row without its first letter, without its second, and so on."""
    # Moving the gap one place on puts one letter back, in place of the next.
    steps = (letters[:, :-1] - letters[:, 1:]) * _WEIGHTS[: letters.shape[1] - 1]
    return np.column_stack([_whole(letters[:, 1:]), steps]).cumsum(axis=1)


def _edits(letters: Array) -> tuple[Array, Array]:
    """Return the keys of each row's neighbours, and how rare the edit of each column is."""
    length = letters.shape[1]
    whole, shortened = _whole(letters)[:, None], _without_each(letters)
    swaps = (letters[:, :-1] - letters[:, 1:]) * np.diff(_WEIGHTS[:length])
    edits = [
        (whole + _GAPS[: length + 1], _SLIP),  # a letter is missing
        (whole + swaps, _SLIP),
        (shortened + _GAPS[:length], _STRAY),  # a letter is wrong
        (shortened, _STRAY),  # a letter is extra
    ]
    rarity = np.concatenate([np.full(hashes.shape[1], rarity) for hashes, rarity in edits])
    return np.hstack([hashes for hashes, _ in edits]), rarity
