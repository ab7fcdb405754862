import os
import stat
from pathlib import Path

import pytest

from termspace.storage.atomic import replacing, replacing_together


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_text() for p in folder.rglob("*")}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def save(path, text="new", error=None):
    with replacing(path) as draft:
        draft.write_text(text)
        if error:
            raise error


def save_together(folder, files, error=None, stale=()):
    with replacing_together(folder, stale=stale) as draft:
        fill(draft, files)
        if error:
            raise error


def test_the_old_file_stays_until_the_block_ends(tmp_path):
    fill(tmp_path, {"a.npz": "old"})
    with replacing(tmp_path / "a.npz") as draft:
        draft.write_text("new")
        assert draft.suffix == ".npz"
        assert (tmp_path / "a.npz").read_text() == "old"
    assert contents(tmp_path) == {"a.npz": "new"}


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_an_error_or_ctrl_c_leaves_no_trace(tmp_path, error):
    fill(tmp_path, {"a": "old"})
    with pytest.raises(error):
        save(tmp_path / "a", error=error)
    for folder in (tmp_path, tmp_path / "out"):
        with pytest.raises(error):
            save_together(folder, {"a": "new"}, error)
    assert contents(tmp_path) == {"a": "old"}


def test_permissions_follow_the_umask_or_the_old_file(tmp_path):
    fill(tmp_path, {"plain": "", "private": ""})
    (tmp_path / "private").chmod(0o600)
    save(tmp_path / "new")
    save(tmp_path / "private")
    save_together(tmp_path, {"private": ""})
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "plain").stat().st_mode
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o600


def test_a_symbolic_link_is_followed(tmp_path):
    (tmp_path / "link").symlink_to("real")
    save(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        save(tmp_path / "pipe")
        assert pipe.read() == "new"


def test_a_name_of_the_greatest_length_can_be_written(tmp_path):
    save(tmp_path / ("a" * 255))
    assert contents(tmp_path) == {"a" * 255: "new"}


def test_a_wrong_target_is_named(tmp_path):
    fill(tmp_path, {"file": "", "sub/kept": ""})
    with pytest.raises(FileNotFoundError, match=r"there is no folder .*missing"):
        save(tmp_path / "missing" / "a")
    with pytest.raises(IsADirectoryError, match="it is a folder"):
        save(tmp_path)
    with pytest.raises(NotADirectoryError, match="it is a file"):
        save_together(tmp_path / "file", {})
    with pytest.raises(IsADirectoryError, match="sub: it is a folder"):
        save_together(tmp_path, {"file": "new", "sub": "new"})
    assert contents(tmp_path) == {"file": "", "sub": False, "sub/kept": ""}


def test_a_new_folder_appears_only_when_it_is_whole(tmp_path):
    with replacing_together(tmp_path / "out") as draft:
        fill(draft, {"a": "new"})
        assert not (tmp_path / "out").exists()
    assert contents(tmp_path) == {"out": False, "out/a": "new"}


def test_namesakes_and_stale_files_go_and_others_stay(tmp_path):
    fill(tmp_path, {"a": "old", "parts/0": "old", "parts/1": "old", "m.mtx": "old", "notes": "mine"})
    save_together(tmp_path, {"a": "new", "parts/0": "new"}, stale=["m.*"])
    assert contents(tmp_path) == {"a": "new", "parts": False, "parts/0": "new", "notes": "mine"}


@pytest.mark.parametrize("fatal", range(5))
def test_old_and_new_files_never_mix_and_ctrl_c_between_renames_restores_the_old(
    tmp_path, monkeypatch, fatal
):
    fill(tmp_path, {"a": "old", "b": "old"})
    rename, seen = Path.rename, []

    def interrupted(source, destination):
        rename(source, destination)
        seen.append({path.read_text() for path in tmp_path.glob("[abc]")})
        if len(seen) == fatal + 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save_together(tmp_path, dict.fromkeys("abc", "new"))
    assert {"old", "new"} not in seen
    assert contents(tmp_path) == {"a": "old", "b": "old"}
