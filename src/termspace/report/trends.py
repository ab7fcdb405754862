"""How the shares of topics, labels and words change over time."""

from dataclasses import dataclass

import pandas as pd

from termspace import explore
from termspace.report.columns import Dates, LabelGroups
from termspace.report.terms import Questions
from termspace.report.topics import FoundTopics
from termspace.support.arrays import Array, Doubles
from termspace.support.errors import Option, OptionError

MOST_PERIODS = 500
#: Of each kind.
MOST_SERIES = 12


@dataclass(frozen=True)
class Trends:
    """Each table has a `group`, which is the first day of a period, and its `texts` and their `share`."""

    period: str
    sizes: pd.DataFrame
    #: For "topic", "label" and "term", a table with a column of that name.
    series: dict[str, pd.DataFrame]


def find_trends(
    dates: Dates,
    weights: Doubles | None,
    questions: Questions,
    words: pd.DataFrame,
    labels: LabelGroups,
    topics: FoundTopics | None,
) -> Trends:
    def shares(numbers: Array | list[int]) -> pd.DataFrame:
        return explore.topic_shares(numbers, dates.days, weights, period=dates.period)

    sizes, series = shares([0] * len(dates.days)), {}
    if len(sizes) > MOST_PERIODS:
        raise OptionError(
            f"The dates fall in {len(sizes):,} {dates.period}s, and a report shows at most {MOST_PERIODS}. ",
            *("Choose a longer ", Option("period"), "."),
        )
    if topics:
        series["topic"] = shares(topics.numbers)
    if len(labels.names) > 1:
        # The other labels count as one more, so that the shares are of all the labelled texts.
        largest = (-labels.sizes).argsort(kind="stable")[:MOST_SERIES]
        is_other = (labels.numbers >= 0) & ~pd.Series(labels.numbers).isin(largest).to_numpy()
        found = shares(labels.numbers + is_other * (len(labels.names) - labels.numbers))
        series["label"] = found[found["topic"] < len(labels.names)].rename(columns={"topic": "label"})
    if len(words):
        series["term"] = questions.count(words["term"][:MOST_SERIES], by=dates.days, period=dates.period)
    return Trends(dates.period, sizes, {kind: table for kind, table in series.items() if len(table)})
