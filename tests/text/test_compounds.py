"""Words as people write them. The expected terms are model-labelled."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hard_texts import TEXT
from hypothesis import given, settings

import termspace as ts


@pytest.mark.parametrize(
    ("options", "text", "terms"),
    [
        ({}, "F#, Notepad++, C++17, Objective-C++, a+b 50+", "f# notepad++ c++17 objective-c++ a b 50"),
        ({}, "C++开发 C++를", "c++ 开 发 c++ 를 开发"),
        ({}, "state-of-the-art GPT-3.5 long-term AT&T's", "state-of-the-art gpt-3.5 long term at&t's"),
        ({}, "Ph.D. EE.UU. anti-U.S. 5p.m. т.е. si.no", "ph.d ee.uu anti-u.s 5p.m т.е si no"),
        ({}, "3-1 4.5/5 10:30pm 1914-1918 서울-부산", "3-1 4.5/5 10:30pm 1914 1918 서울 부산"),
        ({}, ":-) ;) :D :'( <3 ^_^ ok:)", ":-) ;) :d :'( <3 ^_^ ok :)"),
        ({}, "note:(a) grade:D x<3 <30 ^^^^ 分:3 C:/x", "note a grade d x 3 30 分 3 c x"),
        ({"emoji": "drop"}, "fine :) 😀", "fine"),
        ({}, "VK.com/id1, asp.net/mvc amazon.com", "vk.com/id1 asp net mvc amazon com"),
        ({"urls": "drop"}, "mira pic.twitter.com/AbC (bit.ly/x1) ya", "mira ya"),
        ({"urls": "drop", "compounds": "split"}, "bit.ly/x1", "bit ly x1"),
        ({}, "__init__ ____ @_ana_ dinner@ home", "init @_ana_ dinner home"),
        ({"hashtags": "group", "compounds": "both"}, "#a1 b", "<hashtag> b"),
        ({"lang": "es"}, "amig@ niños/as ana@s.com", "amig@ niños/as ana@s.com"),
        (
            {"lang": "es", "reduce": "lemma", "stop_words": True},
            "l@s niñ@s lxs amigxs profesor@s",
            "niño amigo profesor",
        ),
        ({"lang": "pt", "reduce": "lemma"}, "alun@s trata-se", "aluno tratar se"),
        ({"lang": "de", "reduce": "lemma"}, "Lehrer_innen Lehrer/-innen Lehrer*in", "lehrer lehrer lehrer"),
        (
            {"lang": "fr", "reduce": "lemma"},
            "étudiant.e.s étudiant(e)s acteur·rice·s",
            "étudiant étudiant acteur",
        ),
        ({"lang": "fr"}, "l'e-mail, dit-il", "l' e-mail dit il"),
        ({"lang": "en", "reduce": "porter"}, "U.S. e-mails node C++ plan-es", "u.s e-mail node c++ plan-es"),
        ({"lang": "ru", "stop_words": True}, "из-за дождя что-то упало", "дождя упало"),
        (
            {"lang": "ko", "reduce": "stem"},
            "서울에서는 책을 학생들이 사과 국가 마을 iPhone을",
            "서울 책 학생 사과 국가 마을 iphone",
        ),
        (
            {"compounds": "both"},
            "well-known AT&T Disney+ C++",
            "well known wellknown at&t att at t disney+ disney c++",
        ),
        ({"compounds": "both", "numbers": "drop"}, "COVID-19 3.5mm", "covid-19 covid19 covid 3.5mm"),
        (
            {"compounds": "both"},
            "https://www.bbc.com/a 서울은",
            "https://www.bbc.com/a bbc.com bbc com 서울은 서울",
        ),
        ({"compounds": "both"}, "#飞机场", "#飞机场 飞 机 场 飞机 机场"),
        ({"reduce": "porter"}, "80's", "80"),
        ({"compounds": "both", "lang": "fr"}, "l'e-mail", "l' e-mail email e mail"),
        ({"compounds": "both", "words": (2, 2)}, "the Wi-Fi died", ["the wi-fi", "wi-fi died"]),
        ({"unify": False}, "a &amp; b<br>c мʼясо", "a amp b br c мʼясо"),
        ({"html": True}, "<p>&amp;lt;</p>", "lt"),
        ({"strip_accents": True}, "Đà Søren æon kız آب", "da soren aeon kiz اب"),
        ({"strip_accents": True, "unify": False}, "Łódź ёж", "łodz ёж"),
        ({"strip_accents": True, "stop_words": ["ещё", "dass"]}, "еще ещё daß ja", "ja"),
        ({"lang": "vi"}, "thuỷ khoẻ quý hoàn", "thủy khỏe quý hoàn"),
        ({"lang": "he"}, 'צה"ל "צה״ל"', "צה״ל צה״ל"),
        ({"stop_words": ["a"], "extra_stop_words": ["Wi‑Fi"]}, "a wi-fi b", "b"),
    ],
)
def test_words_stay_as_people_mean_them(options, text, terms):
    expected = terms.split() if isinstance(terms, str) else terms
    assert Counter(ts.Analyzer(**options)(text)) == Counter(expected)


@pytest.mark.parametrize("options", [{}, {"words": (1, 2), "punctuation": "keep"}], ids=str)
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("caf&eacute; R&amp;D &amp;amp; &#x4e2d;&#25991; &quot;a&quot &LT;", 'café R&D & 中文 "a" <'),
        ("a<br>b<BR/>c<br />d</br>e &lt;br&gt;f", "a b c d e f"),
        ("one<br /><br />two<br><br>three", "one\n\ntwo\n\nthree"),
    ],
)
def test_entities_and_line_breaks_are_read_wherever_they_lie(options, written, meant):
    analyzer = ts.Analyzer(**options)
    for lead in range(0, 130, 3):
        assert analyzer("x" * lead + " " + written) == analyzer("x" * lead + " " + meant)


def test_what_only_looks_like_markup_stays():
    text = "cut&copy <brown> &nothing; a/>b"
    assert ts.Analyzer(punctuation="keep")(text) == ts.Analyzer(punctuation="keep", unify=False)(text)


@settings(max_examples=150)
@given(text=TEXT)
def test_both_only_adds_single_words_to_keep(text):
    keep = ts.Analyzer("fr", words=(1, 2), chars=(3, 3), stop_words=["a"], numbers="drop")
    both = keep.replace(compounds="both")
    kept, all_terms = Counter(keep(text)), Counter(both(text))
    tokens = both.tokens([text])
    added = [tokens.terms[item] for item in tokens.ids[1:][tokens.ids[:-1] == tokens.ALSO]]
    assert all_terms == kept + Counter(added)
    counts = both.count(tokens)
    assert dict(zip(counts.terms, counts.totals.counts, strict=True)) == all_terms


ROWS = [["New York", "well-known", "喜欢", ",", "etc.", "12", "the"], [], None, "well-known 喜欢"]


@pytest.mark.parametrize("options", [{}, {"html": True}, {"tokenizer": str.split}], ids=str)
def test_a_list_of_tokens_is_a_text_whose_tokens_stay_whole(options):
    analyzer = ts.Analyzer(numbers="group", stop_words=["the"], **options)
    expected = [["new york", "well-known", "喜欢", "etc.", "<number>"], [], [], analyzer(ROWS[-1])[:4]]
    assert list(analyzer.tokens(ROWS)) == expected
    assert set(analyzer.count(ROWS[:3]).terms) == set(expected[0])
    for column in (pa.array(ROWS[:3]), pd.Series([np.array(ROWS[0]), (), None])):
        assert list(analyzer.tokens(column)) == expected[:3]


def test_a_recipe_reads_a_list_of_tokens_as_their_text():
    analyzer = ts.Analyzer.evomsa("es")
    assert analyzer.count([["Buenos días", "@ana"]]).terms == analyzer.count(["Buenos días @ana"]).terms


def test_rows_of_a_table_are_no_lists_of_tokens():
    with pytest.raises(TypeError, match=r"Row 1 .* holds 5"):
        ts.Analyzer().count(["fine", ("good", 5)])
    with pytest.raises(TypeError, match="of sentences and not of tokens"):
        ts.Analyzer().count([["The food was cold when it finally came", "bad"]])
