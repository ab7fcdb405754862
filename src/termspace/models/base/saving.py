"""Models to trees of JSON and arrays, and back. No code is stored, and none is run."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.strings import Strings
from termspace.storage import container
from termspace.text.analyzer import Analyzer

#: A dict with this key stands for an object. A user's keys are never a dict's keys, so none can clash.
_TYPE = "$type"
FUNCTION_OPTIONS = ("tokenizer", "reduce")


class Saveable(ABC):
    """A state is dicts and lists of JSON values, arrays, CSR arrays, Strings, Analyzers and Saveables."""

    frozen: bool

    @abstractmethod
    def _saved_params(self) -> dict[str, Any]:
        """The arguments of the constructor."""

    @abstractmethod
    def _state(self) -> dict[str, Any]:
        """All that was learned."""

    @abstractmethod
    def _restore(self, state: dict[str, Any]) -> None:
        """Take a state back. Check the shapes and ranges that a kernel would trust."""

    def _has_state(self) -> bool:
        """False lets an unfitted model be saved as another's option."""
        return True


class MissingFunctionError(ValueError):
    """A saved model needs a function that its file cannot hold."""


def save(model: Saveable, path: str | os.PathLike[str]) -> None:
    functions: dict[str, str] = {}
    tree = flatten(model, functions, must_be_fitted=True)
    container.write(path, tree)
    for option, name in functions.items():
        warnings.warn(
            f"A model file holds no code, so your {option} function {name} is not in it. "
            f"Open it with termspace.load(path, {option}={name}).",
            stacklevel=3,
        )


def flatten(node: Any, functions: dict[str, str], must_be_fitted: bool = False) -> Any:
    """A state as JSON and arrays. `functions` gets the names of the user's functions, which are left out."""
    if isinstance(node, Saveable):
        state = node._state() if must_be_fitted or node._has_state() else None
        name = next(kind.__name__ for kind in type(node).__mro__ if kind.__module__.startswith("termspace."))
        node = {_TYPE: name, "params": node._saved_params(), "state": state, "frozen": node.frozen}
    elif isinstance(node, Analyzer):
        options = node.__getstate__()
        for option in filter(lambda option: callable(options[option]), FUNCTION_OPTIONS):
            functions[option] = getattr(options[option], "__name__", type(options[option]).__name__)
            options[option] = {_TYPE: "function", "option": option, "name": functions[option]}
        node = {_TYPE: "Analyzer", "options": options, "versions": node.versions}
    elif isinstance(node, Strings):
        node = dict(zip((_TYPE, "data", "offsets"), ("Strings", *node.to_bytes()), strict=True))
    elif isinstance(node, csr_array):
        node = {_TYPE: "csr", "parts": [node.data, node.indices, node.indptr], "shape": list(node.shape)}
    if isinstance(node, dict):
        return {key: flatten(value, functions) for key, value in node.items()}
    if isinstance(node, list | tuple) and not set(map(type, node)) <= {str, int, float}:
        return [flatten(item, functions) for item in node]
    return node


def revive(node: Any, find_class: Callable[[str], Any], functions: Mapping[str, Any]) -> Any:
    """Undo the flattening of `save`."""
    if isinstance(node, list) and not set(map(type, node)) <= {str, int, float}:
        return [revive(item, find_class, functions) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: revive(value, find_class, functions) for key, value in node.items()}
    match node.get(_TYPE):
        case None:
            return node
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
            model = find_class(name)(**node["params"])
            if node["state"] is not None:
                model._restore(node["state"])
            model.frozen = bool(node["frozen"])
            return model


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
