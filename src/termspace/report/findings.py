"""What the models find: in each label, in topics, in a map and in repeats. Texts are rows here."""

from dataclasses import dataclass
from inspect import signature

import numpy as np

from termspace import LDA, ClassTfIdf, Counts, explore
from termspace.report.source import LabelGroups, ReportTexts
from termspace.report.terms import Questions
from termspace.support.arrays import Array, Doubles, Floats, Int64s
from termspace.support.errors import Option, OptionError
from termspace.support.frames import duplicate_groups
from termspace.support.ranking import Explanation, heaviest

#: The most texts and characters from which topics and the map are learned.
TOPIC_SAMPLE = 50_000, 8_000_000
MOST_LABELS = 300
MOST_TOPICS = 50
MOST_DOTS = 3000
#: Of duplicates. The page states it, and it is the library's default.
LEAST_SIMILARITY: float = signature(explore.duplicates).parameters["threshold"].default
_PAIRS = 6
_FEWEST_FOR_TOPICS = 10
_FEWEST_FOR_A_MAP = 5


@dataclass(frozen=True)
class Profile:
    """The terms that pass `explore.keyness` for a label, with their shares of its texts and of the others."""

    label: int
    terms: list[tuple[str, float, float]]
    typical: int | None


@dataclass(frozen=True)
class Comparison:
    profiles: list[Profile]
    #: Between the labels of the profiles.
    similarity: Floats
    #: The most similar of them, as their positions and the terms that add most to their cosine.
    closest: list[tuple[int, int, list[str]]]


@dataclass(frozen=True)
class FoundTopics:
    """From the largest to the smallest."""

    terms: list[Explanation]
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
    source: ReportTexts, questions: Questions, counts: Counts, labels: LabelGroups, n_jobs: int | None
) -> Comparison | None:
    """The largest labels, each against all the other labelled texts."""
    shown = np.sort(np.argsort(-labels.sizes, kind="stable")[:MOST_LABELS])
    # The texts of the other labels, and those with none, are one more class. It comes last.
    classes = np.full(len(labels.names) + 1, len(shown))
    classes[shown] = np.arange(len(shown))
    classes = classes[labels.numbers]
    if len(np.unique(classes[(np.diff(counts.matrix.indptr) > 0) & (labels.numbers >= 0)])) < 2:
        return None
    found = questions.keyness(
        np.where(labels.numbers < 0, np.nan, labels.numbers), 10 if len(shown) <= 60 else 5
    )
    terms: dict[int, list[tuple[str, float, float]]] = {}
    for row in found.itertuples():
        terms.setdefault(row.label, []).append((row.term, row.share, row.other_share))
    model = ClassTfIdf(n_jobs=n_jobs).fit(counts, classes)
    typical = _typical_of_classes(source, counts, model, classes)
    profiles = [
        Profile(label, terms.get(label, []), typical.get(number) if label in terms else None)
        for number, label in enumerate(shown.tolist())
    ]
    similarity = model.similarity()[: len(shown), : len(shown)]
    return Comparison(profiles, similarity, _closest_pairs(model, similarity))


def find_topics(
    source: ReportTexts, words: Counts, n_topics: int | None, seed: int, n_jobs: int | None
) -> FoundTopics | None:
    rows = source.sample(*TOPIC_SAMPLE)
    # A text that is repeated would make a topic of its own.
    distinct = source.distinct(rows)
    counts = words.take(distinct)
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
    known = words.take(rows)
    shares = model.transform(known) * (model.coverage(known) > 0)[:, None]
    sizes = np.bincount(shares[shares.any(axis=1)].argmax(axis=1), minlength=n_topics)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    df = dict(zip(counts.terms, counts.totals.df.tolist(), strict=True))
    top = {topic: _most_relevant(df, found) for topic, found in model.top_terms(20).items()}
    typical = model.typical_texts(counts, int(np.clip(len(distinct) / n_topics / 4, 3, 40)))
    return FoundTopics(
        [top[topic] for topic in order],
        [
            _varied(
                words, distinct[[row for row, _ in typical[topic]]].tolist(), [term for term, _ in top[topic]]
            )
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
        places = explore.text_map(
            source.take(rows), analyzer=lang, max_texts=MOST_DOTS, random_state=seed, n_jobs=n_jobs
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
    return duplicate_groups(explore.duplicates(source.texts, analyzer=lang, n_jobs=n_jobs))


def _closest_pairs(model: ClassTfIdf, similarity: Floats) -> list[tuple[int, int, list[str]]]:
    pairs, found = np.column_stack(np.triu_indices(len(similarity), 1)), []
    for left, right in pairs[heaviest(similarity[*pairs.T], _PAIRS)].tolist():
        shared = model.matrix_[[left]] * model.matrix_[[right]]
        found.append((left, right, model.vocabulary_.names(shared.indices[heaviest(shared.data, 4)])))
    return found


def _typical_of_classes(
    source: ReportTexts, counts: Counts, model: ClassTfIdf, classes: Array
) -> dict[int, int]:
    """The text of each class that is nearest to it."""
    rows = source.sample(*TOPIC_SAMPLE)
    cosines = model.transform(counts.take(rows))[np.arange(len(rows)), classes[rows]]
    rows = rows[cosines > 0][np.argsort(cosines[cosines > 0], kind="stable")]
    return dict(zip(classes[rows].tolist(), rows.tolist(), strict=True))


def _most_relevant(df: dict[str, int], likeliest: Explanation, n: int = 8) -> Explanation:
    """A topic's terms, ranking lower those that are common everywhere (relevance; Sievert and Shirley, 2014)."""
    relevance = np.array([weight / df[name] ** 0.4 for name, weight in likeliest])
    return [(likeliest[at][0], float(relevance[at])) for at in heaviest(relevance, n)]


def _varied(counts: Counts, rows: list[int], leaders: list[str], n: int = 3) -> list[int]:
    """Of a topic's texts, those that hold most of its leading words and do not repeat each other."""
    words = {row: {counts.terms[term] for term in counts.matrix[[row]].indices.tolist()} for row in rows}
    chosen: list[int] = []
    for row in sorted(words, key=lambda row: -len(words[row].intersection(leaders))):
        if all(2 * len(words[row] & words[other]) < len(words[row] | words[other]) for other in chosen):
            chosen.append(row)
    return chosen[:n]
