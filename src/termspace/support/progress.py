"""Saying how far long work has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

Listener = Callable[[str], object]

#: A log gets a line this often, and a terminal's line changes this often.
LOG_SECONDS, _TERMINAL_SECONDS = 5, 0.1

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def show_progress(listener: Listener | None = None) -> Iterator[None]:
    """Within this block, any work that takes seconds says on standard error how far it has come.

    Parameters
    ----------
    listener : callable, optional
        Gets each message in place of standard error, on the thread that started the work.

    Examples
    --------
    >>> import termspace as ts
    >>> messages = []
    >>> with ts.show_progress(messages.append):
    ...     model = ts.TfIdf().fit(["a cat", "a dog"])
    >>> messages
    ['Counting: 2 texts']
    """
    token = _listener.set(listener or _listener.get() or _Line())
    try:
        yield
    finally:
        clear_progress()
        _listener.reset(token)


def report_progress(message: str) -> None:
    """Tell whoever listens. Call it on the thread that started the work, a few times a second at most."""
    if listener := _listener.get():
        listener(message)


def clear_progress() -> None:
    """Make room on the terminal for other output."""
    if isinstance(line := _listener.get(), _Line):
        line.clear()


class _Line:
    """One line that changes on a terminal or in a notebook, and a line now and then in a log."""

    def __init__(self) -> None:
        self._in_place = bool(sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules
        self._due = 0.0 if self._in_place else time.monotonic() + LOG_SECONDS
        self._width = 0

    def __call__(self, message: str) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (_TERMINAL_SECONDS if self._in_place else LOG_SECONDS)
        _write(f"\r{message:<{self._width}}" if self._in_place else f"{message}\n")
        self._width = len(message) if self._in_place else 0

    def clear(self) -> None:
        if self._width:
            _write(f"\r{' ' * self._width}\r")
            self._width = 0


def _write(text: str) -> None:
    with suppress(OSError):  # Nobody reads it, and the work can go on.
        print(text, end="", file=sys.stderr, flush=True)
