"""Finding the texts that match a query, and those that resemble each other."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple, Self, overload

import numpy as np

from termspace.engine.runtime.threads import thread_count
from termspace.engine.search import nearest
from termspace.engine.search.duplicates import duplicate_groups
from termspace.engine.search.ranking import Ranking
from termspace.models.base.estimator import Estimator
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, is_analyzed, one_text
from termspace.models.sparse.bm25 import BM25
from termspace.search.contents import Contents
from termspace.search.id_map import Id, IdMap, listed_ids
from termspace.search.segments import Segments, TextSegment
from termspace.search.stores import Store
from termspace.support.arrays import Floats, Int64s
from termspace.support.checks import check_flag, check_number, check_whole
from termspace.support.errors import Option, OptionError, OptionTypeError
from termspace.support.ranking import Explanation, heaviest
from termspace.support.sharing import swap
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import ArrowSource, batches, is_missing

#: `neighbors` refuses larger arrays than this, which take 12 GB.
MOST_NEIGHBORS = 1_000_000_000


class Hit(NamedTuple):
    """A text that matches a query.

    Attributes
    ----------
    id : str or int
        The id that the text was added under.
    score : float
        Its BM25 score, or its cosine with the query.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.Index(ts.TfIdf()).add(["a cat"], ids=["c"]).search("a cat")
    [Hit(id='c', score=1.0)]
    """

    id: Id
    score: float


class Index(Estimator[Contents]):
    """Exact search and nearest neighbours. Threads may share it, and a call that fails changes nothing.

    Parameters
    ----------
    model : Model, Analyzer, str or None
        BM25 ranks by its own score, any other model by cosine. None, an Analyzer or a language code stands for
        BM25. A fitted model stays as it is. An unfitted one is copied, and the copy is always the model of the
        texts that are in the index.
    keep_texts : bool
        Keep the texts too, for `text`. They are then in the saved file.
    n_jobs : int or None
        The number of threads. None leaves it to the model.

    Attributes
    ----------
    ids_ : list
        The ids of the texts that are present, in the order added.
    model_ : Model
        A copy of the fitted model that it uses.

    Examples
    --------
    >>> import termspace as ts
    >>> index = ts.Index("es").add(["El pedido llegó tarde", "Buena atención"], ids=["a", "b"])
    >>> [hit.id for hit in index.search("pedido")]
    ['a']
    """

    def __init__(
        self,
        model: Model[Any, Any] | Analyzer | str | None = None,
        *,
        keep_texts: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.keep_texts = keep_texts
        self.n_jobs = n_jobs

    def add(self, texts: Input, ids: Iterable[Id] | None = None) -> Self:
        """Add texts under `ids`, or those of a Corpus, or else the next unused numbers."""
        if ids is None and isinstance(texts, ArrowSource):
            ids = getattr(texts, "ids", None)
        listed, before = None if ids is None else listed_ids(ids), self._fitted()
        before.ids.check_new(listed or [])
        keeps = check_flag("keep_texts", self.keep_texts) and (
            before.texts is not None or not len(before.ids)
        )
        kept: list[TextSegment] = []
        if keeps or before.store.needs_texts:
            if is_analyzed(texts):
                reason = "keep_texts" if keeps else f"An unfitted {type(before.store.model).__name__}"
                raise TypeError(f"{reason} needs the texts, and {type(texts).__name__} do not hold them.")
            read = list(batches(texts))  # type: ignore[arg-type]
            kept = [TextSegment(*batch.to_bytes()) for batch in read]
            texts = chain.from_iterable(batch.to_list() for batch in read)
        new = list(filter(len, before.store.read(texts, kept)))

        def added(contents: Contents | None) -> Contents:
            contents = contents or before
            ids = contents.ids.plus(listed, sum(map(len, new)))
            held = reduce(Segments.plus, kept, contents.texts or Segments()) if keeps else None
            return Contents(ids, contents.store.plus(new) if new else contents.store, held)

        return self._update(added)

    def remove(self, ids: Iterable[Id]) -> Self:
        """Remove texts. If one of the ids is unknown, none is removed."""
        listed = listed_ids(ids)

        def removed(contents: Contents | None) -> Contents:
            contents = contents or self._fitted()
            contents = replace(
                contents, ids=contents.ids.without(listed), store=contents.store.after_removal()
            )
            return contents.compacted() if contents.ids.n_removed > len(contents.ids) else contents

        return self._update(removed) if listed else self

    @property
    def ids_(self) -> list[Id]:
        """The ids of the texts that are present, in the order added."""
        return self._fitted().ids.listed()

    @property
    def model_(self) -> Model[Any, Any]:
        """A copy of the fitted model that the index uses. Changing it does not change the index."""
        return self._view(Contents.settled).store.model.snapshot()

    def __len__(self) -> int:
        return len(self._state.ids) if self._state else 0

    def __contains__(self, id: object) -> bool:
        return bool(self._fitted().ids.rows_of([id])[0] >= 0)

    @overload
    def search(self, query: str, k: int = 10, *, ids: Iterable[Id] | None = None) -> list[Hit]: ...
    @overload
    def search(self, query: Input, k: int = 10, *, ids: Iterable[Id] | None = None) -> list[list[Hit]]: ...

    def search(self, query: Any, k: int = 10, *, ids: Iterable[Id] | None = None) -> Any:
        """The k best matches of a query, best first and ties in the order added; for many, a list for each.

        Only texts with a positive score match. `ids` limits the search to those texts, and changes no score.
        """
        k, single = check_whole("k", k), isinstance(query, str) or is_missing(query)
        queries = [query] if single else query
        contents = self._view(Contents.tidied)
        if not contents.store.can_match(queries, contents.ids.n_removed > 0):
            contents = self._view(Contents.settled)
        store, allowed = contents.store, (present := contents.ids.present)
        if ids is not None:
            allowed = np.zeros_like(present)
            allowed[contents.ids.find(listed_ids(ids))] = True
        vectors, parts = store.match(queries, present)
        if not parts:
            return [] if single else [[] for _ in range(vectors.shape[0])]
        k, as_hits = min(k, len(allowed)), partial(_hits, contents.ids)
        blocks = nearest.search(parts, vectors, k, allowed, as_hits, store.model.n_jobs)
        return blocks[0][0] if single else list(chain.from_iterable(blocks))

    def explain(self, query: str, hit: Hit | Id, n: int = 10) -> Explanation:
        """What each term adds to the score of a hit or id, most first. Together they are the score.

        For a dense model these are its dimensions.
        """
        contents = self._view(Contents.settled)
        store, row = contents.store, _row_of(contents, hit)
        if not store.vectors.segments:
            return []
        segment, row = store.vectors.locate(row)
        columns, shares = segment.searchable.products(store.query_vectors(one_text(query)), row)
        columns, shares = columns[shares != 0], shares[shares != 0]
        top = heaviest(shares, n)
        return list(zip(store.model.state_.names(columns[top]), shares[top].tolist(), strict=True))

    def text(self, hit: Hit | Id) -> str:
        """The text of a hit or id, if the index was made with `keep_texts`."""
        contents = self._fitted()
        row = _row_of(contents, hit)
        if contents.texts is None or not self.keep_texts:
            raise OptionError(
                "This index does not hold its texts. Build it with ", Option("keep_texts", True), "."
            )
        segment, row = contents.texts.locate(row)
        return segment[row]

    def neighbors(self, k: int = 10) -> tuple[Int64s, Floats]:
        """For each text, the positions in `ids_` of its k nearest others, and their cosines.

        Both arrays have the shape (texts, k). Where fewer have a positive cosine, they hold -1 and 0.
        """
        if check_whole("k", k) * max(1, len(self)) > MOST_NEIGHBORS:
            raise ValueError(
                f"{k:,} neighbours of {len(self):,} texts are more than the limit of {MOST_NEIGHBORS:,} "
                "in all. Lower k."
            )
        _, vectors, n_jobs = self._all_vectors()
        return nearest.neighbors(vectors, int(k), n_jobs)

    def duplicates(self, threshold: float = 0.9) -> list[list[Id]]:
        """Groups of ids, largest first. Two texts whose cosine is at least `threshold` are in one group.

        The groups chain, and depend on the model's weights. To drop repeated texts, use `explore.duplicates`.
        """
        if not check_number("threshold", threshold, 0, 1):
            raise OptionError(Option("threshold"), " must be above 0, or all the texts would be one group.")
        ids, vectors, n_jobs = self._all_vectors()
        groups = duplicate_groups(vectors, float(threshold), n_jobs)
        return [ids.at(np.array(group)).tolist() for group in groups]

    def _fitted(self) -> Contents:
        """The contents, which are empty before the first `add`."""
        contents = self._state
        if contents is None:
            return Contents(IdMap.of([]), self._new_store())
        if self.n_jobs in (None, contents.store.model.n_jobs):
            return contents
        self._update(
            lambda now: replace(now, store=replace(now.store, model=self._own_copy(now.store.model)))
        )
        return self._fitted()

    def _view(self, prepare: Callable[[Contents], Contents]) -> Contents:
        """The same texts, prepared for a question. The work is kept, unless the index changed meanwhile."""
        contents = self._fitted()
        if (prepared := prepare(contents)) is not contents:
            swap(self, "_state", contents, prepared)
        return prepared

    def _own_copy(self, model: Model[Any, Any]) -> Model[Any, Any]:
        model = model.snapshot()
        model.n_jobs = model.n_jobs if self.n_jobs is None else self.n_jobs
        thread_count(model.n_jobs)
        return model

    def _new_store(self) -> Store:
        model = BM25(self.model) if isinstance(self.model, Analyzer | str | None) else self.model
        if not isinstance(model, Model):
            raise OptionTypeError(
                Option("model"),
                f" must be a model such as BM25(), an Analyzer or a language code; got {model!r:.60}. "
                "Texts go to add().",
            )
        return Store.of(self._own_copy(model))

    def _whole(self) -> Contents:
        return self._view(lambda contents: contents.settled().compacted())

    def _all_vectors(self) -> tuple[IdMap, Any, int | None]:
        contents = self._whole()
        segments = contents.store.vectors.segments
        vectors = segments[0].vectors if segments else np.zeros((len(contents.ids), 1))
        return contents.ids, vectors, contents.store.model.n_jobs

    def _overview(self) -> Sequence[tuple[str, str]]:
        return [("size", f"{len(self):,} texts")]

    def _saved(self) -> dict[str, Any]:
        if self._state is None:
            return {"params": self._saved_params(), "state": None, "frozen": False}
        contents = self._whole()
        segments = contents.texts.segments if self.keep_texts and contents.texts else ()
        keeps = bool(segments or (self.keep_texts and not len(contents.ids)))
        model, store = contents.store.to_tree(keeps)
        tree = {
            "roster": contents.ids.to_tree(),
            "store": store,
            "texts": vars(segments[0]) if segments else None,
        }
        return {
            "params": self._saved_params() | {"model": model, "keep_texts": keeps},
            "state": tree,
            "frozen": False,
        }

    def _restore(self, tree: Any, frozen: bool) -> None:
        ids, texts = IdMap.from_tree(tree["roster"]), tree["texts"] and TextSegment(**tree["texts"])
        if texts is not None and (texts.data.dtype, texts.offsets.dtype, len(texts)) != (
            np.uint8,
            np.int64,
            len(ids),
        ):
            raise ValueError("its texts and its ids differ in number")
        store = self._new_store()
        store = store.restored(tree["store"], len(ids), texts) if len(ids) else store
        self._state = Contents(ids, store, None if texts is None else Segments(texts))


def _row_of(contents: Contents, hit: Hit | Id) -> int:
    return int(contents.ids.find(listed_ids([hit.id if isinstance(hit, Hit) else hit]))[0])


def _hits(ids: IdMap, ranking: Ranking) -> list[list[Hit]]:
    """Making the objects could take as long as the search, so no step of it runs in the interpreter."""
    pairs = zip(ids.at(ranking.rows).tolist(), ranking.scores.tolist(), strict=True)
    hits: list[Any] = list(map(tuple.__new__, repeat(Hit), pairs))
    return [hits[start:stop] for start, stop in pairwise(ranking.offsets.tolist())]
