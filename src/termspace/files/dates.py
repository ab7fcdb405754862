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
_SHORT_YEAR = r"(?:\d\d?/\d\d?/|\d\d[-.]\d\d[-.])\d\d(?!\d)"  # not a version, such as 1.2.10
_YEAR_LAST = re.compile(rf"(?={_SHORT_YEAR}|.{{4,6}}\d{{4}})(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){_TIME}")
_LAST_CENTURY = 69  # From here on a year of two digits is 19xx, as in POSIX.


def read_days(name: str, values: list[Any], *, required: bool) -> list[date | None] | None:
    """The day of each value, where it was written, or None if the values are not dates."""
    written = [value.strip() for value in values if isinstance(value, str)]
    odd = [value for value in values if not (value is None or isinstance(value, str | date))]
    odd += [text for text in written if not (_YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text))]
    if odd and (required or 10 * len(odd) < len(values)):
        raise OptionError(Option(name), f" must hold dates, such as 2024-03-31, but it has {odd[0]!r:.60}.")
    if odd or not any(values):
        return None
    year_last = [match for match in map(_YEAR_LAST.fullmatch, written) if match]
    pairs = [(int(match[1]), int(match[2])) for match in year_last]
    day_first, month_first = (all(pair[place] <= 12 for pair in pairs) for place in (1, 0))
    is_open = (
        day_first and month_first and any(one != two for one, two in pairs) and "." not in written[0][:3]
    )
    if is_open or (day_first and _year_may_lead(year_last)):
        other = "month" if is_open else "year"
        raise OptionError(
            "The dates of ",
            Option(name),
            f", such as {written[0]!r}, could have the day or the {other} first. Write them as 2024-03-31.",
        )

    def day_of(value: Any) -> date | None:
        if not isinstance(value, str):
            return value and date(value.year, value.month, value.day)
        match = _YEAR_FIRST.fullmatch(value.strip()) or _YEAR_LAST.fullmatch(value.strip())
        assert match
        order = (1, 2, 3) if match.re is _YEAR_FIRST else (3, 2, 1) if day_first else (3, 1, 2)
        year, month, day = (int(match[place]) for place in order)
        if len(match[order[0]]) == 2:
            year += 2000 if year < _LAST_CENTURY else 1900
        try:
            return date(year, month, day)
        except ValueError:
            raise OptionError(Option(name), f" has {value!r:.60}, which is no date.") from None

    return list(map(day_of, values))


def _year_may_lead(dates: list[re.Match[str]]) -> bool:
    """Whether 24/03/31 could be a day of 2024. In a column, years vary less than days."""
    fits = all(len(match[1]) == len(match[3]) == 2 and 1 <= int(match[3]) <= 31 for match in dates)
    return fits and 0 < len({match[1] for match in dates}) <= len({match[3] for match in dates})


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
