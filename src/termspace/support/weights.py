"""Weights of texts: numbers, or a column of them as people write it."""

from numbers import Real
from typing import Any

import numpy as np

from termspace.support.arrays import Doubles, Flags
from termspace.support.columns import check_length, column_values
from termspace.support.errors import Option, OptionError

_MISSING = ("None", "nan", "<NA>", "")


def read_weights(
    weights: Any,
    is_blank: Flags,
    *,
    relative: bool = True,
    may_lack: Flags | None = None,
    option: str = "weights",
) -> Doubles:
    """Each text's weight, the largest being 1 if they are `relative`. A blank text has none.

    A text that `may_lack` a weight, and does, counts as 1. Errors name the `option`.
    """
    if weights is None:
        return (~is_blank).astype(np.float64)
    values = check_length(option, column_values(weights, "weights"), len(is_blank))
    numbers = np.where(is_blank, 0, _written_weights(values))
    for row in np.flatnonzero(~(np.isfinite(numbers) & (numbers >= 0))):
        is_missing = str(values[row]) in _MISSING
        if not (is_missing and may_lack is not None and may_lack[row]):
            found = "none" if is_missing else f"{values[row]!r:.60}"
            raise OptionError(
                Option(option),
                f" must be numbers from 0 up, but text {row + 1:,} of {len(values):,} has {found}.",
            )
        numbers[row] = 1
    if not numbers.any() and not is_blank.all():
        raise OptionError(Option(option), " must not all be 0.")
    return np.asarray(numbers / (numbers.max(initial=0) or 1) if relative else numbers)


def _written_weights(values: list[Any]) -> Doubles:
    """NaN for what is no number. "1,250" is over a thousand beside "980", and one and a quarter beside "2"."""
    if all(issubclass(kind, Real | np.bool_ | None) for kind in set(map(type, values))):
        return np.array(values, np.float64)
    import pandas as pd

    cells = pd.Series(values)
    cells = cells.astype(str).fillna("").str.strip()
    readings = [cells]
    for mark, decimal in (",.", ".,"):
        grouped = cells.str.fullmatch(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{decimal}]\d+)?")
        if grouped.any() and not cells[~grouped].str.contains(rf"[{mark}]|^\d{{4}}").any():
            readings.append(cells.str.replace(mark, ""))

    numbers = (pd.to_numeric(reading.str.replace(",", "."), errors="coerce") for reading in readings)
    return np.asarray(min(numbers, key=_oddness), np.float64)


def _oddness(numbers: Any) -> tuple[int, float]:
    """The likeliest reading leaves the fewest cells unread, and then has the narrowest range."""
    logs = np.log(numbers[numbers > 0])
    return numbers.isna().sum(), np.round(logs.max() - logs.min(), 6)
