import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import AWKWARD, topical_texts

import termspace as ts

microtc = pytest.importorskip("microtc")
b4msa_params = pytest.importorskip("EvoMSA.utils").b4msa_params

PIECES = [*" \n\t\xa0\u3000\x0b~@/.'’…・-aAñÑİΣé我が한\u0301\u05b0\u0e49😀", "http://", "HTTPS://x", "@ana"]


def test_good_day_has_27_tokens():
    assert len(ts.Analyzer.evomsa("es")("Buen día")) == 27


@pytest.mark.parametrize("lang", ["es", "zh"])
@given(text=st.lists(st.sampled_from(PIECES) | st.characters(), max_size=20).map("".join))
def test_the_tokens_are_microtcs_in_its_order(lang, text):
    assert ts.Analyzer.evomsa(lang)(text) == microtc.TextModel(**b4msa_params(lang)).tokenize(text)


def test_with_plain_idf_the_vectors_agree_too():
    texts = topical_texts(60)[0] + AWKWARD
    peer = microtc.TextModel(**b4msa_params("es")).fit(texts)
    ours = ts.TfIdf(ts.Analyzer.evomsa("es"), idf="plain").fit(texts)
    assert ours.terms_ == sorted(peer.token2id)
    expected = peer.transform(texts).toarray()[:, [peer.token2id[term] for term in ours.terms_]]
    np.testing.assert_allclose(ours.transform(texts).toarray(), expected, atol=1e-6)
