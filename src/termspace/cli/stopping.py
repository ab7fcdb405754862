"""Ctrl-C and `kill` end the process at once, and leave no draft behind.

A KeyboardInterrupt alone would not: it waits for threads that are compiling, and LLVM's callbacks swallow it.
"""

import atexit
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stopped(KeyboardInterrupt):
    """Its argument is the signal."""


@contextmanager
def stopping_at_once() -> Iterator[None]:
    with handling(die):
        try:
            yield
        except Stopped as stop:
            die(stop.args[0])


@contextmanager
def unwinding() -> Iterator[None]:
    """Within the block a signal is an exception, so that whatever is half written gets removed."""

    def unwind(number: int, _: Any) -> None:
        raise Stopped(number)

    with handling(unwind):
        yield


def die(number: int, _: Any = None) -> None:
    """End by the signal itself, which tells a shell to stop its loop too."""
    atexit._run_exitfuncs()  # removes the copy of standard input
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


@contextmanager
def handling(handler: Callable[[int, Any], None]) -> Iterator[None]:
    handled = [number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
    earlier = {number: signal.signal(number, handler) for number in handled}
    try:
        yield
    finally:
        for number, old in earlier.items():
            signal.signal(number, old)
