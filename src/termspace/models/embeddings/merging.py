"""The words of texts that were read in parts, under one numbering."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from termspace.counts.lexicon import Lexicon
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Ids, Offsets
from termspace.support.parts import Parts
from termspace.text.analyzer import Analyzer


class WordBatch(NamedTuple):
    """What training needs of `Tokens`."""

    ids: Ids
    offsets: Offsets
    strings: Strings
    lexicon: Lexicon


def merged_batches(texts: Parts[Any], analyzer: Analyzer) -> Iterator[WordBatch]:
    """As `Analyzer.token_batches` of all the texts, though the words may have other numbers."""
    n_jobs = texts.n_jobs

    def read(part: Any) -> tuple[list[tuple[Ids, Offsets]], Strings, Lexicon]:
        batches, words, stems = [], Strings.of([]), Lexicon()
        for batch in analyzer.token_batches(part, n_jobs=n_jobs):
            batches.append((batch.ids, batch.offsets))
            words, stems = batch.strings, batch.lexicon
        return batches, words, stems

    table, lexicon = StringTable(), Lexicon()
    for batches, words, stems in texts.map(read).collect(lambda part: part):
        numbers = np.append(table.intern(words), np.int32(-1))  # The last is for marks, which are negative.
        strings, lexicon = table.strings(), lexicon.merge(stems)
        for ids, offsets in batches:
            yield WordBatch(numbers[np.maximum(ids, -1)], offsets, strings, lexicon)
