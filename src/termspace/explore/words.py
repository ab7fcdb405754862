"""The words of all texts in order: as they were written, and as they are counted."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from termspace.counts.lexicon import Lexicon
from termspace.counts.totals import Totals
from termspace.engine.phrases.stream import BREAK, lay_out
from termspace.engine.scan.rows import Rows
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Doubles, Flags, Ids, Int64s, Keys, Offsets
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import function_word_terms
from termspace.text.languages.detect import languages_in
from termspace.text.languages.scripts import UNSPACED, UNSPACED_LETTER
from termspace.text.languages.stop_words import negations
from termspace.text.languages.word_lists import words_of
from termspace.text.tokens import Tokens
from termspace.text.wording import as_written, roots_of

#: No emoji, emoticon, mark, hashtag, mention, address or placeholder.
_PLAIN = regex.compile(r"(?!_|www\.)(?:\w[\w'·.,&+#@‌‍-]*+|'\w++)")
#: Words are joined by a space even where nobody writes one.
_FALSE_SPACE = regex.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])|(?<=\w') | (?='\w)")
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
    #: Where the forms are stems already, as in Tokens: the words behind each.
    unstemmed: dict[str, list[str]]

    #: For each text: whether it holds nothing, its number of words, and a key that only its copies share.
    is_blank: Flags
    lengths: Doubles
    keys: Keys

    #: For each word: its lemma or else its commonest form, and how often it occurs.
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

    def wordings(self, places: Ids, size: int) -> list[str]:
        """How the run of `size` words at these places was written, the commonest way first."""
        places = places if len(self.forms) > len(self.names) else places[:1]
        columns = (self.written[places + step].tolist() for step in range(size))
        return [
            _FALSE_SPACE.sub("", wording)
            for forms, _ in Counter(zip(*columns, strict=True)).most_common()
            for wording in unstemmed(self.forms[np.array(forms)].to_list(), self.unstemmed)
        ]

    def numbers_of(self, terms: list[str]) -> list[list[int]]:
        """The words of each term. One that no text has is -1."""
        tokens = as_written(self.analyzer).replace(html=False).tokens(terms, keep_texts=False, n_jobs=1)
        # A lemma may be spelled as a word that is kept apart, such as "no". The commoner gets the name.
        table, commonest_first = StringTable(), np.argsort(-self.counts, kind="stable")
        named = commonest_first[np.unique(table.intern(self.names[commonest_first]), return_index=True)[1]]
        numbers = np.append(named, -1)[table.find(tokens.strings)]
        if joins_forms(self.analyzer) or len(self.forms) > len(self.names):
            written = np.append(self.word_of_form, -1)[StringTable.of(self.forms).find(tokens.strings)]
            numbers = np.where(numbers < 0, written, numbers)
        if (
            joins_forms(self.analyzer) and (numbers < 0).any()
        ):  # It may be another form of a word that they have.
            words = np.flatnonzero(~(self.is_function | self.is_modifier))
            names = self.names[words].to_list()
            roots = roots_of(names + tokens.terms, self.analyzer)
            known = {roots.get(name): word for name, word in zip(names, words.tolist(), strict=True)} | {
                None: -1
            }
            numbers = np.where(
                numbers < 0, [known.get(roots.get(form), -1) for form in tokens.terms], numbers
            )
        (offsets, forms), *_ = lay_out(Rows(tokens.offsets, tokens.ids), np.zeros(len(numbers), np.bool_))
        found = [numbers[row[row >= 0]].tolist() for row in np.split(forms, offsets[1:])[:-1]]
        if [] in found:
            raise OptionError(
                Option("terms"), f" holds {terms[found.index([])]!r}, in which the analyzer finds no word."
            )
        return found


def joins_forms(analyzer: Analyzer) -> bool:
    return bool(analyzer.reduce or analyzer.strip_accents or analyzer.spelling)


def remembered_forms(lexicon: Lexicon) -> dict[str, list[str]]:
    """The words behind each stem of Tokens or Counts. Their counts are lost, so the shortest comes first."""
    forms: dict[str, list[str]] = {}
    if "reductions" in lexicon.steps:
        words, stems = (strings.to_list() for strings in lexicon.steps["reductions"].items())
        for word, stem in sorted(zip(words, stems, strict=True), key=lambda pair: len(pair[0])):
            forms.setdefault(stem, []).append(word)
    return forms


def unstemmed(stems: list[str], remembered: dict[str, list[str]]) -> list[str]:
    """All the remembered forms of a word, or one wording of a phrase."""
    forms = [remembered.get(stem, [stem]) for stem in stems]
    return forms[0] if len(forms) == 1 else [" ".join(words[0] for words in forms)]


def read_words(texts: Any, analyzer: Analyzer, n_jobs: int | None) -> Words:
    reader = as_written(analyzer)
    if isinstance(texts, Tokens) and texts.analyzer.replace(words=(1, 1), chars=None) != reader:
        reader = analyzer.replace(words=(1, 1), chars=None)  # Its rules have been applied already.
    tokens = reader.tokens(texts, keep_texts=False, n_jobs=n_jobs)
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
    stream, names, is_removed = written, forms, np.zeros(len(forms), np.bool_)
    remembered = remembered_forms(tokens.lexicon)
    # Only some writers put the dots on ё. The analyzer keeps them, since they tell lemmas apart.
    joins_yo = "ru" in languages and analyzer.unify and not analyzer.reduce
    if joins_yo or reader != analyzer.replace(words=(1, 1), chars=None):
        listed = forms.to_list()
        roots = roots_of(listed, analyzer)
        if joins_yo:
            roots = {form: root.replace("ё", "е") for form, root in roots.items()}
        is_removed = np.array([form not in roots for form in listed], np.bool_)
        if analyzer.reduce == "lemma":  # A rare form of "to have" names no subject either.
            weak = set(forms[is_function].to_list())
            is_function |= np.array([roots.get(form) in weak for form in listed], np.bool_) & ~is_modifier
        apart = is_function | is_modifier | is_removed if joins_forms(analyzer) else is_removed
        word_of_form, commonest = _join_forms(listed, roots, counts, apart)
        stream, names = np.append(word_of_form, np.int32(BREAK))[written], forms[commonest]
        counts = np.bincount(word_of_form, counts, len(commonest)).astype(np.int64)
        if analyzer.reduce == "lemma":
            joined = ~(is_function | is_modifier | is_removed)[commonest]
            shown = names[joined].to_list()
            lemmas = (
                roots_of(shown, analyzer.replace(strip_accents=False)) if analyzer.strip_accents else roots
            )
            names = names.replace(joined, Strings.of([lemmas.get(form, form) for form in shown]))
    elif remembered and analyzer.reduce != "lemma":
        names = Strings.of([remembered.get(stem, [stem])[0] for stem in forms.to_list()])
    return Words(
        analyzer, written, stream, offsets, forms, word_of_form, remembered, is_blank, lengths, keys, names, counts,
        *(flags[commonest] for flags in (is_removed, is_function, is_modifier, is_character)),
    )  # fmt: skip


def _characters(forms: Strings, analyzer: Analyzer) -> Flags:
    flags = np.zeros(len(forms), np.bool_)
    if not (analyzer.segment or analyzer.tokenizer):
        maybe = forms.data[forms.starts] >= _FIRST_UNSPACED_BYTE
        flags[maybe] = [bool(UNSPACED_LETTER.match(form)) for form in forms[maybe].to_list()]
    return flags


def _join_forms(forms: list[str], roots: dict[str, str], counts: Int64s, apart: Flags) -> tuple[Ids, Ids]:
    """Each form's word, and each word's commonest form.

    The forms that are kept `apart` join no other: "como" has the stem of "comida", and "nada" the lemma of "nadó".
    """
    numbers: dict[str | int, int] = {}
    keys = (number if alone else roots[forms[number]] for number, alone in enumerate(apart.tolist()))
    word_of_form = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    rarest_first = np.argsort(-counts, kind="stable")[::-1]
    commonest = np.empty(len(numbers), np.int32)
    commonest[word_of_form[rarest_first]] = rarest_first
    return word_of_form, commonest
