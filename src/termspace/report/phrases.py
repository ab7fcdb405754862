"""Finding phrases, and the words of scripts without spaces, among the frequent n-grams."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass

import numpy as np
import regex

from termspace.support.ranking import heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.languages.detect import languages_in
from termspace.text.languages.scripts import UNSPACED
from termspace.text.languages.stop_words import stop_list
from termspace.text.languages.word_lists import words_of

_HAN_OPENERS = words_of("negations", "zh") | words_of("degree_words", "zh")
_WORDS = regex.compile(rf"(?!.*[{UNSPACED}])[\w'·]++(?: [\w'·]++)++")
_SEGMENTS = regex.compile(r"[\w'·]++(?: [\w'·]++)++")
_RUN = regex.compile(rf"(?:(?=\w)[{UNSPACED}])+")
_LONG_WORDS = regex.compile(r"[\p{Katakana}\p{Line_Break=SA}]")
_KATAKANA = regex.compile(r"[\p{Katakana}ー]+")
_INFLECTED = regex.compile(r"\p{Hiragana}|ー|.*(?![いる])\p{Hiragana}$")
_GRAPHEME = regex.compile(r"\X")
_CANDIDATES = 40_000
_MOST_PHRASES = 200
#: A run is only a part of a longer one if that has this share of its occurrences.
_PART = 0.6
#: A word without spaces is this many times more frequent than chance would make it, wherever it is cut.
_COHESION = 8


@dataclass(frozen=True)
class FoundPhrases:
    #: The words of the scripts without spaces.
    words: list[str]
    phrases: list[str]
    #: The analyzer that gives them as terms.
    analyzer: Analyzer


def find_phrases(
    texts: list[str], analyzer: Analyzer, function_words: Set[str], longest: int, n_jobs: int | None
) -> FoundPhrases:
    """The runs that two or more of these texts hold. Phrases have at most `longest` words."""
    sample = "".join(text[:200] for text in texts[:: 1 + len(texts) // 200])
    most = longest
    if not analyzer.segment and _RUN.search(sample):
        most = max(longest, 9 if len(_LONG_WORDS.findall(sample)) > len(sample) / 50 else 5)
    # Marks are kept as terms, so that a run that crosses a comma can be told and left out.
    analyzer = analyzer.replace(words=(1, most), punctuation="keep")
    totals = analyzer.count(texts, n_jobs=n_jobs).totals
    repeated = np.flatnonzero(totals.df > 1)
    top = repeated[heaviest(totals.df[repeated], _CANDIDATES)]
    counts = dict(zip(totals.terms[top].to_list(), totals.counts[top].tolist(), strict=True))
    # Alone these say little, but they may open a phrase.
    languages = languages_in(totals, analyzer.lang)
    openers = words_of("negations", *languages) | words_of("degree_words", *languages)
    phrases = _spaced_phrases(
        counts, _SEGMENTS if analyzer.segment else _WORDS, function_words, openers, longest
    )
    words: list[str] = []
    if not analyzer.segment:
        size = int(totals.counts[totals.kinds == 1].sum())
        for run in _unspaced_runs(texts, counts, size, function_words, max(2, most - 1)):
            (phrases if _is_compound(run, analyzer.lang) else words).append(run)
    phrases.sort(key=lambda phrase: -counts[phrase])
    return FoundPhrases(words, phrases[:_MOST_PHRASES] if longest > 1 else [], analyzer)


def _spaced_phrases(
    counts: dict[str, int],
    shape: regex.Pattern[str],
    function_words: Set[str],
    openers: Set[str],
    longest: int,
) -> list[str]:
    """Function words may stand inside a phrase, as in "tiempo de espera", but not at its ends."""
    phrases = {
        phrase: words
        for phrase in filter(shape.fullmatch, counts)
        if len(words := phrase.split(" ")) <= longest
        and (words[0] not in function_words or words[0] in openers)
        and words[-1] not in function_words
        and words[-1] not in openers
        and len(set(words)) > 1
        and counts[phrase] >= len(words) - 1  # A long one that is rare is a copied sentence.
    }
    parts = {
        part
        for phrase, words in phrases.items()
        for size in range(2, len(words))
        for part in (" ".join(words[:size]), " ".join(words[-size:]))
        if counts[phrase] >= _PART * counts.get(part, 0)
    }
    return [phrase for phrase in phrases if phrase not in parts]


def _unspaced_runs(
    texts: list[str], counts: dict[str, int], size: int, function_words: Set[str], longest: int
) -> list[str]:
    """Keep a run of characters that is more frequent than chance, and not mostly a part of longer ones."""
    runs = {run: units for run in filter(_RUN.fullmatch, counts) if len(units := _GRAPHEME.findall(run)) > 1}
    # In Japanese, a change of script shows where a loan word ends.
    loans = Counter(loan for text in texts for loan in _KATAKANA.findall(text)) if runs else {}
    particles = stop_list("ja" if len(loans) > len(runs) / 100 else "zh")
    # Most single characters also end longer words, and "very good" is worth showing.
    function_words = {word for word in function_words if len(word) > 1 and word[0] != "很"} | set("个個在")
    longer: dict[tuple[str, bool], list[int]] = {}
    for run, units in runs.items():
        for added, part, at_end in ((units[0], units[1:], False), (units[-1], units[:-1], True)):
            if added not in particles and added not in _HAN_OPENERS:
                longer.setdefault(("".join(part), at_end), []).append(counts[run])

    def is_part(run: str) -> bool:
        sides = (sorted(longer.get((run, at_end), [0])) for at_end in (False, True))
        return any(max(side[-1], 0.7 * sum(side[-2:])) >= _PART * counts[run] for side in sides) or any(
            loans.get(loan, 0) < counts.get(loan, 0) / 2 for loan in _KATAKANA.findall(run)
        )

    def is_cohesive(run: str, units: list[str]) -> bool:
        halves = [("".join(units[:cut]), "".join(units[cut:])) for cut in range(1, len(units))]
        chance = max(counts.get(left, 0) * counts.get(right, 0) for left, right in halves) / size
        ends = {end for pair in halves for end in pair if len(units) > 2} - _HAN_OPENERS
        return counts[run] >= (
            2 if units[0] in _HAN_OPENERS else _COHESION
        ) * chance and function_words.isdisjoint(ends)

    return [
        run
        for run, units in runs.items()
        if len(units) <= longest
        and run not in function_words
        and particles.isdisjoint(units)
        and not (run.endswith(tuple(_HAN_OPENERS)) or _INFLECTED.match(run) or is_part(run))
        and is_cohesive(run, units)
    ]


def _is_compound(run: str, lang: str | None) -> bool:
    """Most Chinese words have two characters, so four are likely to be two words."""
    return (lang != "ja" and run.startswith(tuple(_HAN_OPENERS))) or (
        len(run) >= 4 and not _LONG_WORDS.search(run)
    )
