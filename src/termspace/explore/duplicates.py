"""Which texts repeat another?"""

import pandas as pd

from termspace.counts.counts import Counts
from termspace.explore.inputs import analyzer_for, ids_at
from termspace.search.duplicates import THRESHOLD, find_duplicates
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts
from termspace.text.tokens import Tokens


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
    found = find_duplicates(texts, others, threshold, analyzer_for(analyzer, texts, others), n_jobs)
    return pd.DataFrame(
        {
            "id": ids_at(texts, found.rows),
            "duplicate_of": ids_at(texts if others is None else others, found.originals),
            "similarity": found.similarities,
        }
    )
