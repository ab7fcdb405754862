"""An error as one line, in which the library's options are named by the command's flags."""

import shlex
from collections.abc import Mapping

from termspace.cli.options import flag
from termspace.support.errors import Option, OptionError

TURNED_OFF = {
    "words": "--words 0",
    "chars": "--chars 0",
    "stop_words": "--no-stop-words",
    "header": "--header none",
}


def describe(error: Exception, flags: Mapping[str, str]) -> str:
    """`flags` has the options that this command calls by names of its own."""
    if isinstance(error, OptionError):
        return error.describe(lambda option: as_typed(option, flags.get(option.name) or flag(option.name)))
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else error.strerror or str(error)
    return str(error)


def as_typed(option: Option, usual_flag: str) -> str:
    """An option with its value, as it is typed on the command line."""
    name, value = option
    if value is ... or value is True or name == "lowercase":
        return usual_flag
    if value is None or value is False:
        return TURNED_OFF.get(name, f"no {usual_flag}")
    if name == "stop_words":
        return "--stop-list"
    typed = "-".join(map(str, value)) if isinstance(value, tuple) else str(value)
    return f"{'--select' if name == 'html' else usual_flag} {shlex.quote(typed)}"
