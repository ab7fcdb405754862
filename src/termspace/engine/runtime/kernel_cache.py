"""Keeping compiled kernels on disk.

Numba's own cache misses an edit to a callee in another file, ignores a folder that it cannot write to, and
stops the work when the disk is full. This one takes its place. It has a file for each kernel and signature,
in a folder named by a hash of all that the machine code depends on.
"""

import os
import pickle
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, runtime, serialize
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from termspace import __version__
from termspace.support.compiling import report_compile
from termspace.support.user_cache import user_cache_folder

_ENGINE = Path(__file__).parents[1]
#: Environments may share a cache, so a few builds stay: those that were used last.
KEPT_BUILDS = 5
_CHECKSUM_BYTES = 8


def _build_name() -> str:
    sources = [path.read_bytes() for path in sorted(_ENGINE.rglob("[!.]*.py"))]
    versions = (__version__, numba.__version__, llvmlite.__version__, np.__version__, sys.version_info[:2])
    settings = (numba.config.BOUNDSCHECK, numba.config.OPT, numba.config.DEBUGINFO_DEFAULT)
    return "kernels-" + xxh3_64_hexdigest(b"\0".join([*sources, repr((versions, settings)).encode()]))


_BUILD = _build_name()


def _build_folders() -> Iterator[Path]:
    """Where this build's kernels may be. A new one goes to the first that can take it."""
    chosen = numba.config.CACHE_DIR
    yield (Path(chosen, "termspace") if chosen else _ENGINE / "__pycache__") / _BUILD
    with suppress(OSError):
        yield user_cache_folder() / _BUILD


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """What a dispatcher asks before it compiles, and tells afterwards. No fault of the disk stops the work."""

    def __init__(self, function: Any) -> None:
        self._name = f"{function.__module__.removeprefix('termspace.engine.')}.{function.__name__}"

    def _paths(self, signature: Any, codegen: Any) -> Iterator[Path]:
        """The places of the machine code for these argument types and this processor."""
        variant = xxh3_64_hexdigest(repr(([*map(str, signature)], codegen.magic_tuple())).encode())
        return (folder / f"{self._name}-{variant}" for folder in _build_folders())

    def file(self, signature: Any, codegen: Any) -> Path:
        """The one that a new process would load."""
        for path in self._paths(signature, codegen):
            if _read(path):
                return path
        homes = " or ".join(str(folder.parent) for folder in _build_folders())
        raise OSError(
            f"The kernels could not be kept in {homes}: read-only, or full. "
            "Set NUMBA_CACHE_DIR to another folder, now and wherever they are used."
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        for path in self._paths(signature, context.codegen()):
            if payload := _read(path):
                # Numba would load all of its compiler here, for a third of a second. Running needs only this.
                runtime.rtsys.initialize(context)
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        report_compile()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # Addresses that hold in this process only.
            return
        payload = serialize.dumps(compiled._reduce())
        for path in self._paths(signature, compiled.codegen):
            with suppress(OSError):
                if _build_name() == _BUILD:  # After an edit, this process may hold parts of two versions.
                    _write(path, payload)
                return


def _read(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path.parent)  # Marks the build as in use.
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return payload if xxh3_64_digest(payload) == checksum else None


def _write(path: Path, payload: bytes) -> None:
    if not path.parent.is_dir():
        _drop_old_builds(path.parent.parent)
        path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}")
    try:
        draft.write_bytes(xxh3_64_digest(payload) + payload)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _drop_old_builds(home: Path) -> None:
    with suppress(OSError):  # Another process may be dropping them too.
        builds = sorted(home.glob("kernels-" + "[0-9a-f]" * 16), key=os.path.getmtime, reverse=True)
        for build in builds[KEPT_BUILDS - 1 :]:
            shutil.rmtree(build, ignore_errors=True)
