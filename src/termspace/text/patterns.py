"""What people type to find something (a word, a phrase, a prefix*), as an analyzer reads it."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import regex

from termspace.engine.scan.matches import JOINED, LONGEST_PHRASE, PUNCTUATED, SPACED
from termspace.text.analyzer import Analyzer
from termspace.text.languages.scripts import UNSPACED_LETTER
from termspace.text.tokens import Tokens

#: Rare letters (clicks) carry a * through the analyzer: within a word, or for the word before or after.
_STAR, _ENDS_LAST, _OPENS_NEXT = "\u01c2", "\u01c1", "\u01c0"
#: In a `Word`, any characters. It is no * itself, because a term may hold one.
WILDCARD = _STAR
_STARS = re.compile(f"{_STAR}+")
_ALONE = re.compile(r"(?<!\S)\*+(?!\S)")
_IN_WORD = regex.compile(r"(?<=\w[-'’]?)\*+|\*+(?=-?\w)")
_AFTER_UNSPACED = regex.compile(rf"({UNSPACED_LETTER.pattern})\*+(?!\S)")
_BEFORE_UNSPACED = regex.compile(rf"(?<!\S)\*+(?={UNSPACED_LETTER.pattern})")
_SYMBOL = regex.compile(r"[^\w\s*]")
_LINK = re.compile(r"(?<=\w)[-&](?=\w)")


class Word(NamedTuple):
    #: As the analyzer gives it; None for a word that it removes.
    text: str | None
    #: The loosest thing that may stand before it: JOINED, SPACED or PUNCTUATED.
    link: int


Phrase = tuple[Word, ...]
#: Where each text's ids start, the ids as `Tokens` has them, and the word of each id.
ReadWords = tuple[list[int], list[int], Sequence[str] | Mapping[int, str]]


def parse(
    entries: Sequence[str], analyzer: Analyzer, read: Callable[[list[str]], ReadWords] | None = None
) -> list[list[Phrase]]:
    """The ways to read each entry: as a rule one, and none if it has no word. `read` may give the words sooner."""
    spellings = [_spellings(entry, analyzer.compounds == "both") for entry in entries]
    offsets, ids, terms = (read or partial(_read, analyzer))([text for some in spellings for text in some])
    phrases = (_phrase(ids[start:end], terms) for start, end in pairwise(offsets))
    parsed = [list(dict.fromkeys(filter(None, [next(phrases) for _ in some]))) for some in spellings]
    for entry, readings in zip(entries, parsed, strict=True):
        if max(map(len, readings), default=0) > LONGEST_PHRASE:
            raise ValueError(f"{entry[:40]!r}… has more than {LONGEST_PHRASE} words, which is the limit.")
    return parsed


def with_single_wildcards(words: list[str]) -> list[str]:
    return [_STARS.sub(WILDCARD, word) for word in words]


def _read(analyzer: Analyzer, texts: list[str]) -> ReadWords:
    tokens = analyzer.replace(html=False).tokens(texts, keep_texts=False, n_jobs=1)
    return tokens.offsets.tolist(), tokens.ids.tolist(), with_single_wildcards(tokens.terms)


def _spellings(entry: str, joins_compounds: bool) -> list[str]:
    entries = [entry, _LINK.sub("", entry)] if joins_compounds and _LINK.search(entry) else [entry]
    if "*" not in entry:
        return entries
    if entry.isascii() and entry[:-1].isalnum():  # Most wildcards, of which a codebook may have thousands.
        return [entry[:-1] + _STAR]
    # Whether "covid-1*" is one word or two depends on how many characters the * stands for.
    fillings = [_STAR * 3, _STAR, ""] if _SYMBOL.search(entry) else [_STAR]
    marked = (_AFTER_UNSPACED.sub(rf"\1 {_ENDS_LAST}", _ALONE.sub(_STAR, entry)) for entry in entries)
    marked = (_BEFORE_UNSPACED.sub(f"{_OPENS_NEXT} ", entry) for entry in marked)
    ends_in_link = re.search(r"[-'’]\*|\*-", entry)
    return [
        _IN_WORD.sub(filling, text) for text in marked for filling in fillings if filling or not ends_in_link
    ]


def _phrase(ids: list[int], terms: Sequence[str] | Mapping[int, str]) -> Phrase:
    if len(ids) == 1 and ids[0] >= 0:
        return (Word(terms[ids[0]], SPACED),)
    words: list[Word] = []
    link, head = SPACED, ""
    for before, item in pairwise([0, *ids]):
        text = terms[item] if item >= 0 else None
        if Tokens.ALSO in (before, item):
            continue
        if item < Tokens.GAP:
            link = JOINED if item == Tokens.GLUE and link != PUNCTUATED else PUNCTUATED
        elif text == _ENDS_LAST and words and words[-1].text:
            words[-1] = Word(words[-1].text + WILDCARD, words[-1].link)
        elif text == _OPENS_NEXT:
            head = WILDCARD
        else:
            words.append(Word(text and head + text, link if words else SPACED))
            link, head = SPACED, ""
    return tuple(words) if any(word.text for word in words) else ()
