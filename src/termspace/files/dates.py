"""Dates as people write them in a column, and the periods that they fall in."""

import re
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd

from termspace.support.errors import Option, OptionError

Period = Literal["day", "week", "month", "year"]
#: The longest span in days for which each is chosen.
PERIODS = {"day": 45, "week": 210, "month": 5 * 366, "year": np.inf}
_TIME = r"(?:[T ,]+\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年](\d\d?)[-/.月](\d\d?)日?{_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_TIME}")


def read_days(name: str, values: list[Any], *, required: bool) -> list[date | None] | None:
    """The day of each value, where it was written, or None if the values are not dates."""
    written = [value.strip() for value in values if isinstance(value, str)]
    odd = [value for value in values if not (value is None or isinstance(value, str | date))]
    odd += [text for text in written if not (_YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text))]
    if odd and (required or 10 * len(odd) < len(values)):
        raise OptionError(Option(name), f" must hold dates, such as 2024-03-31, but it has {odd[0]!r:.60}.")
    if odd or not any(values):
        return None
    pairs = [(int(match[1]), int(match[2])) for match in map(_YEAR_LAST.fullmatch, written) if match]
    day_first, month_first = (all(pair[place] <= 12 for pair in pairs) for place in (1, 0))
    if day_first and month_first and any(one != two for one, two in pairs) and "." not in written[0][:3]:
        raise OptionError(
            "The dates of ",
            Option(name),
            f", such as {written[0]!r}, could have the day or the month first. Write them as 2024-03-31.",
        )

    def day_of(value: Any) -> date | None:
        if not isinstance(value, str):
            return value and date(value.year, value.month, value.day)
        match = _YEAR_FIRST.fullmatch(value.strip()) or _YEAR_LAST.fullmatch(value.strip())
        assert match
        order = (1, 2, 3) if match.re is _YEAR_FIRST else (3, 2, 1) if day_first else (3, 1, 2)
        try:
            return date(*(int(match[place]) for place in order))
        except ValueError:
            raise OptionError(Option(name), f" has {value!r:.60}, which is no date.") from None

    return list(map(day_of, values))


def suitable_period(days: list[date | None]) -> str:
    known = list(filter(None, days))
    span = (max(known) - min(known)).days
    return next(period for period, longest in PERIODS.items() if span <= longest)


def period_starts(days: list[date | None], period: str) -> list[Any]:
    """The first day of each one's period. Weeks start on Monday."""

    def start(day: date) -> pd.Timestamp:
        first = {
            "day": day,
            "week": day - timedelta(day.weekday()),
            "month": day.replace(day=1),
            "year": day.replace(month=1, day=1),
        }
        return pd.Timestamp(first[period])

    starts = {day: day and start(day) for day in set(days)}
    return [starts[day] for day in days]
