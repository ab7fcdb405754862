"""What every question makes of its `texts` and `analyzer`."""

from itertools import chain, islice
from typing import Any

import pandas as pd

from termspace.counts.counts import Counts
from termspace.files import Corpus
from termspace.support.arrays import Int64s
from termspace.support.errors import Option, OptionTypeError
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Batches, Texts, batches
from termspace.text.languages.detect import languages_in
from termspace.text.tokens import Tokens


def analyzer_for(analyzer: Analyzer | str | None, *inputs: Any, **defaults: Any) -> Analyzer:
    """The given analyzer, else the one that made any Tokens or Counts, else one with the question's `defaults`."""
    if isinstance(analyzer, Analyzer):
        return analyzer
    if not (analyzer is None or isinstance(analyzer, str)):
        raise OptionTypeError(
            Option("analyzer"), f" must be an Analyzer, a language code or None; got {analyzer!r:.60}."
        )
    for texts in inputs:
        if isinstance(texts, Tokens | Counts):
            made_by: Analyzer = texts.analyzer
            return made_by if analyzer is None else made_by.replace(lang=analyzer)
    return Analyzer(analyzer, **defaults)


def ids_at(texts: Any, rows: Int64s) -> Any:
    """The `id` column for some rows: a Corpus's ids, a pandas index, or else the positions."""
    if isinstance(texts, pd.Series | pd.DataFrame):
        return texts.index.to_flat_index().array.take(rows)
    if isinstance(texts, Corpus) and (ids := texts.ids) is not None:
        chosen = [ids[row] for row in rows.tolist()]
        # As objects, whole numbers beside a missing id do not become floats.
        return pd.Series(chosen, dtype=object if None in chosen else None)
    return rows


def with_language(texts: Texts) -> tuple[Batches, str | None]:
    """The same texts, and the language of the first ones if it is just one. It tells where "l'eau" splits."""
    unread = batches(texts)
    first = list(islice(unread, 1))
    languages = languages_in(Analyzer().count(Batches(first), n_jobs=1).totals, None)
    return Batches(chain(first, unread)), languages[0] if len(languages) == 1 else None
