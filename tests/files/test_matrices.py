import errno
from threading import Event

import numpy as np
import pytest
from scipy.sparse import csr_array, save_npz

from termspace.files import matrices


def test_a_failed_sync_during_writing_keeps_the_earlier_vectors(tmp_path, monkeypatch):
    """The system reports a failed write once, so the last sync would not."""
    synced = Event()

    def fail(path, uncache):
        synced.set()
        raise OSError(errno.ENOSPC, "full")

    def write():
        with matrices.replacing_vectors(tmp_path, []) as draft:
            (draft / "matrix.npz").write_text("new")
            synced.wait(60)

    (tmp_path / "matrix.npz").write_text("earlier")
    monkeypatch.setattr(matrices, "sync", fail)
    with pytest.raises(OSError, match="Make room"):
        write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("shape", [(0, 3), (2, 0), (40, 30)])
@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_a_matrix_is_saved_as_scipy_saves_it(tmp_path, monkeypatch, shape, dtype):
    monkeypatch.setattr(matrices, "PIECE_BYTES", 99)
    matrix = csr_array(np.random.default_rng(0).integers(3, size=shape).astype(dtype))
    matrices.write_npz(tmp_path / "ours.npz", matrix)
    save_npz(tmp_path / "theirs.npz", matrix)
    with np.load(tmp_path / "ours.npz") as ours, np.load(tmp_path / "theirs.npz") as theirs:
        assert set(ours) == set(theirs)
        for name in theirs:
            np.testing.assert_array_equal(ours[name], theirs[name], strict=True)
