"""Models to trees of JSON and arrays, and back. No code is stored, and none is run."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.strings import Strings
from termspace.storage import container
from termspace.text.analyzer import Analyzer

Kind = TypeVar("Kind", bound=type)

#: A dict with this key stands for an object. A user's keys are never a dict's keys, so none can clash.
_TYPE = "$type"
_PLAIN = {str, int, float}
_FUNCTION_OPTIONS = ("tokenizer", "reduce")
_registered: dict[str, type] = {}


class Saveable(ABC):
    """A tree is dicts and lists of JSON values, arrays, CSR arrays, Strings, Analyzers and Saveables."""

    @abstractmethod
    def _saved(self) -> dict[str, Any]:
        """The constructor's "params", the "state" as a tree or None, and whether it is "frozen"."""

    @abstractmethod
    def _restore(self, tree: Any, frozen: bool) -> None:
        """Take a state back. Check the shapes and ranges that a kernel would trust."""


class MissingFunctionError(ValueError):
    """A saved model needs a function that its file cannot hold."""


def register(kind: Kind) -> Kind:
    """A class decorator that lets `save` write your own model, and `load` open it.

    A file holds the name of the class and never its code. So a program that opens the file must first import
    the module that registers the class.

    Parameters
    ----------
    kind : type
        A subclass of `Model`, with a name that none of termspace's has.

    Examples
    --------
    >>> import termspace as ts
    >>> @ts.register
    ... class Unaccented(ts.TfIdf):
    ...     default_options = {"strip_accents": True}
    """
    if not issubclass(kind, Saveable):
        raise TypeError(f"register takes a subclass of termspace.Model; got {kind.__name__}.")
    if kind.__name__ in import_module("termspace").__all__:
        raise ValueError(f"termspace has its own {kind.__name__}. Give your class another name.")
    _registered[kind.__name__] = kind
    return kind


def _find_class(name: str) -> Any:
    """A registered class, or a public one of ours. Ours are imported only when a file names them."""
    package = import_module("termspace")
    kind = getattr(package, name) if name in package.__all__ else _registered.get(name)
    return kind if isinstance(kind, type) and issubclass(kind, Saveable) else None


def save(model: Saveable, path: str | os.PathLike[str]) -> None:
    functions: dict[str, Any] = {}
    tree = flatten(model, functions)
    if _registered:  # Nothing has tested a user's class, and its file must open.
        revive(container.from_bytes(container.to_bytes(tree)), functions)
    container.write(path, tree)
    for option, function in functions.items():
        name = _name_of(function)
        warnings.warn(
            f"A model file holds no code, so your {option} function {name} is not in it. "
            f"Open it with termspace.load(path, {option}={name}).",
            stacklevel=3,
        )


def pickled(model: Saveable) -> tuple[Any, ...]:
    """The bytes of the model's file, which every later release opens, and beside them what no file holds."""
    objects: list[Any] = []
    return _unpickle, (container.to_bytes(flatten(model, {}, objects)), objects)


def _unpickle(content: bytes, objects: list[Any]) -> Any:
    return revive(container.from_bytes(content), {}, objects)


# Pickles name this function, so its name must not follow the folders.
_unpickle.__module__ = "termspace"


def flatten(node: Any, functions: dict[str, Any], objects: list[Any] | None = None) -> Any:
    """A tree as JSON and arrays. A user's functions are left out, and go into `functions` by their option.

    For a pickle, these and all else that a file cannot hold go into `objects`.
    """

    def aside(value: Any) -> dict[str, Any]:
        assert objects is not None
        objects.append(value)
        return {_TYPE: "object", "number": len(objects) - 1}

    if isinstance(node, Saveable):
        node = _flatten_model(node, None if objects is None else aside)
    elif isinstance(node, Analyzer):
        options = node.__getstate__()
        for option in _FUNCTION_OPTIONS if objects is None else ():
            if callable(function := options[option]):
                functions[option] = function
                options[option] = {_TYPE: "function", "option": option, "name": _name_of(function)}
        node = {_TYPE: "Analyzer", "options": options, "versions": node.versions}
    elif isinstance(node, Strings):
        node = dict(zip((_TYPE, "data", "offsets"), ("Strings", *node.to_bytes()), strict=True))
    elif isinstance(node, csr_array):
        node = {_TYPE: "csr", "parts": [node.data, node.indices, node.indptr], "shape": list(node.shape)}
    if objects is not None and not container.can_hold(node):
        return aside(node)
    if isinstance(node, dict):
        return {key: flatten(value, functions, objects) for key, value in node.items()}
    if isinstance(node, list | tuple) and not set(map(type, node)) <= _PLAIN:
        return [flatten(item, functions, objects) for item in node]
    return node


def _flatten_model(model: Saveable, aside: Callable[[Any], Any] | None) -> dict[str, Any]:
    kind, node = type(model), model._saved()
    is_known = _find_class(kind.__name__) is kind
    if aside is None:
        if not is_known:
            raise TypeError(
                f"load could not open this {kind.__name__}, because a file holds no code. "
                "Put @termspace.register above the class, or use pickle."
            )
        return node | {_TYPE: kind.__name__}
    params = node["params"]
    others = {name: value for name, value in vars(model).items() if name not in params and name != "_state"}
    # Through JSON a tuple would come back as a list, and a NumPy number as Python's.
    in_file = (Saveable, Analyzer, list, str, int, float, type(None))
    params = {name: value if isinstance(value, in_file) else aside(value) for name, value in params.items()}
    is_ours = is_known and kind.__name__ not in _registered
    return node | {
        _TYPE: kind.__name__ if is_ours else aside(kind),
        "params": params,
        "others": aside(others),
    }


def revive(node: Any, functions: Mapping[str, Any], objects: list[Any] | None = None) -> Any:
    """Undo `flatten`."""
    if isinstance(node, list) and not set(map(type, node)) <= _PLAIN:
        return [revive(item, functions, objects) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: revive(value, functions, objects) for key, value in node.items()}
    match node.get(_TYPE):
        case None:
            return node
        case "object" if objects is not None:
            return objects[node["number"]]
        case "Strings":
            return _checked_strings(node["data"], node["offsets"])
        case "csr":
            return _checked_matrix(node["parts"], node["shape"])
        case "function":
            if functions.get(node["option"]) is None:
                raise MissingFunctionError(
                    f"This model was saved with the {node['option']} function {node['name']}, and a file "
                    f"holds no code. Pass it back: termspace.load(path, {node['option']}={node['name']})."
                )
            return functions[node["option"]]
        case "Analyzer":
            return _checked_analyzer(node["options"], node["versions"])
        case name:
            kind = _find_class(name) if isinstance(name, str) else objects and name
            if not kind:
                raise ValueError(
                    f"it holds a {name}. If that is your own class, first import the module that registers "
                    "it; if not, it may come from a newer termspace"
                )
            model = kind(**node["params"])
            if objects is not None:
                vars(model).update(node["others"])
            if node["state"] is not None:
                model._restore(node["state"], bool(node["frozen"]))
            return model


def _name_of(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _checked_matrix(parts: list[np.ndarray], shape: list[int]) -> csr_array:
    matrix = csr_array(tuple(parts), shape=tuple(shape))
    matrix.check_format(full_check=True)
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():  # SciPy does not look if the last offset is 0 or less.
        raise ValueError("the rows of a matrix of it are out of place")
    return matrix


def _checked_strings(data: np.ndarray, offsets: np.ndarray) -> Strings:
    in_order = offsets[0] == 0 and offsets[-1] == len(data) and (offsets[1:] >= offsets[:-1]).all()
    if data.dtype != np.uint8 or offsets.dtype != np.int64 or not in_order:
        raise ValueError("its strings are out of place")
    str(data.data, "utf-8", "surrogatepass")  # Kernels trust their UTF-8.
    if (data[offsets[offsets < len(data)]] & 0xC0 == 0x80).any():
        raise ValueError("a string of it starts inside a character")
    return Strings.from_bytes(data, offsets)


def _checked_analyzer(options: dict[str, Any], versions: dict[str, str]) -> Analyzer:
    analyzer = Analyzer.from_state(options)
    for package, version in analyzer.versions.items():
        if versions.get(package, version) != version:
            warnings.warn(
                f"This model was saved with {package} {versions[package]}, and {version} is installed. "
                "The words that it was fitted on keep their terms; other words may get different ones.",
                stacklevel=2,
            )
    return analyzer
