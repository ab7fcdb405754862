"""Which runs of characters are words and phrases, in the scripts without spaces. No dictionary is needed.

A word is commoner than its parts would make it by chance, and its neighbours vary.
"""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from termspace.explore.grams import MOST_CHARACTERS, Grams
from termspace.explore.words import Words
from termspace.support.arrays import Flags, Floats, Int64s
from termspace.text.languages.stop_words import function_words, negations, stop_list
from termspace.text.languages.word_lists import words_of

#: How many times commoner than chance a word is, wherever it is cut; and a phrase that a modifier opens.
_COHESION, _LOOSE_COHESION = 8, 2
#: A run is only a part of longer ones if they have this share of its occurrences.
_PART = 0.6
#: Or if it cuts into another word at this share of them.
_CUT = 0.5
#: A character is a word itself if it stands alone at this share of them.
_ALONE = 0.35
_MOST_HAN = 8
_KATAKANA = regex.compile(r"[\p{Katakana}ー]")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
_HAN = regex.compile(r"\p{Han}")
#: A Japanese run that ends so is a stem with a particle, or with a piece of its inflection.
_INFLECTED = regex.compile(r"\p{Hiragana}|ー|.*(?:(?![いる])\p{Hiragana}|[てで]い|[をがはにのとでも].)$")


class UnspacedTerms(NamedTuple):
    #: The n-grams that are words or phrases, each with the number of words in it.
    n_words: dict[int, int]
    #: And those that are function words.
    function_words: list[int]


def unspaced_terms(words: Words, grams: Grams) -> UnspacedTerms:
    if not words.is_character.any():
        return UnspacedTerms({}, [])
    names = words.names.to_list()
    pairs = list(zip(names, words.is_character.tolist(), strict=True))
    is_katakana, is_hiragana, is_han = (
        np.array([is_one and bool(script.match(name)) for name, is_one in pairs])
        for script in (_KATAKANA, _HIRAGANA, _HAN)
    )
    is_japanese = words.counts[is_hiragana | is_katakana].sum() > words.counts[is_han].sum() / 10
    weak, modifiers, particles = _word_lists("ja" if is_japanese else "zh")
    is_particle, is_modifier = (
        np.array([name in listed for name in names]) for listed in (particles, modifiers)
    )
    is_free = is_particle | is_modifier | is_hiragana & is_japanese

    runs = np.flatnonzero(
        (grams.sizes > 1) & words.is_character[grams.firsts] & (grams.counts >= grams.least_for_word)
    )
    ratios, _ = grams.attraction(runs)
    # Where there are few characters, as in an alphabet or a handful of texts, chance itself brings them together.
    cohesion = np.where(
        (is_han | is_hiragana)[grams.firsts[runs]], min(_COHESION, is_han.sum() / 6), _COHESION / 2
    )
    is_cohesive = ratios >= cohesion
    bonds = _bonds(words, grams, runs[(grams.sizes[runs] == 2) & is_cohesive], is_katakana, is_particle)
    is_loan = is_katakana[grams.firsts[runs]] & is_katakana[grams.lasts[runs]]
    runs = runs[
        (is_cohesive | is_loan | is_modifier[grams.firsts[runs]] & (ratios >= _LOOSE_COHESION))
        & (grams.sizes[runs] <= np.where(is_han[grams.firsts[runs]], _MOST_HAN, MOST_CHARACTERS - 1))
        & ~_is_part(grams, runs, is_free)
    ]
    runs = runs[~_cuts_a_word(grams, runs, bonds)]

    found: dict[int, int] = {}
    known: dict[str, int] = {}
    weak_runs: dict[int, str] = {}
    covered = np.zeros(len(words.stream), np.bool_)
    starts = grams.positions[grams.offsets[runs]]
    for run, start, size in zip(runs.tolist(), starts.tolist(), grams.sizes[runs].tolist(), strict=True):
        units = [names[word] for word in words.stream[start : start + size].tolist()]
        text = "".join(units)
        if text in weak:
            covered[grams.places(run)[:, None] + np.arange(size)] = True
            weak_runs[run] = text
        elif _has_good_ends(units, known, weak, modifiers, particles):
            found[run] = known[text] = _count_words(units, known, modifiers, particles)
            if found[run] == 1:
                covered[grams.places(run)[:, None] + np.arange(size)] = True

    # A character stands alone between marks, particles and other words. Kana after it make it the stem of a verb.
    is_edge = covered | np.append(is_particle | is_modifier, True)[words.stream]
    stands_alone = ~covered & (words.stream >= 0) & np.roll(is_edge, 1) & np.roll(is_edge, -1)
    alone = np.bincount(words.stream[stands_alone], minlength=len(names))
    for word in np.flatnonzero(is_han & ~words.is_removed & (alone > _ALONE * words.counts)).tolist():
        if names[word] in weak:
            weak_runs[word] = names[word]
        else:
            found[word] = 1
    negating = negations("zh") | negations("ja") | negations("th")
    found |= {run: 1 for run, text in weak_runs.items() if text in negating}
    n_words = {gram: size for gram, size in found.items() if size == 1 or grams.counts[gram] >= grams.least}
    return UnspacedTerms(n_words, [run for run in weak_runs if run not in found])


@cache
def _word_lists(lang: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The words that name no subject, those that may open a phrase, and the characters that end no word."""
    modifiers = words_of("degree_words", lang, "th") | negations(lang) | negations("th")
    weak = function_words(lang) | function_words("th") | modifiers
    return weak, modifiers, frozenset(word for word in stop_list(lang) | {"个", "個"} if len(word) == 1)


def _is_part(grams: Grams, runs: Int64s, is_free: Flags) -> Flags:
    """Whether one or two characters mostly come before it, or after. Free ones, such as particles, do not count."""
    is_part = np.zeros(len(grams), np.bool_)
    for parts, added in ((grams.prefixes, grams.lasts), (grams.suffixes, grams.firsts)):
        longer = runs[~is_free[added[runs]] & ((grams.counts[runs] > 1) | (grams.counts[parts[runs]] == 1))]
        longer = longer[np.lexsort((-grams.counts[longer], parts[longer]))]
        part, counts = parts[longer], grams.counts[longer]
        with_next = counts + np.append(counts[1:] * (part[1:] == part[:-1]), 0)[: len(counts)]
        is_part[part[np.maximum(counts, 0.7 * with_next) >= _PART * grams.counts[part]]] = True
    return is_part[runs]


def _bonds(words: Words, grams: Grams, pairs: Int64s, is_katakana: Flags, is_particle: Flags) -> Floats:
    """How firmly each position holds to the next: their Dice coefficient, if they are one of the cohesive `pairs`."""
    bonds = np.zeros(len(words.stream), np.float32)
    pairs = pairs[~is_particle[grams.firsts[pairs]] & ~is_particle[grams.lasts[pairs]]]
    dice = 2 * grams.counts[pairs] / (grams.counts[grams.firsts[pairs]] + grams.counts[grams.lasts[pairs]])
    owners, places = grams.occurrences(pairs)
    bonds[places] = dice[owners]
    in_loan = np.append(is_katakana, False)[words.stream]
    bonds[:-1][in_loan[:-1] & in_loan[1:]] = 1  # In Japanese, only a change of script ends a loan word.
    return bonds


def _cuts_a_word(grams: Grams, runs: Int64s, bonds: Floats) -> Flags:
    """Whether its first or last character mostly holds to its outer neighbour as firmly as to its inner one."""
    owners, starts = grams.occurrences(runs)
    ends = starts + grams.sizes[runs][owners] - 1
    cuts = (bonds[starts - 1] >= bonds[starts].clip(1e-9)) | (bonds[ends] >= bonds[ends - 1].clip(1e-9))
    return np.asarray(
        np.bincount(owners[cuts], minlength=len(runs)) > _CUT * np.bincount(owners, minlength=len(runs))
    )


def _has_good_ends(
    units: list[str],
    known: dict[str, int],
    weak: frozenset[str],
    modifiers: frozenset[str],
    particles: frozenset[str],
) -> bool:
    if (
        units[0] in particles
        or units[-1] in particles
        or units[-1] in modifiers
        or _INFLECTED.match("".join(units))
    ):
        return False
    is_han = bool(_HAN.match(units[0]))
    if is_han and len(set(pairwise(units))) < len(units) - 1:  # One word said again and again.
        return False
    # In an alphabet, a word may start or end with the letters of a function word by chance.
    cuts = [("".join(units[:cut]), "".join(units[cut:])) for cut in range(1, len(units))]
    return not any(
        (len(tail) > 1 and tail in weak and (is_han or head in known))
        or (len(head) > 1 and head in weak and head not in modifiers and (is_han or tail in known))
        for head, tail in cuts
    )


def _count_words(
    units: list[str], known: dict[str, int], modifiers: frozenset[str], particles: frozenset[str]
) -> int:
    """One, unless it is a shorter term after a modifier or another term, perhaps with a particle between."""
    for cut in range(1, len(units)):
        head, tail = "".join(units[:cut]), "".join(units[cut:])
        before = 1 if head in modifiers else known.get(head)
        if before and tail in known and not (_KATAKANA.match(units[cut - 1]) and _KATAKANA.match(tail)):
            return before + known[tail]
        if before and units[cut] in particles:
            return before + 1 + known.get(tail[1:], 1)
    # Most Chinese words have two characters.
    return 2 if len(units) >= 4 and all(map(_HAN.match, units)) else 1
