"""Which words go together?"""

from itertools import islice

import numpy as np
import pandas as pd

from termspace.explore.index_terms import TermIndex, index_terms
from termspace.explore.term_table import FoundTerms
from termspace.support.checks import check_whole
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts
from termspace.text.tokens import Tokens

#: Among so many texts, a phrase that only one of them repeats is its refrain, and says nothing of the rest.
_MANY_TEXTS = 100


def collocations(
    texts: Texts | Tokens | TermIndex,
    n: int | None = 50,
    *,
    analyzer: Analyzer | str | None = None,
    words: tuple[int, int] = (2, 4),
    min_count: int | None = None,
    function_words: bool = False,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """List the phrases whose words come together far more often than by chance.

    A phrase is cut in two in every way, and its score is the smallest G² (Dunning, 1993) of the left part being
    followed by the right. Function words may stand inside, and a negation or a word of degree may come first. No
    phrase crosses punctuation. Copies of a text add no score. A phrase that is mostly a piece of another is left out.
    From 100 texts, so is one that a single text holds.

    Parameters
    ----------
    texts : list, column, Corpus, Tokens or TermIndex
    n : int or None, default 50
        How many phrases. None is all.
    analyzer : Analyzer or str, optional
        What a word is, or a language code. By default words are counted as they were written, in lower case,
        without URLs, mentions and numbers.
    words : (int, int), default (2, 4)
        The fewest and the most words in a phrase.
    min_count : int, optional
        The fewest occurrences. By default 2, rising to 5 in a corpus of 2.5 million words.
    function_words : bool, default False
        Let a phrase start and end with any word, as "of the" does.
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    pandas.DataFrame
        Each `phrase`, its `count`, the number of `texts` that hold it, and its `score`, the highest first. If the
        analyzer joins forms, a phrase is shown in its commonest wording, and `forms` lists all that were counted.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["Good value for money", "Not worth it. No value for money!", "Slow, and not worth the wait"]
    >>> ts.explore.collocations(texts, analyzer="en").round(1)
                phrase  count  texts  score
    0        not worth      2      2   12.3
    1  value for money      2      2   12.3
    """
    n = None if n is None else check_whole("n", n)
    least = None if min_count is None else check_whole("min_count", min_count, least=2)
    if (Analyzer(words=words).words or (0,))[0] < 2:
        raise OptionError("A phrase has two words or more, so ", Option("words", words), " will not do.")
    table = index_terms(texts, analyzer=analyzer, n_jobs=n_jobs)._table(
        words, words, function_words, least=least
    )
    if not isinstance(table, FoundTerms):
        raise TypeError(
            "Phrases need the order of the words, which Counts, character n-grams and recipes lose."
        )
    scores = table.scores()
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
    if len(table.is_blank) >= _MANY_TEXTS:
        order = order[np.diff(table.columns(order).indptr) > 1]
    chosen = np.fromiter(islice(table.distinct(map(int, order)), n), np.int64)
    matrix = table.columns(chosen)
    return pd.DataFrame(
        {
            "phrase": pd.Series(table.names(chosen), dtype=str),
            "count": matrix.sum(axis=0, dtype=np.int64),
            "texts": np.diff(matrix.indptr).astype(np.int64),
            "score": scores[chosen],
        }
        | table.forms_column(chosen)
    )
