"""A user's own class, written with the public names alone, works wherever ours do."""

import copy
import pickle
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from contract import LABELS, PROBES, TEXTS, dense

import termspace as ts
from termspace.models.base import saving


@dataclass(frozen=True, eq=False)
class Rarity(ts.State):
    weights: np.ndarray


class FirstWords(ts.Model):
    """Needs word order: only the first words of a text count."""

    state_class = Rarity

    def __init__(self, analyzer=None, *, span=(0, 6), n_jobs=None):
        super().__init__(analyzer, n_jobs=n_jobs)
        self.span = span

    def learn(self, texts, labels):
        vocabulary = self.learn_vocabulary(texts)
        return Rarity(vocabulary, np.linspace(1, 2, len(vocabulary)))

    def vectorize(self, state, texts):
        openings = [" ".join(words[slice(*self.span)]) for words in state.vocabulary.analyzer.tokens(texts)]
        return state.vocabulary.matrix(openings).toarray() * state.weights


class Backwards(ts.TfIdf):
    """Changes only what users call, as people who know scikit-learn do."""

    def __init__(self, analyzer=None, *, power=2):
        super().__init__(analyzer, tf="log")
        self.power = power

    def transform(self, texts):
        return super().transform([" ".join((text or "").split()[-5:]) for text in texts]).power(self.power)


@pytest.fixture(params=[FirstWords, Backwards])
def kind(request):
    return request.param


@pytest.fixture
def registered(kind, monkeypatch):
    monkeypatch.setattr(saving, "_registered", {})
    return ts.register(kind)


def test_fit_transform_is_fit_then_transform(kind):
    expected = dense(kind().fit(TEXTS).transform(TEXTS))
    assert np.array_equal(dense(kind().fit_transform(iter(TEXTS))), expected)


@pytest.mark.parametrize("fitted", [False, True])
def test_an_index_ranks_by_its_vectors(kind, fitted):
    model = kind().fit(TEXTS[1:])
    index = ts.Index(model if fitted else kind()).add(TEXTS[:100]).add(iter(TEXTS[100:])).remove([0])
    cosines = model.similarity(PROBES[:1], TEXTS[1:])[0]
    assert [hit.score for hit in index.search(PROBES[0], 5)] == pytest.approx(
        np.sort(cosines)[:-6:-1], abs=1e-5
    )


def test_a_classifier_stacks_it(kind):
    classifier = ts.Classifier(models=[kind()]).fit(TEXTS, LABELS)
    assert classifier.score(TEXTS, LABELS) > 0.9
    explanation = dict(classifier.explain(TEXTS[0], None))
    assert any(name.startswith(f"{kind.__name__}: ") for name in explanation)
    assert sum(explanation.values()) == pytest.approx(classifier.decision_function(TEXTS[:1]).max(), abs=1e-4)


def test_dask_fits_and_transforms_with_it(kind):
    dask, bag = pytest.importorskip("dask"), pytest.importorskip("dask.bag")
    texts = bag.from_sequence(TEXTS, npartitions=3)
    with dask.config.set(scheduler="threads"):
        model = ts.dask.fit(kind(), texts) if issubclass(kind, ts.StreamingModel) else kind().fit(TEXTS)
        vectors = ts.dask.transform(model, texts).compute()
    assert np.array_equal(dense(vectors), dense(kind().fit_transform(TEXTS)))


def test_pickle_keeps_its_class_options_and_attributes(kind):
    model = kind(ts.Analyzer(tokenizer=str.split)).fit(TEXTS)
    model.n_jobs, model.note = 3, {1: {2}}
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert (type(twin), twin.get_params(), twin.n_jobs, twin.note) == (
            kind,
            model.get_params(),
            3,
            {1: {2}},
        )
        assert np.array_equal(dense(twin.transform(PROBES)), dense(model.transform(PROBES)))


def test_save_refuses_a_class_that_load_would_not_know(kind, tmp_path):
    for holder in (kind().fit(TEXTS), ts.Index(kind()).add(TEXTS)):
        with pytest.raises(TypeError, match="register above the class"):
            holder.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_registered_class_is_saved_and_opens_as_itself(registered, tmp_path):
    model = registered().fit(TEXTS)
    model.save(tmp_path / "model")
    loaded = ts.load(tmp_path / "model", registered)
    assert np.array_equal(dense(loaded.transform(PROBES)), dense(model.transform(PROBES)))
    saving._registered.clear()
    with pytest.raises(ts.ModelFileError, match="import the module that registers it"):
        ts.load(tmp_path / "model")


def test_save_refuses_a_registered_class_whose_state_does_not_come_back(registered, tmp_path, monkeypatch):
    model = registered().fit(TEXTS)
    monkeypatch.setattr(registered, "state_class", ts.State)
    with pytest.raises(TypeError, match="unexpected keyword"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("keep_texts", [False, True])
def test_a_saved_index_goes_on_learning_only_if_it_has_its_texts(registered, keep_texts, tmp_path):
    index = ts.Index(registered(), keep_texts=keep_texts).add(TEXTS)
    index.save(tmp_path / "index")
    loaded = ts.load(tmp_path / "index")
    assert loaded.search(PROBES) == index.search(PROBES)
    assert (TEXTS[0].encode() in (tmp_path / "index").read_bytes()) is keep_texts
    assert bool(loaded.add(["zebra"]).search("zebra")) is keep_texts


def test_a_class_cannot_take_the_name_of_one_of_ours():
    with pytest.raises(ValueError, match="its own TfIdf"):
        ts.register(type("TfIdf", (ts.TfIdf,), {}))


@pytest.mark.parametrize("make", [ts.LDA, ts.Classifier, lambda: ts.Index(ts.LSA(), keep_texts=True)])
def test_a_pickle_names_nothing_of_ours_that_could_move(make):
    made = make()
    content = pickle.dumps(made.add(TEXTS) if isinstance(made, ts.Index) else made.fit(TEXTS, LABELS))
    assert b"termspace." not in content
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).is_fitted)"
    assert subprocess.check_output([sys.executable, "-c", code], input=content).strip() == b"True"


def test_one_changed_option_keeps_the_other_defaults_of_a_model():
    changed = ts.LDA.default_analyzer("es", stop_words=["hola"])
    assert changed == ts.LDA("es").set_params(analyzer__stop_words=["hola"]).analyzer
    assert changed("hola 42 mundo") == ["mundo"]


def test_a_notebook_shows_terms_as_text():
    shown = ts.Classifier(ts.Analyzer(tokenizer=str.split)).fit(["<b>x", "y"], ["<i>", "b"])._repr_html_()
    assert ("&lt;b&gt;x" in shown, "<b>" in shown, "<i>" in shown) == (True, False, False)
