import importlib.util
import pickle
import tracemalloc
from collections import Counter
from itertools import cycle, islice
from math import log, sqrt
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from contract import LABELS, PROBES, TEXTS, ModelContract
from samples import TOPICS, topical_texts
from scipy.sparse import csr_matrix
from sklearn.cluster import AgglomerativeClustering

import termspace as ts

FORMULAS = ["centroid", "original", "bertopic"]


class TestClassTfIdf(ModelContract):
    model = ts.ClassTfIdf
    sparse = False


def assert_same_model(model, expected):
    assert (model.terms_, list(model.classes_)) == (expected.terms_, list(expected.classes_))
    np.testing.assert_array_equal(model.class_sizes_, expected.class_sizes_)
    np.testing.assert_array_equal(model.matrix_.toarray(), expected.matrix_.toarray())


def reference(formula, texts, labels, terms):
    """The classes' vectors and the texts', in plain Python."""
    counts, n, classes = [Counter(text.split()) for text in texts], len(texts), sorted(set(labels))
    lengths = [sqrt(sum((1 + log(f)) ** 2 for f in count.values())) for count in counts]
    total = {term: sum(count[term] for count in counts) for term in terms}

    def mean(term, rows):
        return sum((1 + log(counts[i][term])) / lengths[i] for i in rows if counts[i][term]) / len(rows)

    def idf(term):
        if formula == "centroid":
            return log((1 + n) / sum(term in count for count in counts))
        return log(
            n / total[term]
            if formula == "original"
            else 1 + sum(total.values()) // len(classes) / total[term]
        )

    def weight(term, label):
        inside = {i for i in range(n) if labels[i] == label}
        if formula == "centroid":
            return log(1 + mean(term, inside) / (mean(term, set(range(n)) - inside) + 0.001))
        return (
            sum(counts[i][term] for i in inside)
            / sum(counts[i][t] for i in inside for t in terms)
            * idf(term)
        )

    def tf(f):
        return 1 + log(f) if f and formula == "centroid" else f

    return (
        np.array([[weight(term, label) for term in terms] for label in classes]),
        np.array([[tf(count[term]) * idf(term) for term in terms] for count in counts]),
    )


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-30)


@pytest.mark.parametrize("dense_cells", [0, 10**6])
@pytest.mark.parametrize("formula", FORMULAS)
def test_vectors_and_cosines_follow_their_formula(formula, dense_cells, monkeypatch):
    monkeypatch.setattr("termspace.models.classes.class_tfidf._MOST_DENSE_CELLS", dense_cells)
    texts = ["a a a b c rare rare", "a b b", "a c " + "d " * 300, "a", "a d", "", "a e", "c e e"]
    labels = [7, 7, 2, 2, 2, 7, 30, 30]
    model = ts.ClassTfIdf(formula=formula, min_df=2).fit(texts, labels)
    classes, vectors = reference(formula, texts, labels, "abcde")
    assert (model.terms_, model.classes_.tolist(), model.class_sizes_.tolist()) == (
        [*"abcde"],
        [2, 7, 30],
        [3, 3, 2],
    )
    np.testing.assert_allclose(model.matrix_.toarray(), classes, rtol=1e-5)
    np.testing.assert_allclose(model.transform(texts), unit(vectors) @ unit(classes).T, atol=1e-6)
    np.testing.assert_allclose(model.similarity(), unit(classes) @ unit(classes).T, atol=1e-6)


def test_the_bertopic_formula_agrees_with_bertopics_class():
    package = importlib.util.find_spec("bertopic")
    if package is None:
        pytest.skip("needs: pip install --no-deps bertopic")
    # The package itself imports torch, and this module does not.
    spec = importlib.util.spec_from_file_location(
        "ctfidf", Path(package.origin).parent / "vectorizers/_ctfidf.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    model = ts.ClassTfIdf(formula="bertopic").fit(TEXTS, LABELS)
    joined = [" ".join(np.array(TEXTS)[np.array(LABELS) == label]) for label in model.classes_]
    expected = module.ClassTfidfTransformer().fit_transform(csr_matrix(ts.Analyzer().count(joined).matrix))
    np.testing.assert_allclose(model.matrix_.toarray(), expected.toarray(), rtol=1e-6)


def test_min_df_counts_texts_and_no_pair_spans_two_of_them():
    model = ts.ClassTfIdf(ts.Analyzer(words=(1, 2)), min_df=2).fit(
        ["red fox", "red fox"] * 2 + ["owl owl"], ["a", "a", "a", "a", "b"]
    )
    assert model.terms_ == ["fox", "red", "red fox"]


def test_top_terms_are_the_topics_words_without_a_stop_list_and_in_spite_of_one_long_text():
    attachment = "ax max g9v " * 5000
    top = ts.ClassTfIdf().fit([*TEXTS, attachment], [*LABELS, "space"]).top_terms(12)
    assert {label: {term for term, _ in terms} for label, terms in top.items()} == {
        label: set(words.split()) for label, words in TOPICS.items()
    }
    assert all(terms == sorted(terms, key=lambda pair: -pair[1]) for terms in top.values())


def test_predict_gives_the_nearest_class_and_the_largest_for_an_unknown_text():
    model = ts.ClassTfIdf().fit([*TEXTS, "moon"], [*LABELS, "space"])
    texts, labels = topical_texts(40, seed=3)
    assert model.predict([*texts, None, "zzz"]).tolist() == [*labels, "space", "space"]
    assert model.score(texts, ["space"] * 40) == 0.25
    assert len(model.predict([])) == 0


@pytest.mark.parametrize("options", [{}, {"min_df": 5, "max_features": 50}, {"formula": "bertopic"}])
def test_partial_fit_in_any_order_equals_one_fit(options):
    rows = sorted(zip(LABELS, TEXTS, strict=True), reverse=True)
    model = ts.ClassTfIdf(ts.Analyzer(words=(1, 2)), **options).partial_fit([None], ["space"])
    for part in (rows[:2], [], rows[150:], rows[2:150]):
        model.partial_fit([text for _, text in part], [label for label, _ in part])
    assert_same_model(model, ts.ClassTfIdf(model.analyzer, **options).fit([*TEXTS, ""], [*LABELS, "space"]))


def test_the_totals_of_parts_add_up_as_a_tree_in_another_process():
    model = ts.ClassTfIdf(min_df=2)
    a, b, c, d = (pickle.loads(pickle.dumps(model.summarize(TEXTS[i::4], LABELS[i::4]))) for i in range(4))
    model.fit_sums((d + a) + (model.summarize([], []) + c + b))
    assert_same_model(model, ts.ClassTfIdf(min_df=2).fit(TEXTS, LABELS))


def test_the_file_does_not_depend_on_threads_or_batches(tmp_path, request, monkeypatch):
    analyzer = ts.Analyzer("es", chars=(2, 3), reduce="stem")
    ts.ClassTfIdf(analyzer, n_jobs=1).fit(TEXTS, LABELS).save(tmp_path / "one")
    request.getfixturevalue("small_batches")
    monkeypatch.setattr("termspace.engine.sparse.groups._LEAST_ENTRIES", 100)
    ts.ClassTfIdf(analyzer, n_jobs=3).fit(TEXTS[::-1], LABELS[::-1]).save(tmp_path / "three")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "three").read_bytes()


@pytest.mark.parametrize("options", [{}, {"vocabulary": ["tacos", "moon", "n7", "de"]}])
def test_a_loaded_model_learns_more_unless_it_was_pruned(tmp_path, options):
    ts.ClassTfIdf(**options).fit(TEXTS[:3], LABELS[:3]).save(tmp_path / "whole")
    model = ts.load(tmp_path / "whole").partial_fit(TEXTS[3:], LABELS[3:])
    assert_same_model(model, ts.ClassTfIdf(**options).fit(TEXTS, LABELS))
    ts.ClassTfIdf(min_df=2).fit(TEXTS, LABELS).save(tmp_path / "pruned")
    with pytest.raises(ValueError, match="it was pruned"):
        ts.load(tmp_path / "pruned").partial_fit(TEXTS, LABELS)


def test_sums_of_two_formulas_are_never_mixed():
    model = ts.ClassTfIdf().fit(TEXTS, LABELS).set_params(formula="original")
    with pytest.raises(ValueError, match="formula was changed"):
        model.partial_fit(TEXTS, LABELS)


def test_memory_does_not_grow_with_the_stream(monkeypatch):
    monkeypatch.setattr("termspace.text.inputs.BATCH_BYTES", 1 << 15)
    monkeypatch.setattr("termspace.engine.sparse.groups._LEAST_ENTRIES", 1 << 12)

    def peak(n_texts):
        tracemalloc.start()
        ts.ClassTfIdf(n_jobs=1).fit(islice(cycle(TEXTS), n_texts), islice(cycle(LABELS), n_texts))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(80_000) < 1.2 * peak(8_000)


def test_a_corpus_brings_its_labels(tmp_path):
    pq.write_table(pa.table({"text": TEXTS, "topic": LABELS}), tmp_path / "texts.parquet")
    model = ts.ClassTfIdf().fit(ts.read(tmp_path / "texts.parquet", text="text", label="topic"))
    assert_same_model(model, ts.ClassTfIdf().fit(TEXTS, LABELS))


@pytest.mark.parametrize("n_labels", [0, 399, 401])
def test_unequal_lengths_are_both_named(n_labels, small_batches):
    with pytest.raises(ValueError, match=f"400 texts but {n_labels} labels"):
        ts.ClassTfIdf().fit(iter(TEXTS), islice(cycle(LABELS), n_labels))


SPLIT = [f"{label} {row // 4 % 5 % 3}" for row, label in enumerate(LABELS)]


@pytest.mark.parametrize("formula", FORMULAS)
def test_merging_equals_fitting_on_the_new_labels(formula):
    model = ts.ClassTfIdf(formula=formula, min_df=2).fit(TEXTS, SPLIT)
    mapping = model.merge(n_classes=4)
    assert mapping == {label: label[:-1] + "0" for label in SPLIT}
    labels = [mapping[label] for label in SPLIT]
    assert_same_model(model, ts.ClassTfIdf(formula=formula, min_df=2).fit(TEXTS, labels))
    model.partial_fit(PROBES[:8], labels[:8])
    assert_same_model(
        model, ts.ClassTfIdf(formula=formula, min_df=2).fit(TEXTS + PROBES[:8], labels + labels[:8])
    )


@pytest.mark.parametrize("threshold", [0.0, 0.02, 0.3, 1.0])
def test_a_threshold_merges_as_average_linkage_does(threshold):
    model = ts.ClassTfIdf().fit(TEXTS, SPLIT)
    peer = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - threshold
    )
    groups = peer.fit_predict(1 - model.similarity())
    labels = np.array(list(model.merge(threshold=threshold).values()))
    np.testing.assert_array_equal(labels[:, None] == labels, groups[:, None] == groups)


def test_merge_checks_its_arguments_and_leaves_few_classes_alone():
    model = ts.ClassTfIdf().fit(["red fox"], [1])
    assert model.merge(n_classes=3) == model.merge(threshold=0.5) == {1: 1}
    for options in ({}, {"n_classes": 2, "threshold": 0.5}, {"n_classes": 0}, {"threshold": 80}):
        with pytest.raises(ValueError, match=r"n_classes|threshold"):
            model.merge(**options)
