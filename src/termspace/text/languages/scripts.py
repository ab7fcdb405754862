"""The scripts that are written without spaces between words."""

from functools import cache

import regex

#: For a character class of the `regex` package. Line_Break=SA is Thai, Lao, Khmer, Myanmar and their kin.
UNSPACED = r"\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Bopomofo}\p{Yi}\p{Line_Break=SA}"
#: The languages that are written in them.
UNSPACED_LANGUAGES = frozenset({"ja", "km", "lo", "my", "th", "zh"})
#: A letter or mark of such a script. Those before Thai are accents that other scripts share.
UNSPACED_LETTER = regex.compile(rf"(?![\0-\u0dff])(?=[\p{{L}}\p{{M}}〇])[{UNSPACED}]")


@cache
def unspaced_ranges() -> str:
    """The same letters and marks for a character class of `re`, which is the faster on long texts."""
    characters = "".join(map(chr, range(0x40000)))
    runs = regex.findall(f"(?:{UNSPACED_LETTER.pattern})+", characters)
    return "".join(f"{run[0]}-{run[-1]}" for run in runs)
