"""All that a report has found, ready to be shown."""

from dataclasses import dataclass

import pandas as pd
import regex

from termspace import Analyzer
from termspace.report.columns import Dates, Identities, LabelGroups
from termspace.report.findings import Comparison, Map
from termspace.report.names import short_names
from termspace.report.source import ReportTexts
from termspace.report.topics import FoundTopics
from termspace.report.trends import Trends
from termspace.report.wording import Wording
from termspace.support.arrays import Doubles
from termspace.support.sharing import cached_property

_GROUPS, _VARIANTS = 6, 4
_MARKS = regex.compile(r"[\p{P}\s]+")


@dataclass(frozen=True)
class Study:
    title: str
    say: Wording
    #: Whether the page holds any text or id.
    has_texts: bool
    #: The names of the columns of "texts", "labels", "dates" and "weights", where they are known.
    column_names: dict[str, str]
    lang_detected: bool
    hides_function_words: bool
    source: ReportTexts
    identities: Identities
    labels: LabelGroups
    dates: Dates | None
    weights: Doubles | None
    analyzer: Analyzer
    #: As `explore.top_terms` gives them: the commonest words and phrases, and every term that has a figure.
    words: pd.DataFrame
    phrases: pd.DataFrame
    terms: pd.DataFrame
    comparison: Comparison | None
    topics: FoundTopics | None
    trends: Trends | None
    map: Map | None
    #: The rows of each group of duplicates, the largest group first.
    repeats: list[list[int]]

    @property
    def lang(self) -> str | None:
        return self.analyzer.lang

    @cached_property
    def short_labels(self) -> list[str]:
        return short_names(self.labels.names, 36)

    @cached_property
    def topic_names(self) -> list[str]:
        """By number. A weak topic is marked wherever it is named."""
        rows = self.topics.table.sort_values("topic").itertuples() if self.topics else ()
        return [f"{row.topic}. {row.name}" + f" ({self.say('topics.weak')})" * row.weak for row in rows]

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

    @property
    def quoted_rows(self) -> list[int]:
        profiles = self.comparison.profiles if self.comparison else []
        return [
            *(profile.typical for profile in profiles if profile.typical is not None),
            *(row for rows in (self.topics.table["rows"] if self.topics else ()) for row in rows),
            *(row for variants in self.variants for row, _ in variants),
        ]
