"""Stems, lemmas, stop words and EvoMSA's recipe, against the usual way to get each. Dictionaries are loaded."""

import re
from functools import partial

import numpy as np
import simplemma
import Stemmer
from harness import Bench
from sklearn.feature_extraction.text import TfidfVectorizer

import termspace as ts

CORPORA = {"literature_es": "es", "newsgroups": "en", "posts_ru_sentiment": "ru"}
TWEETS = {
    "tweets_es_humor": "es",
    "tweets_es_emoevent": "es",
    "tweets_en_emotion": "en",
    "tweets_en_irony": "en",
    "tweets_multilingual_sentiment": "ar",
    "jsquad_ja_queries": "ja",
}
find_words = re.compile(r"\w+").findall


def stems(lang):
    stem = Stemmer.Stemmer(lang).stemWords
    return lambda text: stem(find_words(text.lower()))


def lemmas(lang):
    lemmatize = simplemma.Lemmatizer().lemmatize
    return lambda text: [lemmatize(word, lang).lower() for word in find_words(text)]


def columns(ours, peer):
    return f"{ours.shape[1]:,} and {peer.shape[1]:,} terms"


def word_rules(bench, corpus, lang):
    texts = bench.column(corpus)

    def ours(**options):
        return ts.TfIdf(ts.Analyzer(lang, **options)).fit_transform(texts)

    def peer(analyzer):
        return TfidfVectorizer(analyzer=analyzer(lang), dtype=np.float32).fit_transform(texts)

    bench.race(f"stems, {corpus}", partial(ours, reduce="stem"), partial(peer, stems), 12, columns)
    bench.race(f"lemmas, {corpus}", partial(ours, reduce="lemma"), partial(peer, lemmas), 5, columns)
    bench.race(f"stop words against none, {corpus}", partial(ours, stop_words=True), ours, None, columns)


def evomsa(bench):
    from EvoMSA.utils import b4msa_params
    from microtc import TextModel

    def same_vectors(ours, peer):
        # microtc has no column for a term of every text, whose weight is 0.
        ours_at, peer_at = {term: at for at, term in enumerate(ours[0].terms_)}, peer[0].token2id
        columns = [ours_at[term] for term in sorted(peer_at, key=peer_at.get)]
        difference = abs(ours[1][:, columns] - peer[1]).max()
        assert difference < 1e-5, difference
        return f"equal within {difference:.0e}"

    for corpus in ("literature_es", "tweets_en_emoji"):
        texts, lang = bench.column(corpus), CORPORA.get(corpus, "en")
        every_term = b4msa_params(lang) | {"token_max_filter": 2**30}

        def ours(texts=texts, lang=lang):
            model = ts.TfIdf(ts.Analyzer.evomsa(lang), idf="plain").fit(texts)
            return model, model.transform(texts)

        def peer(texts=texts, options=every_term):
            model = TextModel(**options).fit(texts)
            return model, model.transform(texts)

        bench.race(f"EvoMSA's recipe, fit and transform, {corpus}", ours, peer, 100, same_vectors)
    if bench.wants("the same tokens"):
        for corpus, lang in TWEETS.items():
            analyzer, peer = ts.Analyzer.evomsa(lang), TextModel(**b4msa_params(lang))
            texts = bench.column(corpus)
            assert all(analyzer(text) == peer.tokenize(text) for text in texts)
            print(f"| the same tokens as microtc, {corpus} | | | | | all {len(texts):,} texts |")


def main():
    bench = Bench(__doc__)
    for corpus, lang in CORPORA.items():
        word_rules(bench, corpus, lang)
    evomsa(bench)


if __name__ == "__main__":
    main()
