"""An error as one line, in which the library's Python arguments have become the command's options."""

import re
import shlex

from termspace.cli.options import ANALYZER_OPTIONS, MODEL_OPTIONS, RENAMED, flag
from termspace.support.errors import Option, OptionError

NAMES = (*ANALYZER_OPTIONS, *MODEL_OPTIONS, *RENAMED, "folds", "threshold")
SETTING = re.compile(rf"""(?<![\w"/-])({"|".join(NAMES)})=(\(\d+, \d+\)|"\w+"|'\w+'|\w+(?:\.\d+)?)""")
# A name that is no English word needs no "=" to be known, unless it is quoted or part of a path.
UNDERSCORED = "|".join(name for name in NAMES if "_" in name)
BARE_NAME = re.compile(rf"""((?<![\w"/-])({UNDERSCORED})(?![\w"/]|\.\w)|^({"|".join(NAMES)})(?= must ))""")
PHRASES = {
    ", or leave it as None": ", or leave it out",
    "that a model's save() wrote": "from `termspace vectorize`, `index` or `train`",
    "If they came from a generator, it was used up": "Check that the file has rows below its header",
    "Convert the ids with str() or int()": "Choose another column with --id",
    ", or None for all cores": "",
    "chars and recipe, and keep words": "--chars, --recipe and --words 0",
    "words as stop_words": "words with --stop-list",
    "words and chars are both None": "--words is 0 and there is no --chars",
}


def describe(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else error.strerror or str(error)
    message = error.describe(as_flag) if isinstance(error, OptionError) else str(error)
    for python, shell in PHRASES.items():
        message = message.replace(python, shell)
    return BARE_NAME.sub(lambda found: flag(found[0]), SETTING.sub(as_option, message))


def as_flag(option: Option) -> str:
    """An option with its value, as it is typed on the command line."""
    name, value = option
    if value is ... or value is True or name == "lowercase":
        return flag(name)
    if value is False:
        return "--no-stop-words" if name == "stop_words" else f"no {flag(name)}"
    if value is None:
        return f"{flag(name)} 0" if name in ("words", "chars") else f"no {flag(name)}"
    if name == "stop_words":
        return "--stop-list"
    typed = "-".join(map(str, value)) if isinstance(value, tuple) else str(value)
    return f"{'--select' if name == 'html' else flag(name)} {shlex.quote(typed)}"


def as_option(setting: re.Match[str]) -> str:
    name, value = flag(setting[1]), setting[2].strip("\"'()").replace(", ", "-")
    return name if value == "True" else f"{name} {value}"
