"""The parts of a decision, in the words of its text."""

from bisect import bisect_left
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

from termspace.classify.learned import Head, Learned
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.classes.labels import Label
from termspace.support.arrays import Array, Int64s
from termspace.support.ranking import Explanation, heaviest

#: The name of the part of a decision that no term brings.
BASELINE = "(baseline)"


def explain(
    state: Learned, texts: list[Any], label: Label | None, n: int | None, by_term: bool
) -> Explanation:
    """For a list of one text, the `n` largest parts of its decision for a label."""
    if label is None:
        block = state.map(lambda block: block, texts, 1)[0]
        label = state.classes[int(block.decisions.argmax() if state.several else block.chosen[0])]
    column, sign = state.column(label)
    found = [(BASELINE, float(state.intercept[column]))]
    for number, head in enumerate(state.heads):
        columns, parts = _parts(head, texts, column)
        if number or by_term or head.model.analyzer_.recipe:  # A recipe's terms have no place in the text.
            prefix = f"{type(head.model).__name__}: " if number else ""
            names = [prefix + name for name in head.model.state_.names(columns)]
            found += zip(names, parts.tolist(), strict=True)
        elif len(columns):
            found += _by_word(head.model.vocabulary_, texts[0], columns, parts)
    top = heaviest(np.array([abs(part) for _, part in found]), len(found) if n is None else n)
    return [(found[at][0], sign * found[at][1]) for at in top]


def top_terms(state: Learned, n: int) -> dict[Label, Explanation]:
    vocabulary, found = state.heads[0].model.vocabulary_, {}
    kinds = vocabulary.totals.kinds
    terms = np.flatnonzero((kinds > 0) | (kinds.max() < 0))
    by_column = csc_array(state.heads[0].weights[terms])
    for label in state.classes:
        column, sign = state.column(label)
        entries = slice(*by_column.indptr[column : column + 2])
        weights = sign * by_column.data[entries]
        top = heaviest(weights, n)
        found[label] = list(
            zip(vocabulary.names(terms[by_column.indices[entries][top]]), weights[top].tolist(), strict=True)
        )
    return found


def _parts(head: Head, texts: list[Any], column: int) -> tuple[Int64s, Array]:
    vector = head.model.transform(texts)
    columns, values = (
        (vector.indices, vector.data) if issparse(vector) else (np.arange(vector.size), vector[0])
    )
    return columns, values * head.column(column, columns)


def _by_word(vocabulary: Vocabulary, text: str, columns: Int64s, parts: Array) -> Explanation:
    """A term's part is split evenly among its occurrences, and each among the words that it covers."""
    analyzer = vocabulary.analyzer
    spans = analyzer.spans(text)
    part_of = dict(zip(vocabulary.names(columns), parts.tolist(), strict=True))
    occurrences = Counter(term for term, _, _ in spans)
    by_place: dict[tuple[int, int], float] = defaultdict(float)
    for term, start, end in spans:
        if term in part_of:
            by_place[start, end] += part_of[term] / occurrences[term]
    words = sorted({span[1:] for span in analyzer.replace(words=(1, 1), chars=None).spans(text)})
    # A word that is repeated, in whatever case, is listed once, as it was first written.
    spellings = {text[start:end].casefold(): text[start:end] for start, end in reversed(words)}
    by_word: dict[str, float] = defaultdict(float)
    for (start, end), part in by_place.items():
        inside = words[bisect_left(words, (start, start)) : bisect_left(words, (end, end))]
        # In a script without spaces, pairs of characters are words too, and so words overlap.
        covered = [] if (start, end) in inside else [word for word in inside if word[1] <= end]
        covered = covered or [(start, end)]
        for word in (text[first:last] for first, last in covered):
            by_word[spellings.get(word.casefold(), word)] += part / len(covered)
    # The analyzer's stem of a word can differ from the one that the model saved. That term keeps its name.
    unplaced = [(term, part) for term, part in part_of.items() if term not in occurrences]
    return [*by_word.items(), *unplaced]
