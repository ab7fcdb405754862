"""Files and a pickle that release 0.1.0 wrote, of texts whose terms have changed since."""

import json
import pickle
from pathlib import Path

import pytest

import termspace as ts

SAVED = Path(__file__).parents[1] / "saved" / "terms-0.1.0"
EXPECTED = json.loads((SAVED / "expected.json").read_text("utf-8"))


@pytest.mark.filterwarnings("ignore:This model was saved with")
@pytest.mark.parametrize("name", EXPECTED["counts"])
def test_an_old_file_counts_as_it_did_and_still_does_when_saved_again(name, tmp_path):
    model = ts.load(SAVED / f"{name}.termspace")
    model.save(tmp_path / "again")
    for loaded in (model, ts.load(tmp_path / "again")):
        assert loaded.transform(EXPECTED["texts"]).toarray().tolist() == EXPECTED["counts"][name]


def test_an_old_pickle_keeps_its_rules_and_a_new_one_keeps_the_new():
    old = pickle.loads((SAVED / "analyzer.pickle").read_bytes())
    assert (old.compounds, old.unify) == ("split", False)
    assert list(map(old, EXPECTED["texts"])) == EXPECTED["pickled"]
    assert pickle.loads(pickle.dumps(ts.Analyzer(extra_stop_words=["a"])))("a C++") == ["c++"]
