from math import log, sqrt

import pandas as pd
import pytest
from samples import AWKWARD, topical_texts

import termspace as ts


def phrases(text, **options):
    return ts.explore.keyphrases([text], **options).phrase.tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "We train a Markov chain on the real-time data, which is not stable.",
            {"Markov chain", "real-time data", "not stable"},
        ),
        (
            "Cobraron dos veces en la tarjeta de crédito, y el servicio técnico tardó.",
            {"tarjeta de crédito", "servicio técnico"},
        ),
        (
            "Вчера в городе открылась новая станция метро, и это сказал Михаил.",
            {"городе", "новая станция метро", "Михаил"},
        ),
        (
            "这个酒店的服务态度很好，但是房间的隔音效果是不行的。",
            {"酒店", "服务态度", "房间", "隔音效果", "不行"},
        ),
    ],
)
def test_a_single_text_gives_its_noun_phrases_as_they_were_written(text, expected):
    assert set(phrases(text)) == expected


def test_scores_follow_the_formula():
    found = ts.explore.keyphrases(["red apples, pears", "pears"], analyzer="en")
    rare, common = log(3 / 1), log(3 / 2)
    first = (sqrt(rare * 3) + sqrt(rare * 6)) / sqrt(2) * 2
    second = sqrt(common * 5) * 0.6 * (1 + 1 / (1 + 3 / 15))
    assert found.phrase.tolist() == ["red apples", "pears", "pears"]
    assert found.score.tolist() == pytest.approx([1, second / first, 1])


def test_forms_of_a_phrase_are_one_and_a_part_of_a_better_one_is_left_out():
    assert phrases("Neural networks, a neural network and the networks", analyzer="en") == ["Neural networks"]


def test_an_analyzers_stop_words_are_in_no_phrase():
    analyzer = ts.Analyzer("en", stop_words=["acme"])
    assert phrases("The Acme rocket skates", analyzer=analyzer) == ["rocket skates"]


def test_a_long_run_without_function_words_is_cut_into_pieces():
    assert sorted(phrases("red wine olive oil goat cheese", analyzer="en")) == [
        "goat cheese",
        "olive oil",
        "red wine",
    ]


def test_no_phrase_crosses_texts_and_ids_are_the_columns():
    texts = pd.Series(["green tea", None, "black coffee", "the of", "!"], index=list("abcde"))
    found = ts.explore.keyphrases(texts, analyzer="en")
    assert list(zip(found.id, found.phrase, strict=True)) == [("a", "green tea"), ("c", "black coffee")]


@pytest.mark.parametrize("texts", [[], [""], ["..."], ["the of and"]])
def test_texts_without_content_give_an_empty_table(texts):
    found = ts.explore.keyphrases(texts)
    assert (list(found.columns), len(found)) == (["id", "phrase", "score"], 0)


def test_tokens_threads_and_batches_do_not_change_the_result(request):
    texts = topical_texts(200)[0] + AWKWARD[:4]
    expected = ts.explore.keyphrases(texts, 2, n_jobs=1)
    assert expected.groupby("id").size().max() == 2
    request.getfixturevalue("small_batches")
    for same in (iter(texts), ts.Analyzer().tokens(texts)):
        pd.testing.assert_frame_equal(ts.explore.keyphrases(same, 2, n_jobs=3), expected)
