"""Running kernels on several cores.

Pools are made per call: a global one hangs after `fork`. Keep each piece of work well under a second,
because Ctrl-C waits for the pieces that have started.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from itertools import chain, islice, pairwise
from numbers import Integral
from threading import Event
from typing import Any, TypeVar

import numpy as np

from termspace.support.arrays import Array
from termspace.support.errors import Option, OptionError
from termspace.support.progress import report_progress, show_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Has an entry while `background` holds BLAS to one thread.
_BACKGROUNDS: list[object] = []


def thread_count(n_jobs: int | None) -> int:
    """Resolve `n_jobs`: None and -1 are all the cores this process may use, -2 all but one, and so on."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise OptionError(
            Option("n_jobs"), f" must be a number of threads; got {n_jobs!r}. Leave it out for all cores."
        )
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, cores + 1 + int(n_jobs or -1))


def stream_threads(
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None, stop: Event | None = None
) -> Iterator[Result]:
    """Yield `work(item)` in order, reading only a few items ahead. A single item starts no thread.

    The caller is one of the threads: it works whenever it would wait, so none has to share a core with it.
    Long work can watch `stop`, which is set once its result is no longer wanted, as after Ctrl-C. The caller
    then only waits, so that it is free to set it.
    """
    threads = thread_count(n_jobs)
    items = iter(items)
    first = list(islice(items, 2))
    if threads == 1 or len(first) < 2:
        yield from map(work, chain(first, items))
        return
    pool = ThreadPoolExecutor(threads if stop else threads - 1, thread_name_prefix="termspace")
    started: deque[Future[Result]] = deque()
    unclaimed: deque[tuple[Item, Future[Result]]] = deque()

    def work_on_next() -> bool:
        try:
            item, result = unclaimed.popleft()
        except IndexError:
            return False
        try:
            result.set_result(work(item))
        except BaseException as error:
            result.set_exception(error)
            if not isinstance(error, Exception):  # Ctrl-C cannot wait for its turn.
                raise
        return True

    def next_result() -> Result:
        while not (stop or started[0].done()) and work_on_next():
            pass
        return started.popleft().result()

    try:
        for item in chain(first, items):
            started.append(Future())
            unclaimed.append((item, started[-1]))
            pool.submit(work_on_next)
            if len(started) > 3 * threads:
                yield next_result()
        while started:
            yield next_result()
    finally:
        unclaimed.clear()
        if stop:
            stop.set()
        pool.shutdown(cancel_futures=True)


def map_threads(work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None) -> list[Result]:
    """Return `work(item)` for each item, in order."""
    return list(stream_threads(work, items, n_jobs))


@contextmanager
def repeating(work: Callable[[], object], pause: float) -> Iterator[None]:
    """Call `work` on a thread after each `pause`, while the block runs. Its error is raised at the end."""
    stop = Event()

    def repeat() -> None:
        while not stop.wait(pause):
            work()

    with ThreadPoolExecutor(1, thread_name_prefix="termspace") as pool:
        try:
            repeated = pool.submit(repeat)
            yield
        finally:
            stop.set()
    repeated.result()


@contextmanager
def background(n_jobs: int | None) -> Iterator[Callable[[Callable[[], Any]], Callable[[], Any]]]:
    """Gives `start(work)`, which queues long work for one other thread, and returns what waits for its result.

    Work that has not begun when it is waited for runs on the waiting thread, as all does with one job. Work that is
    no longer wanted, as after Ctrl-C, ends when it next reports its progress.
    """
    if thread_count(n_jobs) == 1:
        yield cache
        return
    pool, stop = ThreadPoolExecutor(1, thread_name_prefix="termspace"), Event()
    messages: deque[str] = deque(maxlen=1)

    def listen(message: str) -> None:
        if stop.is_set():
            raise CancelledError
        messages.append(message)

    def watched(work: Callable[[], Result]) -> Result:
        with show_progress(listen):
            return work()

    def start(work: Callable[[], Result]) -> Callable[[], Result]:
        future = pool.submit(watched, work)

        def result() -> Result:
            if future.cancel():
                return work()
            while wait([future], 0.1).not_done:
                if messages:
                    report_progress(messages.pop())
            return future.result()

        return cache(result)

    with one_blas_thread():
        _BACKGROUNDS.append(pool)
        try:
            yield start
        finally:
            stop.set()
            try:
                pool.shutdown(cancel_futures=True)
            finally:
                _BACKGROUNDS.remove(pool)


def one_blas_thread() -> AbstractContextManager[object]:
    """For work that takes turns between BLAS and our threads: idle BLAS threads spin on the cores."""
    if _BACKGROUNDS:  # Listing the libraries can deadlock with a thread that is importing one.
        return nullcontext()
    from threadpoolctl import ThreadpoolController

    blas = ThreadpoolController().select(user_api="blas")
    # Under another thread's limit, ours would end by restoring that limit for good.
    unlimited = any(library["num_threads"] > 1 for library in blas.info())
    return blas.limit(limits=1) if unlimited else nullcontext()


def row_blocks(indptr: Array, size: int) -> list[tuple[int, int]]:
    """Cut rows into (start, stop) ranges of about `size` entries, the same for any number of threads."""
    rows = len(indptr) - 1
    if indptr[-1] - indptr[0] <= size:
        return [(0, rows)]
    cuts = np.searchsorted(indptr, np.arange(indptr[0] + size, indptr[-1], size).astype(indptr.dtype))
    return list(pairwise(sorted({0, *cuts.tolist(), rows})))
