"""What models, the index and the classifier share: one state, scikit-learn's protocol, and saving."""

import copy
import inspect
import os
from collections.abc import Callable, Sequence
from functools import wraps
from html import escape
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from termspace.models.base.saving import Saveable, pickled, save
from termspace.support.errors import NotFittedError, Option, OptionTypeError
from termspace.support.sharing import swap
from termspace.support.shortening import shortened
from termspace.text.analyzer import Analyzer

Learned = TypeVar("Learned")
Method = TypeVar("Method", bound=Callable[..., Any])

_SCIKIT_NAMES = {"X": "texts", "y": "labels"}


def takes_x_and_y(method: Method) -> Method:
    """Let a method's `texts` and `labels` also be given under scikit-learn's names."""

    @wraps(method)
    def renaming(*args: Any, **named: Any) -> Any:
        for theirs in _SCIKIT_NAMES.keys() & named if named else ():
            if _SCIKIT_NAMES[theirs] in named:
                raise TypeError(f"{theirs} is another name for {_SCIKIT_NAMES[theirs]}. Give one of them.")
            named[_SCIKIT_NAMES[theirs]] = named.pop(theirs)
        return method(*args, **named)

    return cast(Method, renaming)


class Estimator(Saveable, Generic[Learned]):
    """Options, which the constructor only stores, and one object that holds all that was learned.

    That object never changes. A change builds a new one and puts it in place in one step, so an error or
    Ctrl-C leaves the old one whole, and a reader keeps the one that it began with.
    """

    #: The options of its own analyzer, for a language code or None.
    default_options: ClassVar[dict[str, Any]] = {}
    #: Options that belong to the machine. Files leave them out, so a model gives the same bytes on any.
    _machine_options: ClassVar[tuple[str, ...]] = ("n_jobs", "memory")

    _state: Learned | None = None

    @classmethod
    def default_analyzer(cls, lang: str | None = None, **options: Any) -> Analyzer:
        """The analyzer that this class uses for a language, with some options changed and the others kept.

        >>> import termspace as ts
        >>> ts.LDA.default_analyzer("es", min_length=3).numbers
        'drop'
        """
        return Analyzer(lang, **cls.default_options | options)

    @property
    def is_fitted(self) -> bool:
        """Whether it has learned from texts, or came with weights."""
        return self._state is not None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `termspace.load` opens. An earlier file stays whole until the new one is."""
        self._fitted()
        save(self, path)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options by name; if `deep`, those of the analyzer too, as `analyzer__words`."""
        params = {name: getattr(self, name) for name in self._defaults()}
        for name, value in list(params.items()) if deep else []:
            if isinstance(value, Analyzer | Estimator):
                inner = value.options if isinstance(value, Analyzer) else value.get_params()
                params |= {f"{name}__{option}": setting for option, setting in inner.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change options for the next `fit`. `analyzer__words=(1, 2)` reaches into the analyzer."""
        changed, nested = self.get_params(deep=False), dict[str, dict[str, Any]]()
        for key, value in params.items():
            name, _, option = key.partition("__")
            if name not in changed:
                known = ", ".join(changed)
                raise ValueError(f"{type(self).__name__} has no option {name!r}. Its options are: {known}.")
            if option:
                nested.setdefault(name, {})[option] = value
            else:
                changed[name] = value
        for name, options in nested.items():
            if isinstance(changed[name], Estimator):
                changed[name] = copy.copy(changed[name]).set_params(**options)
            elif name in ("analyzer", "lang"):
                changed[name] = self._as_analyzer(name, changed[name]).replace(**options)
            else:
                raise ValueError(f"{name} has no options of its own, such as {', '.join(options)}.")
        for name in {key.partition("__")[0] for key in params}:
            setattr(self, name, changed[name])
        return self

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.get_params(deep=False).items()}
        changed = [
            f"{name}={text if len(text) < 200 else shortened(text, 60)}"
            for name, text in shown.items()
            if text != repr(self._defaults()[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _repr_html_(self) -> str:
        """For notebooks: the options, then the size and the top terms."""
        rows = self._overview() if self.is_fitted else [("state", "not fitted")]
        cell = '<{0} style="text-align:left" dir="auto">{1}</{0}>'.format
        body = "".join(
            f"<tr>{cell('th', escape(name))}{cell('td', escape(text))}</tr>" for name, text in rows
        )
        return f"<div><code>{escape(repr(self))}</code><table>{body}</table></div>"

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.__copy__()
        options = {name: value for name, value in vars(twin).items() if name != "_state"}
        vars(twin).update(copy.deepcopy(options, memo))  # The state never changes, so it can be shared.
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return pickled(self)

    def __sklearn_is_fitted__(self) -> bool:
        return self.is_fitted

    def __sklearn_clone__(self) -> Self:
        from sklearn.base import clone

        return type(self)(**clone(self.get_params(deep=False), safe=False))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]) if hasattr(self, "transform") else None,
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True, allow_nan=True),
        )

    def get_metadata_routing(self) -> Any:
        """For scikit-learn's metadata routing: `sample_weight` goes to each method that takes it."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        for name in ("fit", "score"):
            takes = (
                hasattr(self, name) and "sample_weight" in inspect.signature(getattr(self, name)).parameters
            )
            if takes or name == "score":  # A pipeline offers it to `score`, if only as None.
                getattr(request, name).add_request(param="sample_weight", alias=takes or None)
        return request

    def _get_default_requests(self) -> Any:
        """Where scikit-learn 1.5's default scorer looks. Without it, scores would ignore the weights."""
        return self.get_metadata_routing()

    def _fitted(self) -> Learned:
        """The state. Read it once in a call."""
        if (state := self._state) is None:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return state

    def _update(self, change: Callable[[Any], Learned | None]) -> Self:
        """Put `change(state)` in place of the state. If another thread came first, build on its result."""
        while not swap(self, "_state", old := self._state, change(old)):
            pass
        return self

    def _overview(self) -> Sequence[tuple[str, str]]:
        """The rows of a fitted estimator's table in a notebook."""
        return []

    def _saved_params(self) -> dict[str, Any]:
        params = self.get_params(deep=False)
        return {name: value for name, value in params.items() if name not in self._machine_options}

    @classmethod
    def _as_analyzer(cls, option: str, value: Any) -> Analyzer:
        if isinstance(value, Analyzer):
            return value
        if value is None or isinstance(value, str):
            return cls.default_analyzer(value)
        raise OptionTypeError(
            Option(option),
            f" must be an Analyzer, a language code or None; got {value!r:.60}. "
            "Texts go to fit(), and a function to Analyzer(tokenizer=...).",
        )

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        options = inspect.signature(cls).parameters.values()
        return {o.name: o.default for o in options if o.kind not in (o.VAR_KEYWORD, o.VAR_POSITIONAL)}
