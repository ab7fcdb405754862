"""Where is a word used, and what stands around it?"""

from typing import Any

import numpy as np
import pandas as pd

from termspace.counts.counts import Counts
from termspace.engine.scan.matches import keep_longest
from termspace.engine.scan.rows import Rows
from termspace.explore.inputs import analyzer_for, ids_at, with_language
from termspace.support.checks import check_whole, check_words
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts
from termspace.text.matching import Matcher
from termspace.text.quoting import locate, on_one_line, surroundings
from termspace.text.tokens import Tokens


def concordance(
    texts: Texts | Tokens,
    query: str | list[str],
    window: int = 6,
    *,
    analyzer: Analyzer | str | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Find each use of a word, a phrase or a wildcard, as it was written and with the words around it.

    Parameters
    ----------
    texts : list, column, Corpus or Tokens
        To ask many times, pass `analyzer.tokens(texts)`, which reads them once.
    query : str or list of str
        A word, a phrase, or either with a `*` for any letters, as in a `Dictionary`. A list finds any of them.
        Of matches that overlap, the first and longest is shown.
    window : int, default 6
        The number of words on each side. In a script without spaces, two characters count as a word.
    analyzer : Analyzer or str, optional
        What a word is, or a language code. By default only case is ignored, and the language is detected, so
        that "eau" finds "l'eau". With stems, "run" finds "running".
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    pandas.DataFrame
        A row for each match, in order: the `id` of its text, and `left`, `match` and `right`, each on one line.
        An id is that of a Corpus, the label in a pandas index, or else the position.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["The soup was COLD again.", "Kind staff", "Colder than last time"]
    >>> ts.explore.concordance(texts, "cold*", window=2)
       id      left   match      right
    0   0  soup was    COLD     again.
    1   2            Colder  than last
    """
    window = min(check_whole("window", window, least=0), 2**40)
    queries = [query] if isinstance(query, str) else check_words("query", query)
    source: Any = texts
    if analyzer is None and not isinstance(texts, Tokens | Counts):
        source, analyzer = with_language(texts)
    matcher = Matcher(queries, analyzer_for(analyzer, texts))
    if matcher.wordless or not queries:
        raise OptionError(
            Option("query", queries[matcher.wordless[0]] if queries else query),
            " has no word to look for. The analyzer drops punctuation, and any other kind that it is told to.",
        )
    tokens = matcher.read(source, n_jobs)
    found = matcher.find(tokens, n_jobs)
    one_group = Rows(np.arange(len(matcher.entries_at) + 1), np.zeros(len(matcher.entries_at), np.int32))
    firsts, lasts, _ = found[keep_longest(tokens.ids, found, one_group, 1)[0]].T
    rows, matches = tokens.texts_at(firsts), locate(tokens, firsts, lasts, n_jobs)
    left, right = surroundings(matches, tokens.require_originals()[rows].texts(), window)
    parts = {"left": left, "match": matches, "right": right}
    columns = {name: pd.Series(on_one_line(part).to_list(), dtype=str) for name, part in parts.items()}
    return pd.DataFrame({"id": ids_at(texts, rows)} | columns)
