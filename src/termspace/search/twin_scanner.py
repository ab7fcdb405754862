"""Reading texts for their terms and for their words as written, in one pass.

The two sets of rules cut a text at the same places, so each form is cut out, looked up and lexed once.
"""

import numpy as np

from termspace.counts.lexicon import StemLookup
from termspace.engine.runtime.memory import grown
from termspace.engine.scan.forms import Batch
from termspace.engine.scan.memo import Memo
from termspace.engine.scan.rows import Rows, needless_readings, without
from termspace.engine.strings import Strings
from termspace.support.arrays import Ids
from termspace.text.compounds import with_readings
from termspace.text.scanner import Recipe


class TwinScanner:
    """One thread's tables. The ids that it gives are numbers in `terms.table` and `words.table`."""

    def __init__(self, terms: Recipe, words: Recipe, lookup: StemLookup) -> None:
        self.terms, self.words = terms.new_scanner(None, lookup), words.new_scanner(None, lookup)
        #: The term of each word that it has read, or -1 if the analyzer removes it.
        self.term_of: Ids = np.zeros(0, np.int32)
        #: How many batches have had a form that was new.
        self.n_misses = 0
        self._form_terms, self._form_words = Memo(), Memo()

    @property
    def nbytes(self) -> int:
        return self.terms.nbytes + self.words.nbytes + self._form_words.table.nbytes

    def scan(self, batch: Batch) -> tuple[Rows, Rows]:
        """Each text's terms, and its words with their marks."""
        forms = self._forms(batch)
        terms = self._form_terms.expand(forms)
        if not self.terms.recipe.terms_stay_in_forms:
            terms = self.terms.terms_of(terms)
        return terms, self._form_words.expand(forms)

    def scan_words(self, batch: Batch) -> Rows:
        return self._form_words.expand(self._forms(batch))

    def terms_of(self, words: Ids) -> Strings:
        """The term of each word, or else ""."""
        terms, ids = self.terms.table.strings(), self.term_of[words]
        if not len(terms):
            return Strings.of([""] * len(ids))
        starts = terms.starts[ids]
        return Strings(terms.data, starts, np.where(ids < 0, starts, terms.ends[ids]))

    def _forms(self, batch: Batch) -> Rows:
        (forms, offsets), memo = self.words.recipe.forms(batch), self._form_words
        numbers = memo.table.intern(forms)
        if memo.learned < len(memo.table):
            self.n_misses += 1
            self._learn(memo.table.strings(memo.learned))
        return Rows(offsets, numbers)

    def _learn(self, forms: Strings) -> None:
        recipe = self.words.recipe
        lexed = recipe.lexer(recipe.normalize(forms))
        readings = recipe.readings(lexed) if recipe.readings else None
        if has_readings := readings is not None and len(readings.strings):
            lexed = with_readings(lexed, readings)
        terms = self.terms.apply_word_rules(
            lexed._replace(rows=Rows(lexed.rows.offsets, lexed.rows.ids.copy()))
        )
        words = self.words.apply_word_rules(lexed)
        self.term_of, is_word = grown(self.term_of, len(self.words.table)), words.ids >= 0
        self.term_of[words.ids[is_word]] = terms.ids[is_word]
        if has_readings:
            terms, words = (without(rows, needless_readings(rows.ids)) for rows in (terms, words))
        self._form_words.learn(words)
        if self.terms.recipe.terms_stay_in_forms:
            self._form_terms.learn(self.terms.terms_of(terms), marks=False)
        else:
            self._form_terms.learn(terms)
