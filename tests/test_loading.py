import numpy as np
import pytest

import termspace as ts
from termspace.engine.strings import Strings
from termspace.models.base.saving import revive
from termspace.storage import container

TEXTS = ["the dogs were running", "a dog runs"]


@pytest.fixture
def path(tmp_path):
    ts.TfIdf(ts.Analyzer("en", stop_words=True, reduce="stem")).fit(TEXTS).save(tmp_path / "model")
    return tmp_path / "model"


def test_a_newer_stop_list_and_stemmer_leave_known_words_alone(path, monkeypatch):
    expected = ts.load(path).transform(TEXTS).toarray()
    monkeypatch.setattr("termspace.text.options.stop_list", lambda lang: frozenset(["dogs"]))
    monkeypatch.setattr("termspace.text.analyzer.reducer_versions", lambda *_: {"PyStemmer": "99"})
    monkeypatch.setattr(
        "termspace.text.recipes.reducer", lambda *_: lambda words, _: Strings.of("x" * len(words))
    )
    with pytest.warns(UserWarning, match="and 99 is installed"):
        model = ts.load(path)
    assert model.transform(TEXTS).toarray().tolist() == expected.tolist()
    assert model.partial_fit(TEXTS).terms_ == ["dog", "run"]


def test_a_loaded_model_does_not_depend_on_its_file(path):
    model = ts.load(path)
    expected = model.idf_.copy()
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    assert model.idf_.tolist() == expected.tolist()


def test_an_unfitted_model_is_not_saved(tmp_path):
    with pytest.raises(ValueError, match="not fitted"):
        ts.TfIdf().save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("$type", "os.system"),
        ("params/future", 1),
        ("state/weighting/idf", np.ones(1)),
        ("state/weighting/tf", "future"),
        ("state/weighting/k1", "much"),
        ("state/vocabulary/analyzer", None),
        ("state/vocabulary/totals/n_texts", None),
        ("state/vocabulary/totals/n_texts", 1),
        ("state/vocabulary/totals/df", np.ones(2, np.float16)),
        ("state/vocabulary/totals/df", np.ones(9, np.int64)),
        ("state/vocabulary/totals/terms/offsets", np.array([0, 99, 6])),
        ("state/vocabulary/totals/terms/data", np.full(6, 0xF7, np.uint8)),
    ],
)
def test_a_well_formed_file_with_wrong_contents_is_refused(path, place, value):
    node = tree = container.read(path)
    *parents, key = place.split("/")
    for parent in parents:
        node = node[parent]
    node[key] = value
    container.write(path, tree)
    with pytest.raises(container.ModelFileError, match="not a model that this version"):
        ts.load(path)


@pytest.mark.parametrize("last", [0, -1])
def test_a_matrix_whose_rows_reach_past_its_values_is_refused(last):
    parts = [np.ones(2), np.int32([0, 1]), np.int32([0, 1000, last])]
    with pytest.raises(ValueError, match="out of place"):
        revive({"$type": "csr", "parts": parts, "shape": [2, 2]}, {})


def test_an_argument_that_is_no_function_is_not_blamed_on_the_file(path):
    with pytest.raises(TypeError, match="reduce must be the function"):
        ts.load(path, reduce="stem")


def test_a_model_of_classes_without_an_analyzer_is_refused(path):
    ts.ClassTfIdf().fit(TEXTS, ["a", "b"]).save(path)
    tree = container.read(path)
    tree["state"]["known"]["analyzer"] = {}
    container.write(path, tree)
    with pytest.raises(container.ModelFileError, match="no analyzer"):
        ts.load(path)
