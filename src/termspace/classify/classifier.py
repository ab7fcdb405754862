"""Labelling texts, with nothing to tune."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np
from scipy.sparse import issparse

from termspace.classify import saving
from termspace.classify.calibration import sigmoid
from termspace.classify.explaining import explain, top_terms
from termspace.classify.learned import Block, Learned
from termspace.classify.training import train
from termspace.classify.validation import CrossValidation
from termspace.models.base.estimator import Estimator, takes_x_and_y
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, is_analyzed, one_text
from termspace.models.classes.labels import Label, Labels, LabelSets
from termspace.models.classes.scores import Scores, evaluate
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Array, Doubles, Floats, unwritable
from termspace.support.checks import check_flag, check_number, check_seed, check_whole
from termspace.support.errors import Option, OptionTypeError
from termspace.support.label_cells import find_separator
from termspace.support.progress import report_progress
from termspace.support.ranking import Explanation
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts


class Classifier(Estimator[Learned]):
    """Linear support vector machines on words, word pairs and character n-grams, with calibrated odds.

    A text's label is a string or an integer; a list of them, if it may have several; or None, if it is unlabelled.

    Parameters
    ----------
    lang : str, Analyzer or None
        An ISO 639-1 code, for its rules of case and accents; or an `Analyzer`, to choose the terms.
    models : list of Model
        More representations to stack beside the terms, such as `LSA` or `DenseBagOfWords`. One that is fitted
        already is used as it is. Of any other, a copy is fitted on the training texts.
    random_state : int or None
        The seed of the folds, and of the order in which the texts are visited.
    n_jobs : int or None
        The number of threads; None is all the cores. It does not change the result.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in order.
    terms_, coef_, intercept_ : list of str, ndarray, ndarray
        The terms, and their weights for each class.
    thresholds_ : ndarray or None
        If it learned from lists of labels, the probability from which each is predicted.
    model_, models_ : TfIdf, list of Model
        Copies of the model of the terms, and of the stacked ones.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["great food", "great staff", "awful food", "awful staff"]
    >>> ts.Classifier("en").fit(texts, ["good", "good", "bad", "bad"]).predict(["Great!"]).tolist()
    ['good']
    >>> codes = [["good", "food"], ["good", "staff"], ["bad", "food"], ["bad", "staff"]]
    >>> ts.Classifier("en").fit(texts, codes).predict(["great staff"]).tolist()
    [['good', 'staff']]
    """

    default_options: ClassVar[dict[str, Any]] = {
        "words": (1, 2),
        "chars": (2, 4),
        "punctuation": "keep",
        "urls": "group",
        "strip_accents": True,
    }

    _requests: Mapping[str, bool | str | None] = {}

    def __init__(
        self,
        lang: Analyzer | str | None = None,
        *,
        models: Sequence[Model[Any, Any]] = (),
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.lang = lang
        self.models = models
        self.random_state = random_state
        self.n_jobs = n_jobs

    @takes_x_and_y
    def fit(self, texts: Input, labels: Labels | None = None, sample_weight: Any = None) -> Self:
        """Learn from the texts, unlabelled ones too, and forget any earlier ones. A Corpus brings its own labels.

        `sample_weight` has a number for each text. Only their ratios count, and 0 leaves a text out.
        """
        sets = LabelSets.read(labels, texts)
        _warn_of_joined_labels(sets)
        self._state = self._train(texts, sets, sets.weights(sample_weight))
        return self

    @takes_x_and_y
    def predict(self, texts: Input, min_probability: float | None = None) -> Array:
        """The most probable class of each text, or its list of labels if it learned from lists.

        Labels under `min_probability` are not given, and a text that is left without an answer gets None.
        """
        least = _checked_probability(min_probability)
        return self._gather(lambda block: block.predictions(least), texts)

    @takes_x_and_y
    def predict_with_probability(
        self, texts: Input, min_probability: float | None = None
    ) -> tuple[Array, Doubles]:
        """`predict`, and the probability that `min_probability` is held against, without all of `predict_proba`.

        For a list it is that of the surest label, and for an empty one that the likeliest label does not apply.
        """
        least = _checked_probability(min_probability)
        parts = self._fitted().map(
            lambda block: (block.predictions(least), block.certainty), texts, self.n_jobs
        )
        predictions, certainties = map(np.concatenate, zip(*parts, strict=True))
        return predictions, certainties

    @takes_x_and_y
    def predict_proba(self, texts: Input) -> Doubles:
        """A row for each text, with the probability of each of `classes_`. With lists, a row need not sum to 1."""
        return self._gather(lambda block: block.probabilities, texts)

    @takes_x_and_y
    def decision_function(self, texts: Input) -> Floats:
        """Each text's score for each class. With two classes that exclude each other, that of the second alone."""
        state = self._fitted()
        decisions = np.concatenate(state.map(lambda block: block.decisions, texts, self.n_jobs))
        return decisions[:, 0] if state.is_binary else decisions

    @takes_x_and_y
    def score(self, texts: Input, labels: Labels | None = None, sample_weight: Any = None) -> float:
        """The share of the labelled texts that `predict` gets wholly right."""
        return self.evaluate(texts, labels, sample_weight).accuracy

    @takes_x_and_y
    def evaluate(self, texts: Input, labels: Labels | None = None, sample_weight: Any = None) -> Scores:
        """Accuracy, macro-F1, and the precision and recall of each class, on texts that it has not seen."""
        return evaluate(self.predict(texts), labels, texts, sample_weight)

    @takes_x_and_y
    def cross_validate(
        self,
        texts: Texts,
        labels: Labels | None = None,
        folds: int = 5,
        *,
        sample_weight: Any = None,
        progress: Callable[[str], object] | None = None,
    ) -> Scores:
        """The scores of labelling each fold with a copy fitted on the others. This one is left as it is.

        Texts with the same terms stay in one fold. `progress` is called with the name of each fold as it starts.
        """
        validation = self._validation(texts, labels, folds, sample_weight, progress)
        weights = None if sample_weight is None else validation.weights
        return evaluate(validation.predictions(texts), validation.labels, sample_weight=weights)

    @takes_x_and_y
    def suspect_labels(
        self,
        texts: Texts,
        labels: Labels | None = None,
        n: int | None = None,
        *,
        folds: int = 5,
        sample_weight: Any = None,
    ) -> Any:
        """The texts whose cross-validated prediction most contradicts their label. It needs no `fit`.

        Returns a pandas DataFrame of `row` (the text's position), `label`, `predicted`, `doubt` and `text`, most
        doubtful first. The doubt is the prediction's probability less the label's. It lists up to `n` texts, or
        by default those with a doubt of 0.5 or more.
        """
        import pandas as pd

        most = None if n is None else check_whole("n", n, least=0)
        return pd.DataFrame(self._validation(texts, labels, folds, sample_weight, None).suspects(texts, most))

    def explain(
        self, text: str, n: int | None = 10, *, label: Label | None = None, by_term: bool = False
    ) -> Explanation:
        """What each word of the text adds to the decision for `label` (by default the likeliest), largest first.

        All of them (`n=None`), with the entry "(baseline)", add up to that decision. A negative one speaks
        against the label. Word pairs and character n-grams give their parts to the words that hold them, unless
        `by_term`. The columns of a stacked model are named after it, as in "LSA: 0_late_order_box".
        """
        return explain(self._fitted(), one_text(text), label, n, check_flag("by_term", by_term))

    def top_terms(self, n: int = 10) -> dict[Label, Explanation]:
        """The terms that speak most for each class. Character n-grams are left out if there are words."""
        return top_terms(self._fitted(), n)

    @property
    def model_(self) -> TfIdf:
        """A copy of the model of the terms, whose vectors `coef_` multiplies."""
        return cast(TfIdf, self._fitted().heads[0].model.snapshot())

    @property
    def models_(self) -> list[Model[Any, Any]]:
        """Copies of the stacked models, as they were fitted."""
        return [head.model.snapshot() for head in self._fitted().heads[1:]]

    @property
    def terms_(self) -> list[str]:
        """The columns of `coef_`."""
        return self.model_.terms_

    @property
    def analyzer_(self) -> Analyzer:
        """The analyzer that it was fitted with."""
        return self.model_.analyzer_

    @property
    def classes_(self) -> Array:
        """The labels, in order."""
        return self._fitted().labels.copy()

    @property
    def coef_(self) -> Floats:
        """The weight of each of `terms_`: a row for each class, or of two classes one for the second.

        The classifier holds only those that are not 0, so this array is built at each use.
        """
        weights = self._fitted().heads[0].weights
        return cast(Floats, unwritable((weights.toarray() if issparse(weights) else weights).T))

    @property
    def thresholds_(self) -> Doubles | None:
        """If it learned from lists of labels, the probability from which each of `classes_` is predicted."""
        state = self._fitted()
        return sigmoid(-state.shift) if state.several else None

    @property
    def intercept_(self) -> Floats:
        """The part of each decision that no term brings."""
        return self._fitted().intercept.copy()

    def set_fit_request(self, *, sample_weight: bool | str | None = True) -> Self:
        """For scikit-learn's metadata routing: whether `fit` takes the weights, as by default, or their name."""
        self._requests = {**self._requests, "fit": sample_weight}
        return self

    def set_score_request(self, *, sample_weight: bool | str | None = True) -> Self:
        """As `set_fit_request`, for `score`."""
        self._requests = {**self._requests, "score": sample_weight}
        return self

    def get_metadata_routing(self) -> Any:
        request = super().get_metadata_routing()
        for method, alias in self._requests.items():
            getattr(request, method).add_request(param="sample_weight", alias=alias)
        return request

    def __sklearn_clone__(self) -> Self:
        clone = super().__sklearn_clone__()
        clone._requests = self._requests
        pairs = zip(self.models, clone.models, strict=True)
        clone.models = type(self.models)(old if old.is_fitted else new for old, new in pairs)  # type: ignore[call-arg]
        return clone

    _estimator_type = "classifier"  # For scikit-learn 1.5, which has no tags.

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags, tags.target_tags.required = (
            "classifier",
            ClassifierTags(),
            True,
        )
        return tags

    def _train(self, texts: Input, labels: LabelSets, weights: Doubles) -> Learned:
        analyzer = None if self.lang is None and is_analyzed(texts) else self._as_analyzer("lang", self.lang)
        return train(texts, labels, weights, analyzer, self._checked_models(), self._seed(), self.n_jobs)

    def _gather(self, answer: Callable[[Block], Array], texts: Input) -> Array:
        return np.concatenate(self._fitted().map(answer, texts, self.n_jobs))

    def _validation(
        self, texts: Texts, labels: Labels | None, folds: int, sample_weight: Any, progress: Any
    ) -> CrossValidation:
        check_whole("folds", folds, least=2)
        if is_analyzed(texts):
            raise TypeError(f"Each fold finds its terms anew. Give texts, not {type(texts).__name__}.")
        sets, analyzer = LabelSets.read(labels, texts), self._as_analyzer("lang", self.lang)
        weights, progress = sets.weights(sample_weight), progress or report_progress
        is_ours = not (self.models or analyzer.tokenizer or callable(analyzer.reduce))
        return CrossValidation(
            sets, weights, self._train, analyzer, folds, self._seed(), self.n_jobs, progress, is_ours
        )

    def _checked_models(self) -> Sequence[Model[Any, Any]]:
        if not isinstance(self.models, list | tuple) or not all(isinstance(m, Model) for m in self.models):
            raise OptionTypeError(
                Option("models"),
                f" must be a list of termspace models, such as [LSA()]; got {self.models!r:.60}.",
            )
        for model in filter(lambda model: model.needs_labels, self.models):
            raise ValueError(
                f"A {type(model).__name__} cannot be stacked: it knows the held-out texts' labels. Leave it out."
            )
        return self.models

    def _seed(self) -> int:
        seed = check_seed(self.random_state)
        return int(np.random.default_rng().integers(2**31)) if seed is None else seed

    def _overview(self) -> Sequence[tuple[str, str]]:
        tops, totals = self.top_terms(8), self.model_.vocabulary_.totals
        size = f"{totals.n_texts:,} texts, {len(totals):,} terms, {len(tops):,} classes"
        return [
            ("size", size),
            *((str(label), ", ".join(dict(top))) for label, top in list(tops.items())[:20]),
        ]

    def _saved(self) -> dict[str, Any]:
        params, state = self._saved_params(), self._state
        if state is None:
            return {"params": params, "state": None, "frozen": False}
        # A model that came fitted is in a head too, and is written once: here stands the head's number.
        heads = {id(head.model.state_): number for number, head in enumerate(state.heads)}
        params["models"] = [heads.get(id(m.state_), m) if m.is_fitted else m for m in self._checked_models()]
        return {"params": params, "state": saving.to_tree(state), "frozen": False}

    def _restore(self, tree: Any, frozen: bool) -> None:
        state = saving.from_tree(tree)
        self.models = [
            state.heads[m].model.snapshot() if isinstance(m, int) else m for m in self.models
        ] or ()
        self._state = state


def _warn_of_joined_labels(labels: LabelSets) -> None:
    if not labels.several and (found := find_separator(labels.classes)):
        warnings.warn(
            f"Labels such as {found[1]!r:.60} seem to hold several, and each combination becomes a class of its own. "
            "For several labels a text, give each text a list.",
            stacklevel=4,
        )


def _checked_probability(least: float | None) -> float | None:
    return None if least is None else check_number("min_probability", least, 0, 1)
