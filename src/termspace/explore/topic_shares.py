"""How common is each theme in each group, or over time?"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from termspace.explore.groups import Groups, read_groups
from termspace.files.dates import Period
from termspace.support.errors import Option, OptionError
from termspace.support.weights import read_weights


def topic_shares(
    topics: Iterable[int],
    by: Iterable[Any] | None = None,
    weights: Iterable[float] | None = None,
    *,
    period: Period | None = None,
) -> pd.DataFrame:
    """Count the texts of each theme: in all, in each group, or in each period.

    Parameters
    ----------
    topics : array of int
        Each text's theme, from a model's `predict`. A text with -1 is left out of every share.
    by : list or column, optional
        Each text's group or date. A text that has none is left out.
    weights : list or column of float, optional
        Survey weights. They change `share`.
    period : {"day", "week", "month", "year"}, optional
        How to group dates. By default it follows their span.

    Returns
    -------
    pandas.DataFrame
        Each `topic` that any text has, its number of `texts`, and their `share`. With `by`, these come for each
        `group`; that of a date is the first day of its period, and `attrs["period"]` names the period.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.explore.topic_shares([0, 1, 1, -1], by=["north", "north", "south", "south"])
       group  topic  texts  share
    0  north      0      1    0.5
    1  north      1      1    0.5
    2  south      0      0    0.0
    3  south      1      1    1.0
    """
    labels = np.asarray(topics if isinstance(topics, np.ndarray) else list(topics))
    if labels.ndim != 1 or (len(labels) and labels.dtype.kind not in "iu"):
        raise TypeError(
            f"topics must be the number of each text's theme, as predict gives; got {topics!r:.60}."
        )
    if by is None and period is not None:
        raise OptionError(Option("period"), " needs the dates of the texts, in ", Option("by"), ".")
    has_theme = labels >= 0
    weight = read_weights(weights, ~has_theme)
    groups = (
        Groups(pd.Index([0]), has_theme - 1)
        if by is None
        else read_groups("by", by, has_theme, period, dates=True)
    )
    counted, numbers = groups.numbers >= 0, np.unique(labels[has_theme])
    shape = len(groups.names), len(numbers)
    cells = groups.numbers[counted] * len(numbers) + np.searchsorted(numbers, labels[counted])
    sums = np.bincount(cells, weight[counted], shape[0] * shape[1]).reshape(shape)
    totals = sums.sum(axis=1, keepdims=True)
    found = pd.DataFrame(
        ({} if by is None else {"group": groups.names.repeat(len(numbers))})
        | {
            "topic": np.tile(numbers, shape[0]),
            "texts": np.bincount(cells, minlength=sums.size),
            "share": (sums / np.where(totals > 0, totals, 1)).ravel(),
        }
    )
    found.attrs = {"n_texts": int(counted.sum()), "period": groups.period}
    return found
