import pickle
import random
from fnmatch import fnmatchcase

import numpy as np
import pytest
from samples import AWKWARD

import termspace as ts
from termspace.text.matching import Matcher
from termspace.text.quoting import locate, on_one_line

STEMS = {"lang": "en", "reduce": "stem"}
STOPS = {"lang": "en", "stop_words": True}
BOTH = {"compounds": "both"}


def found(entry, text, **options):
    """The same from the text and from its Tokens."""
    analyzer = ts.Analyzer(**options)
    matches = [
        ts.explore.concordance(texts, entry, analyzer=analyzer).match.tolist()
        for texts in ([text], analyzer.tokens([text]))
    ]
    assert matches[0] == matches[1]
    return matches[0]


@pytest.mark.parametrize(
    ("entry", "text", "options", "expected"),
    [
        ("cat", "Cat, cats and a (CAT)", {}, ["Cat", "CAT"]),
        ("cat*", "cat cats bobcat", {}, ["cat", "cats"]),
        ("*cat", "cat cats bobcat", {}, ["cat", "bobcat"]),
        ("*ca*", "cat dog bobcats", {}, ["cat", "bobcats"]),
        ("wom*n", "woman women womens won", {}, ["woman", "women"]),
        ("very * food", "very good food, very food", {}, ["very good food"]),
        ("ΚΟΣ*", "κοσμος", {}, ["κοσμος"]),
        ("Cat*", "Cats cats", {"lowercase": False}, ["Cats"]),
        ("envío*", "ENVIOS envío", {"strip_accents": True}, ["ENVIOS", "envío"]),
        ("no good", "no good. No, good. no. Good no\n\ngood no\ngood", {}, ["no good", "no good"]),
        ("St. Louis", "St. Louis or St Louis", {}, ["St. Louis", "St Louis"]),
        ("well known", "well-known", {}, ["well-known"]),
        ("covid-19*", "covid-19 covid-20", {}, ["covid-19"]),
        ("covid-1*", "covid-19 covid-20", {}, ["covid-19"]),
        ("self-*", "self-esteem, self", {}, ["self-esteem"]),
        (":*", "kiss :* and more", {}, [":*"]),
        ("👍", "ok👍👍", {}, ["👍", "👍"]),
        ("catch 22", "catch 22, catch it", {"numbers": "drop"}, None),
        ("running", "He runs; she is running", STEMS, ["runs", "running"]),
        ("computa*", "computer computation", STEMS, ["computation"]),
        ("happy*", "happy happiness", STEMS, ["happy"]),
        ("mice", "A mouse, two Mice", {"lang": "en", "reduce": "lemma"}, ["mouse", "Mice"]),
        ("out of stock", "out of stock, in the stock", STOPS, ["out of stock"]),
        ("lack money", "lack of money", STOPS, []),
        ("th*", "the thing", STOPS, ["the", "thing"]),
        ("the dogs", "The dog and a dog", STOPS | STEMS, ["The dog"]),
        ("vitamin c", "vitamin C, vitamin D", {"min_length": 2}, ["vitamin C"]),
        ("手机", "这个手机很好，手 机，手，机", {}, ["手机"]),
        ("手机 质量", "手机质量好", {}, ["手机质量"]),
        ("手机*", "这个手机壳", {}, ["手机"]),
        ("iphone手机", "买iPhone手机", {}, ["iPhone手机"]),
        ("我的手机", "我的手机，你的手机", {"lang": "zh", "stop_words": True}, ["我的手机"]),
        ("大学", "我在大学读书", {"lang": "zh", "segment": True}, ["大学"]),
        ("质*", "质量很好", {"lang": "zh", "segment": True}, ["质量"]),
        ("wifi", "Wi-Fi or wifi", BOTH, ["Wi-Fi", "wifi"]),
        ("wi-fi", "Wi-Fi or wifi", BOTH, ["Wi-Fi", "wifi"]),
        ("wi fi", "Wi-Fi", BOTH, ["Wi-Fi"]),
        ("free wifi here", "free wi-fi here", BOTH, ["free wi-fi here"]),
        ("wi*", "wi-fi", BOTH, ["wi-fi"]),
        ("amour", "L'amour", {"lang": "fr"}, ["amour"]),
        ("café", "<p>Un <b>caf&eacute;</b></p><script>café</script>", {"html": True}, ["café"]),
        ("café", "un caf&eacute;, cafe\u0301!", {}, ["caf&eacute;", "cafe\u0301"]),
        ("new york", "in|New York|now", {"tokenizer": lambda text: text.split("|")}, ["New York"]),
        ("a run*", "a running a rung", STEMS | {"tokenizer": str.split}, ["a running", "a rung"]),
        ("b c", ["a", "B", "c"], {}, ["B c"]),
    ],
)
def test_an_entry_finds_what_a_reader_would(entry, text, options, expected):
    if expected is None:
        assert ts.Dictionary({"a": [entry]}, ts.Analyzer(**options)).transform([text]).sum() == 1
    else:
        assert found(entry, text, **options) == expected


def test_a_stop_word_does_not_pass_for_the_word_that_shares_its_stem():
    options = {"lang": "es", "reduce": "stem", "stop_words": True}
    assert found(["comida", "zz*"], "como las comidas", **options) == ["comidas"]


def test_every_match_is_found_as_by_trying_each_entry_at_each_word(small_batches):
    chance = random.Random(0)
    words = ["a", "ab", "abc", "b", "ba", "é", "éa"]
    parts = [*words, "a*", "*a", "é*", "*", "a*c"]
    entries = [" ".join(chance.choices(parts, k=chance.randint(1, 3))) for _ in range(60)]
    texts = [chance.choices([*words, "."], k=chance.randint(0, 30)) for _ in range(200)]
    matcher, ours, first_row = Matcher(entries, ts.Analyzer()), [], 0
    for tokens, matches in matcher.map(lambda *both: both, [" ".join(text) for text in texts], 2):
        for row, (first, _, node) in zip(tokens.texts_at(matches[:, 0]), matches, strict=True):
            ours += [
                (first_row + row, first - tokens.offsets[row], entry) for entry in matcher.entries_at[node]
            ]
        first_row += len(tokens)
    expected = [
        (row, at, number)
        for row, text in enumerate(texts)
        for at in range(len(text))
        for number, entry in enumerate(map(str.split, entries))
        if len(there := text[at : at + len(entry)]) == len(entry)
        and "." not in there
        and all(map(fnmatchcase, there, entry))
    ]
    assert len(expected) > 1000
    assert sorted(ours) == expected


@pytest.mark.parametrize("options", [{}, BOTH, STEMS | STOPS, {"lang": "fr", "numbers": "drop"}])
def test_each_word_is_located_where_spans_has_it(options, small_batches):
    analyzer = ts.Analyzer(**options)
    pieces = " ".join([*AWKWARD[:1], *AWKWARD[2:4], "İki ﬁne l'été wi-fi, (well-known) &amp; x<br>y"]).split()
    chance = random.Random(1)
    texts = ["  ".join(chance.choices(pieces, k=chance.randint(0, 60))) for _ in range(30)]
    tokens = analyzer.tokens(texts)[::-1]
    places = np.flatnonzero(tokens.ids >= 0)
    expected = [text[start:end] for text in texts[::-1] for _, start, end in analyzer.spans(text)]
    assert on_one_line(locate(tokens, places, places, 1)).to_list() == expected
    assert np.array_equal(analyzer.tokens(texts).ids, analyzer.tokens(texts, keep_texts=False).ids)


def test_tokens_without_their_texts_match_terms_and_refuse_what_needs_the_texts():
    analyzer = ts.Analyzer(**STEMS)
    content = pickle.dumps(analyzer.tokens(["Secret, RUNNING dogs"]))
    assert b"RUNNING" not in content
    tokens = pickle.loads(content)
    assert ts.Dictionary({"a": ["run dog"]}).transform(tokens).sum() == 1
    with pytest.raises(ValueError, match="do not hold their texts"):
        ts.Dictionary({"a": ["runn*"]}).transform(tokens)


def test_an_entry_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="more than 200 words"):
        Matcher(["a " * 201], ts.Analyzer())
