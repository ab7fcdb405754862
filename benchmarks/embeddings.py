"""Word2Vec and Doc2Vec against gensim, their memory, and the four dense models side by side.

gensim has its own defaults and tokenizer, and 128 dimensions. Its skip-gram takes several minutes.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from gensim.models import Doc2Vec, KeyedVectors, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.utils import simple_preprocess
from harness import Bench, timed
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import termspace as ts

SIZE, COMMONEST = 128, 30_000
SIMILARITY_SETS = ("ws353", "simlex999", "men", "rw")
DENSE_MODELS = {
    "LSA": lambda lang: ts.LSA(lang, n_components=SIZE),
    "DenseBagOfWords": ts.DenseBagOfWords,
    "Word2Vec": ts.Word2Vec,
    "Doc2Vec": ts.Doc2Vec,
}
PEAK = """
import re, sys, termspace as ts
model = ts.Word2Vec(min_count=int(sys.argv[2]), epochs=int(sys.argv[3])).fit(ts.read(sys.argv[1], "text"))
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], len(model.vocabulary_))
"""


def note(name, *figures):
    print(f"| {name} | {' | '.join([*figures, *[''] * 5][:5])} |", flush=True)


def rows(bench, corpus, *columns):
    return list(zip(*(bench.column(corpus, name) for name in columns), strict=True))


def split(bench, corpus):
    """Training texts and labels, then test texts and labels."""
    texts, labels = np.array(bench.column(corpus), object), np.array(bench.column(corpus, "label"))
    has_split = "split" in pq.read_schema(bench.corpora / f"{corpus}.parquet").names
    test = np.array(bench.column(corpus, "split")) == "test" if has_split else np.arange(len(texts)) % 4 == 0
    return texts[~test].tolist(), labels[~test], texts[test].tolist(), labels[test]


def accuracy(train, train_labels, test, test_labels):
    classifier = LogisticRegression(C=3, max_iter=500).fit(normalize(train), train_labels)
    return classifier.score(normalize(test), test_labels)


def exported(model):
    with tempfile.TemporaryDirectory() as folder:
        model.export(f"{folder}/vectors.bin")
        return KeyedVectors.load_word2vec_format(f"{folder}/vectors.bin", binary=True)


def analogies_solved(vectors, questions):
    """Whether d is the nearest of the commonest words to b - a + c, those three apart."""
    unit = vectors.get_normed_vectors()[:COMMONEST]
    ids, solved = np.array([[vectors.key_to_index[word] for word in words] for words in questions]), []
    for block in np.array_split(ids, 20):
        a, b, c, d = block.T
        cosines = (unit[b] - unit[a] + unit[c]) @ unit.T
        np.put_along_axis(cosines, block[:, :3], -np.inf, axis=1)
        solved.append(cosines.argmax(axis=1) == d)
    return np.concatenate(solved)


def compare_words(bench, ours, theirs, plain):
    """On the pairs and questions that both know. Defaults were chosen on ws353 and the even questions."""
    sides = (ours, theirs, plain)

    def show(name, scores):
        note(name, f"{scores[0]:.3f}", f"{scores[1]:.3f}", "", "", f"{scores[2]:.3f} with subwords=False")

    correlations = []
    for name in SIMILARITY_SETS:
        rated = rows(bench, f"wordsim_en_{name}", "word1", "word2", "score")
        pairs = [(a.lower(), b.lower(), score) for a, b, score in rated]
        pairs = [(a, b, score) for a, b, score in pairs if all(a in side and b in side for side in sides)]
        people = [score for *_, score in pairs]
        correlations.append([spearmanr([s.similarity(a, b) for a, b, _ in pairs], people)[0] for s in sides])
        show(f"Spearman, {name}, {len(pairs):,} pairs", correlations[-1])
    show("Spearman, mean", np.mean(correlations, axis=0))
    asked = np.char.lower(rows(bench, "analogies_en_google", "a", "b", "c", "d", "section"))
    common = set.intersection(*(set(side.index_to_key[:COMMONEST]) for side in sides))
    known = np.flatnonzero([common.issuperset(words) for words in asked[:, :4]])
    solved = np.array([analogies_solved(side, asked[known, :4]) for side in sides])
    odd, grammar = known % 2 == 1, np.char.startswith(asked[known, 4], "gram")
    parts = {"even": ~odd, "odd": odd, "odd, of meaning": odd & ~grammar, "odd, of grammar": odd & grammar}
    for name, chosen in parts.items():
        show(f"Analogies, {name}, {chosen.sum():,} questions", solved[:, chosen].mean(axis=1))


def skip_gram(texts):
    return Word2Vec([simple_preprocess(text) for text in texts], sg=1, vector_size=SIZE).wv


def word_race(bench):
    if not bench.wants(name := "Word2Vec, wiki_en"):
        return
    texts = bench.column("wiki_en")
    plain = ts.Word2Vec(subwords=False).fit(texts)  # This loads the kernels, too.
    our_seconds, ours = timed(lambda: ts.Word2Vec().fit(texts))
    peer_seconds, theirs = timed(lambda: skip_gram(texts))
    bench.row(name, our_seconds, peer_seconds, 20, f"{len(ours.terms_):,} and {len(theirs):,} words")
    compare_words(bench, exported(ours), theirs, exported(plain))


def memory(bench):
    """Ten copies with ten times the `min_count` have the same vocabulary as one. They get one pass, to save time."""
    for copies, min_count in ((1, 5), (10, 50), (10, 5)):
        if not bench.wants(name := f"Peak memory, {copies} × wiki_en, min_count={min_count}"):
            continue
        table = pa.table({"text": bench.column("wiki_en")})
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "texts.parquet")
            pq.write_table(pa.concat_tables([table] * copies), path, row_group_size=500)
            command = [sys.executable, "-c", PEAK, path, str(min_count), "2" if copies == 1 else "1"]
            kibibytes, words = map(int, subprocess.check_output(command).split())
        note(name, f"{kibibytes * 1024 / 1e9:.2f} GB", "", "", "", f"{words:,} words")


def text_race(bench, corpus):
    train, train_labels, test, test_labels = split(bench, corpus)

    def ours():
        model = ts.Doc2Vec()
        return model.fit_transform(train), model.transform(test)

    def peer():
        tagged = [TaggedDocument(simple_preprocess(text), [row]) for row, text in enumerate(train)]
        model = Doc2Vec(tagged, dm=0, vector_size=SIZE)
        return model.dv.vectors, np.array([model.infer_vector(simple_preprocess(text)) for text in test])

    def check(*sides):
        scores = (accuracy(fitted, train_labels, new, test_labels) for fitted, new in sides)
        return "accuracy {:.3f} and {:.3f}".format(*scores)

    bench.race(f"Doc2Vec, {corpus}", ours, peer, 10, check)


def dense_accuracy(bench, corpus, lang):
    if not bench.wants(name := f"Dense models, accuracy, {corpus}"):
        return
    train, train_labels, test, test_labels = split(bench, corpus)
    models = (make(lang) for make in DENSE_MODELS.values())
    scores = (accuracy(m.fit_transform(train), train_labels, m.transform(test), test_labels) for m in models)
    note(name, *(f"{score:.3f}" for score in scores), ", ".join(DENSE_MODELS))


def dense_words(bench):
    """On a million words. Each word is a text of its own, so that all four models can answer."""
    if not bench.wants(name := "Dense models, Spearman, men"):
        return
    articles = bench.column("wiki_en")[::16]
    passages = [line for text in articles for line in text.splitlines() if line.count(" ") >= 9]
    models = [make("en").fit(passages) for make in DENSE_MODELS.values()]
    peer = skip_gram(passages)
    known = set(peer.index_to_key).intersection(*(model.terms_ for model in models))
    rated = [row for row in rows(bench, "wordsim_en_men", "word1", "word2", "score") if known >= {*row[:2]}]
    first, second, people = zip(*rated, strict=True)
    cosines = [model.similarity(first, second).diagonal() for model in models]
    peer_score = spearmanr(list(map(peer.similarity, first, second)), people)[0]
    scores = (f"{spearmanr(side, people)[0]:.3f}" for side in cosines)
    note(f"{name}, {len(rated):,} pairs", *scores, f"{', '.join(DENSE_MODELS)}; gensim {peer_score:.3f}")


if __name__ == "__main__":
    bench = Bench(__doc__)
    word_race(bench)
    memory(bench)
    text_race(bench, "newsgroups")
    text_race(bench, "reviews_es_muchocine")
    dense_accuracy(bench, "newsgroups", "en")
    dense_accuracy(bench, "reviews_es_muchocine", "es")
    dense_accuracy(bench, "short_en_searchsnippets", "en")
    dense_accuracy(bench, "posts_ru_sentiment", "ru")
    dense_accuracy(bench, "tweets_en_emotion", "en")
    dense_words(bench)
