"""The errors that a program may want to tell apart."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Option(NamedTuple):
    """An option in a message: `Option("min_df")` reads min_df, and `Option("min_df", 5)` reads min_df=5."""

    name: str
    value: Any = ...

    def __str__(self) -> str:
        return self.name if self.value is ... else f"{self.name}={self.value!r}"


class OptionError(ValueError):
    """An option has a bad value, or one that does not suit the texts.

    Its arguments are the pieces of its message, some of them options, so that a program can name them in
    its own way, as the command line does.
    """

    @property
    def option(self) -> str | None:
        """The name of the option at fault."""
        return next((part.name for part in self.args if isinstance(part, Option)), None)

    def describe(self, write: Callable[[Option], str] = str) -> str:
        """The message, with each option as `write` gives it."""
        return "".join(write(part) if isinstance(part, Option) else str(part) for part in self.args)

    def __str__(self) -> str:
        return self.describe()


class OptionTypeError(OptionError, TypeError):
    """An option has a value of the wrong type."""
