"""What models, the index and the classifier share: scikit-learn's protocol, and saving."""

import copy
import inspect
import os
from typing import Any, Self

from termspace.models.base.saving import Saveable, save
from termspace.text.analyzer import Analyzer


class NotFittedError(ValueError, AttributeError):
    """A model was used before it learned anything."""


class Estimator(Saveable):
    """A constructor only stores its arguments, under their own names. They are checked when fitting."""

    #: Set on a ready-made model: `fit` leaves it as it is, and `clone` keeps its weights.
    frozen = False

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `termspace.load` opens. An earlier file stays whole until the new one is."""
        save(self, path)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = {name: getattr(self, name) for name in self._defaults()}
        for name, value in list(params.items()) if deep else []:
            if isinstance(value, Analyzer | Estimator):
                inner = value.options if isinstance(value, Analyzer) else value.get_params()
                params |= {f"{name}__{option}": setting for option, setting in inner.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change options for the next `fit`. `analyzer__words=(1, 2)` reaches into the analyzer."""
        nested: dict[str, dict[str, Any]] = {}
        for key, value in params.items():
            name, _, option = key.partition("__")
            if name not in self._defaults():
                known = ", ".join(self._defaults())
                raise ValueError(f"{type(self).__name__} has no option {name!r}. Its options are: {known}.")
            if option:
                nested.setdefault(name, {})[option] = value
            else:
                setattr(self, name, value)
        for name, options in nested.items():
            self._set_nested(name, options)
        return self

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.get_params(deep=False).items()}
        changed = [
            f"{name}={text if len(text) < 200 else text[:60] + '…'}"
            for name, text in shown.items()
            if text != repr(self._defaults()[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_clone__(self) -> Self:
        from sklearn.base import clone

        if self.frozen:
            return copy.copy(self)
        return type(self)(**clone(self.get_params(deep=False), safe=False))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]) if hasattr(self, "transform") else None,
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True, allow_nan=True),
        )

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: option.default for name, option in inspect.signature(cls).parameters.items()}

    def _set_nested(self, name: str, options: dict[str, Any]) -> None:
        getattr(self, name).set_params(**options)

    def _not_fitted(self) -> NotFittedError:
        return NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit(texts) first.")

    def _saved_params(self) -> dict[str, Any]:
        # The number of threads belongs to the machine, and the same model gives the same bytes on any.
        return {name: value for name, value in self.get_params(deep=False).items() if name != "n_jobs"}
