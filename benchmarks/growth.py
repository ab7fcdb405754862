"""Every public function and command on 100, 6,000 and 60,000 sentences, to show what grows faster than it should."""

import csv
import os
import re
import subprocess
import sys
import tempfile
from functools import cache, partial

import matplotlib.pyplot as plt
from harness import Bench, duration, timed

import termspace as ts
from termspace.report import write_report
from termspace.sklearn import CountVectorizer, HashingVectorizer, TfidfVectorizer

SIZES = 100, 6_000, 60_000
ANALYZERS = {
    "default": {},
    "pairs and characters": {"words": (1, 2), "chars": (2, 4)},
    "stop words, stems, accents": {"stop_words": True, "reduce": "stem", "strip_accents": True},
    "lemmas": {"reduce": "lemma"},
    "spelling": {"spelling": True},
    "html": {"html": True},
    "segment": {"segment": True},
    "tokenizer": {"tokenizer": str.split},
    "evomsa": {"recipe": "evomsa"},
}
MODELS = (
    ts.BagOfWords,
    ts.TfIdf,
    ts.BM25,
    ts.ClassTfIdf,
    ts.DenseBagOfWords,
    ts.LSA,
    ts.LDA,
    ts.Word2Vec,
    ts.Doc2Vec,
)
CODEBOOK = {"praise": ["buen*", "obra maestra"], "blame": ["mal*", "lo peor", "aburrid*"]}
COMMANDS = (
    "vectorize texts.csv -o out", "terms texts.csv --label label", "topics texts.csv", "duplicates texts.csv",
    "index texts.csv -o index", "search index película", "train texts.csv --label label -o classifier",
    "predict classifier texts.csv -o predicted.csv", "explain classifier buena", "report texts.csv -o report.html",
    "phrases texts.csv", "context texts.csv película", "code texts.csv --dictionary codebook.csv -o coded.csv",
    "vectorize texts.csv --method word2vec -o words", "similar words/model.termspace película",
)  # fmt: skip


def library_jobs(texts, labels):
    @cache
    def fitted(kind):
        return kind("es").add(texts) if kind is ts.Index else kind("es").fit(texts, labels)

    def on(kind, method, *arguments):
        return f"{kind.__name__}.{method}", lambda: getattr(fitted(kind), method)(*arguments)

    def drawn(plot):
        plot().figure.canvas.draw()
        plt.close("all")

    yield "read", lambda: list(ts.read("texts.csv", "text"))
    for name, options in ANALYZERS.items():
        yield f"Analyzer.count, {name}", partial(ts.Analyzer("es", **options).count, texts)
    for kind in (*MODELS, ts.Classifier):
        yield f"{kind.__name__}.fit", lambda kind=kind: kind("es").fit(texts, labels)
        yield on(kind, "transform" if kind in MODELS else "predict_proba", texts)
        yield on(kind, "explain", texts[0])
        yield (
            f"{kind.__name__}, save and load",
            lambda kind=kind: (fitted(kind).save("model"), ts.load("model")),
        )
    yield (
        "TfIdf.partial_fit, 100 batches",
        lambda: [model.partial_fit(texts[part::100]) for model in [ts.TfIdf()] for part in range(100)],
    )
    yield from (on(ts.TfIdf, method, texts) for method in ("coverage", "similarity_histogram"))
    yield on(ts.TfIdf, "similarity", texts, texts[:100])
    yield from (on(kind, "top_terms") for kind in (ts.ClassTfIdf, ts.LSA, ts.LDA, ts.Classifier))
    yield from (on(kind, "similar_terms", "película") for kind in (ts.LSA, ts.DenseBagOfWords))
    yield from (on(ts.LDA, method, texts) for method in ("coherence", "perplexity", "typical_texts"))
    yield on(ts.ClassTfIdf, "predict", texts)
    yield on(ts.Classifier, "cross_validate", texts, labels)
    yield "Index.add", lambda: ts.Index("es").add(texts).search("cine")
    yield from (on(ts.Index, "search", texts[:100]), on(ts.Index, "neighbors"), on(ts.Index, "duplicates"))
    for kind in (CountVectorizer, TfidfVectorizer, HashingVectorizer):
        yield f"sklearn.{kind.__name__}", partial(kind().fit_transform, texts)
    yield "Analyzer.tokens", partial(ts.Analyzer("es").tokens, texts)
    yield "Dictionary.transform", partial(ts.Dictionary(CODEBOOK).transform, texts)
    yield on(ts.Word2Vec, "similar_terms", "película")
    yield "Clusters.fit", lambda: ts.Clusters("es").fit(texts)
    yield from (on(ts.Clusters, method, texts) for method in ("predict", "describe"))
    yield on(ts.Classifier, "suspect_labels", texts, labels)
    yield "Index.search, a phrase", lambda: fitted(ts.Index).search('"de la película"', syntax=True)
    yield on(ts.Index, "upsert", texts[:1], [0])
    for question in ("top_terms", "collocations", "keyphrases", "duplicates", "topics", "text_map"):
        yield f"explore.{question}", partial(getattr(ts.explore, question), texts)
    yield "explore.keyness", partial(ts.explore.keyness, texts, labels)
    yield "explore.concordance", partial(ts.explore.concordance, texts, "película")
    yield "plot.text_map", lambda: drawn(partial(ts.plot.text_map, texts, labels))
    yield "write_report", partial(write_report, texts, "report.html", labels=labels)


def command_jobs():
    for command in COMMANDS:
        arguments = [sys.executable, "-m", "termspace", *command.split()]
        yield (
            " ".join(["termspace", command.split()[0], *re.findall(r"--method \w+", command)]),
            partial(subprocess.run, arguments, check=True, capture_output=True),
        )


def main():
    bench = Bench(__doc__, columns=["work", *(f"{size:,}" for size in SIZES), "growth"])
    reviews = zip(
        bench.column("reviews_es_muchocine"), bench.column("reviews_es_muchocine", "label"), strict=True
    )
    rows = [(sentence, label) for text, label in reviews for sentence in re.findall(r"[^.;:?!]{9,}.?", text)]
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        with open("codebook.csv", "w", newline="", encoding="utf-8") as file:
            entries = [(category, entry) for category in CODEBOOK for entry in CODEBOOK[category]]
            csv.writer(file).writerows([("category", "entry"), *entries])
        for size in SIZES:
            sample = rows[:: len(rows) // size][:size]
            with open("texts.csv", "w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([("text", "label"), *sample])
            for name, job in (*library_jobs(*map(list, zip(*sample, strict=True))), *command_jobs()):
                if bench.wants(name):
                    if size == SIZES[0] or not name.startswith(("termspace", "write")):
                        job()  # Loads the kernels, and fits what the job needs.
                    seconds.setdefault(name, []).append(timed(job, budget=0.3, most=3)[0])
    for name, times in seconds.items():
        print(f"| {name} | {' | '.join(map(duration, times))} | {times[2] / times[1]:.1f}× |")


if __name__ == "__main__":
    main()
