"""The topics of a report: those of `termspace topics`, under the same numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import termspace as ts
from termspace.report.source import ReportTexts
from termspace.support.arrays import Doubles, Int64s

#: As many as `Clusters` may choose by itself.
MOST_TOPICS = 320
_FEWEST_TEXTS = 10


@dataclass(frozen=True)
class FoundTopics:
    #: The model's `describe`, from the largest topic. Its `share` is weighted, and its `rows` are the report's.
    table: pd.DataFrame
    #: Each row's topic, or -1.
    numbers: Int64s
    method: str

    @property
    def ranks(self) -> Int64s:
        """Each topic's place in `table`, which gives its colour; and -1 for -1."""
        return np.append(np.argsort(self.table["topic"].to_numpy()), -1)


def find_topics(
    source: ReportTexts,
    lang: str | None,
    options: dict[str, Any],
    weights: Doubles | None,
    n_topics: int | None,
    **settings: Any,
) -> FoundTopics | None:
    if n_topics is None and len(set(source.texts)) < _FEWEST_TEXTS:
        return None
    # The blank texts go back in, since the model's random choices depend on each text's place.
    places = np.arange(len(source)) if source.is_sample else source.places
    texts = np.full(len(source) if source.is_sample else source.n_read, "", object)
    texts[places] = source.texts
    listed, analyzer = texts.tolist(), ts.Clusters.default_analyzer(lang, **options | {"html": False})
    if options.get("stop_words") is False:  # "auto" would leave function words out.
        settings["max_df"] = 1.0
    try:
        model = ts.explore.topics(listed, n_topics, analyzer=analyzer, **settings)
    except ValueError:  # The texts have no terms to make topics of.
        if n_topics is None:
            return None
        raise
    table = model.describe(listed)
    numbers = (model.labels_ if isinstance(model, ts.Clusters) else model.predict(listed))[places]
    shares = ts.explore.topic_shares(numbers, weights=weights).set_index("topic")["share"]
    table["share"] = table["topic"].map(shares).fillna(0)
    table["rows"] = [np.searchsorted(places, own).tolist() for own in table["rows"]]
    return FoundTopics(
        table.sort_values("share", ascending=False, kind="stable"), numbers, type(model).__name__
    )
