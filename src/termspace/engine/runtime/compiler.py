"""Turning a Python function into a kernel."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from termspace.engine.runtime.kernel_cache import KernelCache
from termspace.support.compiling import KERNEL_FILES

Function = TypeVar("Function", bound=Callable[..., Any])

_ENGINE = "termspace.engine."
# Reordered sums let LLVM vectorise a reduction; NaN and infinity keep their meaning.
_REORDERED_SUMS = {"reassoc", "contract", "arcp", "nsz"}


def _compiled(function: Function, **options: Any) -> Function:
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True} | options
    dispatcher = numba.njit(**options)(function)
    # Numba would search all packages for its extensions at the first call. It still does before it compiles.
    dispatcher._compilation_chain_init_hook = lambda: None
    # The cache's key covers the source of engine/, and neither other code nor a closure's values.
    if function.__module__.startswith(_ENGINE) and "<locals>" not in function.__qualname__:
        dispatcher._cache = KernelCache(function)
        KERNEL_FILES.append(partial(_files_of, dispatcher))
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


def object_kernel(function: Function) -> Function:
    """A `python_kernel` that may allocate."""
    return _compiled(function, nogil=False)


def _files_of(dispatcher: Any) -> list[Path]:
    return [
        dispatcher._cache.file(signature, dispatcher.targetctx.codegen())
        for signature in dispatcher.signatures
    ]
