from collections import Counter
from random import Random

import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import termspace as ts
from termspace.engine.phrases import growing
from termspace.explore import collocations
from termspace.explore.grams import find_grams
from termspace.explore.words import read_words

FILLERS = [f"w{a}{b}" for a in "abcdefghij" for b in "klmnopqrst"]


def around(*phrases, times=12, fillers=FILLERS, space=" "):
    draw = Random(0)
    return [
        space.join([*draw.sample(fillers, 4), phrase, *draw.sample(fillers, 4)]) for phrase in phrases * times
    ]


def runs_of(texts, size):
    pieces = [piece.split() for text in texts for piece in text.split(",")]
    return Counter(tuple(words[at : at + size]) for words in pieces for at in range(len(words) - size + 1))


def test_every_repeated_run_is_found_with_its_places(monkeypatch):
    monkeypatch.setattr(growing, "_BLOCK", 50)
    draw = Random(1)
    texts = [
        " ".join(draw.choices(["aa", "bb", "cc", "dd", "ee,"], k=draw.randint(0, 30))) for _ in range(60)
    ]
    words = read_words(texts, ts.Analyzer(), 2)
    grams, names = find_grams(words, 4, 3, 2), words.names.to_list()

    def spelled(gram):
        (only,) = {tuple(words.stream[at : at + grams.sizes[gram]]) for at in grams.places(gram)}
        return tuple(names[word] for word in only)

    expected = {
        run: count for size in (1, 2, 3, 4) for run, count in runs_of(texts, size).items() if count >= 3
    }
    assert {spelled(gram): len(grams.places(gram)) for gram in range(len(grams))} == expected
    for gram in range(len(names), len(grams)):
        assert (spelled(grams.prefixes[gram]), spelled(grams.suffixes[gram])) == (
            spelled(gram)[:-1],
            spelled(gram)[1:],
        )


def test_the_score_is_scipys_g_squared_at_the_weakest_cut():
    texts = around("value for money", "for", "money", "good value")
    counts = sum((runs_of(texts, size) for size in (1, 2, 3)), Counter())
    total, run = runs_of(texts, 1).total(), ("value", "for", "money")

    def score(cut):
        both, left, right = counts[run], counts[run[:cut]], counts[run[cut:]]
        table = [[both, left - both], [right - both, total - left - right + both]]
        return chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic

    found = collocations(texts, analyzer="en").set_index("phrase")
    assert found.loc["value for money"].tolist() == pytest.approx([12, 12, min(score(1), score(2))])
    assert found["score"].is_monotonic_decreasing


@pytest.mark.parametrize(
    ("lang", "written", "phrase"),
    [
        ("es", "el tiempo de espera de", "tiempo de espera"),
        ("es", "No me gusta", "no me gusta"),
        ("en", "the New York Stock Exchange", "new york stock exchange"),
        ("ru", "мне не нравится", "не нравится"),
        ("fr", "la salle d'attente", "salle d'attente"),
    ],
)
def test_a_phrase_is_listed_whole_and_once(lang, written, phrase):
    found = collocations(around(written), analyzer=lang)
    assert found.loc[found["count"] > 6, "phrase"].tolist() == [phrase]


@pytest.mark.parametrize(
    "written",
    ["students' ", "cold, soup", "cold. Soup", "cold 12 soup", "cold 😀", "#cold #soup", "ha ha ha"],
)
@pytest.mark.parametrize("punctuation", ["drop", "keep"])
def test_marks_make_no_phrase(written, punctuation):
    found = collocations(around(written), analyzer=ts.Analyzer("en", punctuation=punctuation, numbers="drop"))
    assert (found["count"] < 6).all()


def test_copies_of_a_text_make_no_phrase():
    texts = around("hot soup") + ["buy cheap watches online right now friends"] * 50
    phrases = collocations(texts, analyzer="en")["phrase"]
    assert phrases[0] == "hot soup"
    assert not phrases.str.contains("cheap|watches").any()


def test_chinese_phrases_need_no_dictionary():
    characters = [chr(code) for code in range(0x7A00, 0x7B00)]
    texts = around("服务态度", "服务", "态度", "不满意", "满意", fillers=characters, space="")
    assert set(collocations(texts, 2)["phrase"]) == {"服务态度", "不满意"}


def test_joined_forms_are_listed_under_the_commonest_wording():
    found = collocations(
        around("cold soups", "cold soups", "cold soup"), 1, analyzer=ts.Analyzer("en", reduce="stem")
    )
    assert found[["phrase", "count", "forms"]].to_numpy().tolist() == [
        ["cold soups", 36, ["cold soups", "cold soup"]]
    ]


def test_tokens_give_the_same_and_counts_are_refused():
    texts = around("hot soup")
    pd.testing.assert_frame_equal(collocations(ts.Analyzer().tokens(texts)), collocations(texts))
    with pytest.raises(TypeError, match="order of the words"):
        collocations(ts.Analyzer().count(texts))


def test_the_refrain_of_one_text_among_many_is_no_phrase():
    song = "bad rubbish, " * 40
    assert "bad rubbish" in collocations([song, *around("cold soup")])["phrase"].tolist()
    found = collocations([song, *around("cold soup", times=100)], n=None)["phrase"].tolist()
    assert found[0] == "cold soup"
    assert "bad rubbish" not in found
