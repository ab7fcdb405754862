"""Turning a Python function into a kernel."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from termspace.engine.runtime.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_ENGINE = "termspace.engine."
_CACHED: list[Any] = []
# Reordered sums let LLVM vectorise a reduction; NaN and infinity keep their meaning.
_REORDERED_SUMS = {"reassoc", "contract", "arcp", "nsz"}


def _compiled(function: Function, **options: Any) -> Function:
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True} | options
    dispatcher = numba.njit(**options)(function)
    # The cache's key covers the source of engine/, and neither other code nor a closure's values.
    if function.__module__.startswith(_ENGINE) and "<locals>" not in function.__qualname__:
        dispatcher._cache = KernelCache(function)
        _CACHED.append(dispatcher)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile at the first call, keep the result on disk, and release the GIL."""
    return _compiled(function)


def vector_kernel(function: Function) -> Function:
    """A kernel whose floating-point sums may be reordered, to use SIMD."""
    return _compiled(function, fastmath=_REORDERED_SUMS)


def step(function: Function) -> Function:
    """A part of a kernel: inlined into its callers, and not callable from Python."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so needs no reference counts: quicker to compile, call and run."""
    return _compiled(function, _nrt=False)


def python_kernel(function: Function) -> Function:
    """A lean kernel that keeps the GIL: it reads Python objects, or is too short to be worth a hand-over."""
    return _compiled(function, _nrt=False, nogil=False)


def cached_files() -> list[Path]:
    """The file of each kernel that this process has used. Raises OSError if one could not be kept."""
    return [
        dispatcher._cache.file(signature, dispatcher.targetctx.codegen())
        for dispatcher in _CACHED
        for signature in dispatcher.signatures
    ]


@contextmanager
def on_first_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if, within the block, a kernel is not in the cache and must be compiled."""
    waiting = [notify]

    class FirstCompile(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            # Numba compiles one function at a time, and some of its own in every process.
            if waiting and started.data["dispatcher"].py_func.__module__.startswith(_ENGINE):
                waiting.pop()()

        def on_end(self, ended: Any) -> None: ...

    with event.install_listener("numba:compile", FirstCompile()):
        yield
