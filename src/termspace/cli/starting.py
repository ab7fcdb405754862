"""Shorter start-up, by settings that only a program which owns its process may change."""

import atexit
import gc
from importlib import import_module
from types import ModuleType
from typing import Any


class ImportedOnUse(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


def collect_garbage_less_often() -> None:
    """Numba's many objects live to the end. Searching them for cycles, then and at exit, takes 0.3 s."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


def put_off_unused_imports() -> None:
    """SciPy copies all of NumPy's names, which would import its Fortran compiler and its test helpers."""
    import numpy

    for name in ("f2py", "testing"):
        vars(numpy).setdefault(name, ImportedOnUse(f"numpy.{name}"))
