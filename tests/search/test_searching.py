"""Natural ranking and the syntax of queries, against a plain-Python reference."""

import math
import random
import threading
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from contract import TEXTS
from hard_texts import OPTIONS, TEXT
from hypothesis import given, settings
from hypothesis import strategies as st

import termspace as ts
from termspace.counts.lexicon import Lexicon
from termspace.engine.search import signatures
from termspace.search import bm25_search, segments
from termspace.search.queries import QueryReader
from termspace.search.scanning import count_with_words
from termspace.search.twin_scanner import TwinScanner
from termspace.storage import container

STEMS = {"cat": "cat", "cats": "cat", "catalog": "catalog", "dog": "dog", "dogs": "dog", "the": "the"}
STEMS |= {word: word for word in [*(f"w{n}x" for n in range(40)), "owl"]}
ODDS = [8, 5, 2, 6, 3, 20, *[0.4] * 40, 1]


def found(index, query, **options):
    return [hit.id for hit in index.search(query, 100, syntax=True, **options)]


@pytest.mark.parametrize(
    ("lang", "text", "query"),
    [
        ("es", "La policía cerró la librería", "policia"),
        ("es", "Oí esa cancion por telefono", "canción"),
        ("es", "Los pedidos llegaron", "pedido"),
        ("en", "The nurse's desk", "nurse"),
        ("en", "The Wi-Fi kept dropping", "wifi"),
        ("en", "The wifi kept dropping", "Wi-Fi"),
        ("en", "Made in the U.S.A.", "USA"),
        ("en", "Long queue at the #airport", "airport"),
        ("en", "Try the dark_mode setting", "dark"),
        ("en", "Write to ana@example.com", "example.com"),
        ("en", "We need a C++ developer", "C++"),
        ("ko", "서울은 겨울에 춥다", "서울"),
        ("de", "Die Straße ist gesperrt", "Strasse"),
        ("uk", "Ми читаємо книги", "книга"),
        ("ja", "東京は晴れです", "東京"),
        (None, "Un café con Wi-Fi", "cafe"),
        (None, "Un café con Wi-Fi", "wifi"),
    ],
)
def test_the_defaults_find_what_people_type(lang, text, query):
    index = ts.Index(lang, keep_texts=True).add(["zzz", text])
    assert [hit.id for hit in index.search(query)] == [1]
    assert found(index, query) == found(index, f"+{query}") == found(index, f'"{query}"') == [1]
    assert found(index, f"zzz {text} -{query}") == [0]
    assert index.snippet(query, 1).matches


@pytest.mark.parametrize(
    ("lang", "one", "other"),
    [
        ("es", "papá", "papa"),
        ("es", "pedidos", "pedido"),
        ("en", "Wi-Fi", "wifi"),
        (None, "résumé", "resume"),
    ],
)
def test_an_exact_match_ranks_above_a_looser_one(lang, one, other):
    index = ts.Index(lang).add([f"aa bb cc {one}", f"aa bb cc {other}", "dd"])
    assert (found(index, one), found(index, other)) == ([0, 1], [1, 0])


def holds(words, phrase):
    def fits(word, slot):
        return word.startswith(slot[:-1]) if slot.endswith("*") else STEMS[word] == STEMS[slot]

    return any(all(map(fits, words[at:], phrase)) for at in range(len(words) - len(phrase) + 1))


def reference(texts, pieces):
    """Each text's score, for pieces that are a sign and some words."""
    df = Counter(stem for words in texts.values() for stem in {STEMS[word] for word in words})
    idf = {stem: math.log1p((len(texts) - n + 0.5) / (n + 0.5)) for stem, n in df.items()}
    mean = sum(map(len, texts.values())) / len(texts)
    typed = [word for sign, phrase in pieces if sign != "-" for word in phrase]
    scores = {}
    for id, words in texts.items():
        if any(holds(words, phrase) != (sign == "+") for sign, phrase in pieces if sign):
            continue
        counts, score = Counter(STEMS[word] for word in words), 0
        for word in (word for word in typed if counts[STEMS[word]]):
            stem = STEMS[word]
            is_exact = any(STEMS[one] == stem for one in {*typed} & {*words})
            weight = idf[stem] ** 1.2 * (0.1 if word == "the" else 1) * (1 if is_exact else 0.85)
            score += weight * counts[stem] / (counts[stem] + 1.5 * (0.25 + 0.75 * len(words) / mean))
        if score:
            scores[id] = score
    return scores


@pytest.mark.parametrize("few_rows", [0, 1024])
def test_any_query_after_any_changes_scores_as_the_formula_does(few_rows, monkeypatch):
    monkeypatch.setattr(bm25_search, "_FEW_ROWS", few_rows)
    monkeypatch.setattr(bm25_search, "_MOST_BOUNDS", 500)
    monkeypatch.setattr(segments, "_GROWTH", 2)
    chance, index, texts = random.Random(few_rows), ts.Index("en"), {}

    def words(most):
        return chance.choices(list(STEMS), ODDS, k=chance.randint(1, most))

    def piece():
        sign = chance.choice(["", "", "+", "-"])
        return sign, words(3 if sign else 1)

    for turn in range(12):
        ids = chance.sample(range(330), chance.choice([1, 30]) if turn else 300)
        new = {id: words(chance.choice([4, 30]) if turn else 12) for id in ids}
        index.upsert(list(map(" ".join, new.values())), new).remove([gone := chance.choice(ids)][: turn % 2])
        texts = {id: text for id, text in (texts | new).items() if id != gone or not turn % 2}
        queries = [[piece() for _ in range(chance.randint(1, 3))] for _ in range(25)]
        typed = [
            " ".join(f'{sign}"{" ".join(p)}"' if sign else p[0] for sign, p in query) for query in queries
        ]
        for query, text, hits in zip(queries, typed, index.search(typed, 5, syntax=True), strict=True):
            scores = reference(texts, query)
            assert [hit.score for hit in hits] == pytest.approx(sorted(scores.values())[::-1][:5], rel=1e-5)
            assert [hit.score for hit in hits] == pytest.approx([scores[hit.id] for hit in hits], rel=1e-5)
            for hit in hits[:1]:
                shares = index.explain(text, hit, syntax=True)
                assert sum(share for _, share in shares) == pytest.approx(hit.score, rel=1e-5)
        for phrase in (["cat*"], ["the", "cata*"], ["w1*", "dog"], ["dogs*"]):
            hits = index.search(f'"{" ".join(phrase)}"', 999, syntax=True)
            assert {hit.id for hit in hits} == {id for id, text in texts.items() if holds(text, phrase)}


SHOP = [
    "The long wait for a refund",
    "A wait, long and dull",
    "Refunded at once",
    'A 5" screen - so long',
    "long",
]


@pytest.mark.parametrize(
    "model", [lambda: "en", lambda: ts.Analyzer("en", stop_words=True), ts.TfIdf, lambda: ts.BM25().fit(SHOP)]
)
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"long wait"', {0}),
        ("“long wait”", {0}),
        ('"wait long"', {1}),
        ('"long the"', set()),
        ('"wait for a refund"', {0}),
        ('"wait to a refund"', set()),
        ("long +wait", {0, 1}),
        ("long -wait", {3, 4}),
        ('long -"long wait"', {1, 3, 4}),
        ("refun*", {0, 2}),
        ("long -refun*", {1, 3, 4}),
        ("+zebra long", set()),
        ("-long", set()),
        ('"dull', {1}),
        ('5" screen', {3}),
        ('dull - "" * + -', {1}),
    ],
)
def test_the_syntax_means_the_same_under_any_model(model, query, expected):
    assert set(found(ts.Index(model()).add(SHOP), query)) == expected


def test_no_query_is_an_error():
    chance, index = random.Random(0), ts.Index("en", keep_texts=True).add(SHOP)
    signs = [*'"""+-**  «»“”「」.,#@東京\\(', "long", "wait", "é", "😀", "wi-fi", "the"]
    queries = ["".join(chance.choices(signs, k=chance.randrange(9))) for _ in range(300)]
    for query, hits in zip(queries, index.search(queries, syntax=True), strict=True):
        assert hits == index.search(query, syntax=True)
        assert all(index.snippet(query, hit, syntax=True).text == hit.text for hit in hits[:1])


def test_without_syntax_the_signs_are_text():
    index = ts.Index().add(SHOP)
    assert index.search('"wait long" -dull') == index.search("wait long dull")


def test_an_index_without_positions_has_none_in_its_file_and_refuses_only_phrases(tmp_path):
    ts.Index("en", positions=False).add(SHOP).save(tmp_path / "index")
    assert {"words", "metadata"}.isdisjoint(container.read(tmp_path / "index")["state"])
    index = ts.load(tmp_path / "index")
    assert (found(index, "+dull long"), found(index, "wait -dull"), found(index, "scr*")) == ([1], [0], [3])
    with pytest.raises(ValueError, match="must be rebuilt"):
        found(index, '"long wait"')


def test_a_file_of_format_1_needs_its_texts_for_a_phrase(tmp_path):
    old = ts.load(Path(__file__).parents[1] / "saved/format-1/Index.termspace")
    with pytest.raises(ValueError, match="must be rebuilt"):
        found(old, '"two words"')
    ts.Index(ts.Analyzer(), keep_texts=True).add(SHOP).save(tmp_path / "index")
    tree = container.read(tmp_path / "index")
    del tree["state"]["words"], tree["params"]["positions"], tree["params"]["ranking"]
    container.write(tmp_path / "index", tree)
    assert found(ts.load(tmp_path / "index").add(["a long wait"]).remove([4]), '"long wait"') == [5, 0]


@pytest.mark.parametrize("options", [{"keep_texts": True}, {"positions": True}])
def test_a_saved_index_keeps_its_ranking_and_its_positions(options, tmp_path):
    index, queries = ts.Index("en", **options).add(SHOP), ["the refund", '"long wait"', "refun*"]
    index.save(tmp_path / "index")
    assert ts.load(tmp_path / "index").search(queries, syntax=True) == index.search(queries, syntax=True)


@pytest.mark.parametrize("positions", [None, False])
@pytest.mark.parametrize("model", ["en", ts.TfIdf(), ts.TfIdf().fit(SHOP)])
def test_a_file_without_the_texts_is_the_same_whatever_the_order_of_their_words(model, positions, tmp_path):
    texts = [*SHOP, "the Wi-Fi of my neighbour, the nurse, fails"]
    for name, step in (("forwards", 1), ("backwards", -1)):
        own = [" ".join(text.split()[::step]) for text in texts]
        ts.Index(model, positions=positions).add(own).save(tmp_path / name)
    assert (tmp_path / "forwards").read_bytes() == (tmp_path / "backwards").read_bytes()


def test_a_file_without_the_texts_ranks_as_before_and_refuses_only_phrases(tmp_path):
    texts = [*SHOP, "Wi-Fi refunds", "wifi, wi", "", "Refunds: Wi-Fi"]
    queries = ["the refund", "refunds", "refun*", "wifi", "wi-fi", "wi", "+wi-fi -wait", "+the long"]
    index = ts.Index("en").add(texts)
    index.save(tmp_path / "index")
    loaded = ts.load(tmp_path / "index")
    for _ in range(2):
        assert loaded.search(queries, syntax=True) == index.search(queries, syntax=True)
        assert loaded.duplicates() == index.duplicates() != []
        with pytest.raises(ValueError, match="positions=True"):
            found(loaded, '"long wait"')
        assert found(index, '"long wait"')
        loaded.add(texts), index.add(texts)


def test_tokens_give_positions_and_counts_do_not():
    analyzer = ts.Analyzer("en", stop_words=True, reduce="stem")
    assert found(ts.Index().add(analyzer.tokens(SHOP)), '"waits for a refund"') == [0]
    with pytest.raises(ValueError, match="no positions"):
        found(ts.Index(analyzer).add(SHOP).add(analyzer.count(SHOP)), '"long wait"')


def test_an_upsert_is_one_step_and_a_hit_keeps_its_text():
    index, stop = ts.Index(keep_texts=True).add(TEXTS[:50]).add(["zebra 0"], ["z"]), threading.Event()

    def replace():
        for n in range(1, 80):
            index.upsert([f"zebra {n}"], ["z"])
        stop.set()

    first = index.search("zebra")[0]
    (thread := threading.Thread(target=replace)).start()
    while not stop.is_set() and thread.is_alive():
        (hit,) = index.search("zebra")
        assert index.text(hit) == hit.text
    thread.join()
    assert (index.text("z"), len(index)) == ("zebra 79", 51)
    assert index.remove(["z"]).text(first) == first.text == index.snippet("zebra", first).text == "zebra 0"


def test_a_compound_and_its_joined_form_share_one_weight():
    shares = dict(ts.Index("en").add(["Wi-Fi router", "other"]).explain("wi-fi router", 0))
    whole = shares["router"]
    assert shares == pytest.approx(
        {"router": whole, "wi": whole, "fi": whole, "wi-fi": whole / 2, "wifi": whole / 2}
    )


@pytest.mark.parametrize(
    "options", [*OPTIONS, *(ts.Index.default_analyzer(lang).changed_options for lang in ("fr", "uk"))]
)
@settings(max_examples=10)
@given(texts=st.lists(TEXT, min_size=1, max_size=20))
def test_reading_the_words_too_gives_the_analyzers_own_counts(options, texts):
    analyzer = ts.Analyzer(**options)
    counts, _ = count_with_words(texts, QueryReader(analyzer, Lexicon(), is_natural=False), 1)
    expected = analyzer.count(texts)
    assert (counts.terms, counts.matrix.toarray().tolist()) == (
        expected.terms,
        expected.matrix.toarray().tolist(),
    )


@pytest.mark.parametrize("lang", [None, "en"])
def test_common_words_are_learned_at_once_and_find_the_same_texts(lang, monkeypatch):
    words = [f"w{number}x" for number in range(3000)]
    index, lessons, learn = ts.Index(lang).add(words + words[2000:]), [], TwinScanner._learn
    monkeypatch.setattr("termspace.search.queries._COMMON_WORDS", 1000)
    monkeypatch.setattr(
        TwinScanner, "_learn", lambda self, forms: learn(self, lessons.append(forms) or forms)
    )
    for row in range(2000, 3000, 20):
        assert found(index, f'"{words[row]}"') == [row, row + 1000]
    assert found(index, words[7]) == [7]
    assert list(map(len, lessons)) == [1, 999, 1]


@pytest.mark.parametrize(
    "make",
    [
        lambda: ts.Index("en"),
        lambda: ts.Index("en", positions=False),
        lambda: ts.Index(ts.Analyzer("en", words=(1, 2), stop_words=True)),
    ],
)
@pytest.mark.parametrize("n_texts", [3, 700])
def test_one_query_finds_what_it_does_in_a_batch(make, n_texts):
    chance, odd = random.Random(0), ["Wi-Fi", "wifi", "Cats,", "of"]
    texts = [" ".join(chance.choices([*STEMS, *odd], k=chance.randint(0, 9))) for _ in range(n_texts)]
    queries = [" ".join(chance.choices([*STEMS, *odd, f"new{n}"], k=n % 5)) for n in range(150)]
    queries += ["cat " * 249, "a b " * 200, "dog " * 300]
    index = make().add(texts)
    for k, options in ((1, {}), (10, {}), (40, {"ids": range(0, n_texts, 3)}), (10, {})):
        assert [index.search(query, k, **options) for query in queries] == index.search(queries, k, **options)
        index = index.add(texts[::-1])  # It has other numbers for its terms, and the same scanners.


def test_signatures_rule_out_no_text_that_has_the_phrase(monkeypatch):
    chance = random.Random(0)
    words = [*list(STEMS)[:16], "wi-fi", "wi", "fi", "wifi", "the,", "dog.", "月亮", "cat-dog", "@", "of"]
    texts = [" ".join(chance.choices(words, k=chance.randint(0, 12))) for _ in range(1500)]
    phrases = [f'"{" ".join(chance.choices([*words, "cat*"], k=chance.randint(2, 3)))}"' for _ in range(400)]
    queries = [*phrases, *(f"{a} {chance.choice(['owl ', '-', ''])}{b}" for a, b in pairwise(phrases[:150]))]
    for model in ("en", ts.Index.default_analyzer("en", stop_words=True)):
        read_whole = ts.Index(model).add(texts).search(queries, 1500, syntax=True)
        with monkeypatch.context() as patch:
            patch.setattr(signatures, "FEWEST_WORDS", 0)
            index = ts.Index(model).add(texts)
            assert index.search(queries, 1500, syntax=True) == read_whole
            assert index._state.words.segments[0].signatures(1).size
        assert sum(map(bool, read_whole)) > 200
