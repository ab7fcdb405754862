import copy
import pickle
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from contract import CONTAINERS, LATER_TEXTS, PROBES, TEXTS, check_saved_files, dense
from hypothesis import given, settings
from hypothesis import strategies as st
from pairs import assert_best, cosines

import termspace as ts
from termspace.engine.search import nearest
from termspace.engine.search.postings import Postings
from termspace.search import bm25_search, segments
from termspace.storage import container

MODELS = {
    "BM25": ts.BM25,
    "pruned": lambda: ts.BM25(min_df=2, max_features=45),
    "TfIdf": lambda: ts.TfIdf(ts.Analyzer("es", words=(1, 2), reduce="stem"), norm=None),
    "BagOfWords": ts.BagOfWords,
    "LSA": lambda: ts.LSA(n_components=6),
}
SHORT = st.lists(st.sampled_from("abcdef"), max_size=5).map(" ".join)


@pytest.fixture(params=MODELS)
def make(request):
    return MODELS[request.param]


def as_arrays(index, results, k):
    place = {one: position for position, one in enumerate(index.ids_)}
    padded = [[(place[hit.id], hit.score) for hit in hits] + [(-1, 0)] * (k - len(hits)) for hits in results]
    return np.array(padded)[..., 0].astype(int), np.array(padded)[..., 1]


def brute_scores(model, queries, texts, met=()):
    if isinstance(model, ts.BM25):
        counts = ts.BagOfWords(model.analyzer_, vocabulary=model.terms_).fit(texts).transform(queries)
        return dense(counts @ model.transform(texts).astype(float).T)
    vectors = dense(model.transform([*queries, *texts]))
    shares = [[known_share(model, query, {*model.terms_, *met})] for query in queries]
    return cosines(vectors)[: len(queries), len(queries) :] * shares


def known_share(model, query, met):
    weighting = model.state_.weighting
    idf = dict(zip(model.terms_, weighting.idf if weighting else np.ones(len(model.terms_)), strict=True))
    counts = Counter(model.analyzer_(query))
    tf = {term: 1 + np.log(n) if weighting and weighting.tf == "log" else n for term, n in counts.items()}
    known = sum((tf[term] * idf[term]) ** 2 for term in tf if term in idf)
    unknown = sum((tf[term] * max(idf.values())) ** 2 for term in tf if term not in met)
    return known and np.sqrt(known / (known + unknown))


def test_search_ranks_by_the_models_score(make):
    index = ts.Index(make()).add(TEXTS)
    expected = brute_scores(model := make().fit(TEXTS), PROBES, TEXTS, model.analyzer_.count(TEXTS).terms)
    assert_best(*as_arrays(index, index.search(PROBES, k=7), 7), expected)
    assert index.search(PROBES[0], k=7) == index.search(PROBES, k=7)[0]


def test_unknown_words_count_in_the_length_of_a_query():
    index = ts.Index(ts.TfIdf()).add(["Apple Inc.", "Pear Corp"])
    assert index.search(["Apple Hospitality REIT Inc", "Apple Inc"]) == [
        [(0, pytest.approx(0.5**0.5))],
        [(0, pytest.approx(1))],
    ]


@pytest.mark.parametrize(
    "new",
    [
        ts.Index,
        lambda: ts.Index("es"),
        lambda: ts.Index("es", keep_texts=True),
        lambda: ts.Index(ts.TfIdf(), positions=False),
        lambda: ts.Index(ts.LSA(n_components=3).fit(TEXTS)),
    ],
)
def test_duplicates_are_those_that_explore_finds(new):
    logs = [f"ERROR the Wi-Fi to the database timed out in request {n}" for n in range(5)]
    texts = [*TEXTS, *logs, "los gatos", "lo gato", "Wi-Fi", "wifi", "東京は晴れ", "東京は晴れ!", "", None]
    found = ts.explore.duplicates(texts)
    expected = {first: [first, *group] for first, group in found.groupby("duplicate_of")["id"]}
    groups = new().add(["gone"], ["x"]).add(texts, range(len(texts))).remove(["x"]).duplicates()
    assert groups == sorted(expected.values(), key=len, reverse=True)
    assert groups[0] == list(range(400, 405))


def test_lines_from_one_template_share_one_search_for_neighbors(monkeypatch):
    sizes, search = [], nearest.search
    monkeypatch.setattr(nearest, "search", lambda *given: sizes.append(given[1].shape[0]) or search(*given))
    texts = [f"connection timed out in request {n}" for n in range(30)]
    assert_best(
        *ts.Index().add(texts).neighbors(3), cosines(ts.BM25().fit_transform(texts)) * (1 - np.eye(30))
    )
    assert sizes == [1]


def test_neighbors_equal_brute_force(make):
    texts = [*TEXTS, "", TEXTS[3].upper(), None]
    index, vectors = ts.Index(make()).add(texts), make().fit_transform(texts)
    assert_best(*index.neighbors(4), cosines(vectors) * (1 - np.eye(len(texts))))


@given(st.lists(SHORT, min_size=1, max_size=25).filter(any), st.integers(1, 30))
def test_neighbors_of_any_texts_equal_brute_force(texts, k):
    positions, scores = ts.Index().add(texts).neighbors(k)
    assert positions.shape == scores.shape == (len(texts), k)
    assert_best(positions, scores, cosines(ts.BM25().fit_transform(texts)) * (1 - np.eye(len(texts))))


def test_adding_and_removing_equal_building_once(make):
    index = ts.Index(make()).add([]).add(TEXTS[:200])
    index.search("tacos")
    for text in TEXTS[200:300]:
        index.add([text])
    index.remove(range(0, 300, 3)).add(TEXTS[300:])
    ids = [n for n in range(400) if n % 3 or n >= 300]
    once = ts.Index(make()).add([TEXTS[n] for n in ids], ids)
    assert index.ids_ == ids
    assert index.search(PROBES) == once.search(PROBES)
    assert index.model_.terms_ == once.model_.terms_
    assert np.array_equal(index.neighbors(), once.neighbors())


@pytest.mark.parametrize("fitted", [False, True])
@settings(max_examples=40)
@given(steps=st.lists(st.lists(SHORT, max_size=9) | st.integers(0, 99), max_size=12), query=SHORT)
def test_any_history_answers_as_a_new_index_would(fitted, steps, query, monkeypatch):
    monkeypatch.setattr(segments, "_GROWTH", 1)
    model = ts.TfIdf().fit(["a b", "b c d", "e"]) if fitted else ts.BM25()
    index, texts, added = ts.Index(model), {}, 0
    for step in steps:
        if isinstance(step, list):
            index.add(step)
            texts |= dict(enumerate(step, added))
            added += len(step)
        elif texts:
            index.remove([gone := list(texts)[step % len(texts)]])
            del texts[gone]
        assert index.ids_ == list(texts)
        assert index.search(query, 3) == ts.Index(model).add(texts.values(), texts).search(query, 3)


@pytest.mark.parametrize("fitted", [False, True])
def test_a_loop_of_add_and_search_does_not_rebuild_the_index(fitted, monkeypatch):
    index, heights, arrange = (
        ts.Index(ts.BM25().fit(TEXTS) if fitted else None).add(TEXTS * 3),
        [],
        Postings.of,
    )
    monkeypatch.setattr(Postings, "of", lambda rows, n: heights.append(rows.shape[0]) or arrange(rows, n))
    index.search("tacos")
    for n in range(1, 21):
        assert index.add(["moon " * (n + 20)]).search("moon", k=1)[0].id == 1199 + n
    assert [height for height in heights if height > 20] == [1200]


def test_a_fitted_model_stays_as_it_is(make):
    model = make().fit(TEXTS[:200])
    before, expected = dense(model.transform(PROBES)), brute_scores(model, PROBES, TEXTS[200:])
    index = ts.Index(model).add(TEXTS[200:390]).add(TEXTS[390:])
    assert np.array_equal(dense(model.transform(PROBES)), before)
    model.fit(TEXTS[100:])
    assert_best(*as_arrays(index, index.search(PROBES), 10), expected)


def test_two_indexes_of_one_unfitted_model_learn_apart():
    model = ts.TfIdf()
    foxes, owls = ts.Index(model).add(["red fox"]), ts.Index(model).add(["owl"])
    assert (foxes.model_.terms_, owls.model_.terms_) == (["fox", "red"], ["owl"])


def test_only_real_matches_come_back_and_ties_go_in_the_order_added():
    index = ts.Index().add(["owl", "red fox", "", "fox red", None], ids=list("zyxwv"))
    assert [hit.id for hit in index.search("fox", k=10**12)] == ["y", "w"]
    assert index.search(["wolf", "", None]) == [[], [], []]
    assert index.search(None) == index.search([]) == []


def test_a_text_with_no_known_term_matches_nothing_although_it_has_a_prior():
    index = ts.Index(ts.LDA(n_topics=4).fit(TEXTS)).add(["", "unheard", *TEXTS[:20]])
    assert index.search("unheard") == []
    assert {hit.id for hit in index.search(TEXTS[0], k=99)} == set(range(2, 22))
    assert (index.neighbors(3)[0][:2] == -1).all()


@pytest.mark.parametrize("texts", [[], ["", None, "..."]])
def test_an_index_without_terms_finds_nothing(texts, tmp_path):
    ts.Index().add(texts).save(tmp_path / "index")
    index = ts.load(tmp_path / "index")
    assert (index.search("fox"), index.search(["a", "b"]), index.duplicates()) == ([], [[], []], [])
    assert index.neighbors(2)[0].tolist() == [[-1, -1]] * len(texts)
    assert index.add(["fox"]).search("fox")[0].id == len(texts)


def test_a_search_can_be_limited_to_some_ids(make):
    index = ts.Index(make()).add(TEXTS)
    expected = [hit for hit in index.search(TEXTS[0], k=400) if hit.id % 8 == 4][:5]
    assert index.search(TEXTS[0], k=5, ids=np.arange(4, 400, 8)) == expected
    assert index.search(TEXTS[0], ids=[]) == []
    assert index.search(TEXTS[0], ids=["gone", 0, 999]) == index.search(TEXTS[0], ids=[0]) != []


@pytest.mark.parametrize("fitted", [False, True])
def test_the_shares_of_a_hit_add_up_to_its_score(make, fitted):
    index = ts.Index(make().fit(TEXTS) if fitted else make()).add(TEXTS[:390]).add(TEXTS[390:])
    query = TEXTS[395] + " " + TEXTS[0]
    for hit in index.search(query, k=5):
        shares = [share for _, share in index.explain(query, hit, n=99)]
        assert sum(shares) == pytest.approx(hit.score, rel=2e-6)
        assert shares == sorted(shares, reverse=True)


def test_a_hit_is_explained_by_the_terms_it_shares():
    index = ts.Index().add(["red fox den", "red owl", "sky"], ids=["a", "b", "c"])
    assert [term for term, _ in index.explain("red fox owl", "a")] == ["fox", "red"]
    assert index.explain("red fox owl", "c") == []


def test_default_ids_are_never_reused(tmp_path):
    index = ts.Index().add(["a", "b"]).remove([0, 1]).add(["c"])
    index.add(["d", "e"], ids=[10, "x"]).remove([10]).save(tmp_path / "index")
    index = ts.load(tmp_path / "index").add(["f"])
    assert (index.ids_, len(index), "x" in index, 10 in index) == ([2, "x", 11], 3, True, False)


@pytest.mark.parametrize(
    "column", [iter, np.array, pd.Series, pl.Series, pa.array, lambda ids: list(np.array(ids))]
)
@pytest.mark.parametrize("ids", [[7, 3], ["7", "é"]])
def test_ids_come_back_as_plain_values(column, ids):
    listed = ts.Index().add(["a", "b"], column(ids)).ids_
    assert (listed, type(listed[0])) == (ids, type(ids[0]))


def test_mixed_and_huge_ids_keep_their_values(tmp_path):
    ids = [7, "7", -1, 2**70]
    ts.Index().add(list("abcd"), ids).save(tmp_path / "index")
    assert [hit.id for hit in ts.load(tmp_path / "index").search("a b c d")] == ids


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_any_container_holds_texts_or_queries(container):
    expected = ts.Index().add(TEXTS).search(TEXTS[:5])
    assert ts.Index().add(container(TEXTS)).search(container(TEXTS[:5])) == expected


def test_counts_bring_their_analyzer_and_a_language_or_analyzer_stands_for_bm25():
    stems = ts.Analyzer("es", reduce="stem")
    expected = ts.Index(stems).add(["los gatos", "un perro"]).search("gato")
    assert ts.Index().add(stems.count(["los gatos"])).add(["un perro"]).search("gato") == expected != []
    assert ts.Index("es").add(["gato"]).model_.analyzer_.lang == "es"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.add(["a", "b"], ["x", "x"]), "'x' is repeated"),
        (lambda index: index.add(["a", "b"], ["x", 1]), "1 is already in the index"),
        (lambda index: index.add(["a", "b"], ["x"]), "2 texts but 1 ids"),
        (lambda index: index.add(["a", "b"], ["x", None]), "id 1 is None"),
        (lambda index: index.add(["a", "b"], "xy"), r"pass \[id\]"),
        (lambda index: index.add(["a"], pd.DataFrame({"id": [7], "n": [1]})), "a table of shape"),
        (lambda index: index.add(["a", 5]), "Row 1 is not a text"),
        (lambda index: index.add("one text"), r"\[text\]"),
        (lambda index: index.remove([0, "1"]), "'1' is not in the index"),
        (lambda index: index.upsert(["a", "b"], [0, 0]), "0 is repeated"),
        (lambda index: index.upsert(["a", "b"], [0]), "2 texts but 1 ids"),
        (lambda index: index.upsert(["a"]), "needs ids"),
        (lambda index: index.snippet("fox", 0), "keep_texts=True"),
        (lambda index: ts.Index(ts.TfIdf(), ranking="natural").add(["a"]), "needs a BM25"),
        (lambda index: ts.Index("spanish").add(["a"]), 'Did you mean "es"'),
        (lambda index: index.search("fox", k=0), "k must be at least 1"),
        (lambda index: index.explain("fox", 9), "9 is not in the index"),
        (lambda index: index.text(0), "keep_texts=True"),
        (lambda index: ts.Index(keep_texts=True).add(ts.Analyzer().count(["a"])), "needs the texts"),
        (lambda index: index.neighbors(10**10), "Lower k"),
        (lambda index: index.duplicates(90), "threshold must be from 0 to 1"),
        (lambda index: index.duplicates(0), "threshold must be above 0"),
        (lambda index: ts.Index(["fox"]).add(["fox"]), r"Texts go to add\(\)"),
        (lambda index: ts.Index(ts.BM25(b=2)).add(["fox"]), "b must be"),
        (lambda index: ts.Index(ts.LSA(n_components=-1)).add(["fox"]), "n_components must be"),
        (lambda index: ts.Index(ts.LDA(random_state="0")).add(["fox"]), "random_state must be"),
        (lambda index: ts.Index(ts.DenseBagOfWords(keywords=-1)).add(["fox"]), "keywords must be"),
        (lambda index: ts.Index(ts.ClassTfIdf()).add(["fox"]), "labels"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, message):
    index = ts.Index().add(["red fox", "owl"])
    before = index.search("fox a")
    with pytest.raises((ValueError, TypeError), match=message):
        call(index)
    assert index.search("fox a") == before
    assert index.add(["den"]).ids_ == [0, 1, 2]


def test_threads_may_add_and_search_at_once(small_batches):
    index = ts.Index(n_jobs=2)

    def work(first):
        index.add(TEXTS[first : first + 20], range(first, first + 20))
        return index.search(TEXTS[first], k=1)[0].id

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(0, 400, 20))) == list(range(0, 400, 20))
    assert dict(index.search("tacos", 400)) == dict(ts.Index(n_jobs=1).add(TEXTS).search("tacos", 400))


@pytest.mark.parametrize("fitted", [False, True])
def test_a_saved_or_pickled_index_answers_and_grows_as_before(make, fitted, tmp_path):
    index = ts.Index(make().fit(TEXTS) if fitted else make()).add(TEXTS[:300]).remove([5])
    pickled = pickle.loads(pickle.dumps(index))
    index.save(tmp_path / "first")
    loaded = ts.load(tmp_path / "first")
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert loaded.search(PROBES) == pickled.search(PROBES) == index.search(PROBES)
    assert np.array_equal(loaded.neighbors(), index.neighbors())
    loaded.add(TEXTS[300:]).remove([7]).save(tmp_path / "first")
    assert ts.load(tmp_path / "first").search(PROBES) == index.add(TEXTS[300:]).remove([7]).search(PROBES)


def test_a_loaded_index_searches_the_arrays_of_its_file(tmp_path, monkeypatch):
    ts.Index().add(TEXTS).save(tmp_path / "index")
    monkeypatch.setattr(Postings, "of", None)
    monkeypatch.setattr(bm25_search, "_FEW_ROWS", 0)
    assert ts.load(tmp_path / "index", mapped=True).search(TEXTS[9])[0].id == 9


@pytest.mark.parametrize("others", [TEXTS[:3], TEXTS[:200][::-1], TEXTS], ids=["smaller", "same", "larger"])
def test_a_loaded_index_outlives_a_copy_over_its_file(others, tmp_path):
    ts.Index(keep_texts=True).add(TEXTS[:200]).save(tmp_path / "live")
    ts.Index(keep_texts=True).add(others).save(tmp_path / "new")
    index = ts.load(tmp_path / "live")
    before = index.search(PROBES), index.text(150)
    shutil.copyfile(tmp_path / "new", tmp_path / "live")
    assert (index.search(PROBES), index.text(150)) == before


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_changing_the_model_of_an_index_does_not_change_the_index(fitted, method):
    pets = ["cat", "dog", "eel"]
    index = ts.Index(ts.TfIdf().fit(pets) if fitted else None).add(pets)
    getattr(index.model_, method)(["ant", *TEXTS])
    assert [hit.id for hit in index.search("cat")] == [0]


def test_a_corpus_brings_its_ids(tmp_path):
    pd.DataFrame({"key": ["a7", "b2"], "text": ["red fox", "owl"]}).to_csv(tmp_path / "t.csv", index=False)
    assert ts.Index().add(ts.read(tmp_path / "t.csv", "text", id="key")).search("owl")[0].id == "b2"
    assert ts.Index().add(ts.read(tmp_path / "t.csv", "text", id="key"), [5, 6]).ids_ == [5, 6]
    assert ts.Index().add(ts.read(tmp_path / "t.csv", "text")).ids_ == [0, 1]
    assert ts.Index().add(ts.Analyzer().tokens(["red fox", "owl"])).ids_ == [0, 1]


def test_an_id_can_come_back_after_its_removal():
    index = ts.Index().add(TEXTS[:50]).remove([7])
    assert 7 not in index
    assert index.add(["zebra"], [7]).search("zebra")[0].id == 7
    assert (7 in index, 7 in index.remove([7]), len(index)) == (True, False, 49)


def test_no_text_is_kept_once_keep_texts_is_false(tmp_path):
    index = ts.Index(keep_texts=True).add(["My Card is 4111"]).set_params(keep_texts=False)
    index.save(tmp_path / "index")
    assert b"My Card" not in (tmp_path / "index").read_bytes() + pickle.dumps(index)
    with pytest.raises(ValueError, match="does not hold its texts"):
        index.text(0)


def test_a_file_says_that_it_keeps_texts_only_if_it_does(tmp_path):
    ts.Index().add(["a"]).set_params(keep_texts=True).add(["b"]).save(tmp_path / "index")
    assert ts.load(tmp_path / "index").keep_texts is False


@pytest.mark.parametrize(
    "options", [{}, {"reduce": "stem", "strip_accents": True}, {"reduce": "lemma", "min_length": 4}]
)
def test_the_file_keeps_no_word_of_a_removed_text(options, tmp_path):
    index = ts.Index(ts.Analyzer("es", **options), keep_texts=True).add(["gatos", "secretos de Muñoz", "sol"])
    index.remove([1]).save(tmp_path / "index")
    saved = (tmp_path / "index").read_bytes()
    assert [word.encode() in saved for word in ("gatos", "secret", "ñoz")] == [True, False, False]


@pytest.mark.parametrize(
    "options", [{}, {"words": (2, 2)}, {"words": None, "chars": (3, 3)}, {"min_length": 7}]
)
def test_the_stems_that_a_file_remembers_hold_no_word_of_a_removed_text(options, tmp_path):
    index = ts.Index(ts.Analyzer("es", reduce="stem", **options))
    index.add(["ordenadores negros", "secretos oscuros", "televisores"]).remove([1]).save(tmp_path / "index")
    assert b"secretos" not in (tmp_path / "index").read_bytes()


@pytest.mark.parametrize("reduce", ["stem", "lemma"])
def test_a_removal_leaves_the_lexicon_of_the_other_texts(reduce):
    def remembered(index):
        return index.model_.vocabulary_.totals.lexicon.steps["reductions"].items()[0].to_list()

    analyzer = ts.Analyzer("es", reduce=reduce, strip_accents=True)
    index = ts.Index(analyzer).add(["Los Camiones de Ramón", "secretos", "España"]).remove([1])
    assert remembered(index) == remembered(ts.Index(analyzer).add(["Los Camiones de Ramón", "España"]))


def test_a_pickle_holds_no_removed_text():
    index = ts.Index(keep_texts=True).add(["red fox", "secret", "owl"]).remove([1])
    assert b"secret" not in pickle.dumps(index)


def test_a_copy_and_its_original_change_apart():
    index = ts.Index().add(["red fox", "owl", "den"])
    copied = copy.copy(index)
    index.add(["red owl"]).remove([0])
    assert (copied.ids_, [hit.id for hit in copied.search("red")]) == ([0, 1, 2], [0])


def test_kept_texts_come_back_through_every_change(tmp_path, small_batches):
    texts = [*TEXTS, *PROBES]
    index = ts.Index(keep_texts=True).add(iter(texts[:300])).add([]).add(texts[300:]).add([None]).remove([4])
    with pytest.raises(ValueError, match="1 texts but 0 ids"):
        index.add(["refused"], ids=[])
    expected = [*texts[:4], *texts[5:], ""]
    assert list(map(index.text, index.ids_)) == expected
    index.save(tmp_path / "index")
    index = ts.load(tmp_path / "index").add(["último"])
    assert list(map(index.text, index.ids_)) == [*expected, "último"]
    assert index.text(index.search(TEXTS[9])[0]) == TEXTS[9]


@pytest.mark.parametrize("name", ["starts", "rows", "places", "levels"])
def test_a_file_whose_arrays_point_outside_is_refused(name, tmp_path):
    ts.Index().add(TEXTS).save(tmp_path / "index")
    tree = container.read(tmp_path / "index")
    arrays = tree["state"]["store"]["vectors"]
    arrays[name] = arrays[name][1:] if name == "levels" else arrays[name] + 400
    container.write(tmp_path / "index", tree)
    with pytest.raises(ValueError, match="vectors do not fit"):
        ts.load(tmp_path / "index")


def test_files_of_every_release_open(request):
    def make():
        return ts.Index(ts.Analyzer("es", stop_words=True, reduce="stem")).add(TEXTS[:30])

    def answer(index):
        return np.array(
            as_arrays(index, index.search(PROBES, 3) + index.add(LATER_TEXTS).search(PROBES, 3), 3)
        )

    check_saved_files(request, "Index", make, answer)
