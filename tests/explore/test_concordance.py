import pandas as pd
import pytest

import termspace as ts


def rows(*args, **options):
    return list(ts.explore.concordance(*args, **options).itertuples(index=False, name=None))


def test_context_is_so_many_words_of_the_same_text_on_one_line():
    texts = ["before", "One two\n three (FOUR), five\tsix seven", "four", "after"]
    assert rows(texts, "four", window=2) == [(1, "two three (", "FOUR", "), five six"), (2, "", "four", "")]
    assert rows(texts, "five", window=0) == [(1, "", "five", "")]


def test_two_characters_count_as_a_word_where_there_are_no_spaces():
    assert rows(["一二三四五手机六七八九十"], "手机", window=2) == [(0, "二三四五", "手机", "六七八九")]


def test_context_ends_even_where_no_space_comes():
    ((_, left, _, right),) = rows(["x" * 9000 + " cat " + "y" * 9000], "cat", window=2)
    assert 0 < len(left) == len(right) < 200


def test_of_overlapping_matches_the_first_and_longest_is_shown():
    found = ts.explore.concordance(
        ["high price tag, ha ha ha ha"], ["price", "high price", "price tag", "ha ha"]
    )
    assert found.match.tolist() == ["high price", "ha ha", "ha ha"]


def test_ids_are_those_of_a_column_or_a_corpus(tmp_path):
    assert rows(pd.Series(["a cat", None, "cat"], index=list("xyz")), "cat")[1][0] == "z"
    (tmp_path / "a.csv").write_text("id,text\nk1,a dog\nk2,a cat\n")
    assert rows(ts.read(tmp_path / "a.csv", text="text", id="id"), "cat") == [("k2", "a", "cat", "")]


def test_tokens_quote_the_texts_as_they_were_even_from_a_generator_or_in_part(small_batches):
    texts = [f"Text {n} has a Cat" for n in range(500)]
    tokens = ts.Analyzer().tokens(iter(texts))
    texts.clear()
    assert rows(tokens[[400, 7]], "cat") == [(0, "Text 400 has a", "Cat", ""), (1, "Text 7 has a", "Cat", "")]


@pytest.mark.parametrize("texts", [[], [""], ["a dog"]])
def test_no_match_gives_an_empty_table(texts):
    found = ts.explore.concordance(texts, "cat*")
    assert (list(found.columns), len(found)) == (["id", "left", "match", "right"], 0)


def test_bad_input_is_named():
    for query in ("", "?!", []):
        with pytest.raises(ts.OptionError, match="no word to look for"):
            ts.explore.concordance(["a"], query)
    with pytest.raises(ts.OptionError, match="window"):
        ts.explore.concordance(["a"], "a", -1)
    with pytest.raises(TypeError, match="lost the order"):
        ts.explore.concordance(ts.Analyzer().count(["a"]), "a")


def test_a_word_is_found_after_an_elision_as_often_as_top_terms_counts_it():
    texts = ["Le prix de l'eau est dans les journaux et à la une", "Nous avons une eau qui est pour vous"] * 5
    top = ts.explore.top_terms(texts, terms=["eau"])
    assert len(ts.explore.concordance(iter(texts), "eau")) == top["count"][0] == 10
