import re
from collections import Counter
from datetime import date, datetime
from random import Random

import numpy as np
import pandas as pd
import pytest

import termspace as ts
from termspace.explore import top_terms

WORDS = [f"w{letter}{other}" for letter in "abcdef" for other in "xyz"]
draw = Random(0)
TEXTS = [" ".join(draw.choices(WORDS, range(1, 19), k=draw.randint(1, 40))) for _ in range(300)]


def test_counts_and_order_are_those_of_plain_python():
    holders = Counter(word for text in TEXTS for word in set(text.split()))
    counts = Counter(" ".join(TEXTS).split())
    found = top_terms([*TEXTS, "", None, "  "], None)
    assert list(found.columns) == ["term", "texts", "share", "count"]
    expected = sorted(holders, key=lambda word: (-holders[word], -counts[word], word))
    assert found.to_numpy().tolist() == [
        [word, holders[word], holders[word] / 300, counts[word]] for word in expected
    ]


def test_groups_have_weighted_shares_of_their_own_texts():
    groups, weights = (
        [draw.choice(["b", "a", None]) for _ in TEXTS],
        [draw.choice([0, 1, 2.5]) for _ in TEXTS],
    )
    found = top_terms(TEXTS, 4, groups, weights)
    assert found["group"].tolist() == ["a"] * 4 + ["b"] * 4
    for row in found.itertuples():
        own = [
            (row.term in text.split(), w)
            for text, g, w in zip(TEXTS, groups, weights, strict=True)
            if g == row.group
        ]
        assert row.texts == sum(holds for holds, _ in own)
        assert row.share == pytest.approx(sum(holds * w for holds, w in own) / sum(w for _, w in own))
    assert found.groupby("group")["share"].is_monotonic_decreasing.all()


@pytest.mark.parametrize(
    "form", [ts.Analyzer().tokens, ts.Analyzer().count, iter, pd.Series, ts.explore.index_terms]
)
def test_every_form_of_texts_gives_the_same(form):
    pd.testing.assert_frame_equal(top_terms(form(TEXTS)), top_terms(TEXTS))
    pd.testing.assert_frame_equal(
        top_terms(form(TEXTS), terms=["wax", "none"]), top_terms(TEXTS, terms=["wax", "none"])
    )


@pytest.mark.parametrize(
    ("period", "starts"),
    [
        ("day", ["2023-12-31", "2024-01-01", "2024-01-07", "2024-02-13"]),
        ("week", ["2023-12-25", "2024-01-01", "2024-02-12"]),
        ("month", ["2023-12-01", "2024-01-01", "2024-02-01"]),
        ("year", ["2023-01-01", "2024-01-01"]),
    ],
)
@pytest.mark.parametrize(
    "dates",
    [
        ["2024-02-13", "2023-12-31T23:59:00-06:00", "2024-01-01 08:00", "2024-01-07", ""],
        ["13/2/2024", "31/12/2023 23:59", "01/01/2024", "7/1/2024", None],
        ["2/13/2024", "12/31/2023 11:59 PM", "1/1/2024", "1/7/2024", None],
        [date(2024, 2, 13), datetime(2023, 12, 31, 23), date(2024, 1, 1), date(2024, 1, 7), None],
        pd.Series(
            pd.to_datetime(["2024-02-13", "2023-12-31", "2024-01-01", "2024-01-07", None])
        ).dt.tz_localize("Asia/Tokyo"),
        np.array(["2024-02-13", "2023-12-31", "2024-01-01", "2024-01-07", "NaT"], "datetime64[ns]"),
    ],
)
def test_dates_are_grouped_by_period(dates, period, starts):
    found = top_terms(["soup"] * 5, by=dates, period=period)
    assert found["group"].tolist() == list(map(pd.Timestamp, starts))
    assert found["texts"].sum() == 4


@pytest.mark.parametrize(
    ("last", "period"),
    [("2024-01-20", "day"), ("2024-05-01", "week"), ("2026-01-01", "month"), ("2040-01-01", "year")],
)
def test_the_period_follows_the_span(last, period):
    assert top_terms(["soup", "tea"], by=["2024-01-01", last]).attrs["period"] == period


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": ["01/02/2024", "03/04/2024"]}, "day or the month first"),
        ({"by": ["2024-02-30", "2024-01-01"]}, "2024-02-30.*no date"),
        ({"by": ["north", "south"], "period": "week"}, "must hold dates.*north"),
        ({"period": "week"}, "needs the dates"),
        ({"by": ["north"]}, "2 texts, but by has 1"),
        ({"weights": [1, -1]}, "text 2 of 2 has -1"),
        ({"weights": [None, 1]}, "text 1 of 2 has none"),
        ({"weights": ["1,5", "heavy"]}, "heavy"),
        ({"weights": [0, 0]}, "all be 0"),
        ({"terms": ["..."]}, "finds no word"),
    ],
)
def test_bad_columns_are_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        top_terms(["soup", "tea"], **options)


def test_groups_keep_a_categorical_or_numeric_order():
    ages = pd.Categorical(["old", "young", "adult"], ["young", "adult", "old"])
    assert top_terms(["tea"] * 3, by=ages)["group"].tolist() == ["young", "adult", "old"]
    assert top_terms(["tea"] * 3, by=["10", "9", "1"])["group"].tolist() == ["1", "9", "10"]


def test_a_lemma_is_its_dictionary_form_and_a_stem_its_commonest_word():
    texts = ["Compré los zapatos", "compré zapatos", "Compramos un zapato"]
    lemmas = top_terms(texts, analyzer=ts.Analyzer("es", reduce="lemma"))
    assert lemmas[["term", "texts", "forms"]].to_numpy().tolist() == [
        ["comprar", 3, ["compré", "compramos"]],
        ["zapato", 3, ["zapatos", "zapato"]],
    ]
    stems = ts.Analyzer("es", reduce="stem")
    assert top_terms(texts, analyzer=stems)["term"].tolist() == ["compré", "zapatos"]
    assert top_terms(texts, terms=["comprar"], analyzer=stems)["texts"].tolist() == [3]
    for made in (stems.tokens(texts), stems.count(texts)):
        assert top_terms(made)["forms"].tolist()[:2] == [["compré", "compramos"], ["zapato", "zapatos"]]


def test_a_function_word_does_not_join_the_word_that_has_its_stem():
    found = top_terms(["como siempre", "la comida", "como nunca"], analyzer=ts.Analyzer("es", reduce="stem"))
    assert dict(zip(found["term"], found["texts"], strict=True)) == {"comida": 1, "nunca": 1}


def test_function_words_and_addresses_are_hidden_but_negations_are_not():
    texts = ["The soup was not hot @ana 12 http://a.b/c"]
    assert top_terms(texts, analyzer="en")["term"].tolist() == ["hot", "not", "soup"]
    assert "the" in top_terms(texts, analyzer="en", function_words=True)["term"].tolist()
    assert (
        "soup" not in top_terms(texts, analyzer=ts.Analyzer("en", extra_stop_words=["soup"]))["term"].tolist()
    )


def test_asked_terms_have_a_row_in_every_group():
    found = top_terms(["very cold soup", "cold, soup", "tea"], by=[1, 1, 2], terms=["Cold soup", "tea"])
    assert found[["group", "term", "texts"]].to_numpy().tolist() == [
        [1, "Cold soup", 1],
        [1, "tea", 0],
        [2, "Cold soup", 0],
        [2, "tea", 1],
    ]


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (
            ["服务很好", "服务态度不好，物流太慢", "物流很快，质量不错", "这个质量不好"],
            {"服务", "物流", "质量", "不好"},
        ),
        (["料理がおいしい", "サービスが悪い。料理は高い", "サービスはよかった"], {"料理", "サービス"}),
        (["อาหารอร่อยมาก", "บริการช้า อาหารแพง", "ชอบบริการ ขนมอร่อย"], {"อาหาร", "บริการ", "อร่อย"}),
        (["苹果", "香蕉", "苹果"], {"苹果", "香蕉"}),
    ],
)
def test_scripts_without_spaces_give_words_with_true_counts(texts, words):
    found = top_terms(texts, len(words))
    assert set(found["term"]) == words
    assert found["count"].tolist() == [len(re.findall(term, " ".join(texts))) for term in found["term"]]


@pytest.mark.parametrize("texts", [[], [""], ["!!!", None]])
def test_texts_without_words_give_an_empty_table(texts):
    assert top_terms(texts).shape == (0, 4)
    assert top_terms(texts, by=["a"] * len(texts)).shape == (0, 5)
    assert ts.explore.collocations(texts).shape == (0, 4)


def test_terms_that_are_asked_for_have_their_own_counts_when_a_lemma_is_spelled_as_another_word():
    texts = ["no hay pan", "no hay tragedias", "los noes y una tragedia", "zapatos y pan"]
    lemmas = ts.Analyzer("es", reduce="lemma")
    assert ts.explore.top_terms(texts, None, analyzer=lemmas)["term"].tolist().count("no") == 2
    found = ts.explore.top_terms(texts, terms=["no", "pan", "tragedia", "zapato"], analyzer=lemmas)
    assert found["texts"].tolist() == [2, 2, 2, 1]


def test_russian_words_count_as_one_with_or_without_the_dots_of_yo():
    texts = ["С днём рождения"] * 2 + ["С днем рождения"] * 3
    found = ts.explore.top_terms(texts, analyzer="ru")
    assert dict(zip(found["term"], found["texts"], strict=True)) == {"днем": 5, "рождения": 5}
    assert ts.explore.top_terms(texts, analyzer="ru", terms=["днём рождения"])["texts"].tolist() == [5]
    assert ts.explore.collocations(texts, analyzer="ru")["phrase"].tolist() == ["днем рождения"]
    assert ts.explore.top_terms(["ещё раз", "еще раз"], analyzer="ru", terms=["ещё"])["texts"].tolist() == [2]
    apart = ts.explore.top_terms(texts, analyzer=ts.Analyzer("ru", unify=False))
    assert {"днем", "днём"} < set(apart["term"])
