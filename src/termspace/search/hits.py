"""The answers of a search, and fusing those of several."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import pairwise, repeat
from typing import Any, NamedTuple, overload

from termspace.engine.search.ranking import Ranking
from termspace.search.id_map import Id, IdMap
from termspace.search.segments import Segments, TextSegment
from termspace.support.checks import check_number, check_whole
from termspace.support.errors import Option, OptionError


class KeptTexts(NamedTuple):
    """The texts of an index at one moment."""

    #: The same object through all the changes of one index.
    lineage: object
    ids: IdMap
    texts: Segments[TextSegment]

    def text(self, id: Id) -> str:
        segment, row = self.texts.locate(int(self.ids.find([id])[0]))
        return segment[row]


class _Pair(NamedTuple):
    id: Id
    score: float


class Hit(_Pair):
    """A text that matches a query. It unpacks as `(id, score)`.

    Attributes
    ----------
    id : str or int
        The id that the text was added under.
    score : float
        Its BM25 score, or its cosine with the query.
    text : str
        If the index keeps its texts: the one that was found, even after it is replaced or removed.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.Index(ts.TfIdf()).add(["a cat"], ids=["c"]).search("a cat")
    [Hit(id='c', score=1.0)]
    """

    _sources: tuple[KeptTexts, ...] = ()

    @property
    def text(self) -> str:
        if not self._sources:
            raise AttributeError("This hit has no text: its index lacks keep_texts=True, or it was pickled.")
        return self._sources[0].text(self.id)

    def __reduce__(self) -> tuple[Any, ...]:
        return Hit, tuple(self)  # Or a pickle would hold every text of the index.


def text_of(hit: Hit | Id, now: KeptTexts) -> str:
    """A hit's text as this index had it then. For another index's hit, or an id, the present one."""
    if not isinstance(hit, Hit):
        return now.text(hit)
    return next((kept for kept in hit._sources if kept.lineage is now.lineage), now).text(hit.id)


def as_hits(ids: IdMap, kept: KeptTexts | None, ranking: Ranking) -> list[list[Hit]]:
    """Making the objects could take as long as the search, so no step of it runs in the interpreter."""
    pairs = zip(ids.at(ranking.rows).tolist(), ranking.scores.tolist(), strict=True)
    hits: list[Any] = list(map(tuple.__new__, repeat(Hit), pairs))
    if kept is not None:
        deque(map(setattr, hits, repeat("__dict__"), repeat({"_sources": (kept,)})), maxlen=0)
    return [hits[start:stop] for start, stop in pairwise(ranking.offsets.tolist())]


@overload
def fuse(
    results: Iterable[Sequence[Hit]], weights: Iterable[float] | None = None, k: int = 10
) -> list[Hit]: ...
@overload
def fuse(
    results: Iterable[Sequence[list[Hit]]], weights: Iterable[float] | None = None, k: int = 10
) -> list[list[Hit]]: ...


def fuse(results: Iterable[Any], weights: Iterable[float] | None = None, k: int = 10) -> Any:
    """One ranking from the hits that several indexes gave for the same query, or the same queries.

    Each index's scores are divided by its best. A text's new score is their weighted mean, with 0 where an index
    did not return it. So ask each index for many more hits than `k`.

    Parameters
    ----------
    results : list
        What `Index.search` returned, for each index. The same id must mean the same text in all.
    weights : list of float, optional
        One for each index. By default they are equal.
    k : int, default 10
        The most hits to return. Ties go in the order in which the hits were given.

    Examples
    --------
    >>> import termspace as ts
    >>> bodies = ts.Index().add(["How to brew tea", "Tea or coffee?"])
    >>> titles = ts.Index().add(["Brewing", "Tea"])
    >>> [hit.id for hit in ts.fuse([bodies.search("tea", 100), titles.search("tea", 100)], [2, 1])]
    [1, 0]
    """
    k, lists = check_whole("k", k), list(results)
    given = [1.0] * len(lists) if weights is None else [check_number("weights", w, 0, 1e300) for w in weights]
    if len(given) != len(lists) or not any(given):
        raise OptionError(
            Option("weights"), f" must have a number for each of the {len(lists)} results, and one above 0."
        )
    shares = [float(weight) / sum(given) for weight in given]
    if all(isinstance(hit, Hit) for hits in lists for hit in hits):
        return _fused(lists, shares, k)
    if not all(isinstance(hits, list) for batch in lists for hits in batch) or len(set(map(len, lists))) > 1:
        raise TypeError(
            "fuse takes a list with what search returned for each index, all for the same queries."
        )
    return [_fused(one, shares, k) for one in zip(*lists, strict=True)]


def _fused(lists: Sequence[Sequence[Hit]], shares: list[float], k: int) -> list[Hit]:
    scores: dict[Id, float] = {}
    sources: dict[Id, tuple[KeptTexts, ...]] = {}
    for hits, share in zip(lists, shares, strict=True):
        best = max((hit.score for hit in hits), default=0)
        for hit in hits if share and best > 0 else ():
            scores[hit.id] = scores.get(hit.id, 0) + share * hit.score / best
            sources[hit.id] = sources.get(hit.id, ()) + hit._sources
    fused = [Hit(*pair) for pair in sorted(scores.items(), key=lambda pair: -pair[1])[:k]]
    for hit in fused:
        hit._sources = sources[hit.id]
    return fused
