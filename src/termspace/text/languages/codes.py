"""Language codes, and the errors for a language that is unknown or that a feature does not cover."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from termspace.support.errors import Option, OptionError, OptionTypeError
from termspace.support.language_names import NAMES

_COUNTRIES = {"cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "jp": "ja", "mx": "es", "ua": "uk", "us": "en"}

# Libraries file one language under different codes.
_RELATIVES = {
    "no": ("nb",),
    "nb": ("no",),
    "nn": ("no",),
    "fil": ("tl",),
    "tl": ("fil",),
    "bs": ("sh", "hbs", "hr"),
    "hr": ("sh", "hbs"),
    "sr": ("sh", "hbs"),
    "sh": ("hbs", "sr", "hr"),
}


def check_language(lang: str) -> str:
    """Return the bare lower-case code: "pt" for "pt-BR"."""
    if not isinstance(lang, str):
        raise OptionTypeError(Option("lang"), f' must be an ISO 639-1 code such as "es"; got {lang!r}.')
    wanted = lang.strip().lower()
    code = re.split("[-_]", wanted)[0]
    if code in NAMES:
        return code
    by_name = {name.lower(): code for code, names in NAMES.items() for name in names}
    close = [name for name in by_name if len(code) > 2 and name.startswith(code)]
    close = close or get_close_matches(wanted, by_name, n=1, cutoff=0.75)
    meant = by_name[min(close, key=len)] if close else _COUNTRIES.get(code)
    advice = f'Did you mean "{meant}" ({NAMES[meant][0]})?' if meant else f"They are: {', '.join(NAMES)}."
    raise OptionError(f'Unknown language "{lang}": ', Option("lang"), f" takes ISO 639-1 codes. {advice}")


def filed_under(lang: str | None, available: Collection[str]) -> str | None:
    """Return the code under which `available` holds `lang`, if it does."""
    return next((code for code in (lang, *_RELATIVES.get(lang or "", ())) if code in available), None)


def covered_code(
    lang: str | None, available: Collection[str], option: str | Option, *way_out: str | Option
) -> str:
    """As `filed_under`, or say which languages `option` covers. The `way_out` must work for `lang`."""
    if found := filed_under(lang, available):
        return found
    covered = ", ".join(code for code in NAMES if filed_under(code, available))
    problem = (
        (" needs a language, as in ", Option("lang", "es"))
        if lang is None
        else (f' does not cover "{lang}"',)
    )
    raise OptionError(option, *problem, f". It covers: {covered}. ", *way_out)
