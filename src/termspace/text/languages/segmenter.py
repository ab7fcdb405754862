"""Dictionary words in the scripts that are written without spaces, through ICU."""

import re
from collections.abc import Callable
from functools import cache

from termspace.support.extras import require
from termspace.text.languages.scripts import unspaced_ranges

BOUNDARY = "\u200b"

_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# ICU holds the interpreter while it works, so it gets a bounded piece at a time.
_LONGEST_RUN = 10_000
_RUNS_A_CALL = 200


@cache
def _addresses_and_runs(unspaced_tags: bool) -> re.Pattern[str]:
    unspaced = unspaced_ranges()
    run = f"[{unspaced}][{unspaced}{_SELECTORS}]{{0,{_LONGEST_RUN - 1}}}"
    # As the scanner reads them: a run is part of a URL after / or =, and part of a tag if it starts the name.
    url = rf"(?ai:https?://|ftp://|www\.)(?:[/=][{unspaced}]++|[!#-;=?-Z_a-z~]|[^\W{unspaced}])++"
    tag = rf"(?:{'#|' * unspaced_tags}@(?<!\w@))\d*+[{unspaced}][{unspaced}\w]*+"
    return re.compile(f"({url}|{tag})|({run})")


def segmenter(lang: str | None, *, unspaced_tags: bool = True) -> Callable[[str], str]:
    """Return a function that puts U+200B between the words of each unspaced run, and changes nothing else."""
    breakers = require("icu4py.breakers", extra="segment", needed_for="Segmenting words")
    locale = lang or "und"  # the script chooses the dictionary
    addresses_and_runs = _addresses_and_runs(unspaced_tags)

    def segment(text: str) -> str:
        if text.isascii():
            return text
        parts = addresses_and_runs.split(text)  # in threes: other text, an address, a run
        places = [place for place in range(2, len(parts), 3) if parts[place]]
        for start in range(0, len(places), _RUNS_A_CALL):
            batch = places[start : start + _RUNS_A_CALL]
            # A breaker costs more to make than to use, so the runs share one, a line each.
            words = breakers.WordBreaker("\n".join([parts[place] for place in batch]), locale)
            for place, line in zip(batch, BOUNDARY.join(words).split(f"{BOUNDARY}\n{BOUNDARY}"), strict=True):
                parts[place] = line + BOUNDARY if len(parts[place]) == _LONGEST_RUN else line
        return "".join(filter(None, parts))

    return segment
