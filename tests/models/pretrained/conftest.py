import gzip
import pickle

import numpy as np
import pytest
from contract import PROBES, TEXTS, dense
from sklearn.base import clone

import termspace as ts


@pytest.fixture
def check_frozen(tmp_path):
    """Asserts that a model survives saving, cloning and pickling, and that fitting leaves each copy alone."""

    def check(model):
        expected = dense(model.transform(PROBES + TEXTS[:20]))
        assert expected.any()
        model.save(tmp_path / "frozen")
        for copy in (ts.load(tmp_path / "frozen"), clone(model), pickle.loads(pickle.dumps(model))):
            copy.fit(["other words"])
            assert list(copy.get_feature_names_out()) == list(model.get_feature_names_out())
            np.testing.assert_array_equal(dense(copy.fit_transform(PROBES + TEXTS[:20])), expected)

    return check


@pytest.fixture
def evomsa_vocabulary(tmp_path, monkeypatch):
    """Writes a vocabulary with EvoMSA's own classes, and has it read it in place of its download."""
    from b4msa import TextModel
    from EvoMSA.utils import b4msa_params
    from microtc.utils import Counter

    def write(lang):
        tokenizer, counter = TextModel(**b4msa_params(lang)), Counter()
        for text in TEXTS + PROBES[-7:-3]:
            counter.update(set(tokenizer.tokenize(text)))
        path = tmp_path / "vocabulary.json.gz"
        path.write_bytes(gzip.compress(counter.tojson().encode()))
        monkeypatch.setattr(
            "EvoMSA.text_repr.load_bow", lambda **_: Counter.fromjson(gzip.decompress(path.read_bytes()))
        )
        return path

    return write
