"""Which class opens this file?"""

import copy
import os
from collections.abc import Callable, Iterable
from typing import Any

import termspace
from termspace.models.base.saving import MissingFunctionError, Saveable, revive
from termspace.storage import container
from termspace.support.extras import MissingExtraError

_CLASSES = (
    "BagOfWords",
    "TfIdf",
    "BM25",
    "ClassTfIdf",
    "DenseBagOfWords",
    "LSA",
    "LDA",
    "Index",
    "Classifier",
)


def load(
    path: str | os.PathLike[str],
    *,
    tokenizer: Callable[[str], Iterable[str]] | None = None,
    reduce: Callable[[str], str] | None = None,
) -> Any:
    """Open a model, index or classifier that `save` wrote. Nothing in the file is run.

    If its analyzer had a function as `tokenizer` or `reduce`, pass the same function here.
    """
    functions = {"tokenizer": tokenizer, "reduce": reduce}
    for option, function in functions.items():
        if not (function is None or callable(function)):
            raise TypeError(f"{option} must be the function that the model was saved with; got {function!r}.")
    tree = container.read(path, mapped=os.name != "nt")  # Windows cannot replace a file that is mapped.
    try:
        if tree["$type"] != "Index":  # Only an index is worth keeping tied to its file.
            tree = copy.deepcopy(tree)
        model = revive(tree, _find_class, functions)
        if not isinstance(model, Saveable):
            raise ValueError("it holds no model")
    except (MissingFunctionError, MissingExtraError):
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise container.ModelFileError(
            f"{path} is not a model that this version of termspace can open: {error}"
        ) from error
    return model


def _find_class(name: str) -> Any:
    if name not in _CLASSES:
        raise ValueError(f"it holds a {name}, which may come from a newer termspace")
    return getattr(termspace, name)
