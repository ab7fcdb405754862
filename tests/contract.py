"""What every model promises. A model joins by subclassing `ModelContract` in its own test file."""

import multiprocessing
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from samples import AWKWARD, topical_texts
from scipy.sparse import csr_array, issparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import termspace as ts
from termspace.storage.container import VERSION

SAVED = Path(__file__).parent / "saved"
TEXTS, LABELS = topical_texts(400)
#: The answers in `SAVED` are for exactly these texts, so they must never change.
PROBES = [text.replace("на", "не") for text in topical_texts(8, seed=1)[0]] + AWKWARD
LATER_TEXTS = [text.replace("на", "не").replace("На", "Не") for text in TEXTS[30:40]]

CONTAINERS = {
    "tuple": tuple,
    "generator": lambda texts: (text for text in texts),
    "object array": lambda texts: np.array(texts, dtype=object),
    "string array": np.array,
    "array column": lambda texts: np.array(texts, dtype=object)[:, None],
    "pandas": lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
    "pandas object": lambda texts: pd.Series(texts, dtype=object),
    "pandas category": lambda texts: pd.Series(texts, dtype="category"),
    "pandas frame": lambda texts: pd.DataFrame({"text": texts}),
    "polars": pl.Series,
    "polars category": lambda texts: pl.Series(texts, dtype=pl.Categorical),
    "polars frame": lambda texts: pl.DataFrame({"text": texts}),
    "arrow slice": lambda texts: pa.array(["skipped", *texts])[1:],
    "arrow chunks": lambda texts: pa.chunked_array([texts[:3], [], texts[3:]], pa.large_string()),
    "arrow table": lambda texts: pa.table({"text": texts}),
}


def dense(vectors):
    return vectors.toarray() if issparse(vectors) else vectors


def split_on_spaces(text):
    return text.split()


def check_saved_files(request, name, make, answer):
    """Every released file of this name opens, and `answer` (an array) of it is what it was then."""
    newest = SAVED / f"format-{VERSION}" / f"{name}.termspace"
    if request.config.getoption("--save-new-models") and not newest.exists():
        made = make()
        made.save(newest)
        np.save(newest.with_suffix(".npy"), answer(made))
    assert newest.exists(), "Run pytest --save-new-models, and commit the new files."
    for path in SAVED.glob(f"format-*/{name}.termspace"):
        np.testing.assert_allclose(answer(ts.load(path)), np.load(path.with_suffix(".npy")), atol=1e-4)


class ModelContract:
    """Set `model`, and `options` that suit the 400 small texts."""

    model = None
    options = {}  # noqa: RUF012
    dtype = np.float32
    sparse = True
    #: Sparse models agree exactly; the others within rounding.
    tolerance = 0

    def make(self, *args, **options):
        return self.model(*args, **self.options | options)

    def fit(self, *args, texts=TEXTS, **options):
        return self.make(*args, **options).fit(texts, LABELS)

    def empty_row(self, model):
        return np.zeros(len(model.get_feature_names_out()))

    def assert_same(self, ours, expected):
        np.testing.assert_allclose(dense(ours), dense(expected), rtol=0, atol=self.tolerance)

    @pytest.fixture(scope="class")
    @classmethod
    def fitted(cls):
        return cls().fit()

    def test_vectors_have_the_promised_type_and_named_columns(self, fitted):
        vectors, names = fitted.transform(PROBES), fitted.get_feature_names_out()
        assert type(vectors) is (csr_array if self.sparse else np.ndarray)
        assert (vectors.dtype, vectors.shape) == (self.dtype, (len(PROBES), len(names)))
        assert np.isfinite(dense(vectors)).all()
        assert len(set(names)) == len(names)
        assert all(isinstance(name, str) for name in names)
        if self.sparse:
            vectors.check_format(full_check=True)
            assert vectors.indices.dtype == vectors.indptr.dtype == np.int32
            rows = np.split(vectors.indices, vectors.indptr[1:-1])
            assert all(len(set(row)) == len(row) for row in rows)
            assert vectors.has_sorted_indices == all((np.diff(row) > 0).all() for row in rows)

    def test_terms_are_in_code_point_order(self, fitted):
        assert fitted.terms_ == sorted(set(fitted.terms_))

    def test_fit_transform_is_fit_then_transform(self, fitted):
        self.assert_same(self.make().fit_transform(iter(TEXTS), LABELS), fitted.transform(TEXTS))

    def test_a_second_fit_forgets_the_first(self, fitted):
        model = self.fit(texts=topical_texts(400, seed=5)[0]).fit(TEXTS, LABELS)
        self.assert_same(model.transform(PROBES), fitted.transform(PROBES))

    def test_a_row_does_not_depend_on_the_other_texts(self, fitted):
        alone = np.vstack([dense(fitted.transform([text])) for text in PROBES])
        self.assert_same(alone, fitted.transform(PROBES))

    @pytest.mark.parametrize("container", CONTAINERS)
    def test_any_container_gives_the_same_vectors(self, fitted, container):
        self.assert_same(fitted.transform(CONTAINERS[container](TEXTS)), fitted.transform(TEXTS))

    def test_a_corpus_is_texts(self, fitted, tmp_path):
        pq.write_table(pa.table({"text": TEXTS}), tmp_path / "texts.parquet")
        corpus = ts.read(tmp_path / "texts.parquet", text="text")
        self.assert_same(self.fit(texts=corpus).transform(corpus), fitted.transform(TEXTS))

    def test_counts_stand_for_their_texts(self, fitted):
        if not self.model.takes_counts:
            pytest.skip("It needs the order of the words.")
        model = self.fit(texts=fitted.analyzer_.count(TEXTS))
        self.assert_same(model.transform(fitted.analyzer_.count(PROBES)), fitted.transform(PROBES))

    def test_tokens_stand_for_their_texts(self, fitted):
        model = self.fit(texts=fitted.analyzer_.tokens(TEXTS))
        self.assert_same(model.transform(fitted.analyzer_.tokens(PROBES)), fitted.transform(PROBES))

    def test_blocks_are_the_rows_of_transform(self, fitted, small_batches):
        blocks = list(fitted.transform_blocks(iter(TEXTS), dense))
        assert len(blocks) > 3
        self.assert_same(np.vstack(blocks), fitted.transform(TEXTS))

    def test_it_serves_an_index(self, fitted, tmp_path):
        for model in (fitted,) if self.model.needs_labels else (fitted, self.make()):
            index = ts.Index(model).add(TEXTS[:200]).add(TEXTS[200:])
            index.save(tmp_path / "index")
            hits = ts.load(tmp_path / "index").search(TEXTS[:20], k=3)
            assert hits == index.search(TEXTS[:20], k=3)
            assert np.mean([LABELS[hit.id] == LABELS[n] for n in range(20) for hit in hits[n]]) > 0.7

    def test_no_edit_of_an_attribute_reaches_the_model(self, fitted):
        model = self.fit()
        for name in [name for name in dir(model) if name.endswith("_") and not name.startswith("_")]:
            value = getattr(model, name)
            value = value.indices if issparse(value) else value
            if isinstance(value, np.ndarray) and value.flags.writeable:
                value[...] = 10**8
            elif isinstance(value, list):
                value.reverse()
            elif isinstance(value, ts.Model):
                value.n_jobs = "none"
        self.assert_same(model.transform(PROBES), fitted.transform(PROBES))
        assert model.explain(TEXTS[0]) == fitted.explain(TEXTS[0])

    def test_options_set_after_fit_wait_for_the_next(self, fitted):
        model = self.fit().set_params(analyzer="ru", max_features=3, vocabulary=["b", "a"])
        for twin in (model, pickle.loads(pickle.dumps(model))):
            self.assert_same(twin.transform(PROBES), fitted.transform(PROBES))

    def test_no_file_or_pickle_holds_a_pruned_word(self, tmp_path):
        analyzer = ts.Analyzer("es", words=(1, 2), reduce="stem")
        model = self.fit(analyzer, texts=[f"{TEXTS[0]} zorblaxes", *TEXTS[1:]], min_df=2)
        model.save(tmp_path / "model")
        for content in (
            (tmp_path / "model").read_bytes(),
            pickle.dumps(model),
            pickle.dumps(model.vocabulary_),
        ):
            assert b"tacos" in content
            assert b"zorblax" not in content

    def test_it_takes_scikit_learns_names_routing_and_error(self, fitted):
        self.assert_same(self.make().fit(X=TEXTS, y=LABELS).transform(X=PROBES), fitted.transform(PROBES))
        with config_context(enable_metadata_routing=True):
            last = LogisticRegression(C=100).set_fit_request(sample_weight=True)
            pipeline = make_pipeline(self.make(), last).fit(TEXTS, LABELS, sample_weight=np.ones(len(TEXTS)))
            assert pipeline.score(TEXTS, LABELS) > 0.7
        with pytest.raises(NotFittedError):
            self.make().transform(TEXTS)

    def test_a_notebook_shows_its_size_and_terms(self, fitted):
        assert "400 texts" in fitted._repr_html_()
        assert len(set(fitted.terms_) & set(re.findall(r"\w+", fitted._repr_html_()))) > 5
        assert "not fitted" in self.make()._repr_html_()

    @pytest.mark.parametrize("stage", ["count", "tokens"])
    def test_counts_and_tokens_bring_their_analyzer_and_another_is_refused(self, fitted, stage):
        if stage == "count" and not self.model.takes_counts:
            pytest.skip("It needs the order of the words.")
        counts = getattr(ts.Analyzer("es", strip_accents=True), stage)(TEXTS)
        assert self.fit(texts=counts).analyzer_ == counts.analyzer
        with pytest.raises(ValueError, match="were made by"):
            self.fit(ts.Analyzer("ru"), texts=counts)
        with pytest.raises(ValueError, match="were made by"):
            fitted.transform(counts)

    def test_a_language_code_stands_for_an_analyzer(self):
        assert self.fit("es").analyzer_.lang == "es"

    @pytest.mark.parametrize("container", [list, pd.Series, lambda texts: pa.array(texts, from_pandas=True)])
    def test_a_missing_value_is_an_empty_text(self, fitted, container):
        vectors = dense(fitted.transform(container([None, TEXTS[0], float("nan"), pd.NA, ""])))
        np.testing.assert_allclose(vectors[[0, 2, 3, 4]], [self.empty_row(fitted)] * 4, atol=1e-6)
        self.assert_same(vectors[1:2], fitted.transform(TEXTS[:1]))

    def test_no_texts_give_no_rows(self, fitted):
        assert fitted.transform([]).shape == (0, len(fitted.get_feature_names_out()))

    def test_bad_input_is_named(self, fitted):
        with pytest.raises(TypeError, match=r"\[text\]"):
            fitted.transform("one text")
        with pytest.raises(ValueError, match="title, body"):
            fitted.transform(pd.DataFrame({"title": ["a"], "body": ["b"]}))
        with pytest.raises(TypeError, match="Row 401 is not a text but int"):
            fitted.transform([*TEXTS, None, 7])
        with pytest.raises(ValueError, match="not fitted"):
            self.make().transform(TEXTS)

    def test_a_failed_fit_leaves_the_model_as_it_was(self, fitted):
        model = self.fit()
        with pytest.raises(ValueError, match="No terms are left"):
            model.fit([""] * len(TEXTS), LABELS)
        self.assert_same(model.transform(PROBES), fitted.transform(PROBES))

    def test_pruning_and_a_fixed_vocabulary_choose_the_terms(self):
        assert len(self.fit(max_features=30).terms_) == 30
        assert not any(term[1:].isdigit() for term in self.fit(min_df=10).terms_)
        fixed = [*reversed(self.fit(min_df=10).terms_), "unseen"]
        model = self.fit(vocabulary=fixed, min_df=300)
        assert model.terms_ == fixed
        assert np.isfinite(dense(model.transform(["unseen tacos"]))).all()

    @pytest.mark.parametrize("n_jobs", [1, 3])
    def test_threads_and_batches_do_not_change_the_result(self, fitted, n_jobs, small_batches):
        self.assert_same(self.make(n_jobs=n_jobs).fit_transform(TEXTS, LABELS), fitted.transform(TEXTS))

    def test_it_works_from_several_threads_at_once(self, fitted, small_batches):
        with ThreadPoolExecutor(4) as pool:
            for vectors in pool.map(fitted.transform, [TEXTS] * 8):
                self.assert_same(vectors, fitted.transform(TEXTS))

    @pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
    @pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
    def test_it_works_after_fork(self, fitted, small_batches):
        expected = fitted.transform(TEXTS)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            self.assert_same(pool.apply_async(self.make().fit_transform, (TEXTS, LABELS)).get(60), expected)

    def test_explain_gives_the_heaviest_named_weights(self, fitted):
        weights = dict(
            zip(fitted.get_feature_names_out(), dense(fitted.transform(TEXTS[:1]))[0], strict=True)
        )
        explanation = fitted.explain(TEXTS[0], n=2)
        assert 1 <= len(explanation) <= 2
        assert all(weight == pytest.approx(weights[name], abs=1e-6) for name, weight in explanation)
        sizes = [abs(weight) for _, weight in explanation]
        assert sizes == sorted(sizes, reverse=True)
        assert sizes[0] >= max(weights.values()) - 1e-6

    def test_similarity_is_the_cosine(self, fitted):
        vectors = dense(fitted.transform(TEXTS[:6])).astype(float)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        np.testing.assert_allclose(fitted.similarity(TEXTS[:6]), vectors @ vectors.T, atol=1e-5)
        np.testing.assert_allclose(
            fitted.similarity(TEXTS[:2], TEXTS[2:6]), vectors[:2] @ vectors[2:].T, atol=1e-5
        )

    def test_it_is_a_scikit_learn_transformer(self, fitted):
        assert not hasattr(clone(fitted), "terms_")
        pipeline = make_pipeline(self.make(), LogisticRegression(C=100)).set_output(transform="default")
        step = pipeline.steps[0][0]
        grid = {f"{step}__analyzer__words": [(1, 1), (1, 2)]}
        search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(TEXTS, LABELS)
        assert search.best_score_ > 0.7
        columns = ColumnTransformer([("a", self.make(), "text"), ("b", self.make(), ["text"])])
        both = columns.fit_transform(pd.DataFrame({"text": TEXTS}), LABELS)
        assert (
            both.shape[1] == len(columns.get_feature_names_out()) == 2 * len(fitted.get_feature_names_out())
        )

    def test_pickle_keeps_it(self, fitted):
        self.assert_same(pickle.loads(pickle.dumps(fitted)).transform(PROBES), fitted.transform(PROBES))

    def test_a_saved_model_is_the_same_model_and_gives_the_same_bytes(self, tmp_path):
        model = self.fit(ts.Analyzer("es", words=(1, 2), stop_words=True, reduce="stem"))
        model.save(tmp_path / "first")
        loaded = ts.load(tmp_path / "first")
        assert (type(loaded), loaded.terms_, loaded.analyzer_) == (self.model, model.terms_, model.analyzer_)
        assert loaded.get_params() == model.get_params()
        self.assert_same(loaded.transform(PROBES), model.transform(PROBES))
        loaded.save(tmp_path / "second")
        assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()

    def test_a_users_function_is_asked_for_on_loading(self, tmp_path):
        model = self.fit(ts.Analyzer(tokenizer=split_on_spaces))
        with pytest.warns(UserWarning, match="tokenizer=split_on_spaces"):
            model.save(tmp_path / "model")
        with pytest.raises(ValueError, match="tokenizer=split_on_spaces"):
            ts.load(tmp_path / "model")
        loaded = ts.load(tmp_path / "model", tokenizer=split_on_spaces)
        self.assert_same(loaded.transform(PROBES), model.transform(PROBES))

    def test_files_of_every_release_open(self, request):
        def make():
            return self.fit(ts.Analyzer("es", stop_words=True, reduce="stem"), max_features=40)

        check_saved_files(request, self.model.__name__, make, lambda model: dense(model.transform(PROBES)))


class SparseContract(ModelContract):
    """For the models that learn from totals alone."""

    @pytest.mark.parametrize("pruning", [{}, {"min_df": 5, "max_features": 50}])
    def test_partial_fit_equals_one_fit(self, pruning):
        model = self.make(ts.Analyzer(words=(1, 2)), **pruning)
        for batch in ([None], TEXTS[:2], [], TEXTS[2:150], TEXTS[150:]):
            model.partial_fit(batch)
        whole = self.make(ts.Analyzer(words=(1, 2)), **pruning).fit([None, *TEXTS])
        assert model.terms_ == whole.terms_
        self.assert_same(model.transform(PROBES), whole.transform(PROBES))

    @pytest.mark.parametrize("options", [{}, {"vocabulary": ["tacos", "moon", "n7", "de"]}])
    def test_a_loaded_model_learns_more_unless_it_was_pruned(self, tmp_path, options):
        self.make(**options).fit(TEXTS[:100]).save(tmp_path / "whole")
        model = ts.load(tmp_path / "whole").partial_fit(TEXTS[100:])
        self.assert_same(model.transform(TEXTS), self.fit(**options).transform(TEXTS))
        self.fit(min_df=2).save(tmp_path / "pruned")
        with pytest.raises(ValueError, match="it was pruned"):
            ts.load(tmp_path / "pruned").partial_fit(TEXTS)

    def test_the_file_does_not_depend_on_threads_or_batches(self, tmp_path, request):
        analyzer = ts.Analyzer("es", chars=(2, 3), reduce="stem")
        self.fit(analyzer, n_jobs=1).save(tmp_path / "one")
        request.getfixturevalue("small_batches")
        self.fit(analyzer, n_jobs=3).save(tmp_path / "three")
        assert (tmp_path / "one").read_bytes() == (tmp_path / "three").read_bytes()
