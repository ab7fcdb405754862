import errno
from threading import Event

import pytest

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
