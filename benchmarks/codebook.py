"""Concordances, Dictionary against counting words, and keyphrases against YAKE."""

import random
import re

import Stemmer
import yake
from harness import Bench, duration, timed

import termspace as ts

QUERIES = ("zebra", "climate change", "bank", "comput*", "united states", "war", "from")


def codebook(counts, n_categories):
    """Like LIWC: each category has 120 of the 12,000 commonest words, 40% as prefixes, and a few phrases."""
    draw = random.Random(0)
    common = [counts.terms[column] for column in (-counts.matrix.sum(axis=0)).argsort(kind="stable")[:12_000]]

    def entry(word):
        return word[: draw.randint(4, 8)] + "*" if len(word) > 4 and draw.random() < 0.4 else word

    return {
        f"category {number}": [
            *map(entry, draw.sample(common, 120)),
            *draw.sample(common[:200], 4),
            *(" ".join(draw.sample(common[:300], 2)) for _ in range(3)),
        ]
        for number in range(n_categories)
    }


def f1_at_10(found, assigned):
    """The mean over texts, on Porter stems, against all assigned phrases, even those that the text lacks."""
    stemmer = Stemmer.Stemmer("porter")

    def stems(phrases):
        return {tuple(stemmer.stemWords(re.findall(r"\w+", phrase.lower()))) for phrase in phrases}

    pairs = zip(found, map(stems, assigned), strict=True)
    return sum(2 * len(stems(ours) & right) / (len(ours) + len(right)) for ours, right in pairs) / len(found)


def keyphrases(bench):
    columns = (bench.column("keyphrases_en_inspec", name) for name in ("text", "keyphrases", "split"))
    texts, assigned, _ = zip(*(row for row in zip(*columns, strict=True) if row[2] == "test"), strict=True)
    extractor = yake.KeywordExtractor(lan="en", top=10)

    def compared(found, theirs):
        ours = [found.phrase[found.id == row].tolist() for row in range(len(texts))]
        theirs = [[phrase for phrase, _ in some] for some in theirs]
        return (
            f"F1 at 10: {f1_at_10(ours, assigned):.3f} (target 0.33); YAKE {f1_at_10(theirs, assigned):.3f}"
        )

    bench.race(
        f"keyphrases, {len(texts)} abstracts",
        lambda: ts.explore.keyphrases(texts),
        lambda: list(map(extractor.extract_keywords, texts)),
        50,
        compared,
    )


def main():
    bench, analyzer = Bench(__doc__), ts.Analyzer()
    keyphrases(bench)
    for corpus in ("wiki_en", "tweets_en_emoji", "reviews_es_muchocine"):
        texts = bench.column(corpus)
        counts = analyzer.count(texts)
        for size in (5, 70):
            dictionary = ts.Dictionary(codebook(counts, size))
            bench.race(
                f"Dictionary of {size} categories, {corpus}",
                lambda dictionary=dictionary, texts=texts: dictionary.transform(texts),
                lambda texts=texts: analyzer.count(texts),
                0.5,
                lambda ours, words: f"{ours.sum() / words.matrix.sum():.2f} matches a word",
            )
    if bench.wants("concordance"):
        tokens = analyzer.tokens(bench.column("wiki_en"))
        ts.explore.concordance(tokens[:10], "the*")
        print("\n| concordance | matches | time |\n|---|--:|--:|")
        for query in QUERIES:
            seconds, found = timed(lambda query=query: ts.explore.concordance(tokens, query), 0.3)
            print(f"| {query} | {len(found):,} | {duration(seconds)} |", flush=True)


if __name__ == "__main__":
    main()
