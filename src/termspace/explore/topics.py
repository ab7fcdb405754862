"""What are the texts about?"""

from typing import Any, Literal

import numpy as np

from termspace.cluster.clusters import Clusters
from termspace.cluster.inputs import rows_of
from termspace.counts.counts import Counts
from termspace.explore.inputs import analyzer_for
from termspace.models.base.reading import TermCounter
from termspace.models.topics.lda import LDA, in_real_words
from termspace.models.topics.themes import in_memory
from termspace.support.checks import check_choice
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import function_word_terms
from termspace.text.inputs import Texts
from termspace.text.tokens import Tokens

#: LDA is used from this median number of words besides function words, where one topic covers about half a text.
LONG_TEXT = 100
_MEASURED_TEXTS = 500


def topics(
    texts: Texts | Tokens | Counts,
    n_topics: int | None = None,
    *,
    analyzer: Analyzer | str | None = None,
    method: Literal["auto", "clusters", "lda"] = "auto",
    random_state: int | None = 0,
    n_jobs: int | None = None,
    **pruning: Any,
) -> Clusters | LDA:
    """Find the themes of some texts, with the model that suits their length.

    Parameters
    ----------
    texts : list, column, Corpus, Tokens or Counts
    n_topics : int, optional
        How many themes. By default the model chooses.
    analyzer : Analyzer or str, optional
        What a term is, or a language code. By default, `Clusters.default_analyzer` of the texts' language.
    method : {"auto", "clusters", "lda"}, default "auto"
        "auto" takes `LDA` if the median text has 100 words or more besides function words, and else `Clusters`.
    random_state : int or None, default 0
        The seed.
    n_jobs : int, optional
        The number of threads. By default, all cores.
    **pruning
        `min_df`, `max_df`, `max_features` or `vocabulary`, for the model.

    Returns
    -------
    Clusters or LDA
        Fitted. Both have `describe`, `predict`, `names_`, `rename`, `merge` and `save`.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["late delivery", "the delivery was late again", "slow delivery", "high prices", "prices too high"]
    >>> ts.explore.topics(texts, 2, analyzer="en").describe(texts)[["name", "size"]]
                       name  size
    0  delivery, late, slow     3
    1          high, prices     2
    """
    check_choice("method", method, ("auto", "clusters", "lda"))
    texts = in_memory(texts)
    analyzer = (
        Clusters(analyzer).analyzer_for(texts) if isinstance(texts, list) else analyzer_for(analyzer, texts)
    )
    options: dict[str, Any] = {"random_state": random_state, "n_jobs": n_jobs} | pruning
    if method == "lda" or (method == "auto" and _suits_lda(texts, analyzer, n_jobs)):
        return in_real_words(LDA(analyzer, n_topics=n_topics, **options).fit(texts), texts)
    try:
        return Clusters(analyzer, n_clusters=n_topics, **options).fit(texts)
    except OptionError as error:
        pieces = [
            Option("n_topics", *piece[1:])
            if isinstance(piece, Option) and piece.name == "n_clusters"
            else piece
            for piece in error.args
        ]
        raise type(error)(*pieces) from None


def _suits_lda(texts: Any, analyzer: Analyzer, n_jobs: int | None) -> bool:
    if not analyzer.words or analyzer.words[0] > 1 or analyzer.recipe:  # Clusters need single words.
        return True
    some = rows_of(texts, np.arange(0, len(texts), 1 + len(texts) // _MEASURED_TEXTS))
    counts = TermCounter(analyzer, n_jobs).counts(some)
    if not len(counts.totals):
        return False
    # Without spaces there are no words to count, and the pairs of characters stand for them.
    kinds = counts.totals.kinds
    is_word = (kinds > 0) & (kinds <= 1 + (analyzer.words[1] == 1))
    lengths = counts.matrix @ (is_word & ~function_word_terms(analyzer, counts.totals))
    return bool(lengths.any() and np.median(lengths[lengths > 0]) >= LONG_TEXT)
