"""A dense layer from what a sentence encoder makes of a language's common words."""

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.sparse.vectors import unit_rows
from termspace.models.dense.keywords import varied, words_and_emoji
from termspace.models.dense.layer import Layer
from termspace.models.pretrained.frequencies import (
    WORDS_A_TEXT,
    common_words,
    expected_totals,
    word_analyzer,
    written_forms,
)
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Array, Doubles, Floats
from termspace.support.extras import require
from termspace.text.analyzer import Analyzer

_AXES = 256
_KEYWORDS, _CANDIDATES = 2048, 12_000
#: wordfreq holds these languages without their vowel points.
_POINTED = ("ar", "fa", "he", "ur")
# These were chosen on the training split of the Spanish STS benchmark.
_WHITENING, _LENGTH_POWER = 0.4, 0.4
#: A mean of vectors is shorter than they are, so those of character n-grams are scaled up by this.
_GRAM_GAIN = 3
#: A known word's own vector cancels this much of its n-grams'. The rest keeps it near its inflections.
_CANCELLED = 0.85


def distil(lang: str, n_words: int, encoder: str, revision: str | None) -> Layer:
    words, shares = common_words(lang, n_words)
    meanings = _whitened(encode(words, encoder, revision), np.sqrt(shares))
    analyzer = word_analyzer(lang, grams=(4, 4)).replace(strip_accents=lang in _POINTED)
    forms, origins = written_forms(lang, words)
    counts = analyzer.count(forms)
    totals = expected_totals(counts.totals, shares[origins] @ counts.matrix)
    idf = -np.log(-np.expm1(-WORDS_A_TEXT * shares))
    weights = idf * np.linalg.norm(meanings, axis=1) ** _LENGTH_POWER
    targets = (unit_rows(meanings) * weights.astype(np.float32)[:, None])[origins]
    terms = _term_vectors(counts.matrix.astype(np.float32), totals.kinds, targets)
    names, dimensions = _keywords(words[:_CANDIDATES], meanings, shares[:_CANDIDATES], analyzer)
    counter = TfIdf(analyzer, idf=None).frozen_with(totals)  # The idf is in the vectors.
    return Layer(counter, names, terms, np.zeros(len(names), np.float32), dimensions)


def encode(words: list[str], encoder: str, revision: str | None) -> Floats:
    library = require("sentence_transformers", extra="pretrained", needed_for="Building a pretrained model")
    model = library.SentenceTransformer(encoder, revision=revision)
    return np.asarray(model.encode(words, batch_size=256, show_progress_bar=True), np.float32)


def _whitened(vectors: Floats, weights: Doubles) -> Floats:
    """Centred, along their main axes, with the strongest axes damped."""
    column = (weights / weights.sum()).astype(np.float32)[:, None]
    centred = vectors - column.T @ vectors
    variances, axes = np.linalg.eigh((centred * column).T @ centred)
    kept = np.flatnonzero(variances > 1e-5 * variances[-1])[-min(_AXES, len(vectors) // 4) :]
    return np.asarray(centred @ (axes[:, kept] * variances[kept] ** -_WHITENING))


def _term_vectors(words: csr_array, kinds: Array, targets: Floats) -> Floats:
    """Vectors whose sum over a word's terms is near its target, and says something of an unseen word too."""
    holders = words.T.tocsr()
    terms = sparse_times_dense(holders, targets / words.sum(axis=1).clip(1)[:, None])
    terms *= _GRAM_GAIN / holders.sum(axis=1)[:, None]
    for size in (1, 2):  # A word of two Chinese characters has a term too, after each of its characters.
        whole = words @ np.column_stack([kinds == size, kinds > size]).astype(np.float32)
        rows = np.flatnonzero((whole == (1, 0)).all(axis=1))
        columns = words[rows] @ np.where(kinds == size, np.arange(len(kinds)), 0)
        columns, commonest = np.unique(columns.astype(np.int64), return_index=True)
        rows = rows[commonest]
        terms[columns] += targets[rows] - _CANCELLED * sparse_times_dense(words[rows], terms)
    return terms


def _keywords(
    words: list[str], meanings: Floats, shares: Doubles, analyzer: Analyzer
) -> tuple[list[str], Floats]:
    """Common words of distinct meanings, and axes × keywords."""
    is_word, is_emoji = words_and_emoji(words, analyzer)
    if analyzer.lang != "en":  # Every language's list holds some English, which would make confusing names.
        english = dict(zip(*common_words("en", _CANDIDATES), strict=True))
        is_word &= shares > [english.get(word, 0) for word in words]
    usable = np.flatnonzero(is_word | is_emoji)
    directions = unit_rows(meanings[usable])
    merit = np.linalg.norm(meanings[usable], axis=1) * shares[usable] ** 0.1
    chosen = sorted(varied(directions, merit, _KEYWORDS), key=lambda place: words[usable[place]])
    # The nearest directions that leave the cosines between texts as they are along the axes.
    left, _, right = np.linalg.svd(directions[chosen].T, full_matrices=False)
    return [words[word] for word in usable[chosen]], left @ right
