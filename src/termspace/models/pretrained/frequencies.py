"""A language's common words, from wordfreq, and the totals that a corpus of short texts would give."""

import gzip
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np

from termspace.counts.totals import Totals
from termspace.support.arrays import Doubles, Int64s
from termspace.support.extras import require
from termspace.text.analyzer import Analyzer
from termspace.text.languages.codes import check_language, covered_code

#: The imagined corpus: so many texts of so many words.
N_TEXTS, WORDS_A_TEXT = 10**10, 15
_NUMBERS = range(10, 2100)
_DIGITS = re.compile(r"\d[\d.,]")
#: Chinese and Japanese have their characters and pairs of them already, and a Korean letter is a syllable.
_CHARACTER_GRAMS = {"zh": None, "ja": None, "ko": (2, 3)}
_SERBIAN = {"lj": "љ", "nj": "њ", "dž": "џ"} | dict(
    zip("abvgdđežzijklmnoprstćufhcčš", "абвгдђежзијклмнопрстћуфхцчш", strict=True)
)


def word_analyzer(lang: str, grams: tuple[int, int] = (3, 5)) -> Analyzer:
    """Words and their character n-grams. In Vietnamese, a word without its accents is another word."""
    lang = check_language(lang)
    return Analyzer(lang, chars=_CHARACTER_GRAMS.get(lang, grams), strip_accents=lang != "vi")


def common_words(lang: str, count: int) -> tuple[list[str], Doubles]:
    """The `count` commonest words, commonest first, each with its share of running text."""
    wordfreq = _wordfreq()
    way_out = "For another language, fit a model on texts of your own."
    code = covered_code(check_language(lang), wordfreq.available_languages(), "pretrained", way_out)
    shares: dict[str, float] = {}
    for centibels, band in enumerate(wordfreq.read_cBpack(wordfreq.available_languages()[code])):
        shares |= dict.fromkeys(band[: count - len(shares)], 10 ** (-centibels / 100))
    # wordfreq files each number under as many zeros, and has a formula for its part of their share.
    numbers = {
        number: shares.get("0" * len(number), 0) * wordfreq.numbers.digit_freq(number)
        for number in map(str, _NUMBERS)
    }
    shares = {word: share for word, share in shares.items() if not _DIGITS.search(word)}
    rarest = min(shares.values())
    shares |= {number: share for number, share in numbers.items() if share >= rarest}
    words = sorted(shares, key=shares.__getitem__, reverse=True)[:count]
    return words, np.array([shares[word] for word in words])


def written_forms(lang: str, words: list[str]) -> tuple[list[str], Int64s]:
    """The words, then the spellings that wordfreq folds into them; and the word that each stands for."""
    respell = _respeller(check_language(lang))
    forms = {word: number for number, word in enumerate(words)}
    for number, word in enumerate(words) if respell else ():
        for form in respell(word):  # type: ignore[misc]
            forms.setdefault(form, number)
    return list(forms), np.fromiter(forms.values(), np.int64)


def expected_totals(totals: Totals, shares: Doubles) -> Totals:
    """The totals of the imagined corpus, for terms that occur `shares` times for each of its words."""
    rate = WORDS_A_TEXT * shares
    df, counts = (np.ceil(N_TEXTS * part).astype(np.int64) for part in (-np.expm1(-rate), rate))
    return replace(totals, n_texts=N_TEXTS, df=df, counts=counts)


def language_totals(lang: str, n_words: int = 100_000) -> tuple[Analyzer, Totals]:
    analyzer = word_analyzer(lang)
    words, shares = common_words(lang, n_words)
    forms, origins = written_forms(lang, words)
    counts = analyzer.count(forms)
    return analyzer, expected_totals(counts.totals, shares[origins] @ counts.matrix)


def _wordfreq() -> Any:
    return require("wordfreq", extra="frequencies", needed_for="A pretrained model")


def _respeller(lang: str) -> Callable[[str], Iterable[str]] | None:
    if lang == "de":
        return lambda word: [re.sub("(?<=[aeiouäöü])ss", "ß", word)] if "ss" in word else []
    if lang == "el":
        return lambda word: [word[:-1] + "ς"] if word.endswith("σ") else []
    if lang in ("sr", "sh"):
        letters = re.compile("|".join(_SERBIAN))
        return lambda word: [letters.sub(lambda letter: _SERBIAN[letter[0]], word)]
    if lang == "zh":
        traditional = _traditional_characters()
        return lambda word: map("".join, islice(product(*map(traditional.get, word, word)), 4))
    return None


def _traditional_characters() -> dict[str, str]:
    """For each simplified character, the common traditional ones that it stands for, and itself."""
    import msgpack  # wordfreq.chinese holds this table too, but imports a tokenizer that we do not need.

    with gzip.open(_wordfreq().DATA_PATH / "_chinese_mapping.msgpack.gz") as file:
        simplified = msgpack.load(file, strict_map_key=False)
    traditional: dict[str, str] = {}
    for point, character in sorted(simplified.items(), reverse=True):
        if 0x4E00 <= point <= 0x9FFF:
            traditional[character] = chr(point) + traditional.get(character, character)
    return traditional
