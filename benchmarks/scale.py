"""Larger than memory, and on Dask. Each fit runs in a process of its own, on a generated CSV file."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from harness import Bench, duration, timed

import termspace as ts
from termspace.files.matrices import replacing_vectors, write_parts
from termspace.models.topics import refining

#: Generated texts have no topics for LDA to converge on, so its sweeps are fixed.
IN_ROUNDS = {"LSA": "", "DenseBagOfWords": "", "LDA": ", max_iter=20", "Word2Vec": ""}
#: The model, its options and the corpus. Word2Vec needs five passes over wiki_en to train in two copies.
AGREEMENTS = (
    (ts.LSA, {}, "newsgroups"),
    (ts.DenseBagOfWords, {}, "newsgroups"),
    (ts.LDA, {}, "newsgroups"),
    (ts.LDA, {}, "tweets_es_humor"),
    (ts.Word2Vec, {"epochs": 5}, "wiki_en"),
)
SAMPLE_SHARE = 0.08
SMALL, LARGE = 360 * 10**6, 3600 * 10**6
#: Ranks follow Zipf's law, steeper after this many words, as in large corpora: the vocabulary grows as N^0.55.
CORE_WORDS, TAIL_EXPONENT = 10_000, 1.8
SYLLABLES = np.array([c + v for c in "bcdfghjlmnprstvyzñ" for v in ("a", "e", "i", "o", "u", "ás", "en")])
FIT = """
import re, sys, time, termspace as ts
def mib(field): return int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
model, corpus = {model}, ts.read(sys.argv[1], "text")
type(model)(model.analyzer).fit(next(corpus.arrow_batches())[:2000])
before, start = mib("VmRSS"), time.perf_counter()
model.fit(corpus)
print(time.perf_counter() - start, before, mib("VmHWM"), len(model.vocabulary_), model.vocabulary_.totals.df.sum())
"""


def spelled(ranks):
    """Each rank as a word of its own, with more syllables the rarer it is."""
    syllables, parts = pa.array([*SYLLABLES, ""]), []
    while ranks.any():
        parts.append(syllables.take(np.where(ranks > 0, (ranks - 1) % len(SYLLABLES), len(SYLLABLES))))
        ranks = np.maximum(ranks - 1, 0) // len(SYLLABLES)
    return pc.binary_join_element_wise(*parts, "")


def generated_texts(chance, words=2_000_000, per_text=100):
    core = np.log(CORE_WORDS)
    draw = chance.random(words) * (core + 1 / (TAIL_EXPONENT - 1))
    left = 1 - (draw - core).clip(0) * (TAIL_EXPONENT - 1)
    ranks = np.where(draw < core, np.exp(draw), CORE_WORDS * left ** (-1 / (TAIL_EXPONENT - 1)))
    distinct = pa.array(ranks.clip(max=1e15).astype(np.int64)).dictionary_encode()
    tokens = spelled(distinct.dictionary.to_numpy()).take(distinct.indices)
    return pc.binary_join(pa.ListArray.from_arrays(np.arange(0, words + 1, per_text, np.int32), tokens), " ")


def generate(path, size):
    chance, written = np.random.default_rng(0), 0
    with pyarrow.csv.CSVWriter(path, pa.schema({"text": pa.string()})) as writer:
        while written < size:
            texts = generated_texts(chance)
            writer.write(pa.table({"text": texts}))
            written += texts.nbytes
    os.sync()  # Writing it out would slow the fit that follows.
    return path


def fit(name, model, path):
    output = subprocess.run(
        [sys.executable, "-c", FIT.format(model=model), path], capture_output=True, check=True
    )
    seconds, before, peak, terms, df = map(float, output.stdout.split())
    print(
        f"| {name} | {duration(seconds)} | {peak:.0f} MiB | {peak - before:.0f} MiB | {terms:,.0f} |",
        flush=True,
    )
    return terms, df


def larger_than_memory(bench, folder):
    print("\n| fit | time | peak | over the start | terms |\n|---|--:|--:|--:|--:|")
    small = generate(folder / "small.csv", SMALL)
    if bench.wants("stream: words"):
        fit("words, 360 MB", "ts.TfIdf()", small)
        fit("words, 3.6 GB", "ts.TfIdf()", generate(folder / "large.csv", LARGE))
    if bench.wants("stream: budget"):
        pairs = "ts.TfIdf(ts.Analyzer(words=(1, 2)), min_df=5, memory={!r})"
        results = {
            fit(f"word 1–2-grams, 360 MB, memory={m!r}", pairs.format(m), small) for m in (None, "500MB")
        }
        assert len(results) == 1
    for name, options in IN_ROUNDS.items():
        if bench.wants(f"rounds: {name}"):
            fit(f"{name}{options}, 360 MB", f"ts.{name}(max_features=32768{options})", small)


def local_cluster():
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


def own_parts(bench, folder):
    """From a file to Parquet parts, with the workers reading and writing, against one process with threads."""
    texts = pa.chunked_array([pa.array(bench.column("newsgroups") + bench.column("literature_es"))] * 4)
    table = pa.table({"text": texts})
    savers = {
        "Parquet": lambda path: pq.write_table(table, path, row_group_size=5000),
        "CSV": lambda path: pyarrow.csv.write_csv(table, path),
        "JSON Lines": lambda path: table.to_pandas().to_json(
            path, orient="records", lines=True, force_ascii=False
        ),
    }

    def ours(path):
        corpus = ts.read(path, "text")
        ts.dask.write(model := ts.dask.fit(ts.TfIdf(), corpus), corpus, folder / "there")
        return model

    def alone(path):
        model = ts.TfIdf().fit(corpus := ts.read(path, "text"))
        with replacing_vectors(folder / "here", []) as draft:
            write_parts(draft, model.transform_blocks(corpus), None)
        return model

    def compared(left, right):
        there, here = (pq.read_table(folder / name / "matrix.parquet") for name in ("there", "here"))
        assert left.terms_ == right.terms_
        assert there.equals(here)
        return "the same rows"

    for (kind, save), suffix in zip(savers.items(), ("parquet", "csv", "jsonl"), strict=True):
        if bench.wants(name := f"parts: {kind}, {texts.nbytes / 1e6:.0f} MB of text"):
            save(path := folder / f"texts.{suffix}")
            os.sync()
            bench.race(name, partial(ours, path), partial(alone, path), 0.7, compared)


def agreement(bench, client, kind, options, corpus):
    """Two workers against one fit in memory. A tenth of the texts is held out, and LDA's sample is made small."""
    import dask.bag

    texts = bench.column(corpus)
    held_out, texts = texts[::10], [text for row, text in enumerate(texts) if row % 10]
    half = len(texts) // 2
    parts = client.scatter([texts[:half], texts[half:]], hash=False)  # They last as long as this name.
    bag = dask.bag.from_delayed(parts)
    for warm_up in (kind().fit, lambda few: ts.dask.fit(kind(), dask.bag.from_sequence(few, npartitions=2))):
        warm_up([text[:2000] for text in held_out[:600]])
    peer, alone = timed(lambda: kind(**options).fit(texts), most=1)
    with patch.object(refining, "SAMPLE_TOKENS", SAMPLE_SHARE * alone.vocabulary_.totals.counts.sum()):
        ours, shared = timed(lambda: ts.dask.fit(kind(**options), bag), most=1)
    if kind is ts.LDA:
        return ours, peer, f"perplexity {shared.perplexity(held_out) / alone.perplexity(held_out) - 1:+.1%}"
    gap = np.abs(shared.transform(held_out) - alone.transform(held_out)).max()
    assert gap < 1e-3
    return ours, peer, f"vectors within {gap:.0e}" if gap else "the same vectors"


def cluster(bench, client):
    import dask.bag
    from dask_ml.feature_extraction.text import CountVectorizer
    from distributed import wait

    texts = bench.column("literature_es") * 4
    parts = client.scatter([texts[part::8] for part in range(8)], hash=False)
    bag = dask.bag.from_delayed(parts).persist()
    wait(bag)

    def ours():
        return ts.dask.transform(ts.dask.fit(ts.BagOfWords(), bag), bag).compute()

    def peer():
        return CountVectorizer(token_pattern=r"\w+").fit_transform(bag).compute()

    def compared(left, right):
        return f"{left.sum():,} and {right.sum():,} terms counted"

    bench.race("cluster: fit and transform of 105 MB, against dask-ml", ours, peer, 10, compared)


def unit_costs():
    """What a large cluster's time is made of."""
    import pickle

    chance, model = np.random.default_rng(1), ts.TfIdf(n_jobs=1)
    parts = [pa.chunked_array([generated_texts(chance) for _ in range(12)]) for _ in range(2)]
    (seconds, left), right = timed(lambda: model.summarize(parts[0], None)), model.summarize(parts[1], None)
    terms, start = len(left.totals) + len(right.totals), time.perf_counter()
    sent = pickle.dumps(left + right)
    merging = time.perf_counter() - start
    print(
        f"\nOne thread counts {parts[0].nbytes / 1e6 / seconds:.0f} MB/s of a {parts[0].nbytes / 1e6:.0f} MB part,"
    )
    print(
        f"which has {len(left.totals):,} terms. Merging and pickling take {merging / terms * 1e9:.0f} ns a term,"
    )
    print(f"and a term travels as {len(sent) / len((left + right).totals):.0f} bytes.")


def main():
    from distributed import Client

    bench = Bench(__doc__)
    agreements = {f"agreement: {row[0].__name__}, {row[2]}": row for row in AGREEMENTS}
    with tempfile.TemporaryDirectory() as folder:
        # A cluster sets MALLOC_TRIM_THRESHOLD_ and limits on threads here too, which later processes would inherit.
        with patch.dict(os.environ), local_cluster() as workers, Client(workers) as client:
            if bench.wants("cluster"):
                cluster(bench, client)
            if any(bench.wants(f"parts: {kind}") for kind in ("Parquet", "CSV", "JSON Lines")):
                own_parts(bench, Path(folder))
            for name in filter(bench.wants, agreements):
                ours, peer, note = agreement(bench, client, *agreements[name])
                bench.row(name, ours, peer, None, note)
        if any(
            map(bench.wants, ("stream: words", "stream: budget", *(f"rounds: {name}" for name in IN_ROUNDS)))
        ):
            larger_than_memory(bench, Path(folder))
    if bench.wants("cluster"):
        unit_costs()


if __name__ == "__main__":
    main()
