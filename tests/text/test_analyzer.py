import json
import pickle
import threading
from collections import Counter
from pathlib import Path

import pytest

import termspace as ts


def cases(name):
    return [json.loads(line) for line in Path(__file__).with_name(name).read_text("utf-8").split("\n")[:-1]]


#: Small texts that other vectorizers get wrong, with their terms. All three files are model-labelled.
CASES = cases("terms.jsonl")


@pytest.mark.parametrize("case", cases("spellings.jsonl"), ids=lambda case: case["why"])
def test_spellings_of_one_text_get_the_same_terms(case):
    first, second = map(ts.Analyzer(**case["options"]), case["texts"])
    assert first == second
    assert len(first) == len(case["texts"][0].split())


@pytest.mark.parametrize("case", cases("matches.jsonl"), ids=lambda case: case["query"])
def test_a_query_shares_a_term_with_its_text(case):
    analyzer = ts.Analyzer(case["lang"], compounds="both", strip_accents=True, reduce="stem")
    assert set(analyzer(case["query"])) & set(analyzer(case["text"]))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_hard_cases_get_their_terms(case):
    assert Counter(ts.Analyzer(**case["options"])(case["text"])) == Counter(case["terms"])


def test_words_come_in_the_texts_order():
    assert ts.Analyzer()("Uno dos, uno") == ["uno", "dos", "uno"]
    assert ts.Analyzer()(None) == ts.Analyzer()("") == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": None}, "both off"),
        ({"words": 2}, r"such as \(1, 2\)"),
        ({"words": (2, 1)}, "smaller size first"),
        ({"chars": (0, 2)}, "at least 1"),
        ({"chars": (2, 17)}, "limit for an n-gram is 16"),
        ({"urls": "remove"}, "'keep', 'drop', 'group'"),
        ({"reduce": "stems", "lang": "en"}, "Did you mean 'stem'"),
        ({"stop_words": "english"}, "stop_words=True"),
        ({"stop_words": True}, "lang"),
        ({"lang": "spanish"}, "es"),
        ({"lowercase": "no"}, "True or False"),
        ({"segment": True, "tokenizer": str.split}, "Choose one"),
        ({"recipe": "evomsa", "strip_accents": True}, "would ignore strip_accents"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ts.Analyzer(**options)


def test_analyzers_are_values():
    analyzer = ts.Analyzer("ES", words=[1, 2], stop_words=iter(["b", "a"]))
    same = ts.Analyzer("es", words=(1, 2), stop_words={"a", "b"})
    assert analyzer == same == pickle.loads(pickle.dumps(same)) != same.replace(min_length=2)
    assert hash(analyzer) == hash(same)
    assert repr(analyzer) == "Analyzer('es', words=(1, 2), stop_words=('a', 'b'))"


def test_a_rule_runs_once_for_each_distinct_word(small_batches):
    seen = []

    def first_letters(word):
        seen.append(word)
        return word[:2]

    texts = [f"Word{number % 40}, word{number % 40}. (more)" for number in range(3000)]
    assert ts.Analyzer(reduce=first_letters).count(texts, n_jobs=3).terms == ["mo", "wo"]
    assert sorted(seen) == sorted(["more", *(f"word{number}" for number in range(40))])


def test_a_tokenizers_tokens_stay_whole_and_later_rules_apply():
    def pieces(text):
        yield from text.split("|")

    analyzer = ts.Analyzer(
        "en", tokenizer=pieces, words=(1, 2), stop_words=True, urls="drop", strip_accents=True
    )
    terms = analyzer("New York|C++|,|Café|.|the|e-mail| |http://a.b/c||我喜欢")
    assert terms == ["new york", "c++", "cafe", "e-mail", "我喜欢", "new york c++", "c++ cafe"]


def test_a_token_and_an_n_gram_of_one_name_are_one_term():
    counts = ts.Analyzer(tokenizer=lambda text: text.split("|"), words=(1, 2)).count(["a|b|a b"])
    assert dict(zip(counts.terms, counts.matrix.toarray()[0], strict=True))["a b"] == 2


def test_a_tokenizer_runs_on_the_callers_thread(small_batches):
    threads = set()

    def split(text):
        threads.add(threading.current_thread())
        return text.split()

    ts.Analyzer(tokenizer=split).count(["some words here"] * 2000, n_jobs=3)
    assert threads == {threading.current_thread()}


def test_spacy_can_be_the_tokenizer():
    nlp = pytest.importorskip("spacy").blank("en")
    analyzer = ts.Analyzer(tokenizer=lambda text: (token.text for token in nlp(text)))
    assert analyzer("She didn't go, really.") == ["she", "did", "n't", "go", "really"]
    with pytest.raises(TypeError, match=r"token\.text"):
        ts.Analyzer(tokenizer=nlp)("She went")


def test_a_function_that_returns_the_wrong_thing_is_named():
    with pytest.raises(TypeError, match="tokenizer must return the tokens"):
        ts.Analyzer(tokenizer=str.lower)("a b")
    with pytest.raises(TypeError, match="reduce must return a string"):
        ts.Analyzer(reduce=len)("a b")


@pytest.mark.parametrize("reduce", ["stem", "lemma"])
def test_a_lone_surrogate_separates_words_for_a_tokenizer_too(reduce):
    assert ts.Analyzer("en", tokenizer=str.split, reduce=reduce)("dogs\ud83dcats") == ["dog", "cat"]
