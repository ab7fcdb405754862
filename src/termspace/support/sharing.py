"""Values that threads share. No lock is held for long, or outlives a `fork`."""

import functools
import os
from threading import RLock
from typing import Any, Self, TypeVar, overload

Value = TypeVar("Value")

#: By process, so that a child never waits for a thread that only its parent has.
_locks: dict[tuple[int, ...], Any] = {}


def swap(owner: object, name: str, old: object, new: object) -> bool:
    """Set an attribute to `new` if it is still `old`, in one step. Says whether it was."""
    with _locks.setdefault((os.getpid(),), RLock()):
        if unchanged := getattr(owner, name) is old:
            setattr(owner, name, new)
        return unchanged


class cached_property(functools.cached_property[Value]):
    """Python's, with a lock for each object. In 3.11 all objects share one, which `fork` can leave held."""

    @overload
    def __get__(self, instance: None, owner: Any = None) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: Any = None) -> Value: ...
    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        key, values = (os.getpid(), id(instance), id(self)), vars(instance)
        try:
            with _locks.setdefault(key, RLock()):
                if self.attrname not in values:
                    values[self.attrname] = self.func(instance)
                return values[self.attrname]
        finally:
            _locks.pop(key, None)
