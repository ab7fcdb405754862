"""How right the lemmas and the spelling are: python benchmarks/language_quality.py CORPORA"""

import argparse
import random
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import pyarrow.parquet as pq
import simplemma

from termspace import Analyzer
from termspace.engine.strings import Strings
from termspace.text.languages.reducers import reducer
from termspace.text.languages.spelling import speller

CONTENT_WORDS = {"NOUN", "VERB", "ADJ", "ADV"}
# Edited text. The speller's thresholds were chosen on other corpora than these.
CLEAN_TEXT = {
    "es": ["lemmas_es", "literature_es"],
    "en": ["stsb_en", "cranfield_docs"],
    "ru": ["lemmas_ru"],
}
TYPOS = 5_000


def lemma_accuracy(sentences, lang):
    """Return the number of content words, and the shares that termspace and simplemma alone get right."""
    pairs = [
        (token, lemma.lower())
        for sentence in sentences
        for token, lemma, tag in zip(sentence["tokens"], sentence["lemmas"], sentence["upos"], strict=True)
        if tag in CONTENT_WORDS
    ]
    tokens = [token for token, _ in pairs]
    ours = reducer("lemma", lang)(Strings.of(map(str.lower, tokens)), Strings.of(tokens)).to_list()
    theirs = [simplemma.lemmatize(token, lang).lower() for token in tokens]
    right = [sum(a == b for a, (_, b) in zip(found, pairs, strict=True)) for found in (ours, theirs)]
    return len(pairs), right[0] / len(pairs), right[1] / len(pairs)


def word_counts(path):
    counts = Counter()
    for text in pq.read_table(path, columns=["text"])["text"].to_pylist():
        counts.update(re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)*", text.lower().replace("’", "'")))
    return counts


def changed_by_accents(counts, reduce):
    """Return the share of the 1,000 commonest accented words whose term changes when typed without accents."""
    bare, analyzer = Analyzer("es", strip_accents=True), Analyzer("es", strip_accents=True, reduce=reduce)
    accented = list(islice((word for word, _ in counts.most_common() if bare(word) != [word]), 1000))
    return sum(analyzer(word) != analyzer(bare(word)[0]) for word in accented) / len(accented)


def mistype(word, alphabet, rng):
    """Drop, add, replace or swap a letter, at random."""
    while True:
        at, letter = rng.randrange(len(word)), rng.choice(alphabet)
        head, tail = word[:at], word[at:]
        typo = head + rng.choice([tail[1:], letter + tail, letter + tail[1:], tail[1::-1] + tail[2:]])
        if typo != word:
            return typo


def spelling_quality(counts, lang):
    """Return the share of typos mended, and the share of the clean text's running words changed."""
    mend, rng = speller(lang), random.Random(0)
    words = list(counts)
    changed = sum(counts[word] for word, new in zip(words, mend(words), strict=True) if new != word)
    long_words = [word for word in words if len(word) >= 6 and word.isalpha()]
    meant = rng.choices(long_words, [counts[word] for word in long_words], k=TYPOS)
    alphabet = [letter for letter, count in Counter("".join(meant)).items() if count >= 10]
    mended = mend([mistype(word, alphabet, rng) for word in meant])
    return sum(a == b for a, b in zip(mended, meant, strict=True)) / TYPOS, changed / counts.total()


def main(corpora):
    print("| lemmas | sentences | content words | termspace | simplemma alone |\n|---|---|--:|--:|--:|")
    for lang in CLEAN_TEXT:
        sentences = pq.read_table(corpora / f"lemmas_{lang}.parquet").to_pylist()
        # The even rows were read while the rules were chosen, and the odd ones were not.
        for name, part in [("held-out half", sentences[1::2]), ("all", sentences)]:
            count, ours, theirs = lemma_accuracy(part, lang)
            print(f"| {lang} | {name} | {count:,} | {ours:.1%} | {theirs:.1%} |")
    print("\n| with strip_accents | terms that depend on accents |\n|---|--:|")
    reviews = word_counts(corpora / "reviews_es_muchocine.parquet")
    for reduce in ("stem", "lemma"):
        print(f"| {reduce} | {changed_by_accents(reviews, reduce):.1%} |")
    print("\n| spelling | typos mended | clean words changed |\n|---|--:|--:|")
    for lang, names in CLEAN_TEXT.items():
        for name in names:
            mended, changed = spelling_quality(word_counts(corpora / f"{name}.parquet"), lang)
            print(f"| {name} | {mended:.1%} | {changed:.2%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    main(parser.parse_args().corpora)
