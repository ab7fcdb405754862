from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import termspace as ts

TEXTS = [
    "  L'ÉTÉ &amp; l’hiver<br />à 10:30, cafe\u0301 ﬁn\xadal İstanbul ",
    "",
    "房间很干净，iPad很好 #早餐 👩‍🔬👍🏽 https://a.b/c.",
    "!!!",
    "well-known Wi-Fi\n\nwell known\0 \ud800 runs running",
]
ANALYZERS = [
    {},
    {"lang": "fr", "reduce": "stem", "stop_words": True},
    {"compounds": "both", "numbers": "drop", "urls": "group"},
    {"lang": "zh", "segment": True},
    {"tokenizer": str.split},
]


def pieces(split):
    listed = list(zip(split.gap_ids.tolist(), split.spelling_ids.tolist(), strict=True))
    return [listed[a:b] for a, b in pairwise(split.offsets)]


def rebuilt(split):
    return ["".join(split.gaps[a] + split.spellings[b] for a, b in text) for text in pieces(split)]


@pytest.mark.parametrize("options", ANALYZERS)
def test_the_pieces_make_the_texts_again(options):
    assert rebuilt(ts.explore.split_words(TEXTS, analyzer=ts.Analyzer(**options))) == TEXTS


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.sampled_from([*"aÉ ﬁ\u0301\xad猫，'-1\n😀İ", "&amp;", "<br>"])).map("".join)))
def test_each_word_stands_where_the_analyzer_says(texts):
    analyzer, split = ts.Analyzer(), ts.explore.split_words(texts)
    assert rebuilt(split) == texts
    for text, own, words in zip(texts, pieces(split), analyzer.tokens(texts), strict=True):
        assert [split.forms[split.form_ids[b]] for _, b in own[:-1]] == words
        written = [text[start:end] for term, start, end in analyzer.spans(text) if term != "猫猫"]
        assert [split.spellings[b] for _, b in own[:-1]] == written


def test_a_term_is_found_by_its_words_as_often_as_top_terms_counts_it():
    analyzer, terms = ts.Analyzer("en", reduce="stem"), ["run", "well known", "wi-fi well", "房间", "净 ipad"]
    split = ts.explore.split_words(TEXTS, terms, analyzer=analyzer)
    words = [split.word_ids[form] if form >= 0 else None for form in split.form_ids[split.spelling_ids]]
    joins = split.joins[split.gap_ids]
    counts = [
        sum(
            words[at : at + len(own)] == own and all(joins[at + 1 : at + len(own)])
            for at in range(len(words))
        )
        for own in split.terms.values()
    ]
    assert counts == ts.explore.top_terms(TEXTS, terms=terms, analyzer=analyzer)["count"].tolist()
    assert counts == [2, 2, 0, 1, 0]


@pytest.mark.parametrize("segment", [False, True])
def test_chinese_words_after_a_hash_are_counted(segment):
    texts, analyzer = ["#房间很干净", "#房间# 不错", "房间太小 #sale"], ts.Analyzer("zh", segment=segment)
    found = ts.explore.top_terms(texts, terms=["房间", "#sale"], analyzer=analyzer)
    assert found["texts"].tolist() == [3, 1]
    assert analyzer.replace(hashtags="drop")("#房间很干净") == []
