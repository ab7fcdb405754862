import pickle

import pytest

import termspace as ts


def test_fused_scores_are_the_weighted_mean_of_shares_of_the_best():
    left, right = [ts.Hit("a", 8.0), ts.Hit("b", 4.0)], [ts.Hit("b", 0.5), ts.Hit("c", 0.25)]
    assert ts.fuse([left, right], [3, 1]) == [("a", 0.75), ("b", 0.625), ("c", 0.125)]
    assert ts.fuse([left, right], k=1) == [("b", 0.75)]
    assert ts.fuse([[left, []], [right, []]], [1, 0]) == [[("a", 1), ("b", 0.5)], []]
    assert ts.fuse([[], []]) == []


@pytest.mark.parametrize(
    ("results", "weights", "message"),
    [
        ([[], []], [1], "each of the 2 results"),
        ([[], []], [0, 0], "one above 0"),
        ([[], []], [1, -1], "weights must be"),
        ([ts.Hit(0, 1.0)], None, "what search returned"),
        ([[[]], [[], []]], None, "the same queries"),
    ],
)
def test_fuse_names_bad_input(results, weights, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ts.fuse(results, weights)


def test_each_index_gives_its_own_text_for_a_hit():
    titles, bodies = (ts.Index(keep_texts=True).add([text]) for text in ("Tea", "How to brew tea"))
    (title,), (body,) = titles.search("tea"), bodies.search("tea")
    assert bodies.text(title) == "How to brew tea"
    (hit,) = ts.fuse([[title], [body]])
    assert (titles.text(hit), bodies.remove([0]).add(["other"]).text(hit)) == ("Tea", "How to brew tea")


def test_a_pickled_hit_holds_no_text():
    (hit,) = ts.Index(keep_texts=True).add(["tea", "secret"]).search("tea")
    assert b"secret" not in pickle.dumps(hit)
    assert pickle.loads(pickle.dumps(hit)) == hit
