"""What a program may know of the engine's compiling: when it starts, and where the kernels are kept."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_WAITING: list[Callable[[], None]] = []
#: For each kernel, what lists the files of the versions that this process has used. The engine fills it.
KERNEL_FILES: list[Callable[[], list[Path]]] = []


@contextmanager
def on_first_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if, within the block, a kernel is not in the cache and must be compiled."""
    _WAITING.append(notify)
    try:
        yield
    finally:
        with suppress(ValueError):  # It was called.
            _WAITING.remove(notify)


def report_compile() -> None:
    """The engine calls it, under Numba's lock, before it compiles a kernel."""
    while _WAITING:
        _WAITING.pop()()


def cached_files() -> list[Path]:
    """The file of each kernel that this process has used. Raises OSError if one could not be kept."""
    return [file for files in KERNEL_FILES for file in files()]
