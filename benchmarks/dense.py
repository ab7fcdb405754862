"""DenseBagOfWords and the pretrained models: speed, memory, and what they are good for."""

import subprocess
import sys
import time
import warnings
from functools import cache
from importlib.util import find_spec

import numpy as np
import pyarrow.parquet as pq
from harness import Bench, duration, timed
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

import termspace as ts
from termspace.models.dense.dense_bag_of_words import ENCODER

LABELLED = [
    "newsgroups",
    "tweets_es_humor",
    "reviews_es_muchocine",
    "posts_ru_sentiment",
    "reviews_zh_shopping",
]
PEAK_MEMORY = """
import sys, pyarrow.parquet as pq, termspace as ts
texts = pq.read_table(sys.argv[1])["text"].to_pylist()
ts.DenseBagOfWords(keywords=2048).fit_transform(texts)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])  # ru_maxrss would count the parent.
"""
bench = Bench(__doc__)


@cache
def split(corpus, column="text"):
    """The training and test values. With no split given, every fourth row is for testing."""
    values = np.array(bench.column(corpus, column), object)
    is_test = np.arange(len(values)) % 4 == 0
    if "split" in pq.read_schema(bench.corpora / f"{corpus}.parquet").names:
        is_test = np.array(bench.column(corpus, "split")) == "test"
    return values[~is_test].tolist(), values[is_test].tolist()


def note(name, result):
    print(f"| {name} | | | | | {result} |", flush=True)


def vectorizer_like(model):
    return TfidfVectorizer(vocabulary=model.terms_, token_pattern=r"\w+", sublinear_tf=True, dtype=np.float32)


def svm_loop(texts, model):
    """EvoMSA's training: for each keyword a LinearSVC on a balanced sample, with the keyword hidden."""
    vectorizer, chance = vectorizer_like(model), np.random.default_rng(0)
    x = vectorizer.fit_transform(texts)
    by_term, rows = x.tocsc(), {}
    for keyword in model.get_feature_names_out():
        column = vectorizer.vocabulary_.get(keyword)
        holders = by_term[:, column].indices if column is not None else []
        if 0 < len(holders) < len(texts) / 2:
            others = chance.choice(np.setdiff1d(np.arange(len(texts)), holders), len(holders), replace=False)
            sample = x[np.concatenate([holders, others])]
            sample.data[sample.indices == column] = 0
            rows[keyword] = LinearSVC().fit(sample, np.arange(2 * len(holders)) < len(holders)).coef_[0]
    return vectorizer, rows


def training(corpus, keywords):
    train, test = split(corpus)

    def fit():
        return ts.DenseBagOfWords(keywords=keywords, emoji=False).fit(train)

    def check(ours, peer):
        vectorizer, rows = peer
        x, scores = vectorizer.transform(test), ours.select(list(rows)).transform(test)
        areas = []
        for column, (keyword, row) in list(enumerate(rows.items()))[:: keywords // 256]:
            if (held := x[:, vectorizer.vocabulary_[keyword]].toarray().ravel() > 0).any():
                areas.append([roc_auc_score(held, score) for score in (scores[:, column], x @ row)])
        return "finds the hidden keyword in test texts: AUC {:.2f}, the loop {:.2f}".format(
            *np.mean(areas, 0)
        )

    if bench.wants(name := f"fit, {keywords:,} keywords, {corpus}"):
        model = fit()
        bench.race(name, fit, lambda: svm_loop(train, model), 5, check)


def transforming(corpus, keywords):
    if not bench.wants(name := f"transform, {keywords:,} keywords, {corpus}"):
        return
    train, test = split(corpus)
    model = ts.DenseBagOfWords(keywords=keywords, emoji=False).fit(train)
    vectorizer, weights = vectorizer_like(model).fit(train), np.ascontiguousarray(model.weights_.T)

    def peer():
        scores = vectorizer.transform(test) @ weights + model.intercept_
        return scores / np.linalg.norm(scores, axis=1, keepdims=True)

    def check(ours, theirs):
        cosine = np.median((ours * theirs).sum(axis=1))
        assert cosine > 0.9
        return f"median cosine {cosine:.3f}; the two split words a little differently"

    bench.race(name, lambda: model.transform(test), peer, 10, check)


def few_labels(corpus):
    (train, test), (labels, truth) = split(corpus), map(np.array, split(corpus, "label"))
    results = []
    for model in (ts.DenseBagOfWords().fit(train), ts.TfIdf().fit(train)):
        x, accuracies = model.transform(test), []
        for chance in map(np.random.default_rng, range(3)):
            rows = [
                row for c in np.unique(labels) for row in chance.permutation(np.flatnonzero(labels == c))[:10]
            ]
            svm = LinearSVC().fit(model.transform([train[row] for row in rows]), labels[rows])
            accuracies.append(svm.score(x, truth))
        results.append(np.mean(accuracies))
    return "accuracy {:.3f}; sparse TF-IDF {:.3f}".format(*results)


def agreement(vectorize, lang):
    """Spearman's correlation of cosines with people's scores, and the mean cosine of unrelated sentences."""
    left, right = (vectorize(split(f"stsb_{lang}", column)[1]) for column in ("text", "text2"))
    shuffled = right[np.random.default_rng(0).permutation(right.shape[0])]
    correlation = spearmanr((left * right).sum(axis=1), split(f"stsb_{lang}", "score")[1])[0]
    return f"Spearman {correlation:.3f}, unrelated {(left * shuffled).sum(axis=1).mean():.3f}"


def pretrained_dense(lang):
    from sentence_transformers import SentenceTransformer

    start = time.perf_counter()
    ts.DenseBagOfWords.pretrained(lang)
    note(f"DenseBagOfWords.pretrained, {lang}: first call", duration(time.perf_counter() - start))
    model, encoder = ts.DenseBagOfWords.pretrained(lang), SentenceTransformer(ENCODER, device="cpu")
    texts = split(f"stsb_{lang}")[1] + split(f"stsb_{lang}", "text2")[1]

    def encode(texts):
        return encoder.encode(texts, normalize_embeddings=True)

    def check(*_):
        return f"{agreement(model.transform, lang)}; the encoder: {agreement(encode, lang)}"

    encode(texts[:64])
    name = f"DenseBagOfWords.pretrained, {lang}: a sentence"
    bench.race(name, lambda: model.transform(texts), lambda: encode(texts), 200, check, len(texts))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for keywords in (512, 2048):
        for corpus in ("newsgroups", "posts_ru_sentiment", "literature_es"):
            training(corpus, keywords)
            transforming(corpus, keywords)
    if sys.platform == "linux" and bench.wants(name := "memory, fit_transform, 2,048 keywords, newsgroups"):
        script = [sys.executable, "-c", PEAK_MEMORY, bench.corpora / "newsgroups.parquet"]
        note(name, f"peak {int(subprocess.check_output(script)) / 1024:,.0f} MB")
    for corpus in LABELLED:
        if bench.wants(name := f"10 labels a class, {corpus}"):
            note(name, few_labels(corpus))
    for lang in ("es", "en"):
        if bench.wants(name := f"TfIdf.pretrained, {lang}"):
            seconds, model = timed(lambda: ts.TfIdf.pretrained(lang))  # noqa: B023
            note(name, f"ready in {duration(seconds)}; {agreement(model.transform, lang)}")
    if find_spec("sentence_transformers") and bench.wants("DenseBagOfWords.pretrained, es"):
        pretrained_dense("es")
