"""Larger than memory, and on Dask. Each fit runs in a process of its own, on a generated CSV file."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from harness import Bench, duration, timed

import termspace as ts

SMALL, LARGE = 360 * 10**6, 3600 * 10**6
#: Ranks follow Zipf's law, steeper after this many words, as in large corpora: the vocabulary grows as N^0.55.
CORE_WORDS, TAIL_EXPONENT = 10_000, 1.8
SYLLABLES = np.array([c + v for c in "bcdfghjlmnprstvyzñ" for v in ("a", "e", "i", "o", "u", "ás", "en")])
FIT = """
import re, sys, time, termspace as ts
def mib(field): return int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
model, corpus = {model}, ts.read(sys.argv[1], "text")
type(model)(model.analyzer).fit(next(corpus.arrow_batches()))
before, start = mib("VmRSS"), time.perf_counter()
model.fit(corpus)
print(time.perf_counter() - start, before, mib("VmHWM"), len(model.vocabulary_), model.document_frequency_.sum())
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


def cluster(bench):
    import dask.bag
    from dask_ml.feature_extraction.text import CountVectorizer
    from distributed import Client, LocalCluster, wait

    texts = bench.column("literature_es") * 4
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as workers, Client(workers) as client:
        parts = client.scatter([texts[part::8] for part in range(8)], hash=False)
        bag = dask.bag.from_delayed(parts).persist()
        wait(bag)

        def ours():
            return ts.dask.transform(ts.dask.fit(ts.BagOfWords(), bag), bag).compute()

        def alone():
            return ts.BagOfWords().fit(texts).transform(texts)

        def peer():
            return CountVectorizer(token_pattern=r"\w+").fit_transform(bag).compute()

        def compared(left, right):
            return f"{left.sum():,} and {right.sum():,} terms counted"

        bench.race("cluster: fit and transform of 105 MB, against dask-ml", ours, peer, 10, compared)
        bench.race("cluster: the same, against one process of ours", ours, alone, None, compared)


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
    bench = Bench(__doc__)
    if bench.wants("cluster"):
        cluster(bench)
        unit_costs()
    if bench.wants("stream: words") or bench.wants("stream: budget"):
        with tempfile.TemporaryDirectory() as folder:
            larger_than_memory(bench, Path(folder))


if __name__ == "__main__":
    main()
