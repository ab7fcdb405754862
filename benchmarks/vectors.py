"""TfIdf against scikit-learn's and lenlp's TfidfVectorizer, from a Python list, with all cores open to both."""

import os
import re
import subprocess
import sys
import tempfile
from functools import partial

import lenlp.sparse
import numpy as np
from harness import Bench, duration, timed
from sklearn.feature_extraction.text import TfidfVectorizer

import termspace as ts
from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.threads import map_threads
from termspace.support.arrays import Bytes

LONG, SHORT = ("newsgroups", "literature_es"), ("tweets_en_emoji", "posts_ru_sentiment", "tweets_es_humor")
SMALL = "news_ru", "stsb_es", "intents_en_clinc150"
#: The corpora for words, each with its target. The engine was not tuned on the last three.
TARGETS = dict.fromkeys(LONG, 32) | dict.fromkeys(SHORT, 22) | dict.fromkeys(SMALL, 18)
TARGETS |= {"wiki_en": 32, "multilabel_en_goemotions": 22, "keyphrases_en_inspec": 18}
#: For each kind of term: our analyzer's options, and the peer's nearest.
WORDS = {}, {"token_pattern": r"\w+"}
PAIRS = {"words": (1, 2)}, {"token_pattern": r"\w+", "ngram_range": (1, 2)}
CHARACTERS = {"words": None, "chars": (2, 4)}, {"analyzer": "char", "ngram_range": (2, 4)}
CHINESE = {}, {"analyzer": "char", "ngram_range": (1, 2)}

FIRST_VECTORS = "import termspace; termspace.TfIdf().fit_transform(['red fox'])"
PEER_FIRST_VECTORS = (
    "from sklearn.feature_extraction.text import TfidfVectorizer as V; V().fit_transform(['red fox'])"
)
PEAK_MEMORY = """
import re, sys, pyarrow.parquet, termspace as ts
from sklearn.feature_extraction.text import TfidfVectorizer
def mib(field): return int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
texts = pyarrow.parquet.read_table(sys.argv[1])["text"].to_pylist()
model = {model}
model.fit_transform(texts[:1000])
open("/proc/self/clear_refs", "w").write("5")
before = mib("VmRSS")
model.fit_transform(texts)
print(mib("VmHWM") - before)
"""


def models(kind):
    return ts.TfIdf(ts.Analyzer(**kind[0])), TfidfVectorizer(**kind[1], dtype=np.float32)


def against_lenlp(bench, name, corpus, kind):
    """lenlp deletes punctuation and accents, so the results are compared on plain ASCII words."""
    if bench.wants(name := f"lenlp, {name}, {corpus}"):
        texts, options = bench.column(corpus), {k: v for k, v in kind[1].items() if k != "token_pattern"}

        def check(*_):
            plain = [" ".join(re.findall("[a-z]+", text.lower())) for text in texts[:2000]]
            ours, peer = models(kind)[0], lenlp.sparse.TfidfVectorizer(**options)
            found, expected = ours.fit_transform(plain), peer.fit_transform(plain)
            columns = list(map(peer.vocabulary.__getitem__, ours.terms_))
            assert len(columns) == expected.shape[1]
            difference = abs(found - expected[:, columns]).max()
            assert difference < 1e-5, difference
            return f"equal within {difference:.0e}"

        ours = partial(models(kind)[0].fit_transform, texts)
        bench.race(name, ours, lambda: lenlp.sparse.TfidfVectorizer(**options).fit_transform(texts), 5, check)


def second_thread(bench, corpus):
    """The peer here is our own single thread."""
    if bench.wants(name := f"two threads against one, {corpus}"):
        texts = bench.column(corpus)

        def check(two, one):
            assert (two != one).nnz == 0
            return "equal"

        bench.race(name, *(partial(ts.TfIdf(n_jobs=n).fit_transform, texts) for n in (2, 1)), 1.7, check)


def agreement(kind, texts):
    """Compare the matrices on texts cut down to what both sets of rules read alike."""
    if kind is CHINESE:
        plain = [re.sub(r"[^\u4e00-\u9fff]", "", text) for text in texts[:2000]]
    else:
        plain = [" ".join(re.findall(r"[a-z0-9à-öø-ÿа-я]+", text.lower())) for text in texts[:2000]]
    ours, peer = models(kind)
    padded = [f"~{text.replace(' ', '~')}~" if text else "" for text in plain]
    difference = abs(
        ours.fit_transform(plain) - peer.fit_transform(padded if kind is CHARACTERS else plain)
    ).max()
    assert [term.removeprefix("q:") for term in ours.terms_] == list(peer.get_feature_names_out())
    assert difference < 1e-5, difference
    return f"equal within {difference:.0e}"


def fit_transform(bench, name, corpus, kind, target):
    if bench.wants(name := f"{name}, {corpus}"):
        texts = bench.column(corpus)
        ours, peer = (partial(model.fit_transform, texts) for model in models(kind))
        bench.race(name, ours, peer, target, lambda *_: agreement(kind, texts))


def transform(bench, corpus):
    if bench.wants(name := f"transform in bulk, {corpus}"):
        texts = bench.column(corpus)
        ours, peer = (partial(model.fit(texts[::2]).transform, texts) for model in models(WORDS))
        bench.race(name, ours, peer, 20)


def word_order(bench, corpus):
    """The peer here is our own counting."""
    if bench.wants(name := f"Tokens against Counts, {corpus}"):
        texts, analyzer = bench.column(corpus), ts.Analyzer()

        def check(tokens, counts):
            assert (analyzer.count(tokens).matrix != counts.matrix).nnz == 0
            return f"{tokens.ids.nbytes / (tokens.ids >= 0).sum():.1f} bytes a word"

        for row, keep in ((name, False), (f"{name}, texts kept", True)):
            ours = partial(analyzer.tokens, texts, keep_texts=keep)
            bench.race(row, ours, partial(analyzer.count, texts), 1, check)


def small_inputs(bench):
    tweets = bench.column("tweets_en_emoji")
    if bench.wants(name := "transform of one tweet"):
        # Each run gets tweets that it has not met, so that no cache of ours flatters it.
        unseen = iter(tweets[50_000:])
        ours, peer = (
            lambda model=model.fit(tweets[:50_000]): [model.transform([next(unseen)]) for _ in range(500)]  # noqa: B008
            for model in models(WORDS)
        )
        bench.race(name, ours, peer, 15, calls=500)
    ours, peer = (partial(model.fit_transform, tweets[:100]) for model in models(WORDS))
    bench.race("fit_transform of 100 tweets", ours, peer, 1)


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, check=True, capture_output=True).stdout


def processes(bench):
    bench.race(
        "a new process, kernels cached",
        partial(python, FIRST_VECTORS),
        partial(python, PEER_FIRST_VECTORS),
        1,
    )
    if bench.wants("the very first run"):
        with tempfile.TemporaryDirectory() as empty:
            seconds, _ = timed(partial(python, FIRST_VECTORS, NUMBA_CACHE_DIR=empty), most=1)
        print(f"| the very first run, compiling | {duration(seconds)} | | | under 15 s | |")
    if bench.wants("peak memory") and sys.platform == "linux":
        sides = f"ts.TfIdf(ts.Analyzer(**{PAIRS[0]}))", f"TfidfVectorizer(**{PAIRS[1]})"
        ours, peer = (
            float(python(PEAK_MEMORY.format(model=side), bench.corpora / "newsgroups.parquet"))
            for side in sides
        )
        print(
            f"| peak memory, word 1–2-grams, newsgroups | {ours:.0f} MiB | {peer:.0f} MiB "
            f"| {peer / ours:.1f}× | 2× | |"
        )


@lean_kernel
def count_words(data: Bytes, is_letter: Bytes) -> int:
    words = last = 0
    for byte in data:
        words += is_letter[byte] > last
        last = is_letter[byte]
    return words


def ceiling(bench):
    if not bench.wants("ceiling"):
        return
    print("\n| corpus | termspace, MB/s | only reading and classifying each byte, MB/s |\n|---|--:|--:|")
    is_letter = np.array([byte > 127 or chr(byte).isalnum() for byte in range(256)], np.uint8)
    for corpus in LONG + SHORT:
        texts = bench.column(corpus)
        data = np.frombuffer(bytearray("".join(texts).encode()), np.uint8)
        read = partial(map_threads, partial(count_words, is_letter=is_letter), np.array_split(data, 8), None)
        speeds = (
            len(data) / 1e6 / timed(work)[0] for work in (partial(ts.TfIdf().fit_transform, texts), read)
        )
        print(f"| {corpus} | {' | '.join(f'{speed:,.0f}' for speed in speeds)} |")


def main():
    bench = Bench(__doc__)
    for corpus, target in TARGETS.items():
        fit_transform(bench, "words", corpus, WORDS, target)
    fit_transform(bench, "Chinese", "reviews_zh_shopping", CHINESE, 20)
    for corpus in LONG:
        fit_transform(bench, "word 1–2-grams", corpus, PAIRS, 35)
        fit_transform(bench, "character 2–4-grams", corpus, CHARACTERS, 60)
        transform(bench, corpus)
    small_inputs(bench)
    processes(bench)
    for corpus in TARGETS:
        against_lenlp(bench, "words", corpus, WORDS)
    against_lenlp(bench, "word 1–2-grams", SHORT[0], PAIRS)
    for corpus in LONG + SHORT[:2]:
        second_thread(bench, corpus)
        word_order(bench, corpus)
    ceiling(bench)


if __name__ == "__main__":
    main()
