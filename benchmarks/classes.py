"""ClassTfIdf and Classifier: speed from raw texts, and quality on the test splits."""

import importlib.util
import re
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from harness import Bench, timed
from scipy.sparse import csr_matrix
from sklearn.datasets import _twenty_newsgroups as newsgroups
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import termspace as ts

#: The first group has the quality target. After a slash stands a language.
CORPORA = [
    "newsgroups",
    "tweets_es_humor",
    "tweets_multilingual_sentiment/es",
    "tweets_multilingual_sentiment/ar",
    "tweets_en_emotion",
    "posts_ru_sentiment",
    "reviews_zh_shopping",
]
OTHERS = [
    "tweets_en_irony",
    *(f"tweets_multilingual_sentiment/{lang}" for lang in ("de", "en", "fr", "hi", "it", "pt")),
    "reviews_es_muchocine",
    "jsquad_ja_docs",
    "kinds of questions",
]
QUESTION_WORD = re.compile(r"\b(por qué|qué|cuál|quién|cuándo|dónde|cuánt|cómo)")


def splits(bench, name):
    """(texts, labels) to train on, and to test on. Without a split, every fourth row is for testing."""
    corpus, _, lang = name.partition("/")
    if name == "kinds of questions":
        found = ((text, QUESTION_WORD.search(text.lower())) for text in bench.column("xquad_es_queries"))
        rows = [{"text": text, "label": word[0]} for text, word in found if word]
    else:
        rows = pq.read_table(bench.corpora / f"{corpus}.parquet").to_pylist()
    parts = {"train": ([], []), "test": ([], [])}
    for number, row in enumerate(rows):
        if row.get("lang", "") == lang:
            texts, labels = parts[row.get("split", "train" if number % 4 else "test")]
            texts.append(row["text"])
            labels.append(row.get("label", row.get("labels")))
    return parts["train"], parts["test"]


def bertopic_transformer():
    """Loaded by its path, because importing the package needs torch."""
    path = Path(importlib.util.find_spec("bertopic").origin).parent / "vectorizers/_ctfidf.py"
    spec = importlib.util.spec_from_file_location("ctfidf", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.ClassTfidfTransformer


def race_class_tfidf(bench, corpus):
    texts, labels, transformer = bench.column(corpus), bench.column(corpus, "label"), bertopic_transformer()

    def by_text():
        vectorizer, numbers = CountVectorizer(), np.unique(labels, return_inverse=True)[1]
        members = csr_matrix((np.ones(len(texts)), (numbers, np.arange(len(texts)))))
        return vectorizer, transformer().fit_transform(members @ vectorizer.fit_transform(texts))

    def joined():
        vectorizer, groups = CountVectorizer(), {label: [] for label in sorted(set(labels))}
        for text, label in zip(texts, labels, strict=True):
            groups[label].append(text)
        return vectorizer, transformer().fit_transform(
            vectorizer.fit_transform(map(" ".join, groups.values()))
        )

    def ours(formula):
        model = ts.ClassTfIdf(formula=formula).fit(texts, labels)
        return model, model.matrix_

    def shared(ours, peer):
        names, rows = peer[0].get_feature_names_out(), peer[1].toarray()
        tops = zip(ours[0].top_terms(20).values(), rows, strict=True)
        share = np.mean([len(dict(top).keys() & set(names[np.argsort(-row)[:20]])) / 20 for top, row in tops])
        return f"{share:.0%} of the top 20 terms shared"

    bench.race(f"ClassTfIdf, centroid, {corpus}", lambda: ours("centroid"), by_text, 15)
    bench.race(f"ClassTfIdf, bertopic, {corpus}", lambda: ours("bertopic"), by_text, 15, shared)
    bench.race(
        f"ClassTfIdf, bertopic, {corpus}, peer on joined texts", lambda: ours("bertopic"), joined, 15, shared
    )


def strong_recipe(wrap=lambda machine: machine):
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    return make_pipeline(make_union(words, characters), wrap(LinearSVC(C=0.3, class_weight="balanced")))


def calibration_error(odds, right):
    """The mean gap between the top probability and the share that is right, in ten bins."""
    top = odds.max(axis=1)
    return abs(np.bincount((top * 10).astype(int), top - right)).sum() / len(top)


def race_classifier(bench, name):
    """Returns both sides' macro-F1."""
    train, (texts, labels) = splits(bench, name)

    def fit_and_predict(classifier):
        return classifier.fit(*train), classifier.predict(texts)

    ts.Classifier().fit(texts[:2000], np.arange(len(texts[:2000])) % 2).predict(
        texts[:10]
    )  # Loads the kernels.
    our_seconds, (classifier, ours) = timed(lambda: fit_and_predict(ts.Classifier()))
    peer_seconds, (_, peers) = timed(lambda: fit_and_predict(strong_recipe()))
    scores = [f1_score(labels, guesses, average="macro") for guesses in (ours, peers)]
    error = calibration_error(classifier.predict_proba(texts), ours == labels)
    note = f"macro-F1 {scores[0]:.3f} against {scores[1]:.3f}; calibration error {error:.3f}"
    bench.row(f"Classifier, {name}", our_seconds, peer_seconds, 4, note)
    return scores


def bare(post):
    body = newsgroups.strip_newsgroup_footer(newsgroups.strip_newsgroup_header(post))
    return newsgroups.strip_newsgroup_quoting(body)


def formula_accuracies(bench):
    (texts, labels), (tests, truth) = splits(bench, "newsgroups")
    print(
        "\n| formula | posts | accuracy | top terms of sci.space | of comp.os.ms-windows.misc |\n|---|---|--:|---|---|"
    )
    for posts, clean in (("full", str), ("bare", bare)):
        known, new = list(map(clean, texts)), list(map(clean, tests))
        for formula in ("centroid", "original", "bertopic"):
            model = ts.ClassTfIdf(formula=formula).fit(known, labels)
            top = [
                ", ".join(dict(model.top_terms(5)[group]))
                for group in ("sci.space", "comp.os.ms-windows.misc")
            ]
            print(f"| {formula} | {posts} | {model.score(new, truth):.3f} | {top[0]} | {top[1]} |")


def main():
    bench = Bench(__doc__)
    for corpus in ("newsgroups", "tweets_en_emoji", "posts_ru_sentiment"):
        race_class_tfidf(bench, corpus)
    groups = [
        [race_classifier(bench, name) for name in group if bench.wants(f"Classifier, {name}")]
        for group in (CORPORA, OTHERS)
    ]
    for scores in filter(None, groups):
        print(
            "\nMean macro-F1 on {} corpora: {:.4f} against {:.4f}".format(
                len(scores), *np.mean(scores, axis=0)
            )
        )
    if bench.wants("accuracy of the formulas"):
        formula_accuracies(bench)


if __name__ == "__main__":
    main()
