import pytest

from termspace.files import read
from termspace.files.labels import unify_labels


def test_a_corpus_has_the_commonest_spelling_and_lists_the_others(saved):
    corpus = read(saved("text,shop\na,centro.\nb,Centro\nc,Sur\nd,CENTRO\ne,\nf, Centro\n"), "text", "shop")
    assert corpus.labels == ["Centro", "Centro", "Sur", "Centro", None, "Centro"]
    assert corpus.merged_labels == {"Centro": ["centro.", "CENTRO"]}


@pytest.mark.parametrize(
    "pair",
    [("Muy bien", "muy\xa0 bien ."), ("a / b", "A/B"), ("İzmir", "izmir"), ("好", "好。"), ("ΟΔΟΣ", "οδος")],
)
def test_the_first_spelling_wins_a_tie(pair):
    assert unify_labels(pair) == ([pair[0]] * 2, {pair[0]: [pair[1]]})


def test_other_differences_keep_labels_apart():
    labels = ["si", "sí", "1 2", "12", "1.2", 12, "no", "no...", "no?", ".", "m²", "m2", None]
    assert unify_labels(labels) == (labels, {})


def test_lists_of_labels_are_respelled_and_hold_each_once():
    assert unify_labels([["joy", "Joy"], ["Joy", "fear"], []])[0] == [["Joy"], ["Joy", "fear"], []]
