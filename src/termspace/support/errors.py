"""The errors that a program may want to tell apart."""

import sys
from collections.abc import Callable
from functools import cache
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


class NotFittedError(ValueError, AttributeError):
    """A model was used before it learned anything. scikit-learn's error of this name catches it too."""

    def __new__(cls, *args: Any) -> "NotFittedError":
        # Importing scikit-learn takes a second, and whoever catches its error has done so already.
        theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
        return super().__new__(_joint_class(theirs) if theirs else cls, *args)

    def __reduce__(self) -> tuple[Any, ...]:
        return NotFittedError, self.args


@cache
def _joint_class(theirs: type) -> Any:
    return type("NotFittedError", (NotFittedError, theirs), {"__module__": __name__})
