"""Counting the categories of a codebook."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.totals import Totals
from termspace.engine.runtime.threads import thread_count
from termspace.engine.scan.matches import keep_longest
from termspace.engine.scan.rows import Rows
from termspace.engine.sparse.counting import Block, RowCounter, assemble
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.models.base.model import Model
from termspace.models.base.reading import Input
from termspace.models.base.state import State
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.sparse.codebooks import Codebook, read_codebook
from termspace.support.arrays import Int64s
from termspace.support.sharing import cached_property
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts
from termspace.text.matching import Matcher
from termspace.text.normalizing import normalizer
from termspace.text.quoting import locate, on_one_line
from termspace.text.tokens import Tokens

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Categories(State):
    """A codebook, and the analyzer that reads it."""

    categories: list[str]
    entries: list[list[str]]

    @classmethod
    def of(cls, codebook: Codebook, analyzer: Analyzer) -> Self:
        matcher = Matcher(list(chain(*codebook.values())), analyzer)
        vocabulary = Vocabulary(analyzer, Totals.unseen(Strings.of(matcher.terms)))
        state = cls(vocabulary, list(codebook), list(codebook.values()))
        vars(state)["matcher"] = matcher
        return state

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        state = super().from_tree(tree)
        lists = [state.categories, *state.entries]
        if len(state.categories) != len(state.entries) or not all(
            isinstance(some, list) and all(isinstance(item, str) for item in some) for some in lists
        ):
            raise ValueError("its categories and their entries do not fit each other")
        return state

    @property
    def width(self) -> int:
        return len(self.categories)

    def names(self, columns: Int64s) -> list[str]:
        return [self.categories[column] for column in columns]

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(list(chain(*self.entries)), self.vocabulary.analyzer)

    @cached_property
    def columns_at(self) -> Rows:
        """The categories of each of the matcher's nodes."""
        column_of = [column for column, entries in enumerate(self.entries) for _ in entries]
        columns = [sorted({column_of[entry] for entry in entries}) for entries in self.matcher.entries_at]
        return Rows(
            offsets_of(np.array(list(map(len, columns)), np.int64)), np.fromiter(chain(*columns), np.int32)
        )


class Dictionary(Model[csr_array, Categories]):
    """Counts how often each text uses the words and phrases of each category of a codebook. It needs no `fit`.

    Entries go through the analyzer, as the texts do. A `*` stands for any letters of a word as it was written,
    or alone for any one word. A phrase matches across punctuation only where it has some itself. Within a
    category, matches that overlap count once: the first and longest.

    Parameters
    ----------
    categories : dict, table or path
        A list of entries for each category; or a pandas, Polars or Arrow table, CSV file or workbook with the
        columns "category" and "entry"; or a LIWC .dic file. It is read at the first use, and again by `fit`.
    analyzer : Analyzer, str or None
        What a word is, or a language code. By default only case is ignored. Its n-grams play no part.
    n_jobs : int or None
        The number of threads; None is all the cores. It does not change the result.

    Attributes
    ----------
    categories_ : dict of str to list of str
        The codebook as it was read. Its keys are the columns.
    terms_ : list of str
        The terms and wildcards that the entries became.

    Examples
    --------
    >>> import termspace as ts
    >>> codebook = ts.Dictionary({"price": ["cheap*", "high price", "price"], "staff": ["waiter*"]})
    >>> texts = ["A high price, but cheaper than most", "Kind waiters"]
    >>> codebook.transform(texts).toarray().tolist()
    [[2, 0], [0, 1]]
    >>> codebook.matches(texts[:1])
      category       entry       match  count  texts
    0    price      cheap*     cheaper      1      1
    1    price  high price  high price      1      1
    2    price       price       price      1      1
    3    staff     waiter*                  0      0
    """

    state_class = Categories

    def __init__(
        self, categories: Any, analyzer: Analyzer | str | None = None, *, n_jobs: int | None = None
    ) -> None:
        self.categories = categories
        self.analyzer = analyzer
        self.n_jobs = n_jobs

    @property
    def categories(self) -> Any:
        return vars(self)["categories"]

    @categories.setter
    def categories(self, source: Any) -> None:
        vars(self).update(categories=source, _unfitted=_Unfitted())

    @property
    def is_fitted(self) -> bool:
        """Always, since the codebook is all that it needs."""
        return True

    @property
    def categories_(self) -> Codebook:
        state = self._fitted()
        return {name: list(entries) for name, entries in zip(state.categories, state.entries, strict=True)}

    def check_options(self) -> None:
        thread_count(self.n_jobs)

    def learn(self, texts: Input, labels: Any) -> Categories:
        """Read the codebook anew. The texts teach it nothing."""
        return Categories.of(read_codebook(self.categories), self.analyzer_for(texts))

    def learn_transform(self, texts: Input, labels: Any) -> tuple[Categories, csr_array]:
        state = self.learn(texts, labels)
        return state, self._count_categories(state, texts)

    def vectorize(self, state: Categories, texts: Input) -> csr_array:
        return self._count_categories(self._state_for(state, texts), texts)

    def matches(self, texts: Texts | Tokens) -> "pd.DataFrame":
        """What each entry matches in some texts: the way to check a codebook.

        Returns
        -------
        pandas.DataFrame
            For each `category` and `entry`, each `match` in lower case, commonest first, with its `count` and
            its number of `texts`. An entry that matches nothing has one row, with a count of 0. Each entry is
            counted on its own here, even where it overlaps another.
        """
        import pandas as pd

        state = self._state_for(self._fitted(), texts)
        uses = _uses(state.matcher, state.matcher.read(texts, self.n_jobs), self.n_jobs)
        pairs = zip(state.categories, state.entries, strict=True)
        listed = [(category, entry) for category, entries in pairs for entry in entries]
        rows = [(*pair, *use) for entry, pair in enumerate(listed) for use in uses.get(entry, [("", 0, 0)])]
        return pd.DataFrame(rows, columns=["category", "entry", "match", "count", "texts"])

    def _count_categories(self, state: Categories, texts: Any) -> csr_array:
        def count(tokens: Tokens, found: Int64s) -> Block:
            matches, columns = keep_longest(tokens.ids, found, state.columns_at, state.width)
            offsets = np.searchsorted(matches, np.searchsorted(found[:, 0], tokens.offsets))
            block = RowCounter()(Rows(offsets, columns), state.width, kept=False)
            return Block(block.offsets, block.ids.copy(), block.counts.copy())  # Without the spare room.

        return assemble(list(state.matcher.map(count, texts, self.n_jobs)), state.width, None, self.n_jobs)

    def _fitted(self) -> Categories:
        return self._state or self._unfitted_state(self.analyzer_for([]))

    def _state_for(self, state: Categories, texts: Input) -> Categories:
        """Before any `fit`, Tokens bring their analyzer."""
        return state if self._state else self._unfitted_state(self.analyzer_for(texts))

    def _unfitted_state(self, analyzer: Analyzer) -> Categories:
        states: _Unfitted = vars(self)["_unfitted"]
        if analyzer not in states:
            states[analyzer] = Categories.of(read_codebook(self.categories), analyzer)
        return states[analyzer]

    def _overview(self) -> Sequence[tuple[str, str]]:
        codebook = self.categories_
        size = f"{len(codebook):,} categories, {sum(map(len, codebook.values())):,} entries"
        return [("size", size), *((name, ", ".join(some[:8])) for name, some in list(codebook.items())[:20])]

    def _saved(self) -> dict[str, Any]:
        """The file holds the codebook itself, in place of a path or a table. A user's keys go in a list."""
        state = self._fitted()
        params = self._saved_params() | {"categories": [list(pair) for pair in self.categories_.items()]}
        return {"params": params, "state": state.to_tree(), "frozen": False}

    def _restore(self, tree: Any, frozen: bool) -> None:
        super()._restore(tree, frozen)
        self.categories = self.categories_


class _Unfitted(dict[Analyzer, Categories]):
    """What `fit` would learn under each analyzer. It is only a cache, so copies and pickles start empty."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unfitted, ()


def _uses(matcher: Matcher, tokens: Tokens, n_jobs: int | None) -> dict[int, list[tuple[str, int, int]]]:
    """For each entry that matches: each spelling, commonest first, with its count and its number of texts."""
    import pandas as pd

    firsts, lasts, nodes = matcher.find(tokens, n_jobs).T
    cased, spellings = StringTable(), StringTable()
    numbers = cased.intern(on_one_line(locate(tokens, firsts, lasts, n_jobs)))
    folded = normalizer(matcher.analyzer.lang, matcher.analyzer.lowercase)(cased.strings())
    found = pd.DataFrame({"node": nodes, "first": firsts, "spelling": spellings.intern(folded)[numbers]})
    ends = [(node, entry) for node, entries in enumerate(matcher.entries_at) for entry in entries]
    found = found.merge(pd.DataFrame(np.array(ends, np.int64).reshape(-1, 2), columns=["node", "entry"]))
    if len(ends) > len({entry for _, entry in ends}):  # Two readings of an entry may match the same words.
        found = found.drop_duplicates(["entry", "first", "spelling"])
    found["text"] = tokens.texts_at(found["first"].to_numpy())
    totals = found.groupby(["entry", "spelling"])["text"].agg(["size", "nunique"]).reset_index()
    names, uses = spellings.strings().to_list(), defaultdict(list)
    for entry, spelling, count, n_texts in totals.to_numpy().tolist():
        uses[entry].append((names[spelling], count, n_texts))
    return {entry: sorted(some, key=lambda use: (-use[1], use[0])) for entry, some in uses.items()}
