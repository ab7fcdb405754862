"""The words and phrases of a report: real ones, with their forms counted together."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import regex
from scipy.sparse import csr_array, hstack

from termspace.counts.counts import Counts
from termspace.counts.totals import Totals
from termspace.engine.strings import Strings, offsets_of
from termspace.models.sparse.bag_of_words import BagOfWords
from termspace.report.phrases import find_phrases
from termspace.report.source import ReportTexts
from termspace.support.arrays import Int64s
from termspace.support.errors import Option, OptionError
from termspace.support.ranking import heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import DEBRIS, function_word_terms
from termspace.text.languages.scripts import UNSPACED
from termspace.text.wording import as_written, roots_of

#: Phrases are looked for in so many texts or characters, and then counted in all.
PHRASE_SAMPLE = 50_000, 3_000_000
_PHRASE_READING = 200_000  # Characters of each text.
_SHORT_ANSWER = 30
_OWN_OPTIONS: dict[str, Any] = {
    "urls": "drop",
    "mentions": "drop",
    "numbers": "drop",
    "words": (1, 4),
    "stop_words": True,
}
_NO_WORD = regex.compile(r"(?:[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}]|[\d_]+|\p{Hiragana}+)$|.{60}")
_CHARACTERS = regex.compile(f"[{UNSPACED}]")
#: Terms are joined by a space even where nobody writes one.
_FALSE_SPACE = regex.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])|(?<=') ")
_MOST_WORDS = 200_000
#: A phrase is left out if one above it has a word in common with it, and this share of its texts.
_SAME_TEXTS = 0.7


@dataclass(frozen=True)
class TermMatrix:
    """Everywhere else, a term is a column of `matrix`: the words in code point order, then the phrases."""

    matrix: csr_array
    #: Each term's spellings. The first is its name.
    forms: list[list[str]]
    n_words: int
    #: The analyzer whose stems or lemmas group the forms.
    analyzer: Analyzer

    @cached_property
    def _by_term(self) -> Any:
        return self.matrix.tocsc()

    @cached_property
    def df(self) -> Int64s:
        return np.asarray(np.diff(self._by_term.indptr), np.int64)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {forms[0]: term for term, forms in enumerate(self.forms[: self.n_words])}

    def rows_with(self, term: int) -> Int64s:
        start, stop = self._by_term.indptr[term : term + 2]
        return np.asarray(self._by_term.indices[start:stop], np.int64)

    def words_in(self, rows: Int64s | None = None, *, damped: bool = False) -> Counts:
        """The words of some rows, or of all, as models take them. A `damped` count is 1 + log₂ of the true one."""
        matrix = (self.matrix if rows is None else self.matrix[rows])[:, : self.n_words]
        if damped:
            matrix.data = 1 + np.log2(matrix.data).astype(np.int32)
        df = np.bincount(matrix.indices, minlength=self.n_words)
        names = Strings.of(list(self.columns))
        totals = Totals(
            names, matrix.shape[0], df, matrix.sum(axis=0, dtype=np.int64), np.ones(len(df), np.int8)
        )
        return Counts(self.analyzer, totals.take(df > 0), matrix[:, np.flatnonzero(df)])

    def top_words(self, n: int) -> list[int]:
        """By the number of texts, and then of occurrences, which is all that tells words apart in books."""
        order = np.lexsort((-self.matrix.sum(axis=0)[: self.n_words], -self.df[: self.n_words]))
        return [int(term) for term in order[:n]]

    def top_phrases(self, n: int) -> list[int]:
        """The commonest phrases, less those that overlap a commoner one, as the parts of a slogan do."""
        chosen: list[int] = []
        for term in (self.n_words + np.argsort(-self.df[self.n_words :], kind="stable")).tolist():
            if len(chosen) < n and not any(self._overlaps(term, other) for other in chosen):
                chosen.append(term)
        return chosen

    def _overlaps(self, term: int, other: int) -> bool:
        one, two = (
            name.split() if " " in name else name for name in (self.forms[term][0], self.forms[other][0])
        )
        return not set(one).isdisjoint(two) and bool(
            np.isin(self.rows_with(term), self.rows_with(other)).mean() >= _SAME_TEXTS
        )


def report_analyzer(lang: str | None, options: dict[str, Any]) -> Analyzer:
    """The user's options over the report's own. Forms are joined by lemma, or else by stem."""
    options = _OWN_OPTIONS | options
    if options.get("chars") or options.get("recipe") or not options["words"]:
        name = next((name for name in ("chars", "recipe") if options.get(name)), "words")
        raise OptionError("A report shows words and phrases. Leave out ", Option(name, options[name]), ".")
    # Function words are identified after counting, when the texts have shown which languages they are in.
    hidden = options.pop("stop_words")
    analyzer = Analyzer(lang, **options, stop_words=False if hidden is True else hidden)
    for reduce in () if "reduce" in options or lang is None else ("lemma", "stem"):
        with suppress(ValueError):  # It does not cover this language.
            return analyzer.replace(reduce=reduce)
    return analyzer


def count_terms(
    source: ReportTexts, analyzer: Analyzer, *, hide_function_words: bool, n_jobs: int | None
) -> TermMatrix:
    assert analyzer.words
    joining = analyzer.replace(words=(1, 1), html=False)
    plain = as_written(joining)
    written = plain.count(source.texts, n_jobs=n_jobs)
    function_words = set(analyzer.stop_list)
    if hide_function_words and len(written.totals):
        function_words.update(
            written.totals.terms[function_word_terms(plain, written.totals)].to_list(), DEBRIS
        )
    top = heaviest(written.totals.counts, _MOST_WORDS)
    spelled = {
        form: column
        for form, column in zip(written.totals.terms[top].to_list(), top.tolist(), strict=True)
        if not _NO_WORD.match(form) and (plain.segment or not _CHARACTERS.match(form))
    }
    if not function_words.issuperset(spelled):  # Answers such as "yes" and "no" may have no other words.
        spelled = {form: column for form, column in spelled.items() if form not in function_words}
    roots = roots_of(list(spelled), joining)
    # A word is named by its commonest form, or by its dictionary form if that is at least a third as common.
    counts = written.totals.counts.tolist()
    ranked = sorted(roots, key=lambda form: -counts[spelled[form]] * (3 if roots[form] == form else 1))
    words, forms = _joined(written.matrix, spelled, {form: roots[form] for form in ranked})

    # A long text that is repeated was copied, and counts once. A short one is what many people say.
    rows = source.sample(*PHRASE_SAMPLE)
    rows = np.union1d(source.distinct(rows), rows[source.lengths[rows] <= _SHORT_ANSWER])
    sample = [text[:_PHRASE_READING] for text in source.take(rows)]
    runs = find_phrases(sample, plain, function_words, analyzer.words[1], n_jobs)
    forms += [[word] for word in runs.words]
    n_words = len(forms)
    if found := runs.words + runs.phrases:
        counter = BagOfWords(runs.analyzer, vocabulary=found, n_jobs=n_jobs).fit(found)
        counted = counter.transform(source.texts)
        phrases, spellings = _joined(
            counted,
            {phrase: column for column, phrase in enumerate(runs.phrases, len(runs.words))},
            {phrase: " ".join(roots.get(word, word) for word in phrase.split()) for phrase in runs.phrases},
        )
        words = hstack([words, counted[:, : len(runs.words)], phrases], format="csr")
        forms += [[_FALSE_SPACE.sub("", phrase) for phrase in group] for group in spellings]
    order = [*sorted(range(n_words), key=forms.__getitem__), *range(n_words, len(forms))]
    return TermMatrix(words[:, order], [forms[term] for term in order], n_words, joining)


def _joined(
    matrix: csr_array, columns: dict[str, int], roots: dict[str, str]
) -> tuple[csr_array, list[list[str]]]:
    """Add up the columns of the forms that have one root, and list those forms."""
    groups: dict[str, list[str]] = {}
    for form, root in roots.items():
        groups.setdefault(root, []).append(form)
    adding = csr_array(
        (
            np.ones(len(roots), np.int32),
            np.array([columns[form] for group in groups.values() for form in group], np.int32),
            offsets_of(np.array(list(map(len, groups.values())), np.int64)),
        ),
        (len(groups), matrix.shape[1]),
    )
    return matrix @ adding.T, list(groups.values())
