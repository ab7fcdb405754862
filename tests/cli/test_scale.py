import socket
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.sparse import load_npz


def same_file(name):
    return Path("there", name).read_bytes() == Path("here", name).read_bytes()


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(
        **options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
    ) as cluster:
        yield cluster.scheduler_address


def test_a_cluster_writes_what_one_machine_does(run, posts, scheduler, small_batches, monkeypatch):
    monkeypatch.setattr("termspace.dask.inputs.SENT_BYTES", 4000)
    monkeypatch.setattr("termspace.files.splitting.LEAST_PIECE_BYTES", 1000)
    monkeypatch.setattr("termspace.files.splitting._TAIL_BYTES", 100)

    def both(options):
        run(f"vectorize posts.csv {options} -o here")
        run(f"vectorize posts.csv {options} -o there --scheduler {scheduler}")
        assert same_file("model.termspace")

    both("--min-df 2")
    assert (load_npz("there/matrix.npz") != load_npz("here/matrix.npz")).nnz == 0
    both("--format parquet --id key")
    assert pq.read_table("there/matrix.parquet").equals(pq.read_table("here/matrix.parquet"))
    both("--format parquet")
    assert pq.read_table("there/matrix.parquet").equals(pq.read_table("here/matrix.parquet"))
    assert [len(list(Path(folder, "matrix.parquet").iterdir())) for folder in ("here", "there")] == [1, 2]
    both("--method lda --dimensions 3")
    np.testing.assert_array_equal(np.load("there/matrix.npy"), np.load("here/matrix.npy"))
    both("--method classes --label topic")
    np.testing.assert_allclose(np.load("there/matrix.npy"), np.load("here/matrix.npy"), atol=1e-6)


def test_a_scheduler_that_does_not_answer_is_one_line(error, posts, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("termspace.cli.commands.vectorize.CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert f"No Dask scheduler answers at {address}" in error(
            f"vectorize posts.csv -o x --scheduler {address}"
        )


def test_a_memory_budget_changes_no_result(run, error, posts):
    run("vectorize posts.csv --words 1-2 --min-df 2 -o here")
    run("vectorize posts.csv --words 1-2 --min-df 2 -o there --memory 300MB")
    assert same_file("model.termspace")
    assert (load_npz("there/matrix.npz") != load_npz("here/matrix.npz")).nnz == 0
    assert "memory" in error("vectorize posts.csv --min-df 2 -o there --memory 1MB")
