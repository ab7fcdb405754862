"""The columns that go with texts: their groups or dates."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from termspace.files.dates import PERIODS, period_starts, read_days, suitable_period
from termspace.models.classes.labels import label_column
from termspace.support.arrays import Flags, Int64s
from termspace.support.checks import check_choice
from termspace.support.columns import check_length
from termspace.support.errors import Option, OptionError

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
    check_choice("period", period, (None, *PERIODS))
    values = check_length(name, label_column(column), len(counted))
    try:
        numbers, distinct = pd.factorize(pd.Series(values, dtype=object))
    except TypeError:
        raise OptionError(Option(name), " must hold one value for each text, and not a list.") from None
    names = [_plain(value) for value in distinct]
    if dates and (days := read_days(name, names, required=period is not None)) is not None:
        period = period or suitable_period(days)
        names = period_starts(days, period)
    order = {
        value: place for place, value in enumerate(getattr(getattr(column, "dtype", None), "categories", ()))
    }
    used = {names[number] for number in np.unique(numbers[counted & (numbers >= 0)]).tolist()} - {None}
    ordered = sorted(used, key=lambda value: (order.get(value, 0), _sort_key(value)))
    places = {value: place for place, value in enumerate(ordered)}
    numbers = np.array([*(places.get(value, -1) for value in names), -1], np.int64)[numbers]
    return Groups(pd.Index(ordered, tupleize_cols=False), np.where(counted, numbers, -1), period)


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
