"""The words of all texts in order: as they were written, and as they are counted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from termspace.counts.totals import Totals
from termspace.engine.phrases.stream import BREAK, lay_out
from termspace.engine.scan.rows import Rows
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Doubles, Flags, Ids, Int64s, Keys, Offsets
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import function_word_terms
from termspace.text.languages.detect import languages_in
from termspace.text.languages.scripts import UNSPACED_LETTER
from termspace.text.languages.stop_words import negations
from termspace.text.languages.word_lists import words_of
from termspace.text.tokens import Tokens
from termspace.text.wording import as_written, roots_of

#: No emoji, emoticon, mark, hashtag, mention, address or placeholder.
_PLAIN = regex.compile(r"(?!_|www\.)(?:\w[\w'·.,&+#@‌‍-]*+|'\w++)")
_FIRST_UNSPACED_BYTE = 0xE0


@dataclass(frozen=True)
class Words:
    """A form is a word as it was written. A word is the forms that the analyzer counts as one."""

    analyzer: Analyzer
    #: The form and the word at each position, or BREAK. Text i has those from `offsets[i]` to `offsets[i + 1]`.
    written: Ids
    stream: Ids
    offsets: Offsets
    forms: Strings
    word_of_form: Ids

    #: For each text: whether it holds nothing, its number of words, and a key that only its copies share.
    is_blank: Flags
    lengths: Doubles
    keys: Keys

    #: For each word: its commonest form, and how often it occurs.
    names: Strings
    counts: Int64s
    #: Whether the analyzer removes it; names no subject; or negates or grades what follows, as "not" and "very" do.
    is_removed: Flags
    is_function: Flags
    is_modifier: Flags
    #: Whether it is one character of a script without spaces, and so mostly a part of a word.
    is_character: Flags

    def plain(self, among: Flags) -> Flags:
        """Which of these may stand in a phrase."""
        flags = among.copy()
        flags[among] = [bool(_PLAIN.fullmatch(name)) for name in self.names[among].to_list()]
        return flags


def read_words(texts: Any, analyzer: Analyzer, n_jobs: int | None) -> Words:
    reader = as_written(analyzer)
    if isinstance(texts, Tokens) and texts.analyzer.replace(words=(1, 1), chars=None) != reader:
        reader = analyzer.replace(words=(1, 1), chars=None)  # Its rules have been applied already.
    tokens = reader.tokens(texts, n_jobs=n_jobs)
    forms = tokens.strings
    is_character = _characters(forms, analyzer)
    (offsets, written), sizes, keys, counts = lay_out(Rows(tokens.offsets, tokens.ids), is_character)
    is_blank, lengths = np.diff(tokens.offsets) == 0, sizes.astype(np.float64)
    if is_character.any():  # Two characters say about as much as a word.
        lengths = (
            lengths
            - np.add.reduceat(np.append(is_character, False)[written], offsets[:-1], dtype=np.int32) / 2
        )

    totals = Totals(forms, len(tokens), counts, counts, np.ones(len(forms), np.int8))
    languages = languages_in(totals, analyzer.lang)
    modifiers = words_of("degree_words", *languages).union(*map(negations, languages))
    if not analyzer.lowercase:
        modifiers = modifiers.union(map(str.capitalize, modifiers), map(str.upper, modifiers))
    is_modifier = StringTable.of(Strings.of(modifiers)).find(forms) >= 0
    is_function = function_word_terms(reader, totals) & ~is_character
    word_of_form = commonest = np.arange(len(forms), dtype=np.int32)
    stream, is_removed = written, np.zeros(len(forms), np.bool_)
    if reader != analyzer.replace(words=(1, 1), chars=None):
        word_of_form, commonest, is_removed = _join_forms(forms, counts, is_function | is_modifier, analyzer)
        stream = np.append(word_of_form, np.int32(BREAK))[written]
        counts = np.bincount(word_of_form, counts, len(commonest)).astype(np.int64)
    return Words(
        analyzer, written, stream, offsets, forms, word_of_form, is_blank, lengths, keys,
        forms[commonest], counts, *(flags[commonest] for flags in (is_removed, is_function, is_modifier, is_character)),
    )  # fmt: skip


def _characters(forms: Strings, analyzer: Analyzer) -> Flags:
    flags = np.zeros(len(forms), np.bool_)
    if not (analyzer.segment or analyzer.tokenizer):
        maybe = forms.data[forms.starts] >= _FIRST_UNSPACED_BYTE
        flags[maybe] = [bool(UNSPACED_LETTER.match(form)) for form in forms[maybe].to_list()]
    return flags


def _join_forms(forms: Strings, counts: Int64s, apart: Flags, analyzer: Analyzer) -> tuple[Ids, Ids, Flags]:
    """Each form's word, each word's commonest form, and the forms that the analyzer removes.

    The forms that are kept `apart` join no other: "como" has the stem of "comida", and "nada" the lemma of "nadó".
    """
    listed = forms.to_list()
    roots = roots_of(listed, analyzer)
    is_removed = np.array([form not in roots for form in listed], np.bool_)
    numbers: dict[str | int, int] = {}
    word_of_form = np.array(
        [
            numbers.setdefault(number if alone else roots[form], len(numbers))
            for number, (form, alone) in enumerate(zip(listed, (apart | is_removed).tolist(), strict=True))
        ],
        np.int32,
    )
    rarest_first = np.argsort(-counts, kind="stable")[::-1]
    commonest = np.empty(len(numbers), np.int32)
    commonest[word_of_form[rarest_first]] = rarest_first
    return word_of_form, commonest, is_removed
