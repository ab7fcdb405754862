"""Finding the texts that match a query, and those that resemble each other."""

import copy
from collections.abc import Iterable
from functools import partial, reduce
from itertools import chain, pairwise, repeat
from threading import RLock
from typing import Any, NamedTuple, Self, overload

import numpy as np

from termspace.counts.counts import Counts
from termspace.engine.runtime.threads import thread_count
from termspace.engine.search import nearest
from termspace.engine.search.duplicates import duplicate_groups
from termspace.engine.search.ranking import Ranking
from termspace.models.base.estimator import Estimator
from termspace.models.base.model import Input, Model, one_text
from termspace.models.sparse.bm25 import BM25
from termspace.search.id_map import Id, IdMap, listed_ids
from termspace.search.segments import Segments, TextSegment
from termspace.search.stores import LearningStore, Store
from termspace.support.arrays import Array, Floats, Int64s
from termspace.support.checks import check_flag, check_number, check_whole
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import batches, is_missing

#: `neighbors` refuses larger arrays than this, which take 12 GB.
MOST_NEIGHBORS = 1_000_000_000


class Hit(NamedTuple):
    id: Id
    score: float


class Index(Estimator):
    """Exact search, nearest neighbours and near-duplicates.

    Parameters
    ----------
    model : any model. BM25 ranks by its own score, the others by cosine. None, an Analyzer or a language code
        stands for BM25. A fitted model stays as it is. An unfitted one is copied, and the copy is always the
        model of the texts that are in the index.
    keep_texts : keep the texts too, for `text`. They are then in the saved file.
    n_jobs : the number of threads. None leaves it to the model.
    """

    def __init__(
        self,
        model: Model[Any] | Analyzer | str | None = None,
        *,
        keep_texts: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.keep_texts = keep_texts
        self.n_jobs = n_jobs
        self._id_map = IdMap([], 0)
        self._store: Store | None = None
        self._texts: Segments[TextSegment] | None = None
        self._lock = RLock()

    def add(self, texts: Input, ids: Iterable[Id] | None = None) -> Self:
        """Add texts, under `ids` or else the next unused numbers. A call that fails adds nothing."""
        listed = None if ids is None else listed_ids(ids)
        with self._lock:
            self._id_map.check_new(listed or [])
            kept = self._texts
            if not self._id_map.n_rows and check_flag("keep_texts", self.keep_texts):
                kept = Segments()
            if kept is not None:
                if isinstance(texts, Counts):
                    raise TypeError("keep_texts needs the texts, and Counts do not hold them. Add the texts.")
                read = list(batches(texts))
                kept = reduce(Segments.plus, (TextSegment(*batch.to_bytes()) for batch in read), kept)
                texts = chain.from_iterable(batch.to_list() for batch in read)
            store, count = self._current().plus(texts)
            self._id_map.extend(listed, count)
            self._store, self._texts = store, kept
        return self

    def remove(self, ids: Iterable[Id]) -> Self:
        """Remove texts. If one of the ids is unknown, none is removed."""
        with self._lock:
            if listed := listed_ids(ids):
                self._id_map.remove(listed)
                self._store = self._current().after_removal()
                if self._id_map.n_removed > len(self._id_map):
                    self._compact()
        return self

    @property
    def ids_(self) -> list[Id]:
        """The ids of the texts that are present, in the order added."""
        with self._lock:
            return self._id_map.listed()

    @property
    def model_(self) -> Model[Any]:
        """The fitted model that the index uses."""
        with self._lock:
            return self._settled().model

    def __len__(self) -> int:
        return len(self._id_map)

    def __contains__(self, id: object) -> bool:
        with self._lock:
            return id in self._id_map.rows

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
        with self._lock:
            self._store = store = self._current().tidied()
            if not store.can_match(queries, self._id_map.n_removed > 0):
                store = self._settled()
            names, allowed = self._id_map.ids, (present := self._id_map.present)
            if ids is not None:
                allowed = np.zeros_like(present)
                allowed[self._id_map.find(listed_ids(ids))] = True
        vectors, parts = store.match(queries, present)
        if not parts:
            return [] if single else [[] for _ in range(vectors.shape[0])]
        k, as_hits = min(k, len(allowed)), partial(_hits, names)
        blocks = nearest.search(parts, vectors, k, allowed, as_hits, store.model.n_jobs)
        return blocks[0][0] if single else list(chain.from_iterable(blocks))

    def explain(self, query: str, hit: Hit | Id, n: int = 10) -> Explanation:
        """What each term adds to the score of a hit or id, most first. Together they are the score.

        For a dense model these are its dimensions.
        """
        with self._lock:
            store = self._settled()
            row = self._row_of(hit)
        if not store.vectors.segments:
            return []
        segment, row = store.vectors.locate(row)
        columns, shares = segment.searchable.products(store.query_vectors(one_text(query)), row)
        columns, shares = columns[shares != 0], shares[shares != 0]
        top = heaviest(shares, n)
        return list(zip(store.model._names(columns[top]), shares[top].tolist(), strict=True))

    def text(self, hit: Hit | Id) -> str:
        """The text of a hit or id, if the index was made with `keep_texts`."""
        with self._lock:
            row = self._row_of(hit)
            if self._texts is None:
                raise ValueError("This index does not hold its texts. Build it with keep_texts=True.")
            segment, row = self._texts.locate(row)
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
        """Groups of ids, largest first. Two texts whose cosine is at least `threshold` are in one group."""
        if not check_number("threshold", threshold, 0, 1):
            raise ValueError("threshold must be above 0, or all the texts would be one group.")
        ids, vectors, n_jobs = self._all_vectors()
        groups = duplicate_groups(vectors, float(threshold), n_jobs)
        return [ids[group].tolist() for group in groups]

    def _row_of(self, hit: Hit | Id) -> int:
        return int(self._id_map.find(listed_ids([hit.id if isinstance(hit, Hit) else hit]))[0])

    def _current(self) -> Store:
        if self._store is None:
            return self._new_store()
        if self.n_jobs is not None:
            self._store.model.n_jobs = self.n_jobs
        return self._store

    def _new_store(self) -> Store:
        model = BM25(self.model) if isinstance(self.model, Analyzer | str | None) else self.model
        if not isinstance(model, Model):
            raise TypeError(
                f"model must be a model such as BM25(), an Analyzer or a language code; got {model!r:.60}. "
                "Texts go to add()."
            )
        model = copy.copy(model)  # So that a later `fit` of the caller's model cannot change the index.
        model.n_jobs = model.n_jobs if self.n_jobs is None else self.n_jobs
        thread_count(model.n_jobs)
        return Store(model) if model._has_state() else LearningStore.of(model)

    def _compact(self) -> Store:
        store = self._current().compacted(self._id_map.present)
        texts = self._texts and self._texts.compacted(self._id_map.present)
        roster = self._id_map.compacted() if self._id_map.n_removed else self._id_map
        self._store, self._texts, self._id_map = store, texts, roster
        return store

    def _settled(self) -> Store:
        """The store, with a model that has learned from just the present texts."""
        store = self._current()
        if store.is_stale:
            self._store = store = self._compact().learned()
        return store

    def _all_vectors(self) -> tuple[Array, Any, int | None]:
        with self._lock:
            self._compact()
            store = self._settled()
            segments = store.vectors.segments
            return (
                self._id_map.ids,
                segments[0].vectors if segments else np.zeros((len(self), 1)),
                store.model.n_jobs,
            )

    def __getstate__(self) -> dict[str, Any]:
        """A copy holds no removed text, and shares nothing that changes."""
        with self._lock:
            if self._id_map.n_removed:
                self._compact()
            state = vars(self) | {"_id_map": self._id_map.compacted()}
        return {name: value for name, value in state.items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=RLock())

    def _saved_params(self) -> dict[str, Any]:
        return {"model": self._current().given, "keep_texts": self.keep_texts}

    def _state(self) -> dict[str, Any]:
        with self._lock:
            self._compact()
            texts = vars(self._texts.segments[0]) if self._texts and self._texts.segments else None
            return {"roster": self._id_map.to_state(), "store": self._settled().to_state(), "texts": texts}

    def _restore(self, state: dict[str, Any]) -> None:
        self._id_map = IdMap.from_state(state["roster"])
        self._store = self._new_store().restored(state["store"], len(self._id_map))
        if state["texts"] is not None:
            self._texts = Segments(texts := TextSegment(**state["texts"]))
            if texts.data.dtype != np.uint8 or texts.offsets.dtype != np.int64 or len(texts) != len(self):
                raise ValueError("its texts and its ids differ in number")


def _hits(ids: Array, ranking: Ranking) -> list[list[Hit]]:
    """Making the objects could take as long as the search, so no step of it runs in the interpreter."""
    pairs = zip(ids[ranking.rows].tolist(), ranking.scores.tolist(), strict=True)
    hits: list[Any] = list(map(tuple.__new__, repeat(Hit), pairs))
    return [hits[start:stop] for start, stop in pairwise(ranking.offsets.tolist())]
