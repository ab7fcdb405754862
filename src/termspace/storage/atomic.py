"""Writing output whole or not at all: write under a hidden name, sync, then rename."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PathLike = str | os.PathLike[str]

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield an empty file with the same suffix, which takes the place of `path` if the block succeeds."""
    given = Path(path).expanduser()
    if given.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    if given.exists() and not given.is_file():
        yield given  # a pipe or a device, such as /dev/stdout, is written to and never replaced
        return
    target = Path(os.path.realpath(given))
    check_writable(path, target.parent, target)
    draft = hidden_path(target.parent, given.suffix[:20])
    try:
        with naming_a_full_disk(path):
            draft.touch(exist_ok=False)
            inherit_permissions(draft, target)  # before writing, so that private data is never open
            yield draft
            sync(draft)
            draft.replace(target)
            sync(target.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_together(folder: PathLike, *, stale: Iterable[str] = ()) -> Iterator[Path]:
    """Yield an empty folder, whose files and sub-folders move into `folder` if the block succeeds.

    They replace their namesakes. Entries that match a glob pattern in `stale` go too, and all others stay.
    A new `folder` appears in one step.
    """
    target = Path(os.path.realpath(Path(folder).expanduser()))
    if target.exists() and not target.is_dir():
        raise NotADirectoryError(f"Cannot write into {folder}: it is a file. Give the name of a folder.")
    home = target if target.exists() else target.parent
    check_writable(folder, home, target)
    draft = hidden_path(home)
    try:
        with naming_a_full_disk(folder):
            draft.mkdir()
            yield draft
            for entry in [*draft.rglob("*"), draft]:
                sync(entry)
            if target.exists():
                swap_entries(draft, target, stale)
            else:
                draft.rename(target)
            sync(home)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def swap_entries(draft: Path, target: Path, stale: Iterable[str]) -> None:
    """Move all old entries out before any new one comes in, so that not even a kill can mix the two."""
    arriving = [(new, target / new.name) for new in sorted(draft.iterdir())]
    for new, old in arriving:
        if old.is_dir() and not new.is_dir():
            raise IsADirectoryError(f"Cannot write {old}: it is a folder. Move it, or write elsewhere.")
        check_writable(old, target, old)
        inherit_permissions(new, old)
    leaving = {old for _, old in arriving if os.path.lexists(old)}
    leaving.update(old for pattern in stale for old in target.glob(pattern) if old != draft)
    earlier = hidden_path(target, "-earlier")
    moves = [(old, earlier / old.name) for old in sorted(leaving)] + arriving
    earlier.mkdir()
    try:
        for source, destination in moves:
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(moves):
            if os.path.lexists(destination) and not os.path.lexists(source):
                destination.rename(source)
        earlier.rmdir()
        raise
    shutil.rmtree(earlier)


def check_writable(name: PathLike, home: Path, target: Path) -> None:
    if not home.is_dir():
        raise FileNotFoundError(f"Cannot write {name}: there is no folder {home}. Make it first.")
    for place in (home, target):
        if place.exists() and not os.access(place, os.W_OK):
            raise PermissionError(f"Cannot write {name}: {place} is read-only. Write elsewhere.")


def hidden_path(folder: Path, suffix: str = "") -> Path:
    return folder / f".termspace-{os.urandom(6).hex()}{suffix}"


def inherit_permissions(new: Path, old: Path) -> None:
    if old.exists() and old.is_dir() == new.is_dir():
        with suppress(PermissionError):  # some file systems, such as FAT, keep none
            shutil.copymode(old, new)


def sync(path: Path, *, uncache: bool = False) -> None:
    """Wait until `path` is on the disk. Folders are synced only where the system can.

    `uncache` frees the pages that held it, for the next writes: the system is slower to find new ones.
    """
    is_folder = path.is_dir()
    with suppress(*([OSError] if is_folder else [])):
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
            if uncache and hasattr(os, "posix_fadvise"):
                os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
        finally:
            os.close(descriptor)


@contextmanager
def naming_a_full_disk(name: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        cause = os.strerror(error.errno).lower()
        raise OSError(error.errno, f"Cannot write {name}: {cause}. Make room, or write elsewhere.") from error
