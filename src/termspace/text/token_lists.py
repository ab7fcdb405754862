"""Texts that are lists of tokens already.

Each becomes one string, in which invisible characters frame every token. So it is batched, stored and shown
like any other text, and the lexer keeps each token whole.
"""

import re
from typing import Any

#: Format controls that Unicode has withdrawn from use.
TOKEN_START, TOKEN_END = "\u206e", "\u206f"
#: Texts are cut at ASCII white space, so this other space stands for it inside a token.
SPACE_IN_TOKEN = "\u2008"
_ASCII_SPACES = re.compile(r"\s+", re.ASCII)
#: More words than a name has, in one token: it is a whole text.
_SENTENCE = re.compile(f"(?:{SPACE_IN_TOKEN}[^{SPACE_IN_TOKEN}{TOKEN_END}]+){{6}}")
_UNFRAMED = str.maketrans({TOKEN_START: "", TOKEN_END: "", SPACE_IN_TOKEN: " "})


def framed(tokens: Any, row: int) -> str:
    """The text that stands for these tokens."""
    try:
        joined = (TOKEN_END + TOKEN_START).join(map(str.strip, tokens))
    except TypeError:
        stray = next(token for token in tokens if not isinstance(token, str))
        raise TypeError(
            f"Row {row} is not a text but {type(tokens).__name__}, and no list of tokens either, "
            f"since it holds {stray!r:.60}. Pass one column of texts, or lists of strings."
        ) from None
    joined, spaces = _ASCII_SPACES.subn(SPACE_IN_TOKEN, joined)
    if spaces and _SENTENCE.search(joined):
        raise TypeError(
            f"Row {row} is a list, but of sentences and not of tokens: {tokens!r:.60}. "
            'Make one text of each row, as " ".join(row) does.'
        )
    return joined and TOKEN_START + joined.replace(TOKEN_END, TOKEN_END + " ") + TOKEN_END


def is_framed(text: str) -> bool:
    return text.startswith(TOKEN_START) and text.endswith(TOKEN_END)


def tokens_of(text: str) -> list[str]:
    """The tokens that `framed` made this text of."""
    return [token.translate(_UNFRAMED) for token in text.split(" ")]
