import re

import pytest
from hard_texts import OPTIONS
from samples import AWKWARD

import termspace as ts


@pytest.mark.parametrize(
    ("options", "entry", "advice"),
    [
        ({}, "Paris", "Write 'paris'."),
        ({}, "libr*", "no wildcards"),
        ({}, "Notre Dame", "Write 'notre dame', and give the analyzer words=(1, 2)."),
        ({"words": (1, 2)}, "well-known", "Write 'well known'."),
        ({}, "喜欢猫", "Give the analyzer words=(1, 3)."),
        ({"strip_accents": True}, "café", "Write 'cafe'."),
        ({"stop_words": ["the"]}, "the", "Leave it out."),
        ({"lang": "en", "reduce": "stem"}, "running", "Write 'run'."),
        ({}, "<url>", "urls='group'"),
        ({"chars": (2, 2)}, "q:abc", "chars=(3, 3)"),
        ({"tokenizer": str.split}, "Dog", "Write 'dog'."),
        ({"recipe": "evomsa"}, "Hola", "never produces"),
    ],
)
def test_an_entry_that_would_always_count_zero_is_an_error_that_says_what_to_write(options, entry, advice):
    with pytest.raises(ts.OptionError, match=re.escape(advice)) as raised:
        ts.TfIdf(ts.Analyzer(**options), vocabulary=[entry, "dog"]).fit(["dog"])
    assert raised.value.option == "vocabulary"


@pytest.mark.parametrize("model", [ts.BM25, ts.LDA, ts.LSA])
def test_every_kind_of_model_checks_its_vocabulary(model):
    with pytest.raises(ts.OptionError, match="Write 'paris'"):
        model(vocabulary=["dog", "Paris"]).fit(["dog in Paris"])


@pytest.mark.parametrize(
    "options",
    [
        *OPTIONS,
        {"lang": "fr", "words": (1, 2), "strip_accents": True, "stop_words": ["té", "la"]},
        {"lang": "en", "reduce": "stem", "compounds": "both"},
        {"segment": True, "words": (1, 2)},
        {"recipe": "evomsa"},
    ],
    ids=str,
)
def test_terms_that_were_learned_are_a_vocabulary_for_other_texts(options):
    analyzer = ts.Analyzer(**options)
    terms = analyzer.count([*AWKWARD, "L'amour te agreed: universities, well-known C++ :)"]).terms
    assert ts.BagOfWords(analyzer, vocabulary=terms).fit([""]).terms_ == terms


def test_a_token_of_the_texts_is_a_term_whatever_it_holds():
    model = ts.BagOfWords(vocabulary=["new york"])
    assert model.fit_transform([["New York", "city"]]).toarray().tolist() == [[1]]
