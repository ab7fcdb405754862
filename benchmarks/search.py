"""Index against bm25s and sparse_dot_topn: ranking quality and speed."""

import random
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import Stemmer
from harness import Bench, duration, timed
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

import termspace as ts
from termspace.engine.runtime.threads import thread_count

THREADS = thread_count(None)
QUIET = {"show_progress": False}


def phrases(texts: list[str], count: int) -> list[str]:
    """Queries of up to eight consecutive words from random texts."""
    chance, queries = random.Random(0), []
    while len(queries) < count:
        words = [word for word in chance.choice(texts).split() if word.isalpha()]
        start = chance.randrange(max(1, len(words) - 7))
        if bm25s.tokenize(query := " ".join(words[start : start + 8]), **QUIET).vocab.keys() - {""}:
            queries.append(query)
    return queries


def peer_index(tokens: Any) -> bm25s.BM25:
    peer = bm25s.BM25(method="lucene", backend="numba")
    peer.index(tokens, **QUIET)
    return peer


def same_scores(index: ts.Index, texts: list[str], queries: list[str]) -> str:
    """The two tokenizers differ a little, so the scores are compared on ours."""
    analyzer = index.model_.analyzer_
    expected = peer_index(list(map(analyzer, texts))).retrieve(list(map(analyzer, queries)), **QUIET).scores
    scores = [[hit.score for hit in hits] + [0] * (10 - len(hits)) for hits in index.search(queries)]
    np.testing.assert_allclose(scores, expected, rtol=1e-5)
    return "same scores on the same tokens"


def search_speed(bench: Bench, corpus: str, stop_words: tuple[str, ...]) -> None:
    case = corpus + (", stop words removed" if stop_words else "")
    names = [f"{work}, {case}" for work in ("build", "a query in a batch", "one query")]
    if not any(map(bench.wants, names)):
        return
    texts, analyzer = bench.column(corpus), ts.Analyzer(min_length=2, stop_words=stop_words)
    queries, options = phrases(texts, 5000), {"stopwords": list(stop_words), **QUIET}

    def build() -> ts.Index:
        index = ts.Index(analyzer).add(texts)
        index.search(queries[0])  # The first search does part of the building.
        return index

    def retrieve(batch: list[str], threads: int) -> Any:
        return peer.retrieve(bm25s.tokenize(batch, return_ids=False, **options), n_threads=threads, **QUIET)

    index, peer = build(), peer_index(bm25s.tokenize(texts, **options))
    retrieve(queries[:2], 1), retrieve(queries[:2], THREADS)  # It compiles.
    bench.race(names[0], build, lambda: peer_index(bm25s.tokenize(texts, **options)), 10)
    bench.race(
        names[1],
        lambda: index.search(queries),
        lambda: retrieve(queries, THREADS),
        2,
        lambda *_: same_scores(index, texts, queries),
        calls=len(queries),
    )
    bench.race(
        names[2],
        lambda: [index.search(query) for query in queries[:500]],
        lambda: [retrieve([query], 1) for query in queries[:500]],
        1,
        calls=500,
    )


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


def quality(bench: Bench, corpus: str, analyzer: ts.Analyzer, target: float | None, **options: Any) -> None:
    if not bench.wants(name := f"nDCG@10, {corpus}"):
        return
    texts, ids, queries = (
        bench.column(f"{corpus}_{part}", column)
        for part, column in (("docs", "text"), ("docs", "id"), ("queries", "text"))
    )
    judged = defaultdict(set)
    columns = (bench.column(f"{corpus}_qrels", column) for column in ("query_id", "doc_id", "relevance"))
    for query, document, relevance in zip(*columns, strict=True):
        if relevance > 0:
            judged[query].add(document)
    relevant = [judged[query] for query in bench.column(f"{corpus}_queries", "id")]
    ours = ndcg(
        [[hit.id for hit in hits] for hits in ts.Index(analyzer).add(texts, ids).search(queries)], relevant
    )
    peer = bm25s.BM25(method="lucene")
    peer.index(bm25s.tokenize(texts, **options, **QUIET), **QUIET)
    theirs = ndcg(
        peer.retrieve(bm25s.tokenize(queries, **options, **QUIET), ids, **QUIET).documents, relevant
    )
    verdict = "" if target is None else f"{target}" + ("" if ours >= target else " **missed**")
    print(f"| {name} | {ours:.3f} | {theirs:.3f} | | {verdict} | |", flush=True)


def alone(bench: Bench, corpus: str) -> None:
    """Work that neither peer does."""
    if not bench.wants(f"alone, {corpus}"):
        return
    texts = bench.column(corpus)
    index, model = ts.Index().add(texts), ts.TfIdf().fit(texts)
    queries = phrases(texts, 200)
    with tempfile.TemporaryDirectory() as folder:
        index.save(path := Path(folder, "index"))
        for name, work, calls in [
            ("duplicates at 0.8", lambda: index.duplicates(0.8), 1),
            ("histogram of all pairs", lambda: model.similarity_histogram(texts), 1),
            ("load and first query", lambda: ts.load(path).search(queries[0]), 1),
            ("add one text, then search", lambda: [index.add([one]).search(one) for one in queries], 200),
        ]:
            work()
            print(f"| {name}, {corpus} | {duration(timed(work)[0] / calls)} | | | | |", flush=True)


if __name__ == "__main__":
    bench = Bench(__doc__)
    english, stemmer = ts.Analyzer("en", stop_words=True, reduce="stem"), Stemmer.Stemmer("english")
    quality(bench, "cranfield", english, 0.38, stemmer=stemmer)
    quality(bench, "cisi", english, 0.39, stemmer=stemmer)
    quality(bench, "jsquad_ja", ts.Analyzer(), None)
    for corpus, target in (("newsgroups", 5), ("tweets_en_emoji", 2)):
        search_speed(bench, corpus, ())
        search_speed(bench, corpus, bm25s.stopwords.STOPWORDS_EN)
        neighbor_speed(bench, corpus, target)
        alone(bench, corpus)
