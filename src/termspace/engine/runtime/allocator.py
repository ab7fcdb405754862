"""Letting a Dask worker reuse freed memory while it runs a task of ours.

Dask starts its workers with MALLOC_TRIM_THRESHOLD_=65536, so that they hand memory back at once. glibc then also
maps every array over 128 KB anew (mallopt(3)), and page faults take half of a task's time.
"""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import parent_process
from threading import Lock

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_DASKS = {_M_TRIM_THRESHOLD: 65536, _M_MMAP_THRESHOLD: 128 << 10}
#: The most that glibc would choose by itself.
_OURS = {_M_TRIM_THRESHOLD: 64 << 20, _M_MMAP_THRESHOLD: 32 << 20}
_lock, _tasks = Lock(), 0


@contextmanager
def reusing_memory() -> Iterator[None]:
    """After the last such task, the memory goes back to the system. Thresholds other than Dask's are left alone."""
    if not _has_dasks_thresholds():
        yield
        return
    _count_task(1)
    try:
        yield
    finally:
        _count_task(-1)


def _has_dasks_thresholds() -> bool:
    # A local cluster sets the variable in its own process too, but too late for glibc to read it.
    chosen = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("MALLOC_") and "THRESHOLD" in name
    }
    is_worker = parent_process() is not None and chosen == {"MALLOC_TRIM_THRESHOLD_": "65536"}
    return is_worker and platform.libc_ver()[0] == "glibc"


def _count_task(change: int) -> None:
    global _tasks
    with _lock:
        _tasks += change
        libc = ctypes.CDLL(None)
        for option, size in (_OURS if _tasks else _DASKS).items():
            libc.mallopt(option, size)
        if not _tasks:
            libc.malloc_trim(0)
