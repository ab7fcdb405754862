"""What the models find: in each label, in topics, in a map and in repeats. Terms and texts are numbers here."""

from dataclasses import dataclass

import numpy as np

from termspace.explore.duplicates import duplicates, groups_of
from termspace.explore.layout import MOST_POINTS
from termspace.explore.text_map import text_map
from termspace.models.classes.class_tfidf import ClassTfIdf
from termspace.models.topics.lda import LDA
from termspace.report.source import LabelGroups, ReportTexts
from termspace.report.terms import TermMatrix
from termspace.support.arrays import Array, Doubles, Floats, Int64s
from termspace.support.errors import Option, OptionError
from termspace.support.ranking import Explanation, heaviest

#: The most texts and characters from which topics and the map are learned.
TOPIC_SAMPLE = 50_000, 8_000_000
MOST_LABELS = 300
MOST_TOPICS = 50
_PAIRS = 6
_FEWEST_FOR_TOPICS = 10
_FEWEST_FOR_A_MAP = 5


@dataclass(frozen=True)
class Profile:
    """What sets a label apart: terms, each with the share of its texts and of the others that hold it."""

    label: int
    terms: list[tuple[int, float, float]]
    typical: int | None


@dataclass(frozen=True)
class Comparison:
    profiles: list[Profile]
    #: Between the labels of the profiles.
    similarity: Floats
    #: The most similar of them, as their positions and the terms that add most to their cosine.
    closest: list[tuple[int, int, list[int]]]


@dataclass(frozen=True)
class FoundTopics:
    """From the largest to the smallest."""

    terms: list[list[tuple[int, float]]]
    typical: list[list[int]]
    #: The rows that they were learned from, and each one's shares of them. A row with no word has none.
    rows: Int64s
    shares: Floats

    @property
    def main(self) -> Int64s:
        """The largest topic of each of `rows`, or -1."""
        return np.where(self.shares.any(axis=1), self.shares.argmax(axis=1), -1)


@dataclass(frozen=True)
class Map:
    rows: Int64s
    points: Doubles
    #: The largest topic of each row, or -1.
    topics: Int64s
    sampled: bool


def compare_labels(
    source: ReportTexts, terms: TermMatrix, labels: LabelGroups, n_jobs: int | None
) -> Comparison | None:
    """The largest labels, each against all the other texts."""
    shown = np.sort(np.argsort(-labels.sizes, kind="stable")[:MOST_LABELS])
    if len(shown) < 2 or not terms.n_words:
        return None
    # The texts of the other labels, and those with none, are one more class. It comes last.
    classes = np.full(len(labels.names) + 1, len(shown))
    classes[shown] = np.arange(len(shown))
    classes = classes[labels.numbers]
    model = ClassTfIdf(n_jobs=n_jobs).fit(terms.words_in(), classes)
    n_terms = 8 if len(shown) <= 60 else 5
    top, typical = model.top_terms(6 * n_terms), _typical_of_classes(source, terms, model, classes)
    profiles = []
    for number, label in enumerate(shown.tolist()):
        size, found = int(labels.sizes[label]), []
        for term in (terms.columns[name] for name, _ in top[number]):
            inside = int((classes[terms.rows_with(term)] == number).sum())
            here, elsewhere = inside / size, (terms.df[term] - inside) / (len(source) - size)
            if here > 1.2 * elsewhere and (inside > 1 or size < 8):
                found.append((term, here, elsewhere))
        # Of the model's terms, those that are both common here and rare elsewhere (their part of the KL divergence).
        found.sort(key=lambda term: term[1] * np.log((term[2] + 1 / len(source)) / term[1]))
        profiles.append(
            Profile(label, sorted(found[:n_terms], key=lambda term: -term[1]), typical.get(number))
        )
    similarity = model.similarity()[: len(shown), : len(shown)]
    return Comparison(profiles, similarity, _closest_pairs(terms, model, similarity))


def find_topics(
    source: ReportTexts, terms: TermMatrix, n_topics: int | None, seed: int, n_jobs: int | None
) -> FoundTopics | None:
    rows = source.sample(*TOPIC_SAMPLE)
    # A text that is repeated, or that repeats a word, would make a topic of its own.
    distinct = source.distinct(rows)
    counts = terms.words_in(distinct, damped=True)
    common = counts.totals.df >= (2 if len(distinct) < 5000 else 4)
    if len(distinct) >= 50:
        common &= counts.totals.df <= len(distinct) / 2
    vocabulary = counts.totals.terms[common].to_list()
    most = min(len(vocabulary), int((counts.matrix @ common > 0).sum()))
    if n_topics is None:
        if min(len(distinct), 2 * most) < _FEWEST_FOR_TOPICS:
            return None
        n_topics = int(min(12, np.ceil(np.sqrt(len(distinct)) / 1.6), most // 2))
    if n_topics > most:
        raise OptionError(
            f"These texts can show at most {most:,} topics, not ",
            Option("n_topics", n_topics),
            ". Ask for fewer.",
        )
    model = LDA(n_topics=n_topics, vocabulary=vocabulary, random_state=seed, n_jobs=n_jobs).fit(counts)
    known = terms.words_in(rows, damped=True)
    shares = model.transform(known) * (model.coverage(known) > 0)[:, None]
    sizes = np.bincount(shares[shares.any(axis=1)].argmax(axis=1), minlength=n_topics)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    top = {topic: _most_relevant(terms, found) for topic, found in model.top_terms(20).items()}
    typical = model.typical_texts(counts, int(np.clip(len(distinct) / n_topics / 4, 3, 40)))
    return FoundTopics(
        [top[topic] for topic in order],
        [
            _varied(terms, distinct[[row for row, _ in typical[topic]]], [term for term, _ in top[topic]])
            for topic in order
        ],
        rows,
        shares[:, order],
    )


def map_texts(
    source: ReportTexts, lang: str | None, topics: FoundTopics | None, seed: int, n_jobs: int | None
) -> Map | None:
    rows = source.sample(*TOPIC_SAMPLE)
    try:
        places = text_map(
            source.take(rows), analyzer=lang, max_texts=MOST_POINTS, random_state=seed, n_jobs=n_jobs
        )
    except ValueError:  # The texts have no words.
        return None
    sampled = len(rows) < len(source) or len(places) < places.attrs["n_texts"]
    places = places.drop_duplicates(["x", "y"])
    if len(places) < _FEWEST_FOR_A_MAP:
        return None
    at = places["id"].to_numpy()
    main = topics.main[at] if topics else np.full(len(at), -1)
    return Map(rows[at], places[["x", "y"]].to_numpy(), main, sampled)


def find_repeats(source: ReportTexts, lang: str | None, n_jobs: int | None) -> list[list[int]]:
    """The rows of each group of duplicates. Here every word and number counts, as it is written."""
    return groups_of(duplicates(source.texts, analyzer=lang, n_jobs=n_jobs))


def _closest_pairs(
    terms: TermMatrix, model: ClassTfIdf, similarity: Floats
) -> list[tuple[int, int, list[int]]]:
    pairs, found = np.column_stack(np.triu_indices(len(similarity), 1)), []
    for left, right in pairs[heaviest(similarity[*pairs.T], _PAIRS)].tolist():
        shared = model.matrix_[[left]] * model.matrix_[[right]]
        names = model.vocabulary_.names(shared.indices[heaviest(shared.data, 4)])
        found.append((left, right, [terms.columns[name] for name in names]))
    return found


def _typical_of_classes(
    source: ReportTexts, terms: TermMatrix, model: ClassTfIdf, classes: Array
) -> dict[int, int]:
    """The text of each class that is nearest to it."""
    rows = source.sample(*TOPIC_SAMPLE)
    cosines = model.transform(terms.words_in(rows))[np.arange(len(rows)), classes[rows]]
    rows = rows[cosines > 0][np.argsort(cosines[cosines > 0], kind="stable")]
    return dict(zip(classes[rows].tolist(), rows.tolist(), strict=True))


def _most_relevant(terms: TermMatrix, likeliest: Explanation, n: int = 8) -> list[tuple[int, float]]:
    """A topic's terms, ranking lower those that are common everywhere (relevance; Sievert and Shirley, 2014)."""
    columns = [terms.columns[name] for name, _ in likeliest]
    relevance = np.array([weight for _, weight in likeliest]) / terms.df[columns] ** 0.4
    return [(columns[at], float(relevance[at])) for at in heaviest(relevance, n)]


def _varied(terms: TermMatrix, rows: Int64s, leaders: list[int], n: int = 3) -> list[int]:
    """Of a topic's texts, those that hold most of its leading words and do not repeat each other."""
    words = {row: set(terms.matrix[[row]].indices.tolist()) for row in rows.tolist()}
    chosen: list[int] = []
    for row in sorted(words, key=lambda row: -len(words[row].intersection(leaders))):
        if all(2 * len(words[row] & words[other]) < len(words[row] | words[other]) for other in chosen):
            chosen.append(row)
    return chosen[:n]
