import gzip
import json

import numpy as np
import pytest
from contract import PROBES
from contract import TEXTS as TRAINING
from sklearn.svm import LinearSVC

import termspace as ts

text_repr = pytest.importorskip("EvoMSA.text_repr")
BoW, DenseBoW = text_repr.BoW, text_repr.DenseBoW

TEXTS = [*PROBES[:-3], " @ana  tacos ,  salsa\n\nqueso\u3000café ~ "]


@pytest.mark.parametrize("lang", ["es", "zh"])
def test_a_vocabulary_gives_the_columns_and_vectors_of_evomsa(evomsa_vocabulary, lang):
    ours, peer = ts.TfIdf.from_evomsa(evomsa_vocabulary(lang), lang), BoW(lang=lang)
    assert ours.terms_ == peer.names
    np.testing.assert_allclose(ours.idf_ / np.log(2), peer.weights)
    np.testing.assert_allclose(ours.transform(TEXTS).toarray(), peer.transform(TEXTS).toarray(), atol=1e-6)


def test_an_imported_vocabulary_is_frozen(evomsa_vocabulary, check_frozen):
    check_frozen(ts.TfIdf.from_evomsa(evomsa_vocabulary("es"), "es"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "Line 1 of .*broken is not JSON"),
        (b'{"update_calls": 3,\n"dict": {"a": 1,}}', "Line 2 of .*broken is not JSON"),
        (b"[" * 100_000, "is not JSON"),
        (b'{"coef": [1], "intercept": 0}', "is not an EvoMSA vocabulary"),
        (b'{"update_calls": 3, "dict": {}}', "is not an EvoMSA vocabulary"),
        (b'{"update_calls": 3, "dict": {"a": 4}}', "'a' is in 4 of 3 texts"),
        (b'{"update_calls": 3, "dict": {"a": "1"}}', "'a' is in '1' of 3 texts"),
        (b'{"update_calls": 3, "dict": {"\xff": 1}}', "not valid utf-8"),
        (gzip.compress(b'{"update_calls": 3, "dict": {"a": 1}}')[:-9], "truncated gzip"),
    ],
    ids=range(9),
)
def test_a_broken_vocabulary_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "broken").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        ts.TfIdf.from_evomsa(tmp_path / "broken", "es")


@pytest.fixture
def evomsa_files(evomsa_vocabulary, tmp_path):
    """A vocabulary, and a file of weights trained on it as EvoMSA trains them."""
    vocabulary, weights = evomsa_vocabulary("es"), tmp_path / "weights.json.gz"
    x = BoW(lang="es").transform(TRAINING)
    with gzip.open(weights, "wt") as file:
        for keyword in ("tacos", "🚀", "caja"):
            svm = LinearSVC().fit(x, [keyword in text for text in TRAINING])
            model = {"coef": svm.coef_[0].tolist(), "intercept": svm.intercept_[0], "labels": [-1, keyword]}
            print(json.dumps(model | {"N": len(TRAINING)}), file=file)
    return vocabulary, weights


@pytest.mark.parametrize(("distance", "norm"), [(False, "l2"), (True, "l2"), (True, None)])
def test_weights_give_the_vectors_of_evomsa(evomsa_files, distance, norm):
    ours = ts.DenseBagOfWords.from_evomsa(*evomsa_files, "es", distance=distance, norm=norm)
    peer = DenseBoW(
        lang="es",
        emoji=False,
        keyword=False,
        dataset=False,
        distance_hyperplane=distance,
        unit_vector=bool(norm),
    ).fromjson(str(evomsa_files[1]))
    assert ours.get_feature_names_out().tolist() == peer.names
    np.testing.assert_allclose(ours.weights_, peer.weights, atol=1e-6)
    np.testing.assert_allclose(ours.intercept_, peer.bias, atol=1e-6)
    np.testing.assert_allclose(ours.transform(TEXTS), peer.transform(TEXTS), atol=1e-5)


def test_several_weights_files_make_one_frozen_model(evomsa_files, check_frozen):
    vocabulary, weights = evomsa_files
    model = ts.DenseBagOfWords.from_evomsa(vocabulary, [weights, weights], "es").select(["caja (2)", "🚀"])
    assert model.explain("rocket moon orbit 🚀 launch crew")[0][0] == "🚀"
    check_frozen(model)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"coef": [1, 2', "is not JSON"),
        ("[1, 2]", "is not an EvoMSA model"),
        ('{"coef": [1, 2], "labels": []}', "is not an EvoMSA model"),
        ('{"coef": [1], "labels": [0, "b"]}', "has 1 weights, but the vocabulary has 2 tokens"),
        ('{"coef": [1, NaN], "labels": [0, "b"]}', "has a weight that is not a finite"),
        ('{"coef": [1, "2"], "labels": [0, "b"]}', "has a weight that is not a finite"),
        ('{"coef": [1, 1%s], "labels": [0, "b"]}' % ("0" * 400), "has a weight that is not a finite"),
        ('{"coef": [1, 2], "intercept": null, "labels": [0, "b"]}', "has a weight that is not a finite"),
    ],
    ids=range(8),
)
def test_a_broken_line_of_weights_is_named(tmp_path, line, message):
    (tmp_path / "tokens").write_text('{"update_calls": 3, "dict": {"a": 1, "b": 2}}')
    (tmp_path / "weights").write_text('{"coef": [1, 2], "intercept": [0], "labels": [0, "a"]}\n\n' + line)
    with pytest.raises(ValueError, match=f"Line 3 of .*weights {message}"):
        ts.DenseBagOfWords.from_evomsa(tmp_path / "tokens", tmp_path / "weights", "es")
