import os
import signal
from functools import partial
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest
from contract import LABELS, TEXTS, dense

import termspace as ts

dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
bag, frames = pytest.importorskip("dask.bag"), pytest.importorskip("dask.dataframe")

ANALYZER = ts.Analyzer("es", words=(1, 2), reduce="stem")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


def columns():
    table = frames.from_pandas(pd.DataFrame({"text": TEXTS, "label": LABELS}), npartitions=7)
    return table["text"], table["label"]


def bags():
    return bag.from_sequence(TEXTS, npartitions=7), bag.from_sequence(LABELS, npartitions=7)


def assert_same_file(model, expected, folder):
    model.save(folder / "cluster")
    expected.save(folder / "alone")
    assert (folder / "cluster").read_bytes() == (folder / "alone").read_bytes()


@pytest.mark.parametrize("collection", [columns, bags])
@pytest.mark.parametrize("kind", [ts.BagOfWords, ts.TfIdf, ts.BM25, ts.ClassTfIdf])
def test_the_result_is_one_machines(client, kind, collection, tmp_path):
    texts, labels = collection()
    model, alone = kind(ANALYZER, min_df=2), kind(ANALYZER, min_df=2).fit(TEXTS, LABELS)
    assert ts.dask.fit(model, texts, labels) is model
    assert_same_file(model, alone, tmp_path)
    lazy, expected = ts.dask.transform(model, texts), alone.transform(TEXTS)
    model.fit(TEXTS[:50], LABELS[:50])
    assert (lazy.numblocks, lazy.dtype, lazy.shape[1]) == (
        (texts.npartitions, 1),
        expected.dtype,
        expected.shape[1],
    )
    vectors = lazy.compute()
    assert type(vectors) is type(expected)
    np.testing.assert_array_equal(dense(vectors), dense(expected))


def test_empty_partitions_and_missing_texts_are_fine(client):
    texts = bag.from_sequence([None, "skip", "skip", "red fox"], npartitions=4).filter(
        lambda text: text != "skip"
    )
    model = ts.dask.fit(ts.BagOfWords(), texts)
    assert ts.dask.transform(model, texts).compute().toarray().tolist() == [[0, 0], [1, 1]]


def test_a_corpus_is_sent_to_the_workers(client, tmp_path, monkeypatch, small_batches):
    monkeypatch.setattr(ts.dask, "_PART_BYTES", 4000)
    pd.DataFrame({"text": TEXTS, "label": LABELS}).to_csv(tmp_path / "texts.csv", index=False)
    corpus = ts.read(tmp_path / "texts.csv", "text", "label")
    model, alone = ts.dask.fit(ts.ClassTfIdf(), corpus), ts.ClassTfIdf().fit(corpus)
    assert_same_file(model, alone, tmp_path)
    blocks = list(ts.dask.stream(model, corpus))
    assert len(blocks) > 3
    np.testing.assert_array_equal(np.vstack(blocks), alone.transform(corpus))
    with pytest.raises(ValueError, match="400 texts but 401 labels"):
        ts.dask.fit(ts.ClassTfIdf(), corpus, [*LABELS, "more"])


def test_the_model_does_not_travel_with_each_partition(client, tmp_path):
    class Split:
        def __call__(self, text):
            (tmp_path / vars(self).setdefault("name", f"{os.getpid()}-{uuid4()}")).touch()
            return text.split()

        def __getstate__(self):  # Each copy takes a name of its own.
            return None

    model = ts.TfIdf(ts.Analyzer(tokenizer=Split())).fit(TEXTS)
    ts.dask.transform(model, bag.from_sequence(TEXTS, npartitions=40)).compute()
    copies = [len(list(tmp_path.glob(f"{pid}-*"))) for pid in client.run(os.getpid).values()]
    assert max(copies) == 1


@pytest.mark.parametrize(
    ("model", "texts", "labels", "message"),
    [
        (ts.Index, lambda: bags()[0], None, "takes a BagOfWords"),
        (ts.TfIdf, lambda: TEXTS, None, "Dask Series or Bag"),
        (ts.ClassTfIdf, lambda: bag.from_sequence(TEXTS, npartitions=2), bags()[1], "2 partitions"),
        (ts.ClassTfIdf, lambda: bags()[0], None, "no labels"),
        (partial(ts.TfIdf, memory="1GB"), lambda: bags()[0], None, "cannot keep to memory"),
    ],
)
def test_what_cannot_run_on_a_cluster_is_named(client, model, texts, labels, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ts.dask.fit(model(), texts(), labels)


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_worker_killed_half_way_changes_nothing(client, tmp_path):
    def dying_once(text, last_words=TEXTS[200], died=tmp_path / "died"):
        if text == last_words and not died.exists():
            died.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return text

    model = ts.dask.fit(ts.TfIdf(ANALYZER), bag.from_sequence(TEXTS, npartitions=20).map(dying_once))
    assert (tmp_path / "died").exists()
    assert_same_file(model, ts.TfIdf(ANALYZER).fit(TEXTS), tmp_path)


RESHAPES = {
    "sort": lambda rows: rows.sort_values("user"),
    "shuffle": lambda rows: rows.shuffle("user"),
    "set_index": lambda rows: rows.set_index("user"),
    "merge": lambda rows: rows.merge(frames.from_pandas(pd.DataFrame({"user": range(50)}), npartitions=8)),
    "filtered sort": lambda rows: (ordered := rows.sort_values("user"))[ordered.user >= 0],
}


@pytest.mark.parametrize("reshape", RESHAPES)
def test_texts_keep_their_labels_however_the_rows_were_moved(reshape):
    draw = np.random.default_rng(0)
    pets = draw.choice(["cat", "dog"], 8000)
    table = pd.DataFrame({"user": draw.integers(0, 50, len(pets)), "text": pets, "label": pets})
    with dask.config.set({"scheduler": "threads", "dataframe.shuffle.method": "disk"}):
        rows = RESHAPES[reshape](frames.from_pandas(table, npartitions=12))
        model = ts.dask.fit(ts.ClassTfIdf(), rows.text.str.upper(), rows.label)
    assert {label: list(dict(top)) for label, top in model.top_terms().items()} == {
        "cat": ["cat"],
        "dog": ["dog"],
    }
    assert model.n_texts_ == 8000


def test_columns_of_parquet_parts_pair_up_although_dask_fuses_them_differently(tmp_path):
    table = pd.DataFrame({"text": TEXTS, "label": LABELS, "n": range(400)})
    frames.from_pandas(table, npartitions=10).to_parquet(tmp_path / "parts")
    rows = frames.read_parquet(tmp_path / "parts", filesystem="arrow")
    with dask.config.set(scheduler="threads"):
        model = ts.dask.fit(ts.ClassTfIdf(), rows.text, rows.label)
    assert_same_file(model, ts.ClassTfIdf().fit(TEXTS, LABELS), tmp_path)
