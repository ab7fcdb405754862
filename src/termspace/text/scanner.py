"""From a batch of texts to the ids of their terms."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from termspace.counts.counting import Columns
from termspace.counts.lexicon import StemLookup
from termspace.engine.runtime.memory import grown
from termspace.engine.scan.forms import Batch, may_hold_markup, split_forms
from termspace.engine.scan.grams import JoinedWords, Spans, characters, gram_ids, join_words
from termspace.engine.scan.lexer import Lexemes, Lexer
from termspace.engine.scan.memo import Memo, Renumbering
from termspace.engine.scan.rows import (
    GAP,
    Rows,
    has_glue,
    needless_readings,
    renumber,
    rows_with_glue,
    side_by_side,
    without,
)
from termspace.engine.scan.short import ShortScan
from termspace.engine.strings import Strings
from termspace.engine.strings.characters import CharMapper
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Array, Ids, Offsets
from termspace.text.compounds import Readings, with_readings
from termspace.text.markup import read_markup
from termspace.text.token_lists import is_framed
from termspace.text.words import WordRules

#: The kind of a term is n for n words, and -n for n characters.
WORD = 1
#: A scanner forgets its forms when they take more room than this.
_MOST_FORM_BYTES = 48 << 20


class Scanner:
    """One thread's tables. With a `vocabulary`, an id is a column or -1; without, a number in `table`."""

    def __init__(self, recipe: "Recipe", vocabulary: Columns | None, lookup: StemLookup) -> None:
        self.recipe = recipe
        #: The words; and where there is no vocabulary, all other terms too.
        self.table = StringTable()
        self.kinds: Array = np.zeros(0, np.int8)
        self._vocabulary = vocabulary
        self._lookup = lookup
        self._columns: Ids = np.zeros(0, np.int32)
        self._forms, self._tokens = Memo(), Memo()
        #: The table of the last `Tokens` that it met, and the number here of each of their words.
        self._given: tuple[Strings, Renumbering] | None = None
        self._short = None
        if isinstance(vocabulary, StringTable) and recipe.tokens_are_terms:
            self._short = ShortScan(recipe.mapper, recipe.lexer, vocabulary, recipe.trims_forms)

    @property
    def nbytes(self) -> int:
        return self.table.nbytes + self._forms.table.nbytes + self._tokens.table.nbytes

    def forget(self) -> None:
        """Drop what is only a cache."""
        self._forms, self._tokens = Memo(), Memo()

    def scan(self, batch: Batch) -> Rows:
        """The ids of each text's terms, repeats included. Negative ids are to be skipped."""
        if batch.ids is not None:
            return self.terms_of(self._given_words(batch))
        if self._short and batch.offsets is None and (found := self._short(batch.strings)):
            return found
        found = self._through_forms(batch)
        return found if self.recipe.terms_stay_in_forms else self.terms_of(found)

    def words(self, batch: Batch) -> Rows:
        """The ids of each text's words in order, with marks. The recipe must be one with `phrases`."""
        return self.word_ids(self._through_forms(batch) if batch.ids is None else self._given_words(batch))

    def _given_words(self, batch: Batch) -> Rows:
        words, offsets, ids = batch
        assert offsets is not None
        assert ids is not None
        if self._given is None or self._given[0] is not words:
            self._given = words, Renumbering()
        return self._given[1](Rows(offsets, ids.copy()), words, self.intern_words)

    def _through_forms(self, batch: Batch) -> Rows:
        """Each text's terms if `terms_stay_in_forms`, and otherwise its words."""
        if self._forms.table.nbytes > _MOST_FORM_BYTES:
            self.forget()
        forms, offsets = self.recipe.forms(batch)
        memo, early = self._forms, self.recipe.terms_stay_in_forms
        numbers = memo.table.intern(forms)
        if memo.learned < len(memo.table):
            new = memo.table.strings(memo.learned)
            memo.learn(self.terms_in(new) if early else self.words_of(new), marks=not early)
        return memo.expand(Rows(offsets, numbers))

    def words_of(self, strings: Strings) -> Rows:
        """The numbers in `table` of each string's words, with marks between them."""
        return self._apply_rules(self.recipe.lexer(self.recipe.normalize(strings)))

    def terms_in(self, forms: Strings) -> Rows:
        """The ids of each form's terms, if `terms_stay_in_forms`."""
        recipe = self.recipe
        tokens = recipe.lexer(recipe.normalize(forms))
        if self._vocabulary is not None and recipe.tokens_are_terms and not has_glue(tokens.rows):
            return renumber(tokens.rows, self._vocabulary.find(tokens.strings))
        return self.terms_of(self._apply_rules(tokens))

    def _apply_rules(self, lexed: Lexemes) -> Rows:
        if not self.recipe.readings:
            return self.apply_word_rules(lexed)
        words = self.apply_word_rules(with_readings(lexed, self.recipe.readings(lexed)))
        return without(words, needless_readings(words.ids))

    def apply_word_rules(self, lexed: Lexemes) -> Rows:
        tokens, kinds, rows = lexed
        rules = self.recipe.word_rules
        if rules is None:
            return renumber(rows, self.intern_words(tokens))
        if rules.only_stop_words:  # One look-up is cheaper than remembering its answer.
            numbers, kept = np.full(len(tokens), GAP, np.int32), np.flatnonzero(~rules.is_stop_word(tokens))
            numbers[kept] = self.intern_words(tokens[kept])
            return renumber(rows, numbers)
        memo = self._tokens
        numbers = memo.table.intern(tokens)
        if memo.learned < len(memo.table):
            new, new_kinds = numbers >= memo.learned, np.empty(len(memo.table) - memo.learned, np.uint8)
            new_kinds[numbers[new] - memo.learned] = kinds[new]
            words, meanings = rules(memo.table.strings(memo.learned), new_kinds, self._lookup)
            memo.learn(renumber(meanings, self.intern_words(words)))
        return memo.expand(renumber(rows, numbers))

    def terms_of(self, words: Rows) -> Rows:
        """The ids of the words, word n-grams and character n-grams of each row, which it uses up."""
        recipe = self.recipe
        longer = [n for n in recipe.words if n > 1]
        needs_pairs = recipe.words and 2 not in longer and has_glue(words)
        layers = []
        if longer or needs_pairs:
            joined = self.join(words if longer else rows_with_glue(words), recipe.joiner)
            layers += self.grams(joined.glued, [2] if needs_pairs else [])
            layers += self.grams(joined.phrases, longer)
        if recipe.chars:
            lines = self.join(words, "~", padded=True).lines
            layers += self.grams(characters(lines), recipe.chars, of_characters=True)
        if WORD in recipe.words:
            layers.insert(0, self.word_ids(words))
        return side_by_side(layers)

    def join(self, words: Rows, joiner: str, *, padded: bool = False) -> JoinedWords:
        return join_words(words, self.table.strings(), joiner, padded=padded)

    def intern_words(self, words: Strings) -> Ids:
        known = len(self.table)
        numbers = self.table.intern(words)
        if self._vocabulary is None:
            self.kinds = grown(self.kinds, len(self.table))
            self.kinds[numbers if self.recipe.tokenizer else slice(known, len(self.table))] = WORD
        elif known < len(self.table):
            self._columns = grown(self._columns, len(self.table))
            self._columns[known : len(self.table)] = self._vocabulary.find(self.table.strings(known))
        return numbers

    def word_ids(self, words: Rows) -> Rows:
        """Turn numbers in `table` into ids, in place."""
        return words if self._vocabulary is None else renumber(words, self._columns)

    def grams(
        self, runs: Spans, sizes: Iterable[int], *, of_characters: bool = False, keep_short: bool = False
    ) -> list[Rows]:
        """The ids of the n-grams, a layer for each size."""
        prefix, sign = (self.recipe.char_prefix, -1) if of_characters else (b"", 1)
        return [gram_ids(runs, n, partial(self.ids, prefix, sign * n), keep_short=keep_short) for n in sizes]

    def ids(self, prefix: bytes, kind: int, terms: Strings) -> Ids:
        if self._vocabulary is not None:
            return self._vocabulary.find(terms, prefix)
        known = len(self.table)
        ids = self.table.intern(terms, prefix)
        self.kinds = grown(self.kinds, len(self.table))
        self.kinds[known : len(self.table)] = kind
        return ids


@dataclass(frozen=True, eq=False)
class Recipe:
    """The tables that drive a scanner: ours, scikit-learn's or EvoMSA's."""

    mapper: CharMapper
    lexer: Lexer
    #: The sizes of the n-grams of words, and of characters.
    words: range
    chars: range = range(0)
    word_rules: WordRules | None = None
    joiner: str = " "
    char_prefix: bytes = b"q:"
    #: Whether the lexer marks what stands between words. It then needs the white space, to find blank lines.
    phrases: bool = False
    #: Whether `,.:;!?"` at the end of a form can be ignored.
    trims_forms: bool = False
    #: Whether no term spans two forms, so that a form's terms can be remembered with it.
    terms_stay_in_forms: bool = False
    #: Whether entities and `<br>` are read.
    reads_markup: bool = False
    #: Finds the further tokens of `compounds="both"`.
    readings: Callable[[Lexemes], Readings] | None = None
    #: What must see a whole text. These run on the caller's thread, so need not be safe on others.
    rewriters: tuple[Callable[[str], str], ...] = ()
    tokenizer: Callable[[list[str]], Batch] | None = None
    scanner: type[Scanner] = Scanner

    @property
    def tokens_are_terms(self) -> bool:
        """Whether the lexer's tokens, unless glued, are all the terms, and so need no numbers of their own."""
        return self.terms_stay_in_forms and self.scanner is Scanner and not (self.word_rules or self.readings)

    def new_scanner(self, vocabulary: Columns | None, lookup: StemLookup) -> Scanner:
        return self.scanner(self, vocabulary, lookup)

    def forms(self, batch: Batch) -> tuple[Strings, Offsets]:
        """The pieces that no rule looks beyond, and where each text's start."""
        if batch.offsets is None:
            return split_forms(batch.strings, self.phrases, self.trims_forms)
        return batch.strings, batch.offsets

    def normalize(self, forms: Strings) -> Strings:
        """The forms as the lexer reads them."""
        mapped = self.mapper(forms)
        if not self.reads_markup or not len(which := may_hold_markup(forms)):
            return mapped
        return mapped.replace(which, self.mapper(Strings.of(map(read_markup, forms[which].to_list()))))

    def prepare(self, texts: Strings) -> Batch:
        if not (self.rewriters or self.tokenizer):
            return Batch(texts)
        strings = texts.to_list()
        for rewrite in self.rewriters:
            strings = [text if is_framed(text) else rewrite(text) for text in strings]
        return self.tokenizer(strings) if self.tokenizer else Batch(Strings.of(strings))
