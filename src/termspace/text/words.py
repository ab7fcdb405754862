"""The rules about single words, in their order: elision, spelling, stop words, stems, accents and length."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, takewhile
from operator import eq

import numpy as np

from termspace.counts.lexicon import StemLookup
from termspace.engine.scan.rows import GAP, Rows
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.characters import CharMapper, lengths
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Bytes, Flags, Int64s
from termspace.text.compounds import LONGEST_WORD_BYTES, SYMBOLS, is_name
from termspace.text.grammar import Kind, parts_lexer


@dataclass(frozen=True)
class WordSplitter:
    """Cuts off the elided words and the pronouns that cling to a word: l'amour, dit-il."""

    #: Each cuts a word into pieces. They are asked only about words that hold one of the `signs`.
    cuts: tuple[Callable[[str], list[str]], ...]
    signs: bytes

    def __call__(self, tokens: Strings, kinds: Bytes) -> tuple[Strings, Bytes, Int64s]:
        """The pieces, their kinds, and where each token's pieces start."""
        which = tokens.holding(self.signs)
        which = which[
            (kinds[which] == Kind.WORD) & (tokens.ends[which] - tokens.starts[which] <= LONGEST_WORD_BYTES)
        ]
        pieces = [[word] for word in tokens[which].to_list()]
        for cut in self.cuts:
            pieces = [[piece for word in words for piece in cut(word)] for words in pieces]
        sizes, was_cut = np.ones(len(tokens), np.int64), np.zeros(len(tokens), np.bool_)
        sizes[which], was_cut[which] = list(map(len, pieces)), True
        owners = np.arange(len(tokens)).repeat(sizes)
        return (
            tokens[owners].replace(was_cut[owners], Strings.of(chain(*pieces))),
            kinds[owners],
            offsets_of(sizes),
        )


@dataclass(frozen=True, eq=False)
class WordRules:
    """Applied once to each distinct token."""

    lower: CharMapper
    #: Whether tokens arrive in their original case, and whether terms keep it.
    cased_input: bool = False
    cased_output: bool = False
    #: Whether `reducer` answers in lower case although terms keep theirs.
    restores_case: bool = False
    split: WordSplitter | None = None
    speller: Callable[[list[str]], list[str]] | None = None
    stop_words: StringTable | None = None
    #: Joins more spellings of a stop word than `lower` does.
    stop_spelling: CharMapper | None = None
    #: Whether words may hold hyphens and other symbols.
    compounds: bool = False
    #: What a word with a symbol in it becomes before it goes to `reducer`.
    plain_form: Callable[[str], str] | None = None
    #: From words in lower case, and the same words as they arrived, to their stems or lemmas.
    reducer: Callable[[Strings, Strings], Strings] | None = None
    #: Whether `reducer` leaves the GIL free, so that threads gain by running it at the same time.
    reduces_at_once: bool = False
    accents: CharMapper | None = None
    #: Whether words lose their accents before `reducer` too, so that their terms cannot depend on them.
    reduces_bare_words: bool = False
    #: Whether names such as "node.js" are kept from `reducer`.
    spares_names: bool = False
    min_length: int = 1
    placeholders: Mapping[Kind, str] = field(default_factory=dict)

    def __call__(self, tokens: Strings, kinds: Bytes, lookup: StemLookup) -> tuple[Strings, Rows]:
        """The terms, and for each token the positions of its own. A removed word leaves a GAP."""
        offsets = np.arange(len(tokens) + 1)
        if self.split:
            tokens, kinds, offsets = self.split(tokens, kinds)
        is_word = (kinds == Kind.WORD.value) & (tokens.ends - tokens.starts <= LONGEST_WORD_BYTES)
        if self.speller:
            tokens = tokens.replace(is_word, lookup("spellings", tokens[is_word], self._spell))
        kept = ~self.is_stop_word(tokens)
        if self.reducer:
            is_word &= kept
            reduced = lookup("reductions", tokens[is_word], self._reduce, at_once=self.reduces_at_once)
            tokens = reduced if len(reduced) == len(tokens) else tokens.replace(is_word, reduced)
        if self.cased_input and not self.cased_output:
            tokens = self.lower(tokens)
        if self.accents:
            tokens = self.accents(tokens)
        kept &= tokens.ends > tokens.starts
        if self.min_length > 1:
            kept &= (lengths(tokens) >= self.min_length) | ((kinds > Kind.NUMBER) & (kinds != Kind.ACRONYM))
        for kind, placeholder in self.placeholders.items():
            kept |= kinds == kind
            tokens = tokens.replace(kinds == kind, Strings.of([placeholder]))
        return tokens[kept], Rows(offsets, np.where(kept, kept.cumsum(dtype=np.int32) - 1, GAP))

    @cached_property
    def only_stop_words(self) -> bool:
        others = self.split, self.speller, self.reducer, self.accents, self.placeholders
        return not any(others) and self.min_length == 1 and self.cased_input == self.cased_output

    def is_stop_word(self, tokens: Strings) -> Flags:
        if not self.stop_words:
            return np.zeros(len(tokens), np.bool_)
        tokens = self.lower(tokens) if self.cased_input else tokens
        tokens = self.stop_spelling(tokens) if self.stop_spelling else tokens
        found = self.stop_words.find(tokens) >= 0
        if self.compounds and len(
            hyphenated := tokens.holding(b"-")
        ):  # Lists seldom have "est-ce" or "из-за".
            parts, _, rows = parts_lexer()(tokens[hyphenated])
            others = np.diff(offsets_of(self.stop_words.find(parts) < 0)[rows.offsets])
            found[hyphenated] |= (others == 0) & (np.diff(rows.offsets) > 1)
        return found

    def _spell(self, words: Strings) -> Strings:
        assert self.speller
        originals, lowered = (case.to_list() for case in self._both_cases(words))
        mended = self.speller(lowered)
        return Strings.of(map(_with_case_of, originals, lowered, mended) if self.cased_input else mended)

    def _reduce(self, words: Strings) -> Strings:
        assert self.reducer
        names = np.zeros(0, np.int64)
        if self.plain_form and len(unusual := words.holding(SYMBOLS)):
            plain = list(map(self.plain_form, words[unusual].to_list()))
            words = words.replace(unusual, Strings.of(plain))
            names = unusual[list(map(is_name, plain))] if self.spares_names else names
        strip = self.accents if self.reduces_bare_words else None
        originals, lowered = self._both_cases(words, strip)
        reduced = self.reducer(lowered, originals)
        if len(names):
            reduced = reduced.replace(names, lowered[names].compact())
        if not self.restores_case:
            return reduced
        cases = originals, lowered, strip(reduced) if strip else reduced
        return Strings.of(map(_with_case_of, *(case.to_list() for case in cases)))

    def _both_cases(self, words: Strings, strip: CharMapper | None = None) -> tuple[Strings, Strings]:
        cases = [words, self.lower(words)] if self.cased_input else [words]
        cases = list(map(strip, cases)) if strip else cases
        return cases[0], cases[-1]


def _with_case_of(original: str, lowered: str, changed: str) -> str:
    """Give the letters that a rule left alone their original case back."""
    same = sum(takewhile(bool, map(eq, lowered, changed))) if len(original) == len(lowered) else 0
    rest = changed[same:]
    return original[:same] + (rest.upper() if original.isupper() and len(original) > 1 else rest)
