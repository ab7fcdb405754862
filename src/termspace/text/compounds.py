"""Words with symbols in them: their plain forms, and the other readings that `compounds="both"` adds."""

import re
from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple

import numpy as np

from termspace.engine.scan.lexer import Lexemes
from termspace.engine.scan.rows import ALSO, GLUE, Rows
from termspace.engine.strings import Strings
from termspace.engine.strings.characters import CharMapper, lengths
from termspace.support.arrays import Bytes, Flags, Int64s
from termspace.text.grammar import Kind, parts_lexer
from termspace.text.languages.korean import without_particles

#: From tokens and their kinds to the same, cut further, and where each token's pieces start.
Splitter = Callable[[Strings, Bytes], tuple[Strings, Bytes, Int64s]]
#: A longer token is no word of any language. It is still a term, but is not mended, stemmed or split.
LONGEST_WORD_BYTES = 256
#: Any word that `plain_form` changes, or that `is_name`, holds one of these (or the first byte of "·").
SYMBOLS = b"-&+#.@*:/(_'x\xc2"
_LINKS, _DIVIDERS, _NAME_SIGNS = b"-&.", b"-&_/:", b"+#@*\xb7"
#: An apostrophe, or the first byte of a Hangul syllable.
_NOUN_SIGNS = b"'\xea\xeb\xec\xed"
#: A word or number has no other reading unless one of these is in it or right after it.
_SIGNS = bytes(set(_LINKS + _DIVIDERS + _NAME_SIGNS + _NOUN_SIGNS))


def _joined(marks: str, endings: str) -> list[str]:
    return [mark + ending for mark in marks.split() for ending in endings.split()]


def _french(mark: str, feminines: str) -> list[str]:
    return [mark + ending + plural for ending in feminines.split() for plural in ("", "s", mark + "s")]


#: Inclusive endings, and what stands for each in the plain form of the word. Those under None are safe in
#: any language; the others would catch ordinary text elsewhere, such as "dinner@ home" and "note:in".
_IBERIAN = {"@": "o", "xs": "os"} | dict.fromkeys([*_joined("/", "a as"), "(a)", "(as)"], "")
_ENDINGS: dict[str | None, dict[str, str]] = {
    None: {"@s": "os", "@es": "es"}
    | dict.fromkeys([*_joined("* : _ / /- ·", "innen"), "*in"], "")
    | dict.fromkeys([*_french("·", "e ne le te se ve fe ère ice rice trice euse ive"), "·s"], ""),
    "de": dict.fromkeys([*_joined(": _ / /-", "in"), *_joined("* :", "e r n"), "(in)", "(innen)"], ""),
    "fr": dict.fromkeys(
        [*_french(".", "e ne le te rice trice euse"), "-e", "-es", "-e-s", "(e)", "(e)s", "(es)", "(e)(s)"],
        "",
    ),
    **dict.fromkeys(("es", "pt", "gl"), _IBERIAN),
    "it": {"@": "o", "*": "o"},
}
#: Pronouns that a hyphen ties to their verb.
_CLITICS = {
    "fr": "t je tu il ils elle elles on nous vous ce le la les lui leur moi toi y en ci là",
    "pt": "me te se nos vos lhe lhes o a os as lo la los las no na nas",
    "ca": "me te se nos vos us lo la los les li ho hi ne en",
}
_NAME = re.compile(r"[+#&]|[^\W\d]\.|-..?$")
_IS_LINK = np.isin(np.arange(256), list(_LINKS))
_HOST = re.compile(r"(?:\w+://)?(?:[^/@]*@)?(?:www\.)?([^/:?#]*)", re.IGNORECASE)


def inclusive_endings(lang: str | None) -> dict[str, str]:
    return _ENDINGS[None] | _ENDINGS.get(lang, {})


def inclusive_spellings(words: Collection[str], lang: str | None) -> list[str]:
    """Other ways to write these stop words: los -> l@s, lxs."""
    endings = [(ending, plain) for ending, plain in inclusive_endings(lang).items() if plain.startswith("o")]
    if lang not in _ENDINGS or "@" not in _ENDINGS[lang]:
        return []
    return [
        word.removesuffix(plain) + ending
        for ending, plain in endings
        for word in words
        if word[1:].endswith(plain)
    ]


@cache
def plain_form(lang: str | None, possessives: bool = False) -> Callable[[str], str]:
    """A function that removes an inclusive ending (niñ@s -> niños, Lehrer*innen -> Lehrer), and if asked, 's."""
    endings = inclusive_endings(lang) | ({"'s": ""} if possessives else {})
    pattern = re.compile(f"(?<=\\w)(?:{'|'.join(map(re.escape, endings))})$", re.IGNORECASE)
    longest = max(map(len, endings))

    def remove(word: str) -> str:
        if not (match := pattern.search(word, len(word) - longest)):
            return word
        base, ending = word[: match.start()], endings.get(match[0].lower(), "")
        if ending.startswith("o") and len(base) > 4 and base.lower().endswith(("or", "ol")):
            ending = "es" if ending == "os" else ""  # profesor@s
        return base + ending

    return remove


def is_name(word: str) -> bool:
    """Whether a stemmer would only damage it: c++, at&t, node.js, из-за."""
    return bool(_NAME.search(word))


@cache
def clitic_splitter(lang: str | None) -> Callable[[str], list[str]] | None:
    """A function that cuts "dit-il" into "dit" and "il", for the languages that need one."""
    if lang not in _CLITICS:
        return None
    clitics = frozenset(_CLITICS[lang].split())

    def split(word: str) -> list[str]:
        parts = word.split("-")
        verb = len(parts)
        while verb > 1 and parts[verb - 1].lower() in clitics:
            verb -= 1
        return ["-".join(parts[:verb]), *parts[verb:]]

    return split


class Readings(NamedTuple):
    """More tokens for some of a lexer's."""

    strings: Strings
    kinds: Bytes
    #: The first and the last of the lexer's tokens that each stands for.
    firsts: Int64s
    lasts: Int64s


def with_readings(lexed: Lexemes, readings: Readings) -> Lexemes:
    """The readings become the last tokens. In the rows, each follows its token and an ALSO."""
    tokens, kinds, (offsets, items) = lexed
    places = (np.flatnonzero(items >= 0)[readings.lasts] + 1).repeat(2)
    pairs = np.full(len(places), ALSO, np.int32)
    pairs[1::2] = np.arange(len(readings.lasts)) + len(tokens)
    rows = Rows(offsets + np.searchsorted(places, offsets, "right"), np.insert(items, places, pairs))
    return Lexemes(Strings.concatenated([tokens, readings.strings]), np.append(kinds, readings.kinds), rows)


def other_readings(
    lexed: Lexemes, unwanted: Collection[Kind], split: Splitter | None, segmented: bool
) -> Readings:
    """What a query might have in place of these tokens, in their order. `unwanted` kinds play no part."""
    tokens, kinds, _ = lexed
    with_next_byte = Strings(tokens.data, tokens.starts, tokens.ends + 1)
    if kinds.max(initial=0) <= Kind.NUMBER.value and not len(with_next_byte.holding(_SIGNS)):
        return Readings(tokens[:0], kinds[:0], tokens.starts[:0], tokens.starts[:0])
    is_wanted = np.ones(256, np.bool_)
    is_wanted[list(unwanted)] = False
    usable = (tokens.ends - tokens.starts <= LONGEST_WORD_BYTES) & is_wanted[kinds]
    is_word = usable & (kinds == Kind.WORD.value)
    found: list[Readings] = []

    def add(strings: Strings, firsts: Int64s, lasts: Int64s | None = None) -> None:
        words = np.full(len(strings), Kind.WORD.value, np.uint8)
        found.append(Readings(strings, words, firsts, firsts if lasts is None else lasts))

    def add_parts(strings: Strings, owners: Int64s, shortest: int = 1) -> None:
        parts, part_kinds, part_rows = parts_lexer(segmented)(strings)
        owners, kept = (
            owners.repeat(np.diff(part_rows.offsets))[part_rows.ids >= 0],
            lengths(parts) >= shortest,
        )
        found.append(Readings(parts[kept], part_kinds[kept], owners[kept], owners[kept]))
        glued = part_rows.ids[np.flatnonzero(part_rows.ids == GLUE) + 1]  # Pairs, as outside a hashtag.
        pairs = Strings(parts.data, parts.starts[glued - 1], parts.ends[glued])
        found.append(Readings(pairs, part_kinds[glued], owners[glued], owners[glued]))

    def having(flags: Flags, wanted: bytes) -> Int64s:
        which = tokens.holding(wanted)
        return which[flags[which]]

    def each(change: Callable[[str], str], which: Int64s) -> Strings:
        return Strings.of(map(change, tokens[which].to_list()))

    # Each kind is skipped where it is absent: a query has few, and every step costs more than its search.
    wholes, firsts, lasts = _chains(lexed, is_word)
    if len(wholes):
        dotted = wholes.holding(b".")  # It may be the host of an address.
        add(wholes[dotted], firsts[dotted], lasts[dotted])
        add(_without_links()(wholes), firsts, lasts)
    if len(linked := having(is_word | (kinds == Kind.ACRONYM.value), _LINKS)):
        linked = linked[_has_no_decimals(tokens[linked])]
        add(_without_links()(tokens[linked]), linked)
    is_divided = usable & (kinds == Kind.HASHTAG.value)
    is_divided[having(is_word | usable & (kinds == Kind.NUMBER.value), _DIVIDERS)] = True
    if len(divided := is_divided.nonzero()[0]):
        add_parts(tokens[divided], divided)
    if len(names := having(is_word, _NAME_SIGNS)):  # "disney+" is Disney, but "c++" is not C.
        add_parts(each(plain_form(None), names), names, shortest=3)
    if len(nouns := having(is_word, _NOUN_SIGNS)):
        add(each(_noun, nouns), nouns)
    if len(addresses := (usable & (kinds == Kind.URL.value)).nonzero()[0]):
        hosts = each(_host, addresses)
        named = hosts.holding(b".")
        named = named[_has_no_decimals(hosts[named])]
        add(hosts[named], addresses[named])
        add_parts(hosts, addresses)
    if not found:
        return Readings(tokens[:0], kinds[:0], firsts, lasts)

    strings = Strings.concatenated(part.strings for part in found)
    kinds, firsts, lasts = (np.concatenate([part[field] for part in found]) for field in (1, 2, 3))
    wanted = is_wanted[kinds]
    if split:  # As for any word, but an elided article is no reading of it.
        strings, kinds, offsets = split(strings, kinds)
        sizes = np.diff(offsets)
        firsts, lasts, wanted = firsts.repeat(sizes), lasts.repeat(sizes), wanted.repeat(sizes)
        wanted &= strings.data[strings.ends - 1] != ord("'")
    order = np.flatnonzero(wanted)[np.argsort(lasts[wanted], kind="stable")]
    return Readings(strings[order], kinds[order], firsts[order], lasts[order])


def _chains(lexed: Lexemes, is_word: Flags) -> tuple[Strings, Int64s, Int64s]:
    """The runs of words with only a hyphen, & or dot between them (well-known), and their first and last."""
    tokens, _, (offsets, items) = lexed
    words = is_word.nonzero()[0]
    ends = tokens.ends[words[:-1]]
    linked = (tokens.starts[words[1:]] == ends + 1) & _IS_LINK[tokens.data[ends]]
    if not linked.any():
        return tokens[:0], words[:0], words[:0]
    linked &= np.diff(np.searchsorted(offsets, np.flatnonzero(items >= 0)[words], "right")) == 0
    edges = np.diff(np.concatenate([[0], linked, [0]]))
    firsts, lasts = words[np.flatnonzero(edges > 0)], words[np.flatnonzero(edges < 0)]
    short = tokens.ends[lasts] - tokens.starts[firsts] <= LONGEST_WORD_BYTES
    firsts, lasts = firsts[short], lasts[short]
    return Strings(tokens.data, tokens.starts[firsts], tokens.ends[lasts]), firsts, lasts


def _has_no_decimals(strings: Strings) -> Flags:
    """Without its dot, "3.5mm" would be another number."""
    plain = np.ones(len(strings), np.bool_)
    dotted = strings.holding(b".")
    plain[dotted] = [not re.search(r"\d\.\d", string) for string in strings[dotted].to_list()]
    return plain


@cache
def _without_links() -> CharMapper:
    return CharMapper(lambda word: re.sub("[-&.]", "", word), lambda _: False)


def _noun(word: str) -> str:
    return word[:-2] if word.endswith(("'s", "'S")) else without_particles(word)


def _host(address: str) -> str:
    match = _HOST.match(address)
    return match[1] if match else ""
