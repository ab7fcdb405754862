"""All that a report has found, ready to be shown."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from termspace import Analyzer
from termspace.report.findings import Comparison, FoundTopics, Map
from termspace.report.source import LabelGroups, ReportTexts
from termspace.report.terms import ShownTerms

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
    analyzer: Analyzer
    #: The commonest, with their shares of the texts.
    words: dict[str, float]
    phrases: dict[str, float]
    terms: ShownTerms
    comparison: Comparison | None
    topics: FoundTopics | None
    map: Map | None
    #: The rows of each group of duplicates, the largest group first.
    repeats: list[list[int]]

    @property
    def lang(self) -> str | None:
        return self.analyzer.lang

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


def named_terms(comparison: Comparison | None, topics: FoundTopics | None) -> Iterator[str]:
    if comparison:
        yield from (term for profile in comparison.profiles for term, *_ in profile.terms)
        yield from (term for *_, shared in comparison.closest for term in shared)
    if topics:
        yield from (term for terms in topics.terms for term, _ in terms)
