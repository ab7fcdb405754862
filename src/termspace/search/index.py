"""Finding the texts that match a query, and those that resemble each other."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal, Self, overload

import numpy as np

from termspace.engine.runtime.threads import thread_count
from termspace.engine.search import nearest
from termspace.models.base.estimator import Estimator
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, is_analyzed, one_text
from termspace.models.sparse.bm25 import BM25
from termspace.search.contents import Addition, Contents
from termspace.search.duplicates import THRESHOLD, find_duplicates
from termspace.search.hits import Hit, as_hits, text_of
from termspace.search.id_map import Id, IdMap, check_distinct, listed_ids
from termspace.search.metadata import MetadataSegment, column_names, keep_matching
from termspace.search.searching import AllClauses, best_hits, shares_of, split_queries, term_weights
from termspace.search.segments import Segments, TextSegment
from termspace.search.snippets import Snippet, best_passage
from termspace.search.stores import CountingStore, Store
from termspace.search.syntax import Query
from termspace.search.words import WordSegment
from termspace.support.arrays import Floats, Int64s
from termspace.support.checks import check_choice, check_flag, check_whole
from termspace.support.errors import Option, OptionError, OptionTypeError
from termspace.support.ranking import Explanation, heaviest
from termspace.support.sharing import swap
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import ArrowSource, Batches, batches, is_missing
from termspace.text.languages.codes import check_language
from termspace.text.languages.reducers import available_reducer

#: `neighbors` refuses larger arrays than this, which take 12 GB.
MOST_NEIGHBORS = 1_000_000_000


class Index(Estimator[Contents]):
    """Exact search and nearest neighbours. Threads may share it, and a call that fails changes nothing.

    Parameters
    ----------
    model : Model, Analyzer, str or None
        BM25 ranks by its own score, any other model by cosine. An Analyzer stands for BM25, and so does a language
        code or None, with `default_analyzer`. A fitted model stays as it is. An unfitted one is copied, and the
        copy is always the model of the texts that are in the index.
    keep_texts : bool
        Keep the texts too, for `text` and `snippet`. They are then in the saved file.
    positions : bool or None
        Keep each text's words in order, for phrases and to tell exact matches. A text can be read from those, so
        with None a saved file has their order only if it keeps the texts. True saves it always.
    ranking : {"natural", "plain"} or None
        "plain" is the model's own score. "natural" is BM25 in which a word that matches only in another form, and
        a query's function words, weigh less. None is "natural" if `model` is a language code or None.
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
    >>> [hit.id for hit in index.search("pedidos")]
    ['a']
    >>> [hit.id for hit in index.search('"buena atencion" -tarde', syntax=True)]
    ['b']
    """

    default_options: ClassVar[dict[str, Any]] = {"strip_accents": True, "compounds": "both"}

    def __init__(
        self,
        model: Model[Any, Any] | Analyzer | str | None = None,
        *,
        keep_texts: bool = False,
        positions: bool | None = None,
        ranking: Literal["natural", "plain"] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.keep_texts = keep_texts
        self.positions = positions
        self.ranking = ranking
        self.n_jobs = n_jobs

    @classmethod
    def default_analyzer(cls, lang: str | None = None, **options: Any) -> Analyzer:
        """It ignores accents, reads compounds both ways, and has the language's stems, or else its lemmas.

        >>> import termspace as ts
        >>> ts.Index.default_analyzer("en", stop_words=True)("The cafés' Wi-Fi")
        ['cafe', 'wi-fi', 'wifi', 'wi', 'fi']
        """
        reduce = None if lang is None else available_reducer(check_language(lang))
        return super().default_analyzer(lang, **{"reduce": reduce} | options)

    def add(self, texts: Input, ids: Iterable[Id] | None = None, metadata: Any = None) -> Self:
        """Add texts under `ids`, or those of a Corpus, or else the next unused numbers.

        `metadata` is a frame or a dict of columns, with a string, number or date for each text.
        """
        listed = _given_ids(texts, ids)
        self._fitted().ids.check_new(listed or [])
        return self._insert(texts, listed, metadata, replacing=False)

    def upsert(self, texts: Input, ids: Iterable[Id] | None = None, metadata: Any = None) -> Self:
        """As `add`, but a text whose id is present replaces the earlier one, in the same step.

        It keeps the earlier text's value in each column of metadata that is not given.
        """
        if (listed := _given_ids(texts, ids)) is None:
            raise TypeError("upsert needs ids, to know which texts to replace.")
        check_distinct(listed)
        return self._insert(texts, listed, metadata, replacing=True)

    def remove(self, ids: Iterable[Id]) -> Self:
        """Remove texts. If one of the ids is unknown, none is removed."""
        listed = listed_ids(ids)
        return self._update(lambda now: (now or self._fitted()).without(listed)) if listed else self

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
    def search(
        self, query: str, k: int = 10, where: Mapping[str, Any] | None = None, syntax: bool = False,
        *, ids: Iterable[Id] | None = None,
    ) -> list[Hit]: ...  # fmt: skip
    @overload
    def search(
        self, query: Input, k: int = 10, where: Mapping[str, Any] | None = None, syntax: bool = False,
        *, ids: Iterable[Id] | None = None,
    ) -> list[list[Hit]]: ...  # fmt: skip

    def search(
        self, query: Any, k: int = 10, where: Mapping[str, Any] | None = None, syntax: bool = False,
        *, ids: Iterable[Id] | None = None,
    ) -> Any:  # fmt: skip
        """The k best matches of a query, best first and ties in the order added; for many, a list for each.

        Parameters
        ----------
        query : str, or many in any form that `add` takes
        k : int
            Only texts with a positive score match, so there may be fewer.
        where : dict, optional
            For some columns of metadata: a value, a list of values, or a `slice`, whose stop is left out.
        syntax : bool
            Read "a phrase", +required, -excluded and prefix*.
        ids : list, optional
            Search only these texts; an id that is not present is passed over. No filter changes a score.
        """
        k, single = check_whole("k", k), isinstance(query, str) or is_missing(query)
        queries, clauses = split_queries([query] if single else query, check_flag("syntax", syntax))
        contents = self._searchable(clauses)
        allowed = contents.ids.present
        if ids is not None:
            rows, allowed = contents.ids.rows_of(listed_ids(ids)), np.zeros_like(allowed)
            allowed[rows[rows >= 0]] = True
        if where is not None:
            keep_matching(contents.metadata, where, allowed := allowed.copy())
        kept = contents.kept_texts if self.keep_texts else None
        short_way = contents.one_query if type(query) is str and not clauses else None
        if short_way and (ranking := short_way(queries[0], int(k), allowed)):  # type: ignore[arg-type, index]
            return as_hits(contents.ids, kept, ranking)[0]
        found = best_hits(contents, queries, clauses, k, allowed, partial(as_hits, contents.ids, kept))
        return found[0] if single else found

    def explain(self, query: str, hit: Hit | Id, n: int = 10, *, syntax: bool = False) -> Explanation:
        """What each term adds to the score of a hit or id, most first. Together they are the score.

        For a dense model these are its dimensions.
        """
        queries, clauses = split_queries(one_text(query), check_flag("syntax", syntax))
        contents = self._searchable(clauses)
        names, shares = shares_of(contents, queries, clauses, _row_of(contents, hit))
        places = np.flatnonzero(shares)
        return [(names[place], float(shares[place])) for place in places[heaviest(shares[places], n)]]

    def text(self, hit: Hit | Id) -> str:
        """With `keep_texts`: the text of an id, or the one that a hit found, even if it has gone since."""
        contents = self._fitted()
        if contents.kept_texts is None or not self.keep_texts:
            _row_of(contents, hit)
            raise OptionError(
                "This index does not hold its texts. Build it with ", Option("keep_texts", True), "."
            )
        return text_of(hit if isinstance(hit, Hit) else listed_ids([hit])[0], contents.kept_texts)

    def snippet(self, query: str, hit: Hit | Id, length: int = 200, *, syntax: bool = False) -> Snippet:
        """With `keep_texts`: the passage of at most `length` characters that holds most of the query.

        If no word matches, as can be under a dense model, it is the start of the text.
        """
        texts, clauses = split_queries(one_text(query or ""), check_flag("syntax", syntax))
        text, contents = self.text(hit), self._view(Contents.tidied)
        split = Query(texts[0], clauses[0] if clauses else [])  # type: ignore[index, arg-type]
        weights = term_weights(contents, split)
        return best_passage(text, split, weights, contents.store.reader, check_whole("length", length))

    def metadata(self, hit: Hit | Id) -> dict[str, Any]:
        """The value in each column for a hit or id, or None where it is missing."""
        contents = self._fitted()
        row = _row_of(contents, hit)
        if contents.metadata is None:
            return {}
        segment, row = contents.metadata.locate(row)
        return dict.fromkeys(column_names(contents.metadata.segments)) | segment[row]

    def neighbors(self, k: int = 10) -> tuple[Int64s, Floats]:
        """For each text, the positions in `ids_` of its k nearest others, and their cosines.

        Both arrays have the shape (texts, k). Where fewer have a positive cosine, they hold -1 and 0.
        """
        if check_whole("k", k) * max(1, len(self)) > MOST_NEIGHBORS:
            raise ValueError(
                f"{k:,} neighbours of {len(self):,} texts are more than the limit of {MOST_NEIGHBORS:,} "
                "in all. Lower k."
            )
        contents = self._whole()
        segments = contents.store.vectors.segments
        vectors = segments[0].vectors if segments else np.zeros((len(contents.ids), 1))
        return nearest.neighbors(vectors, int(k), contents.store.model.n_jobs)

    def duplicates(self, threshold: float = THRESHOLD) -> list[list[Id]]:
        """What `explore.duplicates` finds, as groups of ids, largest first: a text, then those that repeat it.

        Under the default analyzer it compares words as they were written, and under any other its terms.
        """
        contents = self._view(Contents.compacted)
        if not len(contents.ids):
            return []
        texts, analyzer = _compared(contents)
        found = find_duplicates(texts, None, threshold, analyzer, contents.store.model.n_jobs)
        groups: dict[int, list[int]] = {}
        for original, row in sorted(zip(found.originals.tolist(), found.rows.tolist(), strict=True)):
            groups.setdefault(original, [original]).append(row)
        ids = contents.ids.listed()
        return [[ids[row] for row in group] for group in sorted(groups.values(), key=len, reverse=True)]

    def _insert(self, texts: Input, ids: list[Id] | None, metadata: Any, *, replacing: bool) -> Self:
        before = start = self._fitted()
        if is_analyzed(texts) and not len(before.ids.present) and not before.store.model.is_fitted:
            start = replace(before, store=self._new_store(texts))  # They may bring their analyzer.
        columns = None if metadata is None else MetadataSegment.of(metadata)
        keeps = check_flag("keep_texts", self.keep_texts) and start.takes(start.texts)
        kept: list[TextSegment] = []
        if keeps or start.store.needs_texts:
            if is_analyzed(texts):
                reason = "keep_texts" if keeps else f"An unfitted {type(start.store.model).__name__}"
                raise TypeError(f"{reason} needs the texts, and {type(texts).__name__} do not hold them.")
            texts = Batches(read := list(batches(texts)))  # type: ignore[arg-type]
            kept = [TextSegment(*batch.to_bytes()) for batch in read]
        with_words = (self.positions is None or check_flag("positions", self.positions)) and start.takes(
            start.words
        )
        segments, words = start.store.read(texts, kept, with_words=with_words)
        count = sum(map(len, segments))
        if columns is None or not columns.columns:
            columns = MetadataSegment(count)
        if len(columns) != count:
            raise ValueError(
                f"There are {count:,} texts but {len(columns):,} rows of metadata. Give one for each."
            )
        new = Addition(list(filter(len, segments)), kept if keeps else None, words, columns)
        return self._update(
            lambda now: (start if now in (None, before) else now).plus(ids, new, replacing=replacing)
        )

    def _searchable(self, clauses: AllClauses) -> Contents:
        if clauses and self.positions is not False:
            return self._view(lambda contents: contents.with_words().searchable())
        return self._view(Contents.searchable)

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

    def _new_store(self, texts: Input = ()) -> Store:
        check_choice("ranking", self.ranking, (None, "natural", "plain"))
        model, ranking = self.model, self.ranking
        if model is None and is_analyzed(texts):
            model = texts.analyzer  # type: ignore[union-attr]
        if isinstance(model, str | None):
            model, ranking = self.default_analyzer(model), ranking or "natural"
        model = BM25(model) if isinstance(model, Analyzer) else model
        if not isinstance(model, Model):
            raise OptionTypeError(
                Option("model"),
                f" must be a model such as BM25(), an Analyzer or a language code; got {model!r:.60}. "
                "Texts go to add().",
            )
        return Store.of(self._own_copy(model), texts, is_natural=ranking == "natural")

    def _whole(self) -> Contents:
        return self._view(lambda contents: contents.settled().compacted())

    def _overview(self) -> Sequence[tuple[str, str]]:
        return [("size", f"{len(self):,} texts")]

    def _saved(self) -> dict[str, Any]:
        if self._state is None:
            return {"params": self._saved_params(), "state": None, "frozen": False}
        contents = self._whole()
        segments = contents.texts.segments if self.keep_texts and contents.texts else ()
        keeps = bool(segments or (self.keep_texts and not len(contents.ids)))
        model, store = contents.store.to_tree(keeps)
        tree: dict[str, Any] = {
            "roster": contents.ids.to_tree(),
            "store": store,
            "texts": vars(segments[0]) if segments else None,
        }
        if self.positions is not False and contents.words and contents.words.segments:
            words = contents.words.segments[0]
            tree["words"] = (words if keeps or self.positions else words.without_order()).to_tree()
        if contents.metadata and contents.metadata.segments:
            tree["metadata"] = contents.metadata.segments[0].to_tree()
        ranking = "natural" if contents.store.reader.is_natural else None
        params = self._saved_params() | {"model": model, "keep_texts": keeps, "ranking": ranking}
        return {"params": params, "state": tree, "frozen": False}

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
        words = Segments(WordSegment.from_tree(tree["words"], len(ids))) if "words" in tree else None
        metadata = (
            Segments(MetadataSegment.from_tree(tree["metadata"], len(ids))) if "metadata" in tree else None
        )
        self._state = Contents(ids, store, None if texts is None else Segments(texts), words, metadata)


def _row_of(contents: Contents, hit: Hit | Id) -> int:
    return int(contents.ids.find(listed_ids([hit.id if isinstance(hit, Hit) else hit]))[0])


def _given_ids(texts: Input, ids: Iterable[Id] | None) -> list[Id] | None:
    if ids is None and isinstance(texts, ArrowSource):
        ids = getattr(texts, "ids", None)
    return None if ids is None else listed_ids(ids)


def _compared(contents: Contents) -> tuple[Input, Analyzer]:
    """The best record of its texts that a compacted index has, and the analyzer for finding duplicates."""
    store, reader = contents.store, contents.store.reader
    is_default = reader.analyzer == Index.default_analyzer(reader.analyzer.lang)
    analyzer = Analyzer(reader.analyzer.lang) if is_default else reader.analyzer
    if contents.texts is not None:
        return contents.all_texts(), analyzer
    if isinstance(store, CountingStore) and not (is_default and contents.words):
        return store.counts.segments[0].counts, reader.analyzer
    needs_order = analyzer.words != (1, 1) or analyzer.chars
    if contents.words is None or (needs_order and not contents.words.segments[0].in_order):
        raise OptionError(
            "This index holds only vectors, and duplicates are found by their words. Rebuild it from its texts with ",
            Option("positions", True),
            ", or pass them to explore.duplicates.",
        )
    return contents.words.segments[0].as_tokens(analyzer, reader.lexicon), analyzer
