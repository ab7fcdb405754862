"""Clusters against LDA, a MiniLM encoder with k-means, and BERTopic: agreement with known labels, and time.

The peers' embeddings and labels are slow to make. Set PEER_CACHE to a folder to keep them between runs.
"""

import os
import re
import resource
import time
from functools import cache
from pathlib import Path

import numpy as np
from harness import Bench, duration, timed
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score as ami

import termspace as ts

#: The defaults were chosen on the first two.
CORPORA = {
    "short_en_stackoverflow": "en",
    "intents_en_clinc150": "en",
    "short_en_searchsnippets": "en",
    "short_en_googlenews_titles": "en",
    "tweets_es_emoevent": "es",
}
ENCODERS = {"en": "all-MiniLM-L6-v2", "es": "paraphrase-multilingual-MiniLM-L12-v2"}
SAMPLE, SEEDS, BATCH = 6000, (0, 1, 2), 32


def labelled(bench, corpus, most=None):
    """Shuffled texts and their classes. An event's hashtags would give it away, and "oos" is no intent."""
    texts, labels = bench.column(corpus), bench.column(corpus, "event" if "emoevent" in corpus else "label")
    if "emoevent" in corpus:
        texts = [re.sub(r"#\w+", " ", text) for text in texts]
    rows = np.random.default_rng(0).permutation([row for row, label in enumerate(labels) if label != "oos"])[
        :most
    ]
    return [texts[row] for row in rows], np.unique([labels[row] for row in rows], return_inverse=True)[1]


def kept(name, make):
    if "PEER_CACHE" not in os.environ:
        return make()
    if not (path := Path(os.environ["PEER_CACHE"], f"{name}.npy")).exists():
        np.save(path, make())
    return np.load(path)


@cache
def encoder(lang):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(f"sentence-transformers/{ENCODERS[lang]}")


def encode(texts, lang):
    return encoder(lang).encode(texts, batch_size=BATCH, normalize_embeddings=True)


def embedded(corpus, texts, lang):
    return kept(f"embeddings-{corpus}", lambda: encode(texts, lang))


def bertopic(texts, embeddings):
    """Its outliers count as one more topic."""
    from bertopic import BERTopic

    return np.array(BERTopic().fit_transform(texts, embeddings)[0])


def mean_ami(labels, find):
    return np.mean([ami(labels, find(seed)) for seed in SEEDS])


def ours(texts, labels, **options):
    return mean_ami(labels, lambda seed: ts.Clusters(random_state=seed, **options).fit_predict(texts))


def given_number(bench, corpus, lang):
    texts, labels = labelled(bench, corpus, SAMPLE)
    embeddings, number = embedded(corpus, texts, lang), labels.max() + 1
    return {
        "Clusters": ours(texts, labels, n_clusters=number),
        "LDA": mean_ami(
            labels, lambda seed: ts.LDA(n_topics=number, random_state=seed).fit(texts).predict(texts)
        ),
        "encoder": mean_ami(labels, lambda seed: KMeans(number, random_state=seed).fit_predict(embeddings)),
    }


def with_pretrained(bench, corpus, lang):
    texts, labels = labelled(bench, corpus, SAMPLE)
    models = [ts.DenseBagOfWords.pretrained(lang)]
    return {"Clusters": ours(texts, labels, n_clusters=labels.max() + 1, models=models)}


def chosen_number(bench, corpus, lang):
    texts, labels = labelled(bench, corpus, SAMPLE)
    models = [ts.Clusters(random_state=seed).fit(texts) for seed in SEEDS]
    theirs = kept(
        f"bertopic-{corpus}",
        lambda: bertopic(texts, embedded(corpus, texts, lang)),
    )
    return {
        "Clusters": np.mean([ami(labels, model.labels_) for model in models]),
        "BERTopic": ami(labels, theirs),
        "numbers: true": int(labels.max() + 1),
        "ours": [model.n_clusters_ for model in models],
        "BERTopic's": int(theirs.max() + 1),
        "share left out: ours": np.mean(models[0].labels_ < 0),
        "theirs": np.mean(theirs < 0),
    }


def show(name, figures):
    listed = (
        f"{key} {value:.3f}" if isinstance(value, float) else f"{key} {value}"
        for key, value in figures.items()
    )
    print(f"| {name} | | | | | {'; '.join(listed)} |", flush=True)


def race(bench, name, corpus, lang):
    """From raw texts, with the true number. The encoder, loaded beforehand, is timed on every tenth of its batches."""
    texts, labels = labelled(bench, corpus, SAMPLE)
    number, embeddings = labels.max() + 1, embedded(corpus, texts, lang)
    some = [text for row, text in enumerate(sorted(texts, key=len)) if row // BATCH % 10 == 4]
    ts.Clusters(n_clusters=number).fit(texts), encode(texts[:BATCH], lang)
    seconds, found = timed(lambda: ts.Clusters(n_clusters=number).fit_predict(texts), most=3)
    encoding = timed(lambda: encode(some, lang), most=1)[0] * len(texts) / len(some)
    grouping, theirs = timed(lambda: KMeans(number, random_state=0).fit_predict(embeddings), most=1)
    note = f"AMI {ami(labels, found):.3f} against {ami(labels, theirs):.3f}"
    bench.row(name, seconds, encoding + grouping, None, note)
    return seconds, encoding + grouping


def million(bench):
    """Each text joins the halves of two tweets, so that nearly all differ."""
    words = [text.split() for text in bench.column("tweets_en_emoji")]
    pairs = np.random.default_rng(0).integers(len(words), size=(1_000_000, 2)).tolist()
    texts = [" ".join(words[a][: len(words[a]) // 2] + words[b][len(words[b]) // 2 :]) for a, b in pairs]
    del words, pairs
    start = time.perf_counter()
    model = ts.Clusters().fit(texts)
    fitted = time.perf_counter()
    model.describe(texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    note = f"describe {duration(time.perf_counter() - fitted)}; the process's peak {peak:.1f} GB"
    print(f"| a million texts | {duration(fitted - start)} | | | 60 s, 3 GB | {note} |")


def by_length(bench, corpus, lang):
    """The same long texts, cut to ever more words."""
    texts = bench.column(corpus)
    if corpus == "newsgroups":  # Without the headers.
        texts = [text.partition("\n\n")[2] for text in texts]
    long = [row for row, text in enumerate(texts) if len(text[:6000].split()) >= 400]
    rows = np.random.default_rng(0).permutation(long)[:1000]
    labels = np.array(bench.column(corpus, "label"))[rows] if corpus == "newsgroups" else None
    for n_words in (25, 50, 100, 200, 400):
        counts = ts.Clusters.default_analyzer(lang).count(
            [" ".join(texts[row][:9000].split()[:n_words]) for row in rows]
        )
        lda = ts.explore.topics(counts, 20, method="lda")
        figures = {
            "terms": int(np.median(lda.vocabulary_.matrix(counts).sum(axis=1))),
            "largest topic's share": float(np.median(lda.transform(counts).max(axis=1))),
        }
        if labels is not None:
            clusters = ts.explore.topics(counts, 20, method="clusters")
            figures |= {"AMI": ami(labels, clusters.labels_), "LDA's": ami(labels, lda.predict(counts))}
        show(f"length, {corpus}, {n_words} words", figures)


def main():
    bench = Bench(__doc__)
    if bench.wants("a million texts"):  # First, so that the peak of memory is its own.
        million(bench)
    for work, measure in (
        ("given", given_number),
        ("pretrained", with_pretrained),
        ("chosen", chosen_number),
    ):
        found = []
        for corpus, lang in CORPORA.items():
            if bench.wants(name := f"AMI, {work}, {corpus}"):
                found.append(measure(bench, corpus, lang))
                show(name, found[-1])
        if len(found) == len(CORPORA):
            keys = [key for key, value in found[0].items() if isinstance(value, float)]
            show(f"AMI, {work}, mean", {key: np.mean([each[key] for each in found]) for key in keys})
    times = [race(bench, name, *pair) for pair in CORPORA.items() if bench.wants(name := f"time, {pair[0]}")]
    if len(times) == len(CORPORA):
        bench.row("time, mean", *np.mean(times, axis=0), 30)
    for corpus, lang in (("newsgroups", "en"), ("reviews_es_muchocine", "es")):
        if bench.wants(f"length, {corpus}"):
            by_length(bench, corpus, lang)


if __name__ == "__main__":
    main()
