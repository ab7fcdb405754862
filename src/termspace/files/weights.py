"""Survey weights, as people write them in a column."""

from typing import Any

import numpy as np
import pandas as pd

from termspace.support.arrays import Doubles, Flags
from termspace.support.columns import column_values
from termspace.support.errors import Option, OptionError
from termspace.text.inputs import is_missing


def read_weights(weights: Any, is_blank: Flags, *, relative: bool = True) -> Doubles:
    """Each text's weight, the largest being 1 if they are `relative`. A blank text has none."""
    if weights is None:
        return (~is_blank).astype(np.float64)
    values = check_length("weights", column_values(weights, "weights"), len(is_blank))
    numbers = np.where(is_blank, 0, written_weights(values))
    if len(bad := np.flatnonzero(~(np.isfinite(numbers) & (numbers >= 0)))):
        found = "none" if is_missing(values[bad[0]]) else f"{values[bad[0]]!r:.60}"
        raise OptionError(
            Option("weights"),
            f" must be numbers from 0 up, but text {bad[0] + 1:,} of {len(values):,} has {found}.",
        )
    if not numbers.any() and not is_blank.all():
        raise OptionError(Option("weights"), " must not all be 0.")
    return np.asarray(numbers / (numbers.max(initial=0) or 1) if relative else numbers)


def written_weights(values: list[Any]) -> Doubles:
    """NaN for what is no number. "1,250" is over a thousand beside "980", and one and a quarter beside "2"."""
    cells = pd.Series(values)
    if pd.api.types.is_numeric_dtype(cells):
        return np.asarray(cells, np.float64)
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


def check_length(name: str, column: Any, n_texts: int) -> list[Any]:
    values = list(column)
    if len(values) != n_texts:
        raise OptionError(
            f"There are {n_texts:,} texts, but ",
            Option(name),
            f" has {len(values):,} values. Give one for each text.",
        )
    return values
