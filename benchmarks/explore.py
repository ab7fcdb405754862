"""Top terms, keyness and collocations from raw texts, and how often keyness finds something in noise."""

import re

import numpy as np
from gensim.models.phrases import Phrases
from harness import Bench
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2

import termspace as ts

TRIALS = 50


def gensim_phrases(texts, passes):
    """Each pass joins pairs, so it takes two to reach four words."""
    words = [re.findall(r"\w+", text.lower()) for text in texts]
    model = Phrases(words)
    if passes == 2:
        model = Phrases(model.freeze()[words])
    return {phrase.replace("_", " ") for phrase in model.export_phrases()}


def common_phrases(ours, theirs):
    shared = ours["phrase"].isin(theirs).sum()
    assert shared >= len(ours) / 2
    return f"gensim finds {shared} of our {len(ours)}"


def holders_by_scikit_learn(texts):
    vectorizer = CountVectorizer(binary=True)
    holders = np.asarray(vectorizer.fit_transform(texts).sum(axis=0))[0]
    return dict(zip(vectorizer.get_feature_names_out(), holders, strict=True))


def same_holders(ours, theirs):
    gap = max(abs(row.texts / theirs[row.term] - 1) for row in ours.itertuples())
    assert gap < 0.02
    return f"counts within {gap:.1%}"


def chi2_by_scikit_learn(texts, labels):
    vectorizer = CountVectorizer(binary=True, ngram_range=(1, 4), min_df=3)
    _, p = chi2(vectorizer.fit_transform(texts), labels)
    return set(vectorizer.get_feature_names_out()[p < 0.05])


def telling_phrases(ours, theirs):
    terms = set(ours["term"])
    assert {"lo peor", "se salva"} <= terms
    assert "dos horas" not in terms
    return (
        f'{len(terms & theirs)} of our {len(terms)} pass its test; "lo peor" and "se salva", not "dos horas"'
    )


def noise(kind, texts, rng):
    """Texts with labels that have nothing to do with their words, and perhaps weights."""
    texts = np.array(texts, object)[rng.permutation(len(texts))[:3000]]
    labels = rng.integers(5 if kind == "5 labels" else 2, size=len(texts))
    if kind == "copied":
        times = np.where(rng.random(len(texts)) < 0.1, 20, 1)
        texts, labels = texts.repeat(times), labels.repeat(times)
    if kind == "longer":
        texts = [". ".join(texts[row : row + 3]) for row in range(0, 2100, 3)] + list(texts[2100:])
        labels = np.arange(len(texts)) < 700
    return texts, labels, rng.lognormal(0, 1, len(texts)) if kind == "weighted" else None


def main():
    bench = Bench(__doc__)
    books = bench.column("literature_es")
    for name, passes in (("pairs", 1), ("two passes", 2)):
        bench.race(
            f"collocations, literature_es; gensim, {name}",
            lambda: ts.explore.collocations(books),
            lambda passes=passes: gensim_phrases(books, passes),
            15,
            common_phrases,
        )
    bench.race(
        "top_terms, literature_es; scikit-learn",
        lambda: ts.explore.top_terms(books),
        lambda: holders_by_scikit_learn(books),
        None,
        same_holders,
    )
    graded = zip(
        bench.column("reviews_es_muchocine"), bench.column("reviews_es_muchocine", "label"), strict=True
    )
    reviews, is_low = zip(*((text, grade < "3") for text, grade in graded if grade != "3"), strict=True)
    bench.race(
        "keyness, reviews_es_muchocine; scikit-learn's chi2",
        lambda: ts.explore.keyness(reviews, is_low),
        lambda: chi2_by_scikit_learn(reviews, is_low),
        None,
        telling_phrases,
    )

    kinds = ("2 labels", "5 labels", "copied", "longer", "weighted")
    print(f"\n| empty, of {TRIALS} | {' | '.join(kinds)} |\n|---|{'--:|' * len(kinds)}")
    for corpus in ("tweets_es_emoevent", "posts_ru_sentiment", "reviews_zh_shopping"):
        if bench.wants(f"noise, {corpus}"):
            texts, rng = bench.column(corpus), np.random.default_rng(0)
            trials = ([noise(kind, texts, rng) for _ in range(TRIALS)] for kind in kinds)
            empty = [sum(ts.explore.keyness(t, y, weights=w).empty for t, y, w in own) for own in trials]
            print(f"| {corpus} | {' | '.join(map(str, empty))} |", flush=True)


if __name__ == "__main__":
    main()
