import pytest
from contract import LABELS, TEXTS, dense

import termspace as ts
from termspace.models.base import streaming

ANALYZER = ts.Analyzer("es", words=(1, 2), chars=(3, 3), reduce="stem")
MODELS = [ts.BagOfWords, ts.TfIdf, ts.BM25, ts.ClassTfIdf]


@pytest.fixture
def tight(monkeypatch, small_batches):
    """Shrinks the tables and the pages, so that 400 texts make many runs on disk, at several levels."""
    monkeypatch.setattr(streaming, "_TABLE_BYTES", 30_000)
    monkeypatch.setattr(streaming, "_PEAK_RATIO", 8000)
    monkeypatch.setattr("termspace.counts.spilling._FAN_IN", 3)
    monkeypatch.setattr("termspace.counts.spilling._PAGE_TERMS", 50)
    stretches, original = [], streaming.StreamingModel._chunks
    monkeypatch.setattr(
        streaming.StreamingModel,
        "_chunks",
        lambda *args: (stretches.append(1) or s for s in original(*args)),
    )
    return stretches


def saved(model, path):
    model.save(path)
    return path.read_bytes()


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(
    "options",
    [
        {"memory": None},
        {"memory": "200MB", "min_df": 9, "max_df": 0.2},
        {"memory": "0.2 GiB", "max_features": 90},
        {"memory": 2 * 10**8, "vocabulary": ["unseen", "q:aco", "moon"]},
    ],
    ids=str,
)
def test_a_stream_cut_into_stretches_gives_the_very_same_model(kind, options, tmp_path, request):
    whole = kind(ANALYZER, **options | {"memory": None})
    vectors = whole.fit_transform(TEXTS, LABELS)
    stretches = request.getfixturevalue("tight")
    model = kind(ANALYZER, n_jobs=1, **options).fit(iter(TEXTS), iter(LABELS))
    assert len(stretches) > 4
    assert saved(model, tmp_path / "streamed") == saved(whole, tmp_path / "whole")
    assert (dense(kind(ANALYZER, **options).fit_transform(iter(TEXTS), LABELS)) == dense(vectors)).all()


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({"memory": "200MB"}, TEXTS, "do not fit in memory"),
        ({"memory": "200MB", "min_df": 399}, TEXTS, "min_df=399 removed all"),
        ({"memory": "200MB"}, ["?"], "punctuation"),
        ({"memory": "200MB"}, [], "no texts"),
        ({"memory": "5MB"}, TEXTS, "at least 200 MB"),
        ({"memory": "lots"}, TEXTS, 'such as "2GB"'),
    ],
)
def test_a_budget_that_cannot_be_kept_is_an_error(tight, options, texts, message):
    with pytest.raises(ValueError, match=message):
        ts.TfIdf(ANALYZER, **options).fit(texts)


def test_labels_that_run_out_in_a_later_stretch_are_an_error(tight):
    with pytest.raises(ValueError, match="400 texts but 399 labels"):
        ts.ClassTfIdf(ANALYZER).fit(TEXTS, LABELS[1:])


def test_what_a_budget_dropped_cannot_be_learned_from_later():
    model = ts.TfIdf(min_df=2, memory="1GB").fit(TEXTS)
    with pytest.raises(ValueError, match="cannot keep to memory"):
        model.partial_fit(TEXTS)
    with pytest.raises(ValueError, match="it was pruned"):
        model.set_params(memory=None).partial_fit(TEXTS)


def test_an_option_set_after_fitting_does_not_make_a_pruned_model_whole(tmp_path):
    ts.TfIdf(min_df=2).fit(TEXTS).set_params(vocabulary=["n7"]).save(tmp_path / "model")
    with pytest.raises(ValueError, match="it was pruned"):
        ts.load(tmp_path / "model").partial_fit(TEXTS)
