"""All that a report has found, ready to be shown."""

from dataclasses import dataclass
from functools import cached_property

import regex

from termspace.report.findings import Comparison, FoundTopics, Map
from termspace.report.source import LabelGroups, ReportTexts
from termspace.report.terms import TermMatrix

_TOP = 20
_GROUPS, _VARIANTS = 12, 5
_MARKS = regex.compile(r"[\p{P}\s]+")


@dataclass(frozen=True)
class Study:
    title: str
    text_name: str | None
    label_name: str | None
    lang_detected: bool
    hides_function_words: bool
    source: ReportTexts
    ids: list[str | None] | None
    labels: LabelGroups
    terms: TermMatrix
    comparison: Comparison | None
    topics: FoundTopics | None
    map: Map | None
    #: The rows of each group of duplicates, the largest group first.
    repeats: list[list[int]]

    @property
    def lang(self) -> str | None:
        return self.terms.analyzer.lang

    @cached_property
    def words(self) -> list[int]:
        return self.terms.top_words(_TOP)

    @cached_property
    def phrases(self) -> list[int]:
        return self.terms.top_phrases(_TOP)

    @cached_property
    def shown_terms(self) -> list[int]:
        """Every term that can be clicked."""
        shown = [*self.words, *self.phrases]
        if self.comparison:
            shown += [term for profile in self.comparison.profiles for term, *_ in profile.terms]
            shown += [term for *_, shared in self.comparison.closest for term in shared]
        if self.topics:
            shown += [term for terms in self.topics.terms for term, _ in terms]
        return list(dict.fromkeys(shown))

    @cached_property
    def variants(self) -> list[list[tuple[int, int]]]:
        """For the largest groups of repeats, a row with each of the commonest wordings, and its count."""
        found = []
        for group in self.repeats[:_GROUPS]:
            wordings: dict[str, list[int]] = {}
            for row in group:
                wordings.setdefault(_MARKS.sub("", self.source.texts[row].casefold()), []).append(row)
            commonest = sorted(wordings.values(), key=len, reverse=True)[:_VARIANTS]
            found.append([(rows[0], len(rows)) for rows in commonest])
        return found
