"""What the page says, from one file for each language. The page's script reads the same file."""

import json
import re
from pathlib import Path
from typing import Any

from termspace.report.markup import Content
from termspace.support.language_names import NAMES

_FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(path.stem for path in _FOLDER.glob("*.json")))
_FIELD = re.compile(r"\{(\w+)\}")


class Wording:
    """A phrase has fields such as {n}. A pair of phrases is for n = 1, and for any other n."""

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self.phrases: dict[str, Any] = json.loads((_FOLDER / f"{lang}.json").read_text("utf-8"))
        self._marks = str.maketrans({",": self.phrases["thousands"], ".": self.phrases["decimal"]})

    def __call__(self, key: str, /, **fields: int | str) -> str:
        return "".join(map(str, self.around(key, **fields)))

    def around(self, key: str, /, **fields: int | Content) -> list[Content]:
        """A phrase whose fields may be markup."""
        phrase = self.phrases[key]
        pieces = _FIELD.split(phrase if isinstance(phrase, str) else phrase[fields["n"] != 1])
        filled = (fields[piece] if place % 2 else piece for place, piece in enumerate(pieces))
        return [self.number(piece) if isinstance(piece, int) else piece for piece in filled]

    def number(self, value: float, decimals: int = 0) -> str:
        return f"{value:,.{decimals}f}".translate(self._marks)

    def percent(self, share: float) -> str:
        """Halves round up, as in the script, and only none or all rounds to 0 or 100."""
        decimals = int(0 < share < 0.0995)
        value = self.number(int(share * 100 * 10**decimals + 0.5 + 1e-9) / 10**decimals, decimals)
        if 0 < share < 0.001:
            value = "<" + self.number(0.1, 1)
        return self("percent", value=">99" if 0.99 < share < 1 - 1e-9 else value)

    def language(self, code: str) -> str:
        return str(self.phrases["languages"].get(code, NAMES[code][0]))
