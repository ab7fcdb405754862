"""Dictionary words in the scripts that are written without spaces, through ICU."""

import re
from collections.abc import Callable

from termspace.support.extras import require

BOUNDARY = "\u200b"

_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecf\u0edc-\u0edf"  # Thai, Lao
    "\u1000-\u103f\u1050-\u108f\u109a-\u109f\ua9e0-\ua9ef\uaa60-\uaa7f"  # Myanmar
    "\u1780-\u17d3\u17d7\u17dc\u17dd"  # Khmer
    "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # kana
    "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# ICU holds the interpreter while it works, so it gets a bounded piece at a time.
_LONGEST_RUN = 10_000
_RUNS_A_CALL = 200
_RUN = f"([{_UNSPACED}][{_UNSPACED}{_SELECTORS}]{{0,{_LONGEST_RUN - 1}}})"
# As the scanner reads them: a run is part of a URL after / or =, and part of a tag if it starts the name.
_URL = rf"(?ai:https?://|ftp://|www\.)(?:[/=][{_UNSPACED}]++|[!#-;=?-Z_a-z~]|[^\W{_UNSPACED}])++"
_TAG = rf"(?:#|@(?<!\w@))\d*+[{_UNSPACED}][{_UNSPACED}\w]*+"


def segmenter(lang: str | None) -> Callable[[str], str]:
    """Return a function that puts U+200B between the words of each unspaced run, and changes nothing else."""
    breakers = require("icu4py.breakers", extra="segment", needed_for="segment=True")
    locale = lang or "und"  # the script chooses the dictionary
    addresses_and_runs = re.compile(f"({_URL}|{_TAG})|{_RUN}")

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
