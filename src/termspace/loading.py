"""Opening a saved model, index or classifier."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar, overload

from termspace.models.base.saving import MissingFunctionError, Saveable, revive
from termspace.storage import container
from termspace.support.checks import check_flag
from termspace.support.extras import MissingExtraError

if TYPE_CHECKING:
    from termspace.classify.classifier import Classifier
    from termspace.models.base.model import Model
    from termspace.search.index import Index

Kind = TypeVar("Kind")
Path = str | os.PathLike[str]
Tokenizer = Callable[[str], Iterable[str]] | None
Reduce = Callable[[str], str] | None


@overload
def load(
    path: Path, kind: None = None, *, mapped: bool = ..., tokenizer: Tokenizer = ..., reduce: Reduce = ...
) -> "Model[Any, Any] | Index | Classifier": ...
@overload
def load(
    path: Path, kind: type[Kind], *, mapped: bool = ..., tokenizer: Tokenizer = ..., reduce: Reduce = ...
) -> Kind: ...
def load(
    path: Path,
    kind: type | None = None,
    *,
    mapped: bool = False,
    tokenizer: Tokenizer = None,
    reduce: Reduce = None,
) -> Any:
    """Open a model, index or classifier that `save` wrote. Nothing in the file is run.

    Parameters
    ----------
    path : str or path
    kind : type, optional
        The class to expect. Any other is an error, and a type checker knows the result.
    mapped : bool
        Leave the arrays in the file, so that processes share one copy of a large index. The file must then
        not be changed in place, as `cp` does, while it is in use: that can crash Python. `save` and `mv`
        replace a file, which is safe.
    tokenizer, reduce : callable, optional
        The analyzer's functions, if it had any. A file cannot hold them.

    Examples
    --------
    >>> import tempfile, termspace as ts
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ts.TfIdf().fit(["a cat"]).save(f"{folder}/cats.termspace")
    ...     ts.load(f"{folder}/cats.termspace", ts.TfIdf).terms_
    ['a', 'cat']
    """
    functions = {"tokenizer": tokenizer, "reduce": reduce}
    for option, function in functions.items():
        if not (function is None or callable(function)):
            raise TypeError(f"{option} must be the function that the model was saved with; got {function!r}.")
    tree = container.read(path, mapped=check_flag("mapped", mapped))
    try:
        model = revive(tree, functions)
        if not isinstance(model, Saveable):
            raise ValueError("it holds no model")
    except (MissingFunctionError, MissingExtraError):
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise container.ModelFileError(
            f"{path} is not a model that this version of termspace can open: {error}"
        ) from error
    if kind is not None and not isinstance(model, kind):
        raise container.ModelFileError(f"{path} holds a {type(model).__name__}, and not a {kind.__name__}.")
    return model
