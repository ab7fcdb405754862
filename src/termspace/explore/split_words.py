"""Where does each word stand in its text?"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.characters import character_starts
from termspace.engine.strings.table import StringTable
from termspace.explore.inputs import analyzer_for
from termspace.explore.words import read_words
from termspace.files.texts import text_batches
from termspace.support.arrays import Flags, Ids, Int64s, Offsets
from termspace.support.checks import check_words
from termspace.text.alignment import locate
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts
from termspace.text.quoting import byte_spans
from termspace.text.tokens import Tokens
from termspace.text.wording import as_written


@dataclass(frozen=True)
class SplitTexts:
    """Texts as pieces, each a gap and then a word. A text's last piece has an empty word. `split_words` makes it.

    Attributes
    ----------
    offsets : ndarray
        Text i is the pieces from `offsets[i]` up to `offsets[i + 1]`.
    gap_ids, spelling_ids : ndarray
        Each piece's place in `gaps` and in `spellings`.
    gaps, spellings : list of str
        What stands between words, and the words, exactly as in the texts. The commonest come first.
    joins : ndarray of bool
        For each of `gaps`, whether a phrase goes on across it.
    form_ids : ndarray
        Each spelling's place in `forms`, or -1 for the empty one.
    forms : list of str
        The words after their case and variant letters are folded.
    word_ids : ndarray
        Each form's place in `words`. Forms with one stem or lemma share it, if the analyzer joins them.
    words : list of str
        The words as `top_terms` names them.
    terms : dict
        The places in `words` of each term that was asked for. A word that no text has is -1.
    """

    offsets: Offsets
    gap_ids: Ids
    spelling_ids: Ids
    gaps: list[str]
    spellings: list[str]
    joins: Flags
    form_ids: Ids
    forms: list[str]
    word_ids: Ids
    words: list[str]
    terms: dict[str, list[int]]


def split_words(
    texts: Texts,
    terms: Iterable[str] = (),
    *,
    analyzer: Analyzer | str | None = None,
    n_jobs: int | None = None,
) -> SplitTexts:
    """Cut texts into the words that `top_terms` counts and what stands between them, losing nothing.

    With it, a program that has no analyzer, such as a web page, can count and highlight the same terms.

    Parameters
    ----------
    texts : list, column or Corpus
        If the analyzer reads HTML, the pieces are those of the visible text.
    terms : list of str, optional
        Words or phrases to look up, as `top_terms` would.
    analyzer : Analyzer or str, optional
        What a word is, or a language code. By default every word and number is one.
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    SplitTexts

    Examples
    --------
    >>> import termspace as ts
    >>> split = ts.explore.split_words(["Late, LATE delivery!"])
    >>> [(split.gaps[a], split.spellings[b]) for a, b in zip(split.gap_ids, split.spelling_ids)]
    [('', 'Late'), (', ', 'LATE'), (' ', 'delivery'), ('!', '')]
    >>> split.joins[split.gap_ids].tolist(), split.words
    ([False, False, True, False], ['delivery', 'late'])
    """
    asked, analyzer = check_words("terms", terms), analyzer_for(analyzer, texts)
    listed = [text for batch in text_batches(texts, analyzer.html) for text in batch]
    analyzer = analyzer.replace(html=False)
    tokens = as_written(analyzer).tokens(listed, n_jobs=n_jobs)
    words = read_words(tokens, analyzer, n_jobs)
    places = np.flatnonzero(words.written >= 0)
    firsts = np.searchsorted(places, words.offsets)
    whole, spans = _spans(tokens, listed, firsts, n_jobs)

    # The edges of all words in one rising line, with an empty word at the end of each text.
    edges = np.insert(spans, firsts[1:], whole.ends[:, None], axis=0).ravel()
    edges = np.maximum.accumulate(np.append(0, edges))
    forms = np.insert(words.written[places], firsts[1:], -1)
    joins = np.insert(words.written[places - 1] >= 0, firsts[1:], False)
    gap_ids, gaps, gap_joins = _distinct(Strings(whole.data, edges[:-1:2].copy(), edges[1::2].copy()), joins)
    spelling_ids, spellings, forms = _distinct(
        Strings(whole.data, edges[1::2].copy(), edges[2::2].copy()), forms + 1
    )
    return SplitTexts(
        firsts + np.arange(len(firsts)), gap_ids, spelling_ids, gaps, spellings, gap_joins > 0, forms - 1,
        words.forms.to_list(), words.word_of_form, words.names.to_list(),
        dict(zip(asked, words.numbers_of(asked) if asked else [], strict=True)),
    )  # fmt: skip


def _spans(tokens: Tokens, texts: list[str], firsts: Offsets, n_jobs: int | None) -> tuple[Strings, Int64s]:
    """The texts end to end, and the bytes of each word that has a position of its own."""
    ids, originals = tokens.ids, tokens.require_originals()
    spans = byte_spans(tokens, np.flatnonzero((ids >= 0) & (np.roll(ids, 1) != Tokens.ALSO)), n_jobs)
    if not (tokens.analyzer.segment or tokens.analyzer.tokenizer):
        return originals.texts(), spans
    # The scanner met these texts only after they were rewritten.
    written, whole = Strings(originals.data, *spans.T.copy()).to_list(), Strings.of(texts).compact()
    starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
    found = [
        locate(written[first:last], text) + start
        for text, start, (first, last) in zip(texts, starts, pairwise(firsts.tolist()), strict=False)
    ]
    return whole, character_starts(whole)[0][np.concatenate([spans[:0], *found])]


def _distinct(strings: Strings, values: Ids | Flags) -> tuple[Ids, list[str], Ids]:
    """Number the pairs of a string and a value, from the commonest. Also each number's string and value."""
    table = StringTable()
    numbers, keys = pd.factorize(table.intern(strings).astype(np.int64) << 32 | values)
    order = np.argsort(-np.bincount(numbers), kind="stable")
    keys = keys[order]
    ranks: Ids = np.argsort(order).astype(np.int32)[numbers]
    return ranks, table.strings()[keys >> 32].to_list(), (keys & 0xFFFFFFFF).astype(np.int32)
