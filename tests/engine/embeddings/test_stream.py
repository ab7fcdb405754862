import io

import numpy as np
import pytest

from termspace.engine.embeddings.stream import END, WordStream


def stream_of(*batches, words):
    stream = WordStream(io.BytesIO())
    for texts in batches:
        ids = np.array([word for text in texts for word in text], np.int32)
        stream.append(ids, np.cumsum([0, *map(len, texts)]), words)
    return stream


def test_it_drops_marks_and_empty_texts_and_counts_each_word():
    stream = stream_of([[0, -3, 1, 0, -2], [-1]], [[], [0, 2]], words=3)
    assert stream.read(np.array([[0, stream.size]])).tolist() == [0, 1, 0, END, 0, 2, END, END]
    assert (stream.counts.tolist(), stream.df.tolist()) == ([3, 1, 1], [2, 1, 1])
    assert (stream.n_texts, stream.n_ends) == (4, 2)


@pytest.mark.parametrize("parts", [1, 3, 500])
def test_the_parts_hold_each_word_once_and_never_join_distant_ones(parts):
    stream = stream_of([range(1000)], words=1000)
    dealt = [stream.read(spans) for spans in stream.deal(parts, 16, np.random.default_rng(0))]
    assert len(dealt) == min(parts, 63)
    ids = np.concatenate(dealt)
    assert sorted(ids[ids != END]) == list(range(1000))
    assert (np.diff(ids)[(ids[1:] != END) & (ids[:-1] != END)] == 1).all()


def test_a_word_of_one_passage_has_a_lower_spread_count_than_one_that_is_strewn():
    ids = np.zeros(100_000, int)
    ids[np.random.default_rng(0).choice(len(ids), 100, replace=False)] = 1
    ids[:100] = 2
    everywhere, strewn, passage = stream_of([ids], words=3).spread_counts()
    assert everywhere == np.sum(ids == 0)
    assert 85 < strewn <= 100
    assert passage == pytest.approx(1, abs=0.01)
