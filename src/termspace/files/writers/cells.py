"""A value of any type, for a format that lacks the type."""

import json
import math
from datetime import timedelta
from typing import Any

from termspace.files.table import Column, clock, strings, to_list


def finite(value: Any) -> Any:
    """The value with None for each NaN and infinity in it: neither JSON nor a sheet has such numbers."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_json(value: Any, *, ensure_ascii: bool = False) -> str:
    return json.dumps(finite(value), ensure_ascii=ensure_ascii, default=as_text)


def as_text(value: Any) -> str | None:
    if isinstance(value, list) and not any(isinstance(item, list | tuple | dict) for item in value):
        return ", ".join(as_text(item) or "" for item in value)
    if isinstance(value, list | dict):
        return as_json(value)
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, timedelta) and not value.microseconds:
        return clock(value)
    return None if finite(value) is None else str(value)


def as_strings(column: Column) -> Any:
    return strings([value if type(value) is str else as_text(value) for value in to_list(column)])
