"""The columns that go with texts: their groups, dates and survey weights."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from termspace.models.classes.labels import label_column
from termspace.support.arrays import Doubles, Flags, Int64s
from termspace.support.checks import check_choice
from termspace.support.columns import column_values
from termspace.support.errors import Option, OptionError
from termspace.text.inputs import is_missing

Period = Literal["day", "week", "month", "year"]
#: The longest span in days for which each is chosen.
_PERIODS = {"day": 45, "week": 210, "month": 5 * 366, "year": np.inf}
_TIME = r"(?:[T ,]+\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年](\d\d?)[-/.月](\d\d?)日?{_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_TIME}")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Groups:
    names: pd.Index
    #: The number of each text's group. It is -1 for a text that has none, is blank, or weighs nothing.
    numbers: Int64s
    period: str | None = None


def read_groups(
    name: str, column: Any, counted: Flags, period: str | None = None, *, dates: bool = False
) -> Groups:
    """The groups in order: that of a categorical column, or else numbers and dates by size, and text by code point."""
    check_choice("period", period, (None, *_PERIODS))
    if isinstance(column, np.ndarray) and column.dtype.kind == "M":  # As a list, it might be numbers.
        column = pd.Series(column.ravel())
    values = _one_for_each(name, label_column(column), len(counted))
    try:
        numbers, distinct = pd.factorize(pd.Series(values, dtype=object))
    except TypeError:
        raise OptionError(Option(name), " must hold one value for each text, and not a list.") from None
    names = [_plain(value) for value in distinct]
    if dates and (days := _days(name, names, required=period is not None)) is not None:
        period = period or _suitable_period(days)
        names = _starts(days, period)
    order = {
        value: place for place, value in enumerate(getattr(getattr(column, "dtype", None), "categories", ()))
    }
    used = {names[number] for number in np.unique(numbers[counted & (numbers >= 0)]).tolist()} - {None}
    ordered = sorted(used, key=lambda value: (order.get(value, 0), _sort_key(value)))
    places = {value: place for place, value in enumerate(ordered)}
    numbers = np.array([*(places.get(value, -1) for value in names), -1], np.int64)[numbers]
    return Groups(pd.Index(ordered, tupleize_cols=False), np.where(counted, numbers, -1), period)


def read_weights(weights: Any, is_blank: Flags) -> Doubles:
    """Each text's weight, the largest being 1. A blank text has none."""
    if weights is None:
        return (~is_blank).astype(np.float64)
    values = _one_for_each("weights", column_values(weights, "weights"), len(is_blank))
    column = pd.Series(values)
    if not pd.api.types.is_numeric_dtype(column):  # As a CSV file gives them, perhaps with a decimal comma.
        column = pd.to_numeric(column.astype(str).str.replace(",", "."), errors="coerce")
    numbers = np.where(is_blank, 0, column.to_numpy(np.float64, na_value=np.nan))
    if len(bad := np.flatnonzero(~(np.isfinite(numbers) & (numbers >= 0)))):
        found = "none" if is_missing(values[bad[0]]) else f"{values[bad[0]]!r:.60}"
        raise OptionError(
            Option("weights"),
            f" must be numbers from 0 up, but text {bad[0] + 1:,} of {len(values):,} has {found}.",
        )
    if not numbers.any() and not is_blank.all():
        raise OptionError(Option("weights"), " must not all be 0.")
    return np.asarray(numbers / (numbers.max(initial=0) or 1))


def _one_for_each(name: str, column: Any, n_texts: int) -> list[Any]:
    values = list(column)
    if len(values) != n_texts:
        raise OptionError(
            f"There are {n_texts:,} texts, but ",
            Option(name),
            f" has {len(values):,} values. Give one for each text.",
        )
    return values


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.strip() else None
    if isinstance(value, np.datetime64):
        return pd.Timestamp(value)
    return (
        int(value) if isinstance(value, float) and value.is_integer() else value
    )  # A column with gaps is floats.


def _sort_key(value: Any) -> tuple[int, float, str]:
    is_number = isinstance(value, Real) or (isinstance(value, str) and _NUMBER.fullmatch(value))
    return (0, float(value), str(value)) if is_number else (1, 0, str(value))


def _days(name: str, values: list[Any], *, required: bool) -> list[date | None] | None:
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


def _suitable_period(days: list[date | None]) -> str:
    known = list(filter(None, days))
    span = (max(known) - min(known)).days
    return next(period for period, longest in _PERIODS.items() if span <= longest)


def _starts(days: list[date | None], period: str) -> list[Any]:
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
