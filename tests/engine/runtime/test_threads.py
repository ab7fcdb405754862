import threading
import time

import pytest

from termspace.engine.runtime.threads import background, map_threads, stream_threads
from termspace.support.progress import report_progress


def test_the_caller_is_one_of_the_threads():
    together = threading.Barrier(3, timeout=60)

    def work(item):
        together.wait()
        return item, threading.get_ident()

    items, threads = zip(*map_threads(work, range(12), 3), strict=True)
    assert items == tuple(range(12))
    assert len(set(threads)) == 3
    assert threading.get_ident() in threads


def test_an_error_comes_after_the_results_before_it():
    def work(item):
        time.sleep(0.01 * (item == 0))
        return 1 // (item < 3)

    results = stream_threads(work, range(20), 2)
    assert [next(results) for _ in range(3)] == [1, 1, 1]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_ctrl_c_in_the_callers_own_work_does_not_wait_for_its_turn():
    caller, interrupted, begun = threading.get_ident(), threading.Event(), []

    def work(item):
        begun.append(item)
        if threading.get_ident() == caller:
            interrupted.set()
            raise KeyboardInterrupt
        interrupted.wait(60)
        time.sleep(0.05)

    results = stream_threads(work, range(100), 2)
    with pytest.raises(KeyboardInterrupt):
        next(results)
    assert len(begun) < 8


def test_background_work_runs_meanwhile_and_what_has_not_begun_runs_on_the_thread_that_waits():
    begun, released = threading.Event(), threading.Event()

    def first():
        begun.set()
        released.wait(60)
        return threading.get_ident()

    with background(2) as start:
        elsewhere, here = start(first), start(threading.get_ident)
        assert begun.wait(60)
        assert here() == threading.get_ident()
        released.set()
        assert elsewhere() != threading.get_ident()
        with pytest.raises(ZeroDivisionError):
            start(lambda: 1 // 0)()


def test_ctrl_c_ends_background_work_at_its_next_report_of_progress():
    begun, finished = threading.Event(), []

    def long_work():
        for _ in range(6000):
            begun.set()
            report_progress("Working")
            time.sleep(0.01)
        finished.append("first")

    def interrupted():
        with background(2) as start:
            start(long_work), start(lambda: finished.append("second"))
            begun.wait(60)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert not finished
