"""A small use of each feature. Together they reach every kernel, in each of the signatures that it is used in.

They use the public API alone, so they cannot drift from what users run.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import termspace as ts
from termspace.support.extras import MissingExtraError

_THEMES = {"food": "taco salsa queso limón mole pan", "sky": "moon orbit rocket star comet sun"}
_draw = Random(0)
LABELS = [*_THEMES] * 100
TEXTS = [
    f"The {' '.join(_draw.choices(_THEMES[label].split(), k=8))}. №{row}!" for row, label in enumerate(LABELS)
]


def files() -> None:
    with TemporaryDirectory() as folder:
        Path(folder, "texts.csv").write_text("id,text\n1,one taco\n")
        list(ts.read(Path(folder, "texts.csv")))


def terms() -> None:
    ts.Analyzer("en", words=(1, 2), chars=(2, 3), stop_words=True, reduce="stem").count(TEXTS)
    ts.Analyzer().tokens(TEXTS), ts.Analyzer().count(["月亮"])
    ts.Analyzer(compounds="both").spans(TEXTS[0])


def sparse_vectors() -> None:
    ts.BagOfWords(binary=True, min_df=2).fit_transform(TEXTS)
    ts.TfIdf().partial_fit(TEXTS).partial_fit(["more"]).similarity_histogram(TEXTS)
    ts.TfIdf().fit(TEXTS).transform(["one taco"])


def dense_vectors() -> None:
    ts.DenseBagOfWords().fit(TEXTS).similarity_histogram(TEXTS)


def word_vectors() -> None:
    ts.Word2Vec().fit(TEXTS).similar_terms("tacos")
    ts.Doc2Vec().fit(TEXTS).explain("taco")


def topics() -> None:
    ts.LSA(n_components=2).fit(TEXTS).transform(TEXTS)
    ts.LDA(n_topics=2).fit(TEXTS).describe(TEXTS)
    ts.Clusters().fit(TEXTS).describe(TEXTS)


def search() -> None:
    for model in ("en", ts.TfIdf(), ts.LSA(n_components=2)):
        index = ts.Index(model, keep_texts=True).add(TEXTS)
        (
            index.search("taco zebra"),
            index.neighbors(2),
            index.duplicates(),
            index.snippet("tac*", 0, syntax=True),
        )
        index.upsert(TEXTS[:1], [0]).search('"the moon" tac*', syntax=True)
    large = ts.Index().add(TEXTS * 40)
    large.search('"the moon"', syntax=True), large.search("moon"), large.search("sun"), pickle.dumps(large)


def classifiers() -> None:
    ts.ClassTfIdf().fit(TEXTS, LABELS).predict(TEXTS)
    ts.Classifier().fit(TEXTS, LABELS).predict(TEXTS)
    ts.Classifier().fit(TEXTS, [[label] for label in LABELS[:50]] + [None] * 150).explain(TEXTS[0])


def questions() -> None:
    ts.explore.duplicates(TEXTS)
    ts.explore.text_map(TEXTS)
    ts.explore.keyness(TEXTS, LABELS)
    ts.explore.split_words(TEXTS, ["the sun"])


def codebooks() -> None:
    dictionary = ts.Dictionary({"sky": ["moon*", "the sun", "*it"]}, ts.Analyzer("en", reduce="stem"))
    dictionary.transform(TEXTS), dictionary.matches(TEXTS)
    ts.explore.concordance(TEXTS, "moon")
    ts.explore.keyphrases(TEXTS)


def vectorizers() -> None:
    with suppress(MissingExtraError):
        for dtype in ("int64", "float32", "float64"):
            ts.sklearn.CountVectorizer(analyzer="char", dtype=dtype).fit(TEXTS).transform(TEXTS)
        for dtype in ("float32", "float64"):
            ts.sklearn.TfidfVectorizer(dtype=dtype).fit(TEXTS).transform(TEXTS)
        ts.sklearn.CountVectorizer().fit(TEXTS).transform(TEXTS[:1])
        ts.sklearn.HashingVectorizer().transform(TEXTS)


USES: list[Callable[[], None]] = [
    files,
    terms,
    sparse_vectors,
    dense_vectors,
    word_vectors,
    topics,
    search,
    classifiers,
    questions,
    codebooks,
    vectorizers,
]
