"""The drop-in against scikit-learn itself: results, warnings and errors."""

import copy
import io
import pickle
import sys
import threading
import types
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy
import sklearn
from hypothesis import example, given, settings
from hypothesis import strategies as st
from samples import AWKWARD, topical_texts
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text as theirs
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from termspace import sklearn as ours
from termspace.text.scikit import columns
from termspace.text.scikit.rules import compiled_rules

TEXTS, LABELS = topical_texts(300)
OTHERS = topical_texts(120, seed=1)[0] + AWKWARD
OLD_SCIPY = scipy.__version__.startswith("1.14.")
NAMES = ["CountVectorizer", "TfidfVectorizer"]


def outcome(job, library):
    """What `job` returns or raises, and the warnings that it gives."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = job(library)
        except Exception as error:
            result = error
    return result, [(warning.category, str(warning.message)) for warning in caught]


def assert_same(found, expected):
    assert type(found) is type(expected), (found, expected)
    if isinstance(expected, Exception):
        assert str(found) == str(expected)
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, dict):
        assert list(found.items()) == list(expected.items())
    elif hasattr(expected, "indptr"):
        assert (found.indices.dtype, found.indptr.dtype) == (expected.indices.dtype, expected.indptr.dtype)
        assert found.nnz == expected.nnz
        assert (
            found.has_sorted_indices
            == type(found)((found.data, found.indices, found.indptr), found.shape).has_sorted_indices
        )
        assert_same(found.toarray(), expected.toarray())
    elif isinstance(expected, np.ndarray) and expected.dtype.kind == "f":
        tolerance = 1e-13 if expected.dtype == np.float64 else 1e-6
        np.testing.assert_allclose(found, expected, rtol=tolerance, strict=True)
    else:
        np.testing.assert_array_equal(found, expected, strict=True)


def agree(job):
    """Run `job` with each library, and return its result."""
    (found, our_warnings), (expected, their_warnings) = outcome(job, ours), outcome(job, theirs)
    assert_same(found, expected)
    assert our_warnings == their_warnings
    return found


def succeed(job):
    result = agree(job)
    assert not isinstance(result, Exception), result
    return result


def life(vectorizer, texts=TEXTS, others=OTHERS):
    """All that can be seen of a vectorizer, before and after its dict is made."""
    seen = [vectorizer.fit_transform(texts), vectorizer.transform(others), vectorizer.transform(others[:1])]
    seen += [vectorizer.get_feature_names_out(), getattr(vectorizer, "idf_", None), vectorizer.vocabulary_]
    seen += [vectorizer.transform(others), vectorizer.transform(others[:1])]
    return [*seen, [bool(seen[n].has_canonical_format) for n in (1, 2, 6, 7)]]


@pytest.fixture
def always_compiled(monkeypatch):
    """Small inputs go to the scanner too."""
    monkeypatch.setattr(columns, "_FEW_CHARACTERS", -(10**9))


TRICKY = "aAbB1_-'.,!  \t\n\r\x00\x1c\x85\xa0\u2003\u3000"
TRICKY += "İıIΣσςΑßẞǅéÉñ\u0301\u0323\u0345\u0307¨ﬁﷺ²½Ⅷ٣한猫ि😀\ud800\udfff\xad"
WORDS = ["the", "and", "ΟΔΟΣ", "İstanbul", "aa", "ab", " ", " ", "\ud83d\ude00", "a" * 17]
texts = st.lists(st.sampled_from([*TRICKY, *WORDS]) | st.characters(), max_size=16).map("".join)
PATTERNS = [
    r"(?u)\b\w\w+\b",
    r"\w+",
    r"\S+",
    r"\b[a-z]{2,3}\b",
    r"[^\W\d_]+",
    r"\w+|[^\w\s]",
    r"\w*",
    r".\s?",
]
common = {
    "lowercase": st.booleans(),
    "strip_accents": st.sampled_from([None, "ascii", "unicode", str.swapcase]),
    "ngram_range": st.sampled_from([(1, 1), (1, 2), (2, 2), (1, 3), (2, 4), (3, 6), (0, 1), (1, 200)]),
}
rare = {
    "preprocessor": st.sampled_from([None, None, str.upper]),
    "min_df": st.sampled_from([1, 1, 2, 0.3]),
    "max_df": st.sampled_from([1.0, 2, 0.7]),
    "max_features": st.sampled_from([None, 1, 5]),
    "binary": st.booleans(),
    "dtype": st.sampled_from([np.float64, np.float32, np.int64, np.int32, bool, float]),
}
of_words = {
    "token_pattern": st.sampled_from(PATTERNS),
    "stop_words": st.sampled_from([None, "english", ["aa", "a", "ς"]]),
}
weights = {
    "norm": st.sampled_from([None, "l1", "l2"]),
    **dict.fromkeys(["use_idf", "smooth_idf", "sublinear_tf"], st.booleans()),
}
options = st.one_of(
    st.fixed_dictionaries(common | of_words, optional=rare),
    st.fixed_dictionaries(common | {"analyzer": st.sampled_from(["char", "char_wb"])}, optional=rare),
)
corpora = st.lists(texts, min_size=1, max_size=6)


@pytest.mark.usefixtures("always_compiled")
@settings(max_examples=300)
@given(corpora, corpora, options, st.none() | st.fixed_dictionaries({}, optional=weights))
@example(["ΟΔΟΣ ΟΔΟΣ.Α Σ ΑΣ\u0301 İİ aİ"], ["οδος οδοσ i̇"], {}, {})
@example(
    ["a\ud800b \ud83d\ude00 😀\t\x1c İΣ"], ["\ude00 İ"], {"analyzer": "char", "ngram_range": (1, 3)}, None
)
def test_any_unicode_and_options_give_scikit_learns_result(fitted_on, others, options, weights):
    name = "CountVectorizer" if weights is None else "TfidfVectorizer"
    agree(lambda library: life(getattr(library, name)(**options, **weights or {}), fitted_on, others))


COMPILED = [
    {},
    {"ngram_range": (1, 2), "stop_words": "english", "strip_accents": "unicode", "min_df": 2},
    {"ngram_range": (2, 3), "token_pattern": r"\S+", "max_features": 50},
    {"analyzer": "char", "ngram_range": (2, 4), "strip_accents": "ascii", "max_df": 0.5},
    {"analyzer": "char_wb", "ngram_range": (4, 6), "binary": True},
    {"preprocessor": str.upper},
    {"tokenizer": str.split, "token_pattern": None, "ngram_range": (1, 2), "stop_words": ["de"]},
    {"vocabulary": ["tacos", "Unseen", "de la", "moon"], "ngram_range": (1, 2)},
]


def lengths(text):
    return map(len, text.split())


def pairs(text):
    return list(zip(text.split(), text.split()[1:], strict=False))


IN_PYTHON = [
    {"analyzer": str.split},
    {"analyzer": lengths, "max_features": 5},
    {"analyzer": pairs, "min_df": 2},
    {"token_pattern": r"\w+ \w+"},
    {"tokenizer": lengths, "token_pattern": None, "stop_words": [2]},
]


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("options", COMPILED + IN_PYTHON, ids=str)
def test_many_batches_on_threads_give_scikit_learns_result(name, options):
    succeed(lambda library: life(getattr(library, name)(**options), TEXTS + AWKWARD))
    assert bool(compiled_rules(ours.CountVectorizer(**options).build_analyzer())) == (options in COMPILED)


@pytest.mark.parametrize("min_df", [1, 2])
def test_a_feature_that_is_no_string_may_come_late(min_df):
    documents = [*map(str.split, TEXTS * 8), ["de", None], ["de", "new"], ["new"]]
    vectorizer = {"analyzer": iter, "min_df": min_df}
    result = agree(lambda library: life(library.TfidfVectorizer(**vectorizer), documents, documents[::-1]))
    assert isinstance(result, TypeError) == (min_df == 1)  # None cannot be sorted, unless it is pruned.
    succeed(lambda library: life(library.TfidfVectorizer(**vectorizer), documents[:99], documents[-9:]))


@pytest.mark.parametrize("analyzer", ["char", "char_wb"])
@pytest.mark.usefixtures("always_compiled")
def test_white_space_is_what_python_says_it_is(analyzer):
    spaces = filter(str.isspace, map(chr, range(0x110000)))
    texts = [f"a{space}b{space}{space}\u3001\u3001{space}\n" for space in spaces]
    succeed(
        lambda library: life(library.CountVectorizer(analyzer=analyzer, ngram_range=(1, 3)), texts, texts)
    )


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="needs scikit-learn 1.9")
@pytest.mark.parametrize("name", NAMES)
def test_the_sparse_class_follows_scikit_learns_setting(name):
    with sklearn.config_context(sparse_interface="sparray"):
        assert type(succeed(lambda library: life(getattr(library, name)()))[0]).__name__ == "csr_array"


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, bool, None, "float32", complex])
def test_counts_overflow_and_are_ranked_as_in_scikit_learn(dtype):
    texts = ["aa " * 256 + "bb " * 130 + "cc dd dd", "cc ee"]
    succeed(lambda library: life(library.CountVectorizer(dtype=dtype, max_features=3), texts, texts))


@pytest.mark.parametrize(
    "hold",
    [
        tuple,
        iter,
        np.array,
        pd.Series,
        pl.Series,
        dict.fromkeys,
        lambda texts: pd.Series(texts, dtype=object),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pd.DataFrame(columns=texts),
        lambda texts: [text.encode() if row % 3 else text for row, text in enumerate(texts)],
    ],
)
def test_documents_come_in_any_iterable(hold):
    def job(library):
        vectorizer = library.TfidfVectorizer()
        return [
            vectorizer.fit_transform(hold(TEXTS)),
            *(vectorizer.transform(hold(TEXTS[:n])) for n in (1, 99)),
        ]

    succeed(job)


def test_files_are_read_while_they_are_open(tmp_path):
    paths = [tmp_path / f"{number}.txt" for number in range(20)]
    for path, text in zip(paths, TEXTS, strict=False):
        path.write_bytes(text.encode("utf-16"))

    def opened():
        for path in paths:
            with path.open("rb") as file:
                yield file

    names = list(map(str, paths))
    succeed(lambda library: life(library.CountVectorizer(input="filename", encoding="utf-16"), names, names))
    succeed(
        lambda library: (
            library.TfidfVectorizer(input="file", encoding="utf-16").fit(opened()).transform(opened())
        )
    )


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "options", [{}, {"lowercase": False}, {"analyzer": "char"}, {"preprocessor": copy.copy}]
)
@pytest.mark.parametrize(
    "documents",
    [
        "one text",
        None,
        [],
        [""],
        [*TEXTS, None],
        [*TEXTS, np.nan],
        [*TEXTS, 7],
        [*TEXTS, b"\xff"],
        [*TEXTS, io.StringIO()],
        pd.Series([*TEXTS, None]),
        np.array([TEXTS]).T,
    ],
    ids=lambda _: "",
)
def test_bad_documents_raise_what_scikit_learn_raises(name, options, documents):
    agree(lambda library: getattr(library, name)(**options).fit_transform(documents))
    agree(lambda library: getattr(library, name)(**options).fit(TEXTS[:9]).transform(documents))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("method", ["fit", "fit_transform", "transform"])
@pytest.mark.parametrize(
    "options",
    [
        {"min_df": -1},
        {"min_df": 9, "max_df": 3},
        {"min_df": 299},
        {"ngram_range": (3, 1)},
        {"ngram_range": (1, 2.5)},
        {"token_pattern": "(a)(b)"},
        {"token_pattern": "[a"},
        {"token_pattern": None},
        {"dtype": "no such type"},
        pytest.param(
            {"dtype": np.float16}, marks=pytest.mark.skipif(OLD_SCIPY, reason="it half supports float16")
        ),
        {"vocabulary": []},
        {"vocabulary": {"de": 1}},
        {"stop_words": ["it's"], "tokenizer": list, "dtype": np.int32},
        {"analyzer": "char", "stop_words": "english"},
        {"analyzer": lambda text: [text, 1]},
    ],
    ids=lambda options: "-".join(options),
)
def test_doubtful_options_warn_and_raise_as_in_scikit_learn(name, method, options):
    def job(library):
        vectorizer = getattr(library, name)(**options)
        result = getattr(vectorizer, method)(TEXTS)
        return vectorizer.vocabulary_ if method == "fit" else result

    agree(job)


def test_an_infinite_idf_is_refused_when_it_is_met():
    def job(library):
        vectorizer = library.TfidfVectorizer(vocabulary=["de", "unseen"], smooth_idf=False)
        return vectorizer.fit(TEXTS).transform(["unseen"])

    assert "infinity" in str(agree(job))


def test_no_dict_is_made_until_the_vocabulary_is_read(monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(columns.Terms, "to_dict")
        pipeline = make_pipeline(ours.TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression()).fit(
            TEXTS, LABELS
        )
        pipeline = pickle.loads(pickle.dumps(pipeline))
        assert list(pipeline.predict(TEXTS)) == LABELS
        assert list(pipeline.predict(TEXTS[:1])) == LABELS[:1]
        names = pipeline[0].get_feature_names_out()
    assert type(pipeline[0].vocabulary_) is dict
    assert pipeline[0].vocabulary_ == {name: column for column, name in enumerate(names)}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("documents", [TEXTS, ["tacos moon new"]], ids=["many", "one"])
def test_edits_to_the_vocabulary_take_effect(name, documents):
    def job(library):
        vectorizer = getattr(library, name)().fit(TEXTS[:50])
        vocabulary, seen = vectorizer.vocabulary_, [vectorizer.transform(documents)]
        vocabulary["tacos"], vocabulary["moon"] = vocabulary["moon"], vocabulary["tacos"]
        seen.append(vectorizer.transform(documents))
        vocabulary["new"] = vocabulary.pop("tacos")
        seen.append(vectorizer.transform(documents))
        vocabulary["new"] = vocabulary["de"] = vocabulary["moon"]
        seen.append(vectorizer.transform(documents))
        vectorizer.vocabulary_ = mine = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
        assert vectorizer.vocabulary_ is mine
        return [*seen, vectorizer.transform(documents)]

    succeed(job)


def test_a_vocabulary_that_outgrows_its_idf_is_refused():
    def job(library):
        vectorizer = library.TfidfVectorizer().fit(TEXTS)
        vectorizer.vocabulary_["new"] = len(vectorizer.vocabulary_)
        return vectorizer.transform(["new"])

    assert isinstance(agree(job), ValueError)


def test_a_column_beyond_the_matrix_is_refused():
    vectorizer = ours.CountVectorizer().fit(["aa bb"])
    del vectorizer.vocabulary_["aa"]
    with pytest.raises(ValueError, match="gives 'bb' the column 1"):
        vectorizer.transform(["bb"] * 999)


def test_changes_after_fitting_take_effect_as_in_scikit_learn():
    def job(library):
        vectorizer = library.TfidfVectorizer(ngram_range=(1, 2)).fit(TEXTS)
        seen = [vectorizer.transform(OTHERS)]
        seen.append(vectorizer.set_params(lowercase=False, stop_words=["de"], norm="l1").transform(OTHERS))
        vectorizer.stop_words.append("la")
        vectorizer.idf_[::2] = 0
        seen.append(vectorizer.transform(OTHERS))
        vectorizer.idf_ = np.arange(len(vectorizer.idf_))
        seen += [vectorizer.transform(OTHERS), vectorizer.fit(OTHERS).transform(TEXTS)]
        del vectorizer.vocabulary_
        return [*seen, hasattr(vectorizer, "vocabulary_")]

    succeed(job)


OVERRIDES = {
    "build_analyzer": lambda inherited: lambda text: [term[:3] for term in inherited(text)],
    "build_preprocessor": lambda inherited: lambda text: inherited(text).replace("a", ""),
    "build_tokenizer": lambda inherited: lambda text: inherited(text)[1:],
    "get_stop_words": lambda _: ["de", "la"],
    "decode": lambda text: text[::-1],
    "_word_ngrams": lambda terms: terms[::2],
    "_limit_features": lambda matrix: matrix * 2,
    "_count_vocab": lambda result: (result[0], result[1] * 2),
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("method", OVERRIDES)
def test_a_subclass_may_override_any_step(name, method):
    def job(library, overridden=True):
        base = getattr(library, name)

        def override(self, *arguments, **named):
            return OVERRIDES[method](getattr(base, method)(self, *arguments, **named))

        subclass = type("Mine", (base,), {method: override} if overridden else {})
        return life(subclass(ngram_range=(1, 2), **{"norm": None} if name == "TfidfVectorizer" else {}))

    changed, plain = succeed(job)[0], job(ours, overridden=False)[0]
    assert not np.array_equal(changed.toarray(), plain.toarray())


def test_the_parent_of_tfidf_gives_counts():
    succeed(
        lambda library: super(library.TfidfVectorizer, library.TfidfVectorizer().fit(TEXTS)).transform(OTHERS)
    )


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("option", ["preprocessor", "tokenizer", "analyzer", "strip_accents"])
@pytest.mark.filterwarnings("ignore:The parameter")
def test_a_users_function_sees_each_document_once_on_the_calling_thread(option):
    calls = []

    def spy(text):
        calls.append((threading.get_ident(), text))
        return text

    ours.TfidfVectorizer(ngram_range=(1, 2), lowercase=False, **{option: spy}).fit(TEXTS).transform(OTHERS)
    assert calls == [(threading.get_ident(), text) for text in TEXTS + OTHERS]


@pytest.mark.parametrize("option", ["preprocessor", "analyzer"])
def test_a_stop_iteration_in_a_users_function_loses_no_rows_in_silence(option):
    vectorizer = ours.CountVectorizer(**{option: lambda text: next(iter(text.split()))}).fit(TEXTS)
    for method in (vectorizer.transform, vectorizer.fit):
        with pytest.raises(RuntimeError, match="StopIteration"):
            method([*TEXTS, "", *TEXTS])


@pytest.mark.parametrize("name", NAMES)
def test_the_parameters_and_public_names_are_scikit_learns(name):
    def job(library):
        vectorizer = getattr(library, name)(min_df=2).fit(TEXTS)
        public = [attribute for attribute in dir(vectorizer) if not attribute.startswith("_")]
        return [
            public,
            clone(vectorizer).get_params(),
            repr(vectorizer),
            hasattr(clone(vectorizer), "vocabulary_"),
        ]

    succeed(job)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("options", COMPILED + IN_PYTHON, ids=str)
@pytest.mark.filterwarnings("ignore:Upper case")
def test_a_converted_vectorizer_and_its_pickle_need_no_refit(name, options):
    original = getattr(theirs, name)(**options).fit(TEXTS)
    converted = ours.from_sklearn(original)
    assert type(converted) is getattr(ours, name)
    assert_same(converted.transform(OTHERS), original.transform(OTHERS))
    for twin in (
        pickle.loads(pickle.dumps(converted)),
        copy.deepcopy(converted),
        ours.from_sklearn(converted),
    ):
        assert_same(
            [twin.transform(OTHERS), twin.vocabulary_], [original.transform(OTHERS), original.vocabulary_]
        )


def test_an_old_pickle_of_a_subclass_loads_once_its_base_is_ours(monkeypatch):
    module = types.ModuleType("deployed")
    monkeypatch.setitem(sys.modules, "deployed", module)
    module.Mine = type("Mine", (theirs.TfidfVectorizer,), {"__module__": "deployed"})
    original = module.Mine().fit(TEXTS)
    pickled = pickle.dumps(original)
    module.Mine = type("Mine", (ours.TfidfVectorizer,), {"__module__": "deployed"})
    assert_same(pickle.loads(pickled).transform(OTHERS), original.transform(OTHERS))


def test_one_vectorizer_serves_several_threads():
    vectorizer, expected = ours.TfidfVectorizer().fit(TEXTS), theirs.TfidfVectorizer().fit(TEXTS)
    requests = [OTHERS[:size] for size in range(1, 100, 3)]
    with ThreadPoolExecutor(4) as pool:
        assert_same(list(pool.map(vectorizer.transform, requests)), list(map(expected.transform, requests)))


def test_a_converted_vectorizer_shares_no_state_with_its_original():
    original = theirs.TfidfVectorizer().fit(TEXTS)
    converted, expected = ours.from_sklearn(original), original.transform(OTHERS)
    original.idf_[:] = 1
    original.vocabulary_.clear()
    assert_same(converted.transform(OTHERS), expected)


def test_conversion_refuses_what_it_cannot_reproduce():
    with pytest.raises(NotFittedError):
        ours.from_sklearn(theirs.TfidfVectorizer())
    with pytest.raises(TypeError, match=r"got Mine\. Its own methods would be lost"):
        ours.from_sklearn(type("Mine", (theirs.CountVectorizer,), {})().fit(TEXTS))
    with pytest.raises(TypeError, match="got Pipeline"):
        ours.from_sklearn(make_pipeline(theirs.CountVectorizer()))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize(
    ("file", "name", "options"),
    [
        ("counts", "CountVectorizer", {"ngram_range": (1, 2)}),
        ("tfidf", "TfidfVectorizer", {"sublinear_tf": True, "stop_words": "english"}),
        ("with-dict", "TfidfVectorizer", {"analyzer": "char_wb", "ngram_range": (2, 2)}),
    ],
)
def test_a_pickle_made_by_the_first_release_loads(file, name, options):
    texts = ["The parcel came late.", "The parcel came broken, año tras año.", "Great tacos!"]
    loaded = pickle.loads((Path(__file__).parent / "saved" / "sklearn-0.1.0" / f"{file}.pickle").read_bytes())
    expected = getattr(theirs, name)(**options).fit(texts)
    assert type(loaded) is getattr(ours, name)
    for documents in (texts[:1], texts * 50):
        assert_same(loaded.transform(documents), expected.transform(documents))
    assert_same(loaded.vocabulary_, expected.vocabulary_)


@pytest.mark.parametrize("name", NAMES)
def test_a_pickle_holds_no_word_that_was_pruned(name):
    vectorizer = getattr(ours, name)(min_df=2).fit(["zorblax patients", "hello patients"])
    vectorizer.transform(["zorblax patients"] * 100)
    assert b"patients" in pickle.dumps(vectorizer)
    assert b"zorblax" not in pickle.dumps(vectorizer)


def test_every_public_name_of_their_module_is_here():
    assert set(ours.__all__) == {*theirs.__all__, "from_sklearn"}
    unchanged = set(theirs.__all__) - {*NAMES, "HashingVectorizer"}
    assert all(getattr(ours, name) is getattr(theirs, name) for name in unchanged)


@pytest.mark.parametrize("name", NAMES)
def test_metadata_is_routed_past_it_as_in_scikit_learn(name):
    def job(library):
        with sklearn.config_context(enable_metadata_routing=True):
            last = LogisticRegression().set_fit_request(sample_weight=True)
            pipeline = clone(make_pipeline(getattr(library, name)(), last))
            pipeline.fit(X=TEXTS, y=LABELS, sample_weight=[label == LABELS[0] for label in LABELS])
            return list(pipeline.predict(X=OTHERS)), str(pipeline[0].get_metadata_routing())

    assert set(succeed(job)[0]) == {LABELS[0]}


@pytest.mark.parametrize("options", [{}, {"sublinear_tf": True, "norm": "l1"}, {"smooth_idf": False}])
def test_weights_in_float32_are_scikit_learns(options):
    succeed(lambda library: life(library.TfidfVectorizer(dtype=np.float32, **options)))


HASHING = [
    {},
    {"n_features": 1},
    {"n_features": 7, "norm": None},  # Collisions, some of which cancel.
    {"n_features": 7, "binary": True, "norm": "l1"},
    {"n_features": 64, "alternate_sign": False, "dtype": np.float32},
    {"n_features": 2**30, "ngram_range": (1, 3), "stop_words": "english"},
    {"n_features": 2**30 + 1},
    {"analyzer": "char", "ngram_range": (1, 9), "strip_accents": "unicode"},
    {"analyzer": "char_wb", "ngram_range": (2, 4), "lowercase": False},
    {"tokenizer": str.split, "token_pattern": None, "ngram_range": (1, 2)},
    {"analyzer": str.split},
    {"dtype": np.int32, "norm": None},
]


@pytest.mark.parametrize("options", HASHING, ids=str)
def test_hashing_gives_scikit_learns_matrix(options):
    encodable = [text.encode(errors="ignore").decode() for text in OTHERS]

    def job(library):
        vectorizer = pickle.loads(pickle.dumps(library.HashingVectorizer(**options)))
        matrices = [vectorizer.fit_transform(TEXTS), vectorizer.transform(["", *encodable, ""])]
        matrices.append(vectorizer.transform(iter(encodable[:1])))
        return [(type(m).__name__, m.shape, m.indptr, m.indices, m.data) for m in matrices]

    succeed(job)


def test_hashing_is_the_same_over_many_batches():
    texts = [f"{text} w{row}" for row, text in enumerate(TEXTS * 60)]
    found, expected = (library.HashingVectorizer().transform(texts) for library in (ours, theirs))
    assert sum(map(len, texts)) > 1 << 20
    assert_same([found.indptr, found.indices, found.data], [expected.indptr, expected.indices, expected.data])


@pytest.mark.parametrize("texts", ["one text", [], [np.nan], ["fine", None]], ids=str)
def test_hashing_refuses_what_scikit_learn_refuses(texts):
    assert isinstance(agree(lambda library: library.HashingVectorizer().transform(texts)), Exception)


def test_a_hashing_vectorizer_converts_with_its_options():
    converted = ours.from_sklearn(theirs.HashingVectorizer(n_features=9))
    assert (type(converted), converted.n_features) == (ours.HashingVectorizer, 9)
