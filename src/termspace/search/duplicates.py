"""The texts that repeat another: the one definition behind `explore.duplicates` and `Index.duplicates`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from termspace.counts.counts import Counts
from termspace.engine.search.prefix_lists import term_sets
from termspace.engine.search.set_join import closest_matches, earlier_matches
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Array, Int64s
from termspace.support.checks import check_number
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Batches, Texts, batches
from termspace.text.tokens import Tokens

THRESHOLD = 0.8


class Duplicates(NamedTuple):
    """The rows that repeat another, in order; the row that each repeats; and their similarity."""

    rows: Int64s
    originals: Array
    similarities: Array


def find_duplicates(
    texts: Texts | Tokens | Counts,
    others: Texts | Tokens | Counts | None,
    threshold: float,
    analyzer: Analyzer,
    n_jobs: int | None,
) -> Duplicates:
    if not check_number("threshold", threshold, 0, 1):
        raise OptionError(Option("threshold"), " must be above 0, or every text would be a duplicate.")
    sides = [texts] if others is None else [texts, others]
    matrices = _in_common_columns([_count(side, analyzer, n_jobs) for side in sides])
    if others is None:
        found, first_other = earlier_matches(term_sets(matrices[0], n_jobs), float(threshold), n_jobs), 0
    else:
        sets, first_other = term_sets(vstack(matrices, format="csr"), n_jobs), matrices[0].shape[0]
        found = closest_matches(sets, first_other, float(threshold), n_jobs)
    rows = np.flatnonzero(found.rows >= 0)
    return Duplicates(rows, found.rows[rows] - first_other, found.similarities[rows])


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
