import os
import platform
import re
import signal
from functools import partial
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from contract import LABELS, TEXTS, dense
from samples import topical_texts

import termspace as ts
from termspace.files.matrices import write_parts

dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
bag, frames = pytest.importorskip("dask.bag"), pytest.importorskip("dask.dataframe")

ANALYZER = ts.Analyzer("es", words=(1, 2), reduce="stem")


def local_cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


client = pytest.fixture(local_cluster, scope="module", name="client")
#: For a test that kills a worker, so that no other test depends on its coming back.
own_client = pytest.fixture(local_cluster, name="own_client")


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


def test_a_corpus_that_cannot_be_cut_is_sent_to_the_workers(client, tmp_path, monkeypatch, small_batches):
    monkeypatch.setattr("termspace.dask.inputs.SENT_BYTES", 4000)
    pd.DataFrame({"text": TEXTS, "label": LABELS}).to_csv(tmp_path / "texts.csv.gz", index=False)
    corpus = ts.read(tmp_path / "texts.csv.gz", "text", "label")
    model, alone = ts.dask.fit(ts.ClassTfIdf(), corpus), ts.ClassTfIdf().fit(corpus)
    assert_same_file(model, alone, tmp_path)
    blocks = list(ts.dask.stream(model, corpus))
    assert len(blocks) > 3
    np.testing.assert_array_equal(np.vstack(blocks), alone.transform(corpus))
    with pytest.raises(ValueError, match="400 texts but 401 labels"):
        ts.dask.fit(ts.ClassTfIdf(), corpus, [*LABELS, "more"])


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr("termspace.files.splitting.LEAST_PIECE_BYTES", 1000)
    monkeypatch.setattr("termspace.files.splitting.MOST_PIECE_BYTES", 8000)


def saved(path):
    table = pd.DataFrame({"key": [f"k{row}" for row in range(len(TEXTS))], "text": TEXTS, "label": LABELS})
    if path.suffix == ".parquet":
        table.to_parquet(path, row_group_size=30)
    elif path.suffix == ".jsonl":
        table.to_json(path, orient="records", lines=True)
    else:
        table.to_csv(path, index=False)
    return path


def written_alone(model, corpus, folder):
    write_parts(folder, [model.transform(corpus)], corpus.iter_ids() if corpus.has_ids else None)
    return pq.read_table(folder / "matrix.parquet").to_pylist()


@pytest.mark.parametrize(("name", "id"), [("a.csv", None), ("a.jsonl", "key"), ("a.parquet", None)])
def test_workers_read_and_write_their_own_parts(client, small_pieces, tmp_path, monkeypatch, name, id):
    corpus = ts.read(saved(tmp_path / name), "text", "label", id)
    alone = ts.ClassTfIdf().fit(corpus)
    expected, vectors = written_alone(alone, corpus, tmp_path), alone.transform(corpus)
    monkeypatch.delattr(ts.Corpus, "arrow_batches")  # In this process alone.
    model = ts.dask.fit(ts.ClassTfIdf(), corpus)
    assert_same_file(model, alone, tmp_path)
    assert ts.dask.write(model, corpus, tmp_path / "out") == len(TEXTS)
    assert len(list((tmp_path / "out/matrix.parquet").iterdir())) > 2
    assert pq.read_table(tmp_path / "out/matrix.parquet").to_pylist() == expected
    np.testing.assert_array_equal(ts.dask.transform(model, corpus).compute(), vectors)


def test_a_file_that_has_grown_since_the_fit_is_cut_again(client, small_pieces, tmp_path):
    (path := tmp_path / "a.csv").write_text("id,text\n" + "1,some words\n" * 2000)
    model = ts.dask.fit(ts.TfIdf(), corpus := ts.read(path, "text"))
    path.write_text("id,text\n" + "1,words\n" * 5000)
    ts.dask.write(model, corpus, tmp_path / "out")
    assert pq.read_table(tmp_path / "out/matrix.parquet")["id"].to_pylist() == list(range(5000))


def test_workers_that_do_not_share_the_files_are_sent_the_texts(client, small_pieces, tmp_path, monkeypatch):
    monkeypatch.setattr("termspace.dask.inputs.version", lambda path: "another file of the same name")
    monkeypatch.delattr("termspace.dask.inputs.split")
    corpus = ts.read(saved(tmp_path / "a.csv"), "text", id="key")
    model = ts.dask.fit(ts.TfIdf(), corpus)
    assert_same_file(model, ts.TfIdf().fit(TEXTS), tmp_path)
    ts.dask.write(model, corpus, tmp_path / "out")
    assert pq.read_table(tmp_path / "out/matrix.parquet").to_pylist() == written_alone(
        model, corpus, tmp_path
    )
    assert (ts.dask.transform(model, corpus).compute() != model.transform(TEXTS)).nnz == 0


def test_a_broken_row_names_its_line_and_leaves_the_earlier_result(client, small_pieces, tmp_path):
    model, path = ts.TfIdf().fit(TEXTS), tmp_path / "a.csv"
    path.write_text("id,text\n" + "1,some words\n" * 3000)
    ts.dask.write(model, ts.read(path, "text"), tmp_path / "out")
    path.write_text("id,text\n" + "1,some words\n" * 1500 + "2,one, two\n" + "1,some words\n" * 500)
    with pytest.raises(ValueError, match=r"Line 1502 of .* has 3 fields"):
        ts.dask.write(model, ts.read(path, "text"), tmp_path / "out")
    assert os.listdir(tmp_path / "out") == ["matrix.parquet"]
    assert len(pq.read_table(tmp_path / "out/matrix.parquet")) == 3000
    with pytest.raises(ValueError, match="would replace the input"):
        ts.dask.write(
            model, ts.read(saved(tmp_path / "out/matrix.parquet/b.parquet"), "text"), tmp_path / "out"
        )


IN_ROUNDS = [
    partial(ts.LSA, n_components=5),
    partial(ts.LSA, ts.Analyzer(words=(1, 2)), n_components=3),
    ts.DenseBagOfWords,
    partial(ts.LDA, n_topics=4),
    partial(ts.Word2Vec, ANALYZER, n_components=16),
    partial(ts.Doc2Vec, n_components=16),
]


@pytest.mark.parametrize("kind", IN_ROUNDS)
def test_rounds_give_one_machines_vectors(client, kind):
    rows = [*TEXTS, None, "skip", *topical_texts(200, seed=2)[0]]
    texts = bag.concat([bag.from_sequence(rows, npartitions=3), bag.from_sequence([0]).filter(bool)])
    model, alone = ts.dask.fit(kind(), texts), kind().fit(rows)
    assert model.terms_ == alone.terms_
    np.testing.assert_allclose(model.transform(TEXTS), alone.transform(TEXTS), atol=2e-4)


@pytest.fixture
def small_turns(monkeypatch):
    """Makes Word2Vec share its training out, as for a large corpus."""
    for name, size in {"_STEP": 1000, "_TURN_PER_WORD": 1, "_WINDOW_BLOCK": 64}.items():
        monkeypatch.setattr(f"termspace.engine.embeddings.learning.{name}", size)


@pytest.mark.parametrize("epochs", [2, 8])
def test_the_workers_train_word_vectors_to_one_machines_bits(
    client, small_turns, tmp_path, monkeypatch, epochs
):
    alone = ts.Word2Vec(epochs=epochs).fit(TEXTS)
    monkeypatch.delattr("termspace.engine.embeddings.learning.Trainer")  # In this process alone.
    assert_same_file(ts.dask.fit(ts.Word2Vec(epochs=epochs), bags()[0]), alone, tmp_path)


def test_a_corpus_that_is_sent_is_kept_here_between_rounds(client, tmp_path, monkeypatch, small_batches):
    monkeypatch.setattr("termspace.dask.inputs.SENT_BYTES", 8000)
    model = ts.dask.fit(ts.LSA(n_components=3), ts.read(saved(tmp_path / "a.csv.gz"), "text"))
    np.testing.assert_allclose(model.components_, ts.LSA(n_components=3).fit(TEXTS).components_, atol=1e-4)


def test_predictions_are_lazy_and_one_machines(client, tmp_path):
    def watched(text, read=tmp_path / "read"):
        read.touch()
        return text

    texts = bag.from_sequence(TEXTS, npartitions=3).map(watched)
    models = ts.Classifier().fit(TEXTS, LABELS), ts.Clusters(n_clusters=3).fit(TEXTS)
    lazy = [*(ts.dask.predict(model, texts) for model in models), ts.dask.predict_proba(models[0], texts)]
    expected = [*(model.predict(TEXTS) for model in models), models[0].predict_proba(TEXTS)]
    models[0].fit(TEXTS[:50], LABELS[50:100])
    assert not (tmp_path / "read").exists()
    for result, own in zip(dask.compute(*lazy), expected, strict=True):
        np.testing.assert_array_equal(result, own)
    with pytest.raises(TypeError, match="TfIdf has no predict"):
        ts.dask.predict(ts.TfIdf().fit(TEXTS), texts)


@pytest.mark.parametrize("label", [str, len, lambda label: [label, "any"]])
def test_predictions_of_a_series_become_a_column_of_its_table(client, label):
    model, rows = ts.Classifier().fit(TEXTS, list(map(label, LABELS))), [*TEXTS[:100], None, "qqq"]
    table = frames.from_pandas(pd.DataFrame({"text": rows}, index=range(500, 602)), npartitions=3)
    table["label"] = ts.dask.predict(model, table.text, min_probability=0.7)
    assert table.compute().label.tolist() == model.predict(rows, min_probability=0.7).tolist()


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="tunes glibc's allocator")
def test_a_worker_reuses_freed_memory_during_our_tasks_alone(client):
    from termspace.dask.inputs import as_parts

    def page_faults(*_):
        import resource

        before = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
        for _ in range(50):
            arrays = [np.ones(1 << 20, np.uint8) for _ in range(20)]
            del arrays
        return resource.getrusage(resource.RUSAGE_THREAD).ru_minflt - before

    ours = max(as_parts(bags()[0], None, 1)[0].collect(page_faults))
    assert 5 * ours < max(client.gather(client.map(page_faults, range(4))))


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
        (ts.Index, lambda: bags()[0], None, "takes a Model"),
        (partial(ts.Dictionary, {"pets": ["cat"]}), lambda: bags()[0], None, "no learn_parts"),
        (ts.LSA, lambda: bag.from_sequence(["1", "2"]), None, "numbers"),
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
def test_a_worker_killed_half_way_changes_nothing(own_client, tmp_path):
    def dying_once(text, last_words=TEXTS[200], died=tmp_path / "died"):
        if text == last_words and not died.exists():
            died.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return text

    model = ts.dask.fit(ts.TfIdf(ANALYZER), bag.from_sequence(TEXTS, npartitions=20).map(dying_once))
    assert (tmp_path / "died").exists()
    assert_same_file(model, ts.TfIdf(ANALYZER).fit(TEXTS), tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    "kind", [ts.DenseBagOfWords, partial(ts.LDA, n_topics=4, max_iter=140, tol=0), ts.Word2Vec]
)
def test_a_worker_killed_between_rounds_changes_nothing(
    own_client, small_pieces, small_turns, tmp_path, monkeypatch, kind
):
    monkeypatch.setattr("termspace.models.topics.refining.SAMPLE_TOKENS", 2000)
    corpus, killed = ts.read(saved(tmp_path / "a.csv"), "text"), []
    undisturbed = ts.dask.fit(kind(), corpus)

    def kill_a_holder_of_parts(message):
        if not killed and re.search(r"keywords|refining|vectors: 5\d%", message):
            held = own_client.has_what()
            holder = max(held, key=lambda worker: len(held[worker]))
            assert held[holder]
            killed.append(own_client.run(os.getpid)[holder])
            os.kill(killed[0], signal.SIGKILL)

    with ts.show_progress(kill_a_holder_of_parts):
        model = ts.dask.fit(kind(), corpus)
    assert killed
    assert_same_file(model, undisturbed, tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_worker_killed_while_it_writes_leaves_each_row_once(own_client, small_pieces, tmp_path):
    def dying_once(text, last_words=TEXTS[200], died=tmp_path / "died", client=os.getpid()):  # noqa: B008
        if text == last_words and os.getpid() != client and not died.exists():
            died.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return text.split()

    model, corpus = (
        ts.TfIdf(ts.Analyzer(tokenizer=dying_once)).fit(TEXTS),
        ts.read(saved(tmp_path / "a.csv"), "text"),
    )
    ts.dask.write(model, corpus, tmp_path / "out")
    assert (tmp_path / "died").exists()
    assert pq.read_table(tmp_path / "out/matrix.parquet").to_pylist() == written_alone(
        model, corpus, tmp_path
    )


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
