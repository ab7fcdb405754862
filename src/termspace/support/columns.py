"""Whatever holds one value for each text, as Python's own values."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from termspace.support.errors import Option, OptionError


def column_values(column: Any, name: str) -> Iterable[Any]:
    """A list, array, column or one-column table as a list. Any other iterable comes back unread."""
    if isinstance(column, str | bytes | Mapping) or not np.iterable(column):
        raise TypeError(f"Expected a list or a column of {name}, got {type(column).__name__}.")
    if len(shape := getattr(column, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise ValueError(f"Expected one column of {name}, got a table of shape {shape}. Pass one column.")
        column = _only_column(column)
    if isinstance(column, np.ndarray) and column.dtype.kind == "M":
        column = column.astype("datetime64[us]")  # In a list, nanoseconds would be plain numbers.
    converters = (getattr(column, method, None) for method in ("to_pylist", "to_list", "tolist"))
    convert = next(filter(None, converters), None)
    return convert() if convert else column  # type: ignore[no-any-return]


def _only_column(table: Any) -> Any:
    """Through NumPy, whole numbers beside a gap would become floats, and local times UTC."""
    if hasattr(table, "iloc"):
        return table.iloc[:, 0]
    if hasattr(table, "to_series"):
        return table.to_series()
    return table.column(0) if hasattr(table, "column_names") else np.asarray(table)[:, 0]


def one_for_each(column: Any, name: str, n_texts: int) -> list[Any]:
    values = list(column_values(column, name))
    if len(values) != n_texts:
        raise ValueError(f"There are {n_texts:,} texts but {len(values):,} {name}. Give one for each text.")
    return values


def check_length(name: str, column: Any, n_texts: int) -> list[Any]:
    values = list(column)
    if len(values) != n_texts:
        raise OptionError(
            f"There are {n_texts:,} texts, but ",
            Option(name),
            f" has {len(values):,} values. Give one for each text.",
        )
    return values
