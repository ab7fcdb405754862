"""Which texts repeat another?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from termspace.counts.counts import Counts
from termspace.engine.search.prefix_lists import term_sets
from termspace.engine.search.set_join import closest_matches, earlier_matches
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.explore.inputs import analyzer_for, ids_at
from termspace.support.checks import check_number
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Batches, Texts, batches
from termspace.text.tokens import Tokens

THRESHOLD = 0.8


def duplicates(
    texts: Texts | Tokens | Counts,
    others: Texts | Tokens | Counts | None = None,
    threshold: float = THRESHOLD,
    *,
    analyzer: Analyzer | str | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Find the texts that repeat an earlier one, or one of `others`, wholly or nearly.

    The similarity of two texts is the share of the longer one's distinct terms that the other has too:
    |a ∩ b| / max(|a|, |b|). Every term weighs the same, so it does not depend on the other texts. The search is
    exact. Identical texts match even if they have no term, such as "!!!". Blank texts match nothing.

    Parameters
    ----------
    texts : list, column, Corpus, Tokens or Counts
        They are taken in order. Each is a duplicate of the first kept text that is similar enough, or else is
        kept itself. So dropping the duplicates leaves no two similar texts.
    others : list, column, Corpus, Tokens or Counts, optional
        Match each text to the most similar of these instead, as to find test texts in a training set.
    threshold : float, default 0.8
        The least similarity, above 0 and up to 1.
    analyzer : Analyzer or str, optional
        What a term is, or a language code. By default every word and number is one. Character n-grams suit names.
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    pandas.DataFrame
        A row for each duplicate, in the texts' order: its `id`, the id of the text that it is a `duplicate_of`, and
        their `similarity`. An id is that of a Corpus, the label in a pandas index, or else the position.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.explore.duplicates(["Order 17 was sent today", "Thanks", "order 18 was sent today", "Thanks!"])
       id  duplicate_of  similarity
    0   2             0         0.8
    1   3             1         1.0
    >>> letters = ts.Analyzer(words=None, chars=(2, 3))
    >>> found = ts.explore.duplicates(["Jon Smith"], ["Ana Ruiz", "Smith, John"], 0.5, analyzer=letters)
    >>> found.duplicate_of.tolist()
    [1]
    """
    if not check_number("threshold", threshold, 0, 1):
        raise OptionError(Option("threshold"), " must be above 0, or every text would be a duplicate.")
    analyzer = analyzer_for(analyzer, texts, others)
    sides = [texts] if others is None else [texts, others]
    matrices = _in_common_columns([_count(side, analyzer, n_jobs) for side in sides])
    if others is None:
        found, first_other = earlier_matches(term_sets(matrices[0], n_jobs), float(threshold), n_jobs), 0
    else:
        sets, first_other = term_sets(vstack(matrices, format="csr"), n_jobs), matrices[0].shape[0]
        found = closest_matches(sets, first_other, float(threshold), n_jobs)
    rows = np.flatnonzero(found.rows >= 0)
    return pd.DataFrame(
        {
            "id": ids_at(texts, rows),
            "duplicate_of": ids_at(sides[-1], found.rows[rows] - first_other),
            "similarity": found.similarities[rows],
        }
    )


def _count(texts: Any, analyzer: Analyzer, n_jobs: int | None) -> tuple[Counts, list[str]]:
    """The counts, and the texts that have no term. Those of Tokens and Counts are no longer known."""
    if isinstance(texts, Counts):
        if texts.analyzer != analyzer:
            raise ValueError(f"These Counts were made by {texts.analyzer!r}, and not by {analyzer!r}.")
        texts.batches()  # Refuses a matrix that was changed.
        return texts, []
    if isinstance(texts, Tokens):
        return analyzer.count(texts, n_jobs=n_jobs), []
    read: list[Strings] = []

    def reading() -> Iterator[Strings]:
        for batch in batches(texts):
            read.append(batch)
            yield batch

    counts = analyzer.count(Batches(reading()), n_jobs=n_jobs)
    is_empty = np.split(
        np.diff(counts.matrix.indptr) == 0, np.cumsum([len(batch) for batch in read], dtype=int)
    )
    return counts, [
        " ".join(text.split())
        for batch, empty in zip(read, is_empty, strict=False)
        for text in batch[np.flatnonzero(empty)].to_list()
    ]


def _in_common_columns(sides: list[tuple[Counts, list[str]]]) -> list[csr_array]:
    """Each side's matrix. A text that has no term, and is not blank, gets a column that only its copies share."""
    terms, termless = StringTable(), dict[str, int]()
    columns = [terms.intern(counts.totals.terms) if len(sides) > 1 else None for counts, _ in sides]
    n_terms = len(terms) if len(sides) > 1 else len(sides[0][0].totals)
    own = [
        [termless.setdefault(text, n_terms + len(termless)) for text in texts if text] for _, texts in sides
    ]
    matrices = []
    for (counts, texts), renumbered, added in zip(sides, columns, own, strict=True):
        offsets, indices = counts.matrix.indptr, counts.matrix.indices
        indices = indices if renumbered is None else renumbered[indices]
        if added:
            sizes = np.diff(offsets)
            rows = np.flatnonzero(sizes == 0)[list(map(bool, texts))]
            sizes[rows] = 1
            indices, offsets = np.insert(indices, offsets[rows], added), offsets_of(sizes)
        shape = len(counts), n_terms + len(termless)
        matrices.append(csr_array((np.ones(len(indices), np.bool_), indices, offsets), shape))
    return matrices
