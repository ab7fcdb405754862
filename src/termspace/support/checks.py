"""Checking the options that users give."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np

from termspace.support.errors import Option, OptionError, OptionTypeError


def check_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    if (value is None or isinstance(value, str)) and value in choices:
        return
    close = get_close_matches(
        str(value).lower(), [choice for choice in choices if isinstance(choice, str)], 1
    )
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise OptionError(Option(name), f" must be one of {', '.join(map(repr, choices))}; got {value!r}.{hint}")


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise OptionTypeError(Option(name), f" must be True or False; got {value!r}.")
    return bool(value)


def check_whole(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise OptionTypeError(Option(name), f" must be a whole number; got {value!r}.")
    if int(value) < least:
        raise OptionError(Option(name), f" must be at least {least}; got {value}.")
    return int(value)


def check_seed(random_state: Any) -> int | None:
    return None if random_state is None else check_whole("random_state", random_state, least=0)


def check_number(name: str, value: Any, least: float, most: float) -> float:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise OptionTypeError(Option(name), f" must be a number; got {value!r}.")
    if not least <= float(value) <= most:
        raise OptionError(Option(name), f" must be from {least:g} to {most:g}; got {value}.")
    return float(value)


def check_words(name: str, words: Any) -> list[str]:
    """Any iterable of strings, as a list."""
    if isinstance(words, str | bytes) or not hasattr(words, "__iter__"):
        raise OptionTypeError(Option(name), f" must be a list of strings; got {words!r}.")
    listed = list(words)
    for word in listed:
        if not isinstance(word, str):
            raise OptionTypeError(Option(name), f" must hold only strings; got {word!r}.")
    return list(map(str, listed))


def check_bytes(name: str, value: Any, least: int) -> int:
    """A number of bytes, or a size such as "500MB" or "1.5 GiB"."""
    size = value
    if match := re.fullmatch(r"(\d+(?:\.\d+)?) *([KMGT])(I?)B?", str(value).strip().upper()):
        size = int(float(match[1]) * (1024 if match[3] else 1000) ** (1 + "KMGT".index(match[2])))
    if not isinstance(size, Integral) or int(size) < least:
        raise OptionError(
            Option(name),
            f' must be a size such as "2GB", of at least {least // 10**6} MB; got {value!r}.',
        )
    return int(size)
