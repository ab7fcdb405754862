"""The syntax of a query: "a phrase", +required, -excluded and prefix*. Anything else is text."""

from typing import NamedTuple

import regex

from termspace.text.languages.scripts import UNSPACED_LETTER
from termspace.text.token_lists import is_framed

_UNSPACED = UNSPACED_LETTER.pattern
# A quote right after a word, as in 5", opens nothing.
_PIECE = regex.compile(
    rf"""(?:(?<!\S)(?P<sign>[+-])|(?<!\w)|(?<={_UNSPACED}))
         (?:["“„](?P<quoted>[^"“”„]*+)["”“]|«(?P<quoted>[^«»]*+)»|「(?P<quoted>[^「」]*+)」)
       | (?<!\S)(?:(?P<sign>[+-])(?=[\w#@$"“„«\p{{Extended_Pictographic}}])(?P<word>\S+)
                 | (?P<word>[^\s*"“„«「]*\w\*)(?=[,.;:?!)]*(?!\S)))
    """.replace("#", r"\#"),
    regex.VERBOSE,
)
_SIGNS = regex.compile(r'["“„«「*+-]')
#: A star is a wildcard only at the end of a word, and means nothing in a script whose words have no ends.
_PREFIX = regex.compile(rf"(?<!\S)[^\s*]*\w(?<!{_UNSPACED})\*(?=[,.;:?!)]*(?!\S))")
#: Within a word, as in "Lehrer*innen", a star stays: as a wildcard it also fits itself.
_IDLE_STARS = regex.compile(r"^\*+|\*+(?=\W*$)")


class Clause(NamedTuple):
    #: An entry, as `text.patterns.parse` reads it.
    text: str
    #: "+" if a text must hold it, "-" if it must not, and "" for a prefix that only scores.
    sign: str


class Query(NamedTuple):
    #: The words that score: all but the excluded ones and the prefixes.
    text: str
    clauses: list[Clause]


def split_query(query: str) -> Query:
    clauses: list[Clause] = []

    def take(piece: regex.Match[str]) -> str:
        text = scoring = piece["word"] or piece["quoted"]
        if "*" in text:
            scoring = _PREFIX.sub("", text)
            text = " ".join(
                word if _PREFIX.match(word) else _IDLE_STARS.sub("", word) for word in text.split()
            )
        sign = piece["sign"] or ("" if piece["word"] else "+")
        if sign or "*" in text:
            clauses.append(Clause(text, sign))
        return " " if sign == "-" else f" {scoring} "

    return Query(_PIECE.sub(take, query) if _SIGNS.search(query) and not is_framed(query) else query, clauses)
