"""Index against tantivy, bm25q and sp_matmul_rs for speed, and against bm25s for ranking quality."""

import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from typing import Any

import bm25q
import bm25s
import numpy as np
import Stemmer
import tantivy
from harness import Bench, duration, timed
from scipy.sparse import csr_matrix
from sp_matmul_rs import sp_matmul_topn

import termspace as ts
from termspace.engine.runtime.threads import thread_count

THREADS = thread_count(None)
QUIET = {"show_progress": False}
STEMS = {"stopwords": [], "stemmer": Stemmer.Stemmer("english"), **QUIET}


@cache
def passages(bench: Bench) -> list[str]:
    lines = (line for article in bench.column("wiki_en") for line in article.split("\n"))
    return [line for line in lines if len(line.split(maxsplit=10)) >= 10]


@cache
def peer_tokens(bench: Bench) -> Any:
    return bm25q.tokenize(passages(bench), **STEMS)


def word_runs(texts: list[str], count: int, size: int) -> list[str]:
    """Consecutive words from random texts, with no punctuation between them."""
    chance, queries = random.Random(0), []
    while len(queries) < count:
        words = chance.choice(texts).split()
        run = words[(start := chance.randrange(len(words) - size + 1)) : start + size]
        if all(word.isascii() and word.isalpha() for word in run):
            queries.append(" ".join(run).lower())
    return queries


def our_index(texts: list[str], metadata: Any = None) -> ts.Index:
    index = ts.Index("en").add(texts, metadata=metadata)
    index.search('"first search"', syntax=True)  # It does part of the building.
    return index


def tantivy_index(texts: list[str]) -> tantivy.Index:
    schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem", index_option="position")
    index = tantivy.Index(schema.build())
    writer = index.writer(heap_size=THREADS * 500_000_000, num_threads=THREADS)
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index


def batch_speed(bench: Bench, name: str, index: ts.Index, queries: list[str], times: int) -> None:
    tokens = peer_tokens(bench)
    peer = bm25q.BM25(method="lucene", backend="numba", quantize="adaptive")
    peer.index(tokens._replace(ids=tokens.ids * times), **QUIET)

    def retrieve(batch: list[str]) -> Any:
        return peer.retrieve(bm25q.tokenize(batch, return_ids=False, **STEMS), n_threads=THREADS, **QUIET)

    def same_best(ours: Any, theirs: Any) -> str:
        size = len(tokens.ids)
        agree = [hits[0].id % size in rows % size for hits, rows in zip(ours, theirs.documents, strict=True)]
        return f"it has our best hit for {np.mean(agree):.0%}"

    retrieve(queries)  # It compiles, for each kind of query.
    bench.race(name, lambda: index.search(queries), lambda: retrieve(queries), 6, same_best, len(queries))


def phrase_speed(bench: Bench, name: str, index: ts.Index, peer: tantivy.Index, phrases: list[str]) -> None:
    searcher, queries = peer.searcher(), [f'"{phrase}"' for phrase in phrases]

    def theirs(some: list[str]) -> list[Any]:
        return [searcher.search(peer.parse_query(query, ["text"]), 10, count=False).hits for query in some]

    def same_number(ours: Any, peers: Any) -> str:
        agree = [len(hits) == len(others) for hits, others in zip(ours, peers, strict=True)]
        return f"as many hits for {np.mean(agree):.0%}"

    bench.race(
        name,
        lambda: [index.search(query, syntax=True) for query in queries],
        lambda: theirs(queries),
        2,
        same_number,
        len(queries),
    )
    with ThreadPoolExecutor(THREADS) as pool:
        bench.race(
            name.replace("a phrase", "a phrase in a batch"),
            lambda: index.search(queries, syntax=True),
            lambda: list(
                chain(*pool.map(theirs, [queries[at : at + 25] for at in range(0, len(queries), 25)]))
            ),
            2,
            same_number,
            len(queries),
        )


def filter_speed(name: str, index: ts.Index, queries: list[str]) -> None:
    def each(**options: Any) -> float:
        return timed(lambda: [index.search(query, **options) for query in queries], 0.5)[0] / len(queries)

    plain = each()
    print(f"| one query, {name} | {duration(plain)} | | | | |", flush=True)
    for kind, where in {
        "one value of 20": {"store": "s7"},
        "a set and a range of dates": {"store": ["s1", "s7", "s12"], "day": slice("2021", "2023")},
    }.items():
        seconds = each(where=where)
        verdict = "twice the query" + " **missed**" * (seconds > 2 * plain)
        print(f"| with a filter, {kind} | {duration(seconds)} | | | {verdict} | |", flush=True)


def upsert_speed(name: str, index: ts.Index, texts: list[str], queries: list[str]) -> None:
    chance, seconds = random.Random(0), []
    index.upsert(texts[:1], [0]).search(queries[0])  # The first use of an id lists them all.
    for query in queries:
        text, id, start = chance.choice(texts), chance.randrange(len(texts)), time.perf_counter()
        index.upsert([text], [id]).search(query)
        seconds.append(time.perf_counter() - start)
    verdict = "under 2 ms" + " **missed**" * bool(np.mean(seconds) >= 2e-3)
    print(f"| {name} | {duration(np.mean(seconds))} | | | {verdict} | the mean |", flush=True)


def small_index_speed(bench: Bench) -> None:
    if bench.wants(name := "one query, cranfield"):
        texts = [text for text in bench.column("cranfield_docs") if len(text.split()) >= 10]
        index, queries = ts.Index("en").add(texts), word_runs(texts, 500, 5)
        seconds = timed(lambda: [index.search(query) for query in queries], 0.5)[0] / len(queries)
        print(f"| {name} | {duration(seconds)} | | | | |", flush=True)


def speed(bench: Bench, times: int) -> None:
    size = "wiki_en" + f" × {times}" * (times > 1)
    works = ("building", "a phrase", "a query in a batch", "an upsert, then a query", "filters")
    build, phrase, batch, upsert, filters = names = [f"{work}, {size}" for work in works]
    if not any(map(bench.wants, names)):
        return
    texts = passages(bench) * times
    queries = word_runs(texts, 1000, 8)
    our_index(texts[:5000])
    ours, index = timed(lambda: our_index(texts))
    if bench.wants(build) or bench.wants(phrase):
        theirs, peer = timed(lambda: tantivy_index(texts))
        bench.row(build, ours, theirs, 2)
        phrase_speed(bench, phrase, index, peer, word_runs(texts, 500, 3))
        del peer
    if bench.wants(batch):
        batch_speed(bench, batch, index, queries, times)
    if bench.wants(upsert):
        upsert_speed(upsert, index, texts, queries[:500])
    if bench.wants(filters):
        del index
        chance = np.random.default_rng(0)
        stores = [f"s{number}" for number in chance.integers(20, size=len(texts))]
        days = np.datetime64("2015-01-01") + chance.integers(3650, size=len(texts))
        filter_speed(size, our_index(texts, {"store": stores, "day": days}), queries[:300])


def same_cosines(ours: Any, theirs: Any) -> str:
    """The peer's 11 best of a row include the row itself."""
    sizes = np.diff(theirs.indptr)
    padded = np.zeros((len(sizes), 11), np.float32)
    padded[np.arange(11) < sizes[:, None]] = theirs.data
    np.testing.assert_allclose(ours[1], padded[:, 1:], atol=1e-4)
    return "same cosines"


def neighbor_speed(bench: Bench, corpus: str, target: float) -> None:
    if bench.wants(name := f"10 neighbours of each text, {corpus}"):
        vectors = csr_matrix(ts.TfIdf().fit_transform(texts := bench.column(corpus)))
        index = ts.Index(ts.TfIdf()).add(texts)

        def peer() -> Any:
            return sp_matmul_topn(vectors, vectors.T.tocsr(), top_n=11, sort=True, n_threads=THREADS)

        bench.race(name, index.neighbors, peer, target, same_cosines)


def ndcg(rankings: list[list[str]], relevant: list[set[str]]) -> float:
    """Mean nDCG@10 with binary relevance, over the queries that have judgments."""
    gains = 1 / np.log2(np.arange(2, 12))
    scores = [
        sum(gain for gain, one in zip(gains, ranking, strict=False) if one in wanted)
        / gains[: len(wanted)].sum()
        for ranking, wanted in zip(rankings, relevant, strict=True)
        if wanted
    ]
    return float(np.mean(scores))


def collection(bench: Bench, corpus: str) -> tuple[list[str], list[str], list[str], list[set[str]]]:
    """The texts, their ids, the queries, and the relevant ids for each."""
    judged = defaultdict(set)
    columns = (bench.column(f"{corpus}_qrels", column) for column in ("query_id", "doc_id", "relevance"))
    for query, document, relevance in zip(*columns, strict=True):
        if relevance > 0:
            judged[query].add(document)
    documents, queries = f"{corpus}_docs", f"{corpus}_queries"
    relevant = [judged[query] for query in bench.column(queries, "id")]
    return bench.column(documents), bench.column(documents, "id"), bench.column(queries), relevant


def ids_of(results: list[list[ts.Hit]]) -> list[Any]:
    return [[hit.id for hit in hits] for hits in results]


def quality(bench: Bench, corpus: str, lang: str, target: float | None, stemmer: str | None) -> None:
    if not bench.wants(name := f"nDCG@10, {corpus}"):
        return
    texts, ids, queries, relevant = collection(bench, corpus)
    ours = ndcg(ids_of(ts.Index(lang).add(texts, ids).search(queries)), relevant)
    options = QUIET | ({"stemmer": Stemmer.Stemmer(stemmer), "stopwords": lang} if stemmer else {})
    peer = bm25s.BM25(method="lucene")
    peer.index(bm25s.tokenize(texts, **options), **QUIET)
    theirs = ndcg(peer.retrieve(bm25s.tokenize(queries, **options), ids, **QUIET).documents, relevant)
    verdict = f"{target or 'the peer'}" + " **missed**" * (ours < (target or theirs))
    print(f"| {name} | {ours:.3f} | {theirs:.3f} | | {verdict} | |", flush=True)


def fusion(bench: Bench, corpus: str) -> None:
    if not bench.wants(name := f"fused nDCG@10, {corpus}"):
        return
    texts, ids, queries, relevant = collection(bench, corpus)
    bodies = ts.Index("en").add(texts, ids).search(queries, 100)
    titles = ts.Index("en").add(bench.column(f"{corpus}_docs", "title"), ids).search(queries, 100)
    meanings = ts.Index(ts.LSA(ts.Index.default_analyzer("en"))).add(texts, ids).search(queries, 100)
    for kind, other, weights in (("titles", titles, [3, 1]), ("LSA", meanings, [1, 1])):
        fused, first, second = (
            ndcg(ids_of(results), relevant) for results in (ts.fuse([bodies, other], weights), bodies, other)
        )
        print(
            f"| {name}, with {kind} | {fused:.3f} | | | | alone: {first:.3f} and {second:.3f} |", flush=True
        )


if __name__ == "__main__":
    bench = Bench(__doc__)
    quality(bench, "cranfield", "en", 0.39, "english")
    quality(bench, "cisi", "en", 0.415, "english")
    quality(bench, "jsquad_ja", "ja", 0.935, None)
    quality(bench, "xquad_es", "es", None, "spanish")
    fusion(bench, "cranfield")
    fusion(bench, "cisi")
    small_index_speed(bench)
    speed(bench, 1)
    speed(bench, 5)
    neighbor_speed(bench, "newsgroups", 5)
    neighbor_speed(bench, "tweets_en_emoji", 4)
