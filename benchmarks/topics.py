"""LSA against scikit-learn, and LDA against tomotopy, gensim and scikit-learn, on the same counts."""

import time

import numpy as np
from harness import Bench
from scipy.sparse.linalg import svds
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer

import termspace as ts

CORPORA = ["newsgroups", "literature_es", "reviews_es_muchocine", "tweets_es_humor"]
AXES, TOPICS, SEEDS = 100, 50, (0, 1, 2)


def race_lsa(bench, name, counts, **pruning):
    """Both sides weigh the counts, find the axes and place the texts. Only ours also chooses the terms."""
    model = ts.LSA(n_components=AXES, **pruning).fit(counts)
    matrix = ts.BagOfWords(vocabulary=model.terms_).fit_transform(counts).astype(np.float32)
    matrix.sort_indices()
    weigh = TfidfTransformer(sublinear_tf=True).fit_transform
    exact = np.sort(svds(weigh(matrix), AXES, tol=1e-4, return_singular_vectors=False))[::-1]

    def check(*fitted):
        ours, theirs = (np.abs(side.singular_values_ / exact - 1).max() for side in fitted)
        assert ours <= theirs, (ours, theirs)
        return f"{matrix.shape[1]:,} terms; worst singular value {ours:.1%} off, against {theirs:.1%}"

    bench.race(
        name,
        lambda: model.fit(counts),
        lambda: TruncatedSVD(AXES, random_state=0).fit(weigh(matrix)),
        3,
        check,
    )


def judge(topics, train, test):
    """Top-10 NPMI in the training texts, and the perplexity of half of each test text given the other half.

    It sees only a topics × terms matrix, and shares no code with any side.
    """
    topics = (topics / topics.sum(axis=1, keepdims=True)).astype(np.float32)
    holds, pairs, npmi = (train > 0).astype(float).tocsc(), np.triu_indices(10, 1), []
    for top in np.argsort(-topics, axis=1)[:, :10]:
        both = (holds[:, top].T @ holds[:, top]).toarray() / train.shape[0] + 1e-12
        npmi.append(
            np.mean(np.log(both / np.outer(both.diagonal(), both.diagonal()))[pairs] / -np.log(both[pairs]))
        )
    by_term, log_probability = np.ascontiguousarray(topics.T), 0.0
    shown = np.random.default_rng(0).binomial(test.data, 0.5)
    for start, stop in zip(test.indptr[:-1], test.indptr[1:], strict=True):
        chances, shares = by_term[test.indices[start:stop]], np.full(len(topics), 1 / len(topics))
        for _ in range(30):
            shares = 0.1 + shares * (shown[start:stop] / (chances @ shares) @ chances)
            shares /= shares.sum()
        log_probability += (test.data[start:stop] - shown[start:stop]) @ np.log(chances @ shares)
    return np.mean(npmi), np.exp(-log_probability / (test.data - shown).sum())


def clocked(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def tomotopy_lda(train, seed):
    import tomotopy

    model = tomotopy.LDAModel(k=TOPICS, seed=seed + 1)
    for tokens in np.split(train.indices.repeat(train.data), np.cumsum(train.sum(axis=1))[:-1]):
        model.add_doc(list(map(str, tokens)))
    seconds, _ = clocked(lambda: model.train(200, workers=2))
    topics = np.zeros((TOPICS, train.shape[1]))
    topics[:, list(map(int, model.used_vocabs))] = [model.get_topic_word_dist(k) for k in range(TOPICS)]
    return seconds, topics


def gensim_lda(train, seed):
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaMulticore

    corpus = list(Sparse2Corpus(train, documents_columns=False))
    seconds, model = clocked(lambda: LdaMulticore(corpus, TOPICS, workers=2, passes=5, random_state=seed))
    return seconds, model.get_topics()


def sklearn_lda(train, seed):
    seconds, model = clocked(
        lambda: LatentDirichletAllocation(TOPICS, n_jobs=2, random_state=seed).fit(train)
    )
    return seconds, model.components_


PEERS = {
    "tomotopy": (tomotopy_lda, SEEDS),
    "gensim": (gensim_lda, SEEDS[:1]),
    "scikit-learn": (sklearn_lda, SEEDS[:1]),
}


def race_lda(bench, name, texts, peer, seeds):
    """Every fourth text is held out. The peer gets the counts of the terms that ours chooses."""
    analyzer = ts.Analyzer(**ts.LDA.default_options)
    counts = analyzer.count([text for row, text in enumerate(texts) if row % 4])
    terms = ts.BagOfWords(vocabulary=ts.LDA(n_topics=TOPICS, max_iter=2).fit(counts).terms_).fit(counts)
    train, test = terms.transform(counts), terms.transform(texts[::4])
    train = train[np.flatnonzero(train.sum(axis=1))]

    def ours(_, seed):
        seconds, model = clocked(lambda: ts.LDA(n_topics=TOPICS, random_state=seed).fit(counts))
        return seconds, model.components_

    def means(side):
        runs = (side(train, seed) for seed in seeds)
        return np.mean([(seconds, *judge(topics, train, test)) for seconds, topics in runs], axis=0)

    (seconds, npmi, perplexity), (peer_seconds, peer_npmi, peer_perplexity) = means(ours), means(peer)
    note = f"NPMI {npmi:.3f} against {peer_npmi:.3f}; "
    note += f"perplexity {perplexity:,.0f} against {peer_perplexity:,.0f}"
    behind = npmi < peer_npmi - 0.01 or perplexity > peer_perplexity
    bench.row(name, seconds, peer_seconds, 3, note + " **worse**" * bool(behind))


def main():
    bench = Bench(__doc__)
    for corpus in CORPORA:
        texts = bench.column(corpus)
        for terms, pruning in (("all terms", {"min_df": 1, "max_df": 1.0}), ("default terms", {})):
            if bench.wants(name := f"LSA, {corpus}, {terms}"):
                race_lsa(bench, name, ts.Analyzer().count(texts), **pruning)
        for peer, (fit, seeds) in PEERS.items():
            if bench.wants(name := f"LDA, {corpus}, {peer}"):
                race_lda(bench, name, texts, fit, seeds)


if __name__ == "__main__":
    main()
