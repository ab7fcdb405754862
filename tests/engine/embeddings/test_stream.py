from itertools import pairwise

import numpy as np
import pytest

from termspace.engine.embeddings.stream import END, StreamPart, TextJoiner, WordStream
from termspace.support.parts import Parts


def stream_of(words, cuts=()):
    ids = np.int32([*words, END])
    parts = [StreamPart(first, ids[first:last]) for first, last in pairwise([0, *cuts, len(ids)])]
    return WordStream(Parts(parts), len(ids), 1, np.bincount(words))


def test_joining_drops_marks_and_empty_texts_and_counts_each_word():
    joiner = TextJoiner()
    for texts in ([[0, -3, 1, 0, -2], [-1]], [[], [0, 2]]):
        joiner.append(
            np.int32([word for text in texts for word in text]), np.cumsum([0, *map(len, texts)]), 3
        )
    assert joiner.joined().tolist() == [0, 1, 0, END, 0, 2, END]
    assert (joiner.counts.tolist(), joiner.df.tolist()) == ([3, 1, 1], [2, 1, 1])
    assert (joiner.n_texts, joiner.n_ends) == (4, 2)


@pytest.mark.parametrize("cuts", [(), (0, 3), (4, 4), (2, 3, 4, 5, 7, 10)])
def test_what_is_read_does_not_depend_on_the_parts(cuts):
    spans = np.array([[2, 4], [5, 8]])
    assert stream_of(range(9), cuts).read(spans).tolist() == [2, 3, END, 5, 6, 7, END]


@pytest.mark.parametrize("parts", [1, 3, 500])
def test_the_samples_hold_each_word_once_and_never_join_distant_ones(parts):
    stream = stream_of(range(1000))
    dealt = [stream.read(spans) for spans in stream.deal(parts, 16, np.random.default_rng(0))]
    assert len(dealt) == min(parts, 63)
    ids = np.concatenate(dealt)
    assert sorted(ids[ids != END]) == list(range(1000))
    assert (np.diff(ids)[(ids[1:] != END) & (ids[:-1] != END)] == 1).all()


def test_a_word_of_one_passage_has_a_lower_spread_count_than_one_that_is_strewn():
    ids = np.zeros(100_000, int)
    ids[np.random.default_rng(0).choice(len(ids), 100, replace=False)] = 1
    ids[:100] = 2
    everywhere, strewn, passage = stream_of(ids, [50, 50, 70_001]).spread_counts()
    assert everywhere == np.sum(ids == 0)
    assert 85 < strewn <= 100
    assert passage == pytest.approx(1, abs=0.01)
