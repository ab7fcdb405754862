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
from termspace.text.grammar import Kind

#: A longer token is no word of any language. It is still a term, but is not mended, stemmed or split.
LONGEST_WORD_BYTES = 256


@dataclass(frozen=True, eq=False)
class WordRules:
    """Applied once to each distinct token."""

    lower: CharMapper
    #: Whether tokens arrive in their original case, and whether terms keep it.
    cased_input: bool = False
    cased_output: bool = False
    #: Whether `reducer` answers in lower case although terms keep theirs.
    restores_case: bool = False
    split_elision: Callable[[str], list[str]] | None = None
    speller: Callable[[list[str]], list[str]] | None = None
    stop_words: StringTable | None = None
    #: From words in lower case, and the same words as they arrived, to their stems or lemmas.
    reducer: Callable[[list[str], list[str]], list[str]] | None = None
    accents: CharMapper | None = None
    #: Whether words lose their accents before `reducer` too, so that their terms cannot depend on them.
    reduces_bare_words: bool = False
    min_length: int = 1
    placeholders: Mapping[Kind, str] = field(default_factory=dict)

    def __call__(self, tokens: Strings, kinds: Bytes, lookup: StemLookup) -> tuple[Strings, Rows]:
        """The terms, and for each token the positions of its own. A removed word leaves a GAP."""
        offsets = np.arange(len(tokens) + 1)
        if self.split_elision:
            tokens, kinds, offsets = _split(tokens, kinds, self.split_elision)
        is_word = (kinds == Kind.WORD) & (tokens.ends - tokens.starts <= LONGEST_WORD_BYTES)
        if self.speller:
            tokens = tokens.replace(is_word, lookup("spellings", tokens[is_word], self._spell))
        kept = ~self.is_stop_word(tokens)
        if self.reducer:
            is_word &= kept
            tokens = tokens.replace(is_word, lookup("reductions", tokens[is_word], self._reduce))
        if self.cased_input and not self.cased_output:
            tokens = self.lower(tokens)
        if self.accents:
            tokens = self.accents(tokens)
        kept &= tokens.ends > tokens.starts
        if self.min_length > 1:
            kept &= (lengths(tokens) >= self.min_length) | (kinds > Kind.NUMBER)
        for kind, placeholder in self.placeholders.items():
            kept |= kinds == kind
            tokens = tokens.replace(kinds == kind, Strings.of([placeholder]))
        return tokens[kept], Rows(offsets, np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, GAP))

    @cached_property
    def only_stop_words(self) -> bool:
        others = self.split_elision, self.speller, self.reducer, self.accents, self.placeholders
        return not any(others) and self.min_length == 1 and self.cased_input == self.cased_output

    def is_stop_word(self, tokens: Strings) -> Flags:
        if not self.stop_words:
            return np.zeros(len(tokens), np.bool_)
        return self.stop_words.find(self.lower(tokens) if self.cased_input else tokens) >= 0

    def _spell(self, words: Strings) -> Strings:
        assert self.speller
        originals, lowered = self._both_cases(words)
        mended = self.speller(lowered)
        return Strings.of(map(_with_case_of, originals, lowered, mended) if self.cased_input else mended)

    def _reduce(self, words: Strings) -> Strings:
        assert self.reducer
        strip = self.accents if self.reduces_bare_words else None
        originals, lowered = self._both_cases(words, strip)
        reduced = Strings.of(self.reducer(lowered, originals))
        if not self.restores_case:
            return reduced
        return Strings.of(
            map(_with_case_of, originals, lowered, (strip(reduced) if strip else reduced).to_list())
        )

    def _both_cases(self, words: Strings, strip: CharMapper | None = None) -> tuple[list[str], list[str]]:
        cases = [words, self.lower(words)] if self.cased_input else [words]
        lists = [(strip(case) if strip else case).to_list() for case in cases]
        return lists[0], lists[-1]


def _split(tokens: Strings, kinds: Bytes, split: Callable[[str], list[str]]) -> tuple[Strings, Bytes, Int64s]:
    parts = [
        split(token) if "'" in token and kind == Kind.WORD and len(token) <= LONGEST_WORD_BYTES else [token]
        for token, kind in zip(tokens.to_list(), kinds.tolist(), strict=True)
    ]
    sizes = np.fromiter(map(len, parts), np.int64, len(parts))
    return Strings.of(list(chain.from_iterable(parts))), kinds.repeat(sizes), offsets_of(sizes)


def _with_case_of(original: str, lowered: str, changed: str) -> str:
    """Give the letters that a rule left alone their original case back."""
    same = sum(takewhile(bool, map(eq, lowered, changed))) if len(original) == len(lowered) else 0
    rest = changed[same:]
    return original[:same] + (rest.upper() if original.isupper() and len(original) > 1 else rest)
