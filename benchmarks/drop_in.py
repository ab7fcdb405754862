"""termspace.sklearn against scikit-learn: the same calls, with the results compared.

The rows that start with "same" are not timed: they compare the two on up to 3 million characters of every corpus.
"""

from functools import partial

import numpy as np
import pyarrow.parquet as pq
from harness import Bench
from sklearn.feature_extraction import text as theirs

from termspace import sklearn as ours

LONG = ["newsgroups", "literature_es"]
SHORT = ["tweets_es_humor", "tweets_en_emoji", "posts_ru_sentiment", "reviews_zh_shopping"]
SMALL = ["news_ru", "stsb_es", "intents_en_clinc150"]
CHARACTER_TARGETS = dict.fromkeys([LONG[0], "reviews_es_muchocine", SHORT[0]], 60)
JOBS = {
    "words": ({}, dict.fromkeys(LONG, 32) | dict.fromkeys(SHORT, 22) | dict.fromkeys(SMALL, 18)),
    "word 1-2-grams": ({"ngram_range": (1, 2)}, dict.fromkeys(LONG + SHORT[:2], 35)),
    "char 2-4-grams": (
        {"analyzer": "char", "ngram_range": (2, 4)},
        CHARACTER_TARGETS,
    ),
    "char_wb 2-4-grams": (
        {"analyzer": "char_wb", "ngram_range": (2, 4)},
        CHARACTER_TARGETS,
    ),
    "Python analyzer": ({"analyzer": str.split}, dict.fromkeys(LONG[:1] + SHORT[:1], 1)),
}
TWEETS = 1000


def same_matrix(found, expected):
    assert (type(found), found.dtype, found.shape) == (type(expected), expected.dtype, expected.shape)
    found, expected = found.sorted_indices(), expected.sorted_indices()
    np.testing.assert_array_equal(found.indptr, expected.indptr, strict=True)
    np.testing.assert_array_equal(found.indices, expected.indices, strict=True)
    difference = np.abs(found.data - expected.data).max(initial=0)
    assert difference < 1e-12
    return f"within {difference:.0e}"


def same_matrices(found, expected):
    return max((same_matrix(*pair) for pair in zip(found, expected, strict=True)), key=lambda s: float(s[7:]))


def one_by_one(vectorizer, texts):
    return [vectorizer.transform([text]) for text in texts]


def race_in_bulk(bench, job, options, corpus, target):
    fitting, applying = (f"{job}, {corpus}, {method}" for method in ("fit_transform", "transform"))
    if not (bench.wants(fitting) or bench.wants(applying)):
        return
    texts, pair = bench.column(corpus), [library.TfidfVectorizer(**options) for library in (ours, theirs)]
    bench.race(fitting, *(partial(v.fit_transform, texts) for v in pair), target, same_matrix)
    if bench.wants(applying):
        pair = [v if hasattr(v, "idf_") else v.fit(texts) for v in pair]
        bench.race(applying, *(partial(v.transform, texts) for v in pair), target, same_matrix)


def race_one_tweet(bench, job, options, kind, target):
    name = f"{job}, one tweet, {kind}"
    if bench.wants(name):
        tweets = bench.column("tweets_es_humor")
        deployed = getattr(theirs, kind)(**options).fit(tweets[TWEETS:])
        calls = (partial(one_by_one, v, tweets[:TWEETS]) for v in (ours.from_sklearn(deployed), deployed))
        bench.race(name, *calls, target, same_matrices, calls=TWEETS)


def race_hashing(bench, job, options, corpus):
    if bench.wants(name := f"hashing {job}, {corpus}"):
        texts = bench.column(corpus)
        calls = (partial(library.HashingVectorizer(**options).transform, texts) for library in (ours, theirs))
        bench.race(name, *calls, 15, same_matrix)


def compare_everywhere(bench):
    for path in sorted(bench.corpora.glob("*.parquet")):
        if "text" not in pq.read_schema(path).names:
            continue
        texts = bench.column(path.stem)
        texts = texts[:: sum(map(len, texts)) // 3_000_000 + 1]
        for job, (options, _) in JOBS.items():
            if bench.wants(name := f"same {job}, {path.stem}"):
                found, expected = (library.TfidfVectorizer(**options) for library in (ours, theirs))
                matrix = expected.fit_transform(texts)
                note = same_matrices([found.fit_transform(texts), found.transform(texts)], [matrix, matrix])
                assert list(found.vocabulary_.items()) == list(expected.vocabulary_.items())
                print(f"| {name} | | | | | {note} |", flush=True)


def main():
    bench = Bench(__doc__)
    for job, (options, targets) in JOBS.items():
        for corpus, target in targets.items():
            race_in_bulk(bench, job, options, corpus, target)
        race_one_tweet(bench, job, options, "TfidfVectorizer", 15 if job == "words" else None)
    race_one_tweet(bench, "words", {}, "CountVectorizer", 2)
    for corpus in [*LONG, *SHORT, "news_ru"]:
        race_hashing(bench, "words", {}, corpus)
    for job in ("word 1-2-grams", "char 2-4-grams"):
        for corpus in LONG[:1] + SHORT[:1]:
            race_hashing(bench, job, JOBS[job][0], corpus)
    race_one_tweet(bench, "hashing words", {}, "HashingVectorizer", None)
    compare_everywhere(bench)


if __name__ == "__main__":
    main()
