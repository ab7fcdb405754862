import threading
import time

import pytest

from termspace.engine.runtime.threads import map_threads, stream_threads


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
