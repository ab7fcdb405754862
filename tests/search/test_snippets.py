import random

import pytest

import termspace as ts

FILLER = "Nothing much happened on that day or on any other. " * 6


def shown(text, query, lang="en", length=60):
    snippet = ts.Index(lang, keep_texts=True).add([text, "other"]).snippet(query, 0, length, syntax=True)
    assert snippet.text == text[snippet.start : snippet.end]
    assert len(snippet.text) <= length
    return snippet.text, [snippet.text[start:end] for start, end in snippet.matches]


def test_the_passage_has_most_of_the_query_and_starts_with_its_sentence():
    text = f"Cats, cats, cats. {FILLER}Then two CATS met a dog. {FILLER}"
    assert shown(text, "cat dogs") == (
        "Then two CATS met a dog. Nothing much happened on that day",
        ["CATS", "dog"],
    )


def test_words_in_the_order_typed_beat_scattered_ones():
    assert "a long wait" in shown(f"A wait so long. {FILLER}It was a long wait. {FILLER}", '"long wait"')[0]


@pytest.mark.parametrize(
    ("lang", "text", "query", "marked"),
    [
        ("es", "😀 Oí la CANCIO\u0301N &amp; más", "canciones", ["CANCIO\u0301N"]),
        ("en", "Refunds were refused to Rex", "ref* -rex", ["Refunds", "refused"]),
        ("en", "The end of the Wi-Fi", "the wifi", ["the", "Wi-Fi"]),
        ("en", "The end", "the", ["The"]),
        ("en", "A category of cats", "cat", ["cats"]),
        ("ja", "明日の東京は晴れ", "東京", ["東京"]),
        ("en", "No match", "zebra", []),
        ("en", "", "zebra", []),
    ],
)
def test_matches_are_marked_as_they_were_written(lang, text, query, marked):
    assert shown(text, query, lang) == (text, marked)


def test_any_passage_fits_and_has_a_match():
    chance = random.Random(0)
    pieces = ["cat ", "dog. ", "e\u0301", "東", " ", "\n", "x" * 30, " cat "]
    texts = ["".join(chance.choices(pieces, k=20)) + " dog" for _ in range(60)]
    index = ts.Index(keep_texts=True).add(texts)
    for id, text in enumerate(texts):
        snippet = index.snippet("cat dog", id, length := chance.randint(3, 80))
        assert snippet.text == text[snippet.start : snippet.end]
        assert len(snippet.text) <= length
        assert {snippet.text[start:end] for start, end in snippet.matches} & {"cat", "dog"}
