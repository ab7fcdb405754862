import subprocess
import sys

import pandas as pd
import pytest

import termspace as ts

TEXTS = ["The red fox ran home", "a blue owl", "the red fox ran off", "A blue owl!"]
FOUND = [(2, 0, pytest.approx(0.8)), (3, 1, 1)]


def rows(*sides, **options):
    found = ts.explore.duplicates(*sides, **options)
    assert list(found.columns) == ["id", "duplicate_of", "similarity"]
    return list(found.itertuples(index=False, name=None))


@pytest.mark.parametrize("form", [list, iter, pd.Series, ts.Analyzer().tokens, ts.Analyzer().count])
def test_every_form_of_the_texts_gives_the_same(form):
    assert rows(form(TEXTS)) == FOUND
    assert (
        rows(form(TEXTS[2:]), TEXTS[:2])
        == rows(TEXTS[2:], form(TEXTS[:2]))
        == [(0, 0, FOUND[0][2]), (1, 1, 1)]
    )


def test_ids_come_from_an_index_or_a_corpus(tmp_path):
    column = pd.Series(TEXTS, index=pd.Index(list("wxyz"), name="key"), name="text")
    column.to_csv(tmp_path / "a.csv")
    for texts in (column, column.to_frame(), ts.read(tmp_path / "a.csv", text="text", id="key")):
        assert [row[:2] for row in rows(texts)] == [("y", "w"), ("z", "x")]
        assert rows(["no", "a blue owl"], texts) == [(1, "x", 1)]


def test_a_duplicate_points_to_a_kept_text_and_never_along_a_chain():
    words = "abcdefgh"
    assert [row[:2] for row in rows([" ".join(words[at : at + 5]) for at in range(4)])] == [(1, 0), (3, 2)]


def test_a_short_text_is_no_copy_of_a_longer_one_that_holds_it():
    assert rows(["Te extraño", "Te extraño, flaca"]) == []


def test_identical_texts_match_without_terms_and_blank_ones_do_not(small_batches):
    texts = ["!!!", "", "???", None, "fox", " !!!", " ", "", "???"]
    assert rows(texts) == [(5, 0, 1), (8, 2, 1)]
    assert rows(["???", "", "...", "fox"], texts) == [(0, 2, 1), (3, 4, 1)]
    assert rows(["the", "of", "the"], analyzer=ts.Analyzer("en", stop_words=True)) == [(2, 0, 1)]


@pytest.mark.parametrize("sides", [([],), ([""],), (["fox"],), ([], ["fox"]), (["fox"], [])])
def test_next_to_no_texts_have_no_duplicates(sides):
    assert rows(*sides) == []


def test_a_hundred_thousand_lines_of_a_template_point_to_the_first():
    lines = [f"connection to the database timed out on request {n}" for n in range(100_000)]
    found = ts.explore.duplicates(lines)
    assert (found.id.tolist(), set(found.duplicate_of)) == (list(range(1, 100_000)), {0})
    leaked = ts.explore.duplicates(lines[:50_001], lines[50_000:][::-1])
    assert leaked.duplicate_of.tolist() == [0] * 50_000 + [49_999]


def test_character_ngrams_join_two_lists_of_names():
    letters = ts.Analyzer(words=None, chars=(2, 3), strip_accents=True)
    register = ["Maria Gonzalez", "Mario Gonzaga", "Acme Tools Ltd", "Acme Toys Ltd"]
    found = rows(["ACME Toys Limited", "Zoe Li", "González, María"], register, 0.5, analyzer=letters)
    assert [row[:2] for row in found] == [(0, 3), (2, 0)]


def test_a_language_code_brings_its_rules():
    assert (len(rows(["ISI", "ısı"], analyzer="tr")), len(rows(["ISI", "ısı"]))) == (1, 0)


@pytest.mark.parametrize("options", [{"threshold": 0}, {"threshold": 80}, {"analyzer": str.split}])
def test_a_bad_option_is_named(options):
    with pytest.raises(ts.OptionError) as raised:
        rows(TEXTS, **options)
    assert [raised.value.option] == list(options)


def test_counts_of_another_analyzer_are_refused():
    with pytest.raises(ValueError, match="were made by"):
        rows(ts.Analyzer().count(TEXTS), ts.Analyzer(lowercase=False).count(TEXTS))


def test_importing_its_module_does_not_hide_the_function():
    code = "import termspace.explore.duplicates, termspace as ts; assert callable(ts.explore.duplicates)"
    subprocess.run([sys.executable, "-c", code], check=True)
