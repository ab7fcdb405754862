"""What the models find: in each label, in a map and in repeats. Texts are rows here."""

from dataclasses import dataclass
from inspect import signature

import numpy as np
import pandas as pd

from termspace import ClassTfIdf, Counts, explore
from termspace.report.columns import LabelGroups
from termspace.report.source import ReportTexts
from termspace.report.terms import Questions
from termspace.support.arrays import Array, Doubles, Floats, Int64s
from termspace.support.frames import duplicate_groups
from termspace.support.ranking import heaviest

#: The most texts and characters from which the map is made, and typical texts are chosen.
MAP_SAMPLE = 12_000, 8_000_000
MOST_LABELS = 300
MOST_DOTS = 3000
#: Of duplicates. The page states it, and it is the library's default.
LEAST_SIMILARITY: float = signature(explore.duplicates).parameters["threshold"].default
_PAIRS = 6
_FEWEST_FOR_A_MAP = 5


@dataclass(frozen=True)
class Profile:
    """The terms that pass `explore.keyness` for a label, with their shares of its texts and of the others."""

    label: int
    terms: list[tuple[str, float, float]]
    typical: int | None


@dataclass(frozen=True)
class Comparison:
    #: What `explore.keyness` gave, with labels by their numbers.
    keyness: pd.DataFrame
    profiles: list[Profile]
    #: Between the labels of the profiles.
    similarity: Floats
    #: The most similar of them, as their positions and the terms that add most to their cosine.
    closest: list[tuple[int, int, list[str]]]


@dataclass(frozen=True)
class Map:
    rows: Int64s
    points: Doubles
    sampled: bool


def compare_labels(
    source: ReportTexts, questions: Questions, labels: LabelGroups, n_jobs: int | None
) -> Comparison | None:
    """The largest labels, each against all the other labelled texts."""
    if len(labels.names) < 2:
        return None
    counts = questions.word_counts()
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
    return Comparison(
        found[found["label"].isin(shown)], profiles, similarity, _closest_pairs(model, similarity)
    )


def map_texts(source: ReportTexts, lang: str | None, seed: int, n_jobs: int | None) -> Map | None:
    rows = source.sample(*MAP_SAMPLE)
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
    return Map(rows[at], places[["x", "y"]].to_numpy(), sampled)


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
    rows = source.sample(*MAP_SAMPLE)
    cosines = model.transform(counts.take(rows))[np.arange(len(rows)), classes[rows]]
    rows = rows[cosines > 0][np.argsort(cosines[cosines > 0], kind="stable")]
    return dict(zip(classes[rows].tolist(), rows.tolist(), strict=True))
