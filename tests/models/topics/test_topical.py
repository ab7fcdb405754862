import pytest
from contract import TEXTS
from samples import COMMON, TOPICS

import termspace as ts

THEME_WORDS = {word for words in TOPICS.values() for word in words.split()}


@pytest.fixture(params=["LSA", "LDA"])
def make(request):
    size = {"LSA": "n_components", "LDA": "n_topics"}[request.param]
    return lambda *args, **options: getattr(ts, request.param)(*args, **{size: 2} | options)


@pytest.mark.parametrize("count", [20, 400])
def test_function_words_of_three_languages_go_and_subjects_stay(make, count):
    terms, seen = set(make().fit(TEXTS[:count]).terms_), set(ts.Analyzer().count(TEXTS[:count]).terms)
    assert not terms & set(COMMON.split())
    assert terms >= THEME_WORDS & seen


def test_rare_terms_go_only_when_there_are_enough_texts(make):
    texts = [f"{text} singular" if row == 0 else text for row, text in enumerate(TEXTS)]
    assert "singular" in make().fit(texts[:20]).terms_
    assert "singular" not in make().fit(texts).terms_


def test_a_term_of_most_texts_goes(make):
    assert "subject" not in make().fit([f"Subject: {text}" for text in TEXTS]).terms_


def test_numbers_for_min_df_and_max_df_mean_what_they_do_elsewhere(make):
    pruning = {"min_df": 2, "max_df": 0.25}
    assert make(**pruning).fit(TEXTS).terms_ == ts.BagOfWords(**pruning).fit(TEXTS).terms_


def test_texts_of_function_words_alone_keep_them(make):
    assert make().fit(["of the", "and the"]).terms_ == ["and", "of", "the"]


def test_links_mentions_and_numbers_are_no_terms_by_default(make):
    assert make().fit(["@ana tacos https://t.co/x 12", "#moon"]).terms_ == ["#moon", "tacos"]
