import gzip

import numpy as np
import pytest
from contract import PROBES
from EvoMSA.text_repr import BoW

import termspace as ts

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
