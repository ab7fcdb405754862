"""Labelling texts, with nothing to tune."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import issparse

from termspace.classify.calibration import by_class, calibrate, prior_shift, probabilities
from termspace.classify.linear import KEPT, calibration_folds, deal_folds, fit_linear
from termspace.counts.counts import Counts
from termspace.engine.linalg.products import sparse_times_dense
from termspace.models.base.estimator import Estimator, NotFittedError
from termspace.models.base.model import Input, Model, one_text
from termspace.models.classes.class_tfidf import ClassTfIdf
from termspace.models.classes.labels import Label, Labels, as_array, check_lengths, read_labels
from termspace.models.classes.scores import Scores, evaluate
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Array, Doubles, Floats, Int64s
from termspace.support.checks import check_whole
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts, batches

MOST_CLASSES = 5_000
#: The rarest terms are left out so that terms × classes stays under this, which takes 512 MB.
_MOST_WEIGHTS = 1 << 27
#: With so many texts in all, and in the mean class, terms of a single text cost time and add nothing.
_MANY_TEXTS, _LARGE_CLASS = 5_000, 100
#: The name under which `explain` gives the part of a decision that no term brings.
BASELINE = "(baseline)"


class _Head(NamedTuple):
    """A model, and what each of its columns adds to each decision."""

    model: Model[Any]
    weights: Floats

    def decisions(self, texts: Input, n_jobs: int | None) -> Floats:
        if not isinstance(self.model, TfIdf):
            vectors = self.model._transform(texts)
            return (
                sparse_times_dense(vectors, self.weights, n_jobs)
                if issparse(vectors)
                else vectors @ self.weights
            )
        parts = self.model.vocabulary_.map(
            lambda rows: sparse_times_dense(rows, self.weights, 1), texts, self.model.weighting_, n_jobs
        )
        return np.vstack([self.weights[:0], *parts])


class Classifier(Estimator):
    """Linear support vector machines on words, word pairs and character n-grams, with calibrated odds.

    Parameters
    ----------
    lang : an ISO 639-1 code, for its rules of case and accents; or an `Analyzer`, to choose the terms.
    models : more representations to stack beside the terms, such as `LSA` or `DenseBagOfWords`. One that
        is fitted already is used as it is. Of any other, a copy is fitted on the training texts.
    random_state : the seed of the folds, and of the order in which the texts are visited.
    n_jobs : the number of threads; None for all cores. It does not change the result.
    """

    #: The options of the analyzer, for `lang=None` or a language code.
    default_options: ClassVar[dict[str, Any]] = {
        "words": (1, 2),
        "chars": (2, 4),
        "punctuation": "keep",
        "urls": "group",
        "strip_accents": True,
    }
    _heads: Sequence[_Head] = ()
    _classes: list[Label]
    _intercept: Floats
    #: The part of the intercept that favours small classes, and which the probabilities leave out.
    _prior_shift: Floats

    def __init__(
        self,
        lang: Analyzer | str | None = None,
        *,
        models: Sequence[Model[Any]] = (),
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.lang = lang
        self.models = models
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, texts: Input, labels: Labels | None = None) -> Self:
        """Learn from the texts, and forget any earlier ones. A Corpus brings its own labels."""
        stacked, seed = self._checked_models(), self._seed()
        classes, numbers = read_labels(labels, texts)
        _check_classes(classes)
        texts = list(texts) if stacked and isinstance(texts, Iterator) else texts
        many = len(numbers) >= max(_MANY_TEXTS, _LARGE_CLASS * len(classes))
        own = TfIdf(
            None if self.lang is None and isinstance(texts, Counts) else self._analyzer(),
            tf="log",
            min_df=2 if many else 1,
            max_features=_MOST_WEIGHTS // len(classes),
            n_jobs=self.n_jobs,
        )
        models, folds, fits = [own, *map(copy.copy, stacked)], calibration_folds(numbers, seed), []
        for model in models:
            vectors = (
                model._transform(texts) if model._has_state() else model._fit(texts, None, transform=True)
            )
            assert vectors is not None
            check_lengths(vectors.shape[0], len(numbers))
            fits.append(fit_linear(vectors, numbers, folds, own if model is own else None, seed, self.n_jobs))
        own._seen = None  # The totals of the dropped terms serve only `partial_fit`.
        shares, intercept = calibrate(np.array([decisions for _, decisions in fits]), numbers[folds != KEPT])
        heads = []
        for model, share, ((weights, bias), _) in zip(models, shares.tolist(), fits, strict=True):
            heads.append(_Head(model, np.multiply(weights, share, out=weights)))
            intercept += share * bias
        self._heads, self._classes, self._prior_shift = heads, classes, prior_shift(np.bincount(numbers))
        self._intercept = (intercept + self._prior_shift).astype(np.float32)
        return self

    def predict(self, texts: Input) -> Array:
        """The most probable class of each text."""
        return np.asarray(self.classes_[by_class(self._decisions(texts)).argmax(axis=1)])

    def predict_proba(self, texts: Input) -> Doubles:
        """A row for each text, with the probability of each of `classes_`."""
        return probabilities(self._decisions(texts), self._prior_shift)

    def decision_function(self, texts: Input) -> Floats:
        """Each text's score for each class, in log odds. With two classes, that of the second alone."""
        decisions = self._decisions(texts)
        return decisions[:, 0] if len(self._classes) == 2 else decisions

    def score(self, texts: Input, labels: Labels | None = None) -> float:
        """The share of the texts that `predict` gets right."""
        return self.evaluate(texts, labels).accuracy

    def evaluate(self, texts: Input, labels: Labels | None = None) -> Scores:
        """Accuracy, macro-F1, and the precision and recall of each class, on texts that it has not seen."""
        return evaluate(self.predict(texts), labels, texts)

    def cross_validate(
        self,
        texts: Texts,
        labels: Labels | None = None,
        folds: int = 5,
        *,
        progress: Callable[[str], object] | None = None,
    ) -> Scores:
        """The scores of labelling each fold with a copy fitted on the others. This one is left as it is.

        `progress` is called with the name of each fold as it starts.
        """
        check_whole("folds", folds, least=2)
        if isinstance(texts, Counts):
            raise TypeError("cross_validate finds the terms of each fold anew. Give it texts, not Counts.")
        classes, numbers = read_labels(labels, texts)
        _check_classes(classes)
        column = np.array([text for batch in batches(texts) for text in batch.to_list()], dtype=object)
        check_lengths(len(column), len(numbers))
        dealt, guesses = deal_folds(numbers, folds, self._seed()), np.empty_like(numbers)
        for fold in range(dealt.max() + 1):
            if progress:
                progress(f"Fold {fold + 1} of {dealt.max() + 1}")
            tested, known = dealt == fold, numbers[dealt != fold]
            if (known == known[0]).all():  # The only other class had one text.
                guesses[tested] = known[0]
            else:
                guesses[tested] = copy.copy(self).fit(column[~tested], known).predict(column[tested])
        return evaluate(as_array(classes)[guesses], as_array(classes)[numbers])

    def explain(self, text: str, n: int | None = 10, *, label: Label | None = None) -> Explanation:
        """What each term adds to the decision for `label` (by default the predicted one), largest first.

        All of them (`n=None`), with the entry "(baseline)", add up to that decision. A negative one speaks
        against the label. The columns of a stacked model are named after it, as in "LSA: lsa3".
        """
        texts = one_text(text)
        column, sign = self._column(self.predict(texts).tolist()[0] if label is None else label)
        names, parts = [BASELINE], [self._intercept[column : column + 1]]
        for number, (model, weights) in enumerate(self._heads):
            vector = model._transform(texts)
            columns, values = (
                (vector.indices, vector.data) if issparse(vector) else (np.arange(vector.size), vector[0])
            )
            names += [f"{type(model).__name__}: {name}" if number else name for name in model._names(columns)]
            parts.append(values * weights[columns, column])
        added = sign * np.concatenate(parts)
        return [(names[at], float(added[at])) for at in heaviest(abs(added), len(added) if n is None else n)]

    def top_terms(self, n: int = 10) -> dict[Label, Explanation]:
        """The terms that speak most for each class. Character n-grams are left out if there are words."""
        vocabulary, found = self.model_.vocabulary_, {}
        kinds = vocabulary.totals.kinds
        terms: Int64s = np.flatnonzero((kinds > 0) | (kinds.max() < 0))
        for label in self._classes:
            column, sign = self._column(label)
            weights = sign * self._heads[0].weights[terms, column]
            top = heaviest(weights, n)
            found[label] = list(zip(vocabulary.names(terms[top]), weights[top].tolist(), strict=True))
        return found

    @property
    def model_(self) -> TfIdf:
        """The model of the terms, whose vectors `coef_` multiplies."""
        model = self._fitted()[0].model
        assert isinstance(model, TfIdf)
        return model

    @property
    def terms_(self) -> list[str]:
        return self.model_.terms_

    @property
    def analyzer_(self) -> Analyzer:
        return self.model_.analyzer_

    @property
    def classes_(self) -> Array:
        """The labels, in order."""
        self._fitted()
        return as_array(self._classes)

    @property
    def coef_(self) -> Floats:
        """The weight of each of `terms_`: a row for each class, or of two classes one for the second."""
        return self._fitted()[0].weights.T

    @property
    def intercept_(self) -> Floats:
        self._fitted()
        return self._intercept

    def __sklearn_clone__(self) -> Self:
        clone = super().__sklearn_clone__()
        pairs = zip(self.models, clone.models, strict=True)
        clone.models = type(self.models)(old if old._has_state() else new for old, new in pairs)  # type: ignore[call-arg]
        return clone

    def __sklearn_is_fitted__(self) -> bool:
        return self._has_state()

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags, tags.target_tags.required = (
            "classifier",
            ClassifierTags(),
            True,
        )
        return tags

    def _fitted(self) -> Sequence[_Head]:
        if not self._heads:
            raise NotFittedError("This Classifier is not fitted yet. Call fit(texts, labels) first.")
        return self._heads

    def _decisions(self, texts: Input) -> Floats:
        texts = list(texts) if len(self._fitted()) > 1 and isinstance(texts, Iterator) else texts
        return sum((head.decisions(texts, self.n_jobs) for head in self._heads), self._intercept)

    def _column(self, label: Label) -> tuple[int, int]:
        """The column of a class's decision, and its sign."""
        if label not in self.classes_.tolist():
            raise ValueError(
                f"There is no class {label!r}. The classes are: {str(self._classes)[1:-1]:.300}."
            )
        number = self._classes.index(label)
        return (0, 2 * number - 1) if len(self._classes) == 2 else (number, 1)

    def _analyzer(self) -> Analyzer:
        if isinstance(self.lang, Analyzer):
            return self.lang
        if self.lang is None or isinstance(self.lang, str):
            return Analyzer(self.lang, **self.default_options)
        raise TypeError(
            f"lang must be a language code, an Analyzer or None; got {self.lang!r:.60}. "
            "Texts go to fit(), and models to models=[...]."
        )

    def _checked_models(self) -> Sequence[Model[Any]]:
        if not isinstance(self.models, list | tuple) or not all(isinstance(m, Model) for m in self.models):
            raise TypeError(
                f"models must be a list of termspace models, such as [LSA()]; got {self.models!r:.60}."
            )
        if any(isinstance(model, ClassTfIdf) for model in self.models):
            raise ValueError(
                "A ClassTfIdf cannot be stacked: it knows the held-out texts' labels. Leave it out."
            )
        return self.models

    def _seed(self) -> int:
        if self.random_state is None:
            return int(np.random.default_rng().integers(2**31))
        return check_whole("random_state", self.random_state, least=0)

    def _set_nested(self, name: str, options: dict[str, Any]) -> None:
        if name != "lang":
            raise ValueError(f"{name} has no options of its own, such as {', '.join(options)}.")
        self.lang = self._analyzer().replace(**options)

    def _has_state(self) -> bool:
        return bool(self._heads)

    def _saved_params(self) -> dict[str, Any]:
        # A model that came fitted is in a head too, and is written once: here stands the head's number.
        heads = {id(head.model.vocabulary_): number for number, head in enumerate(self._heads)}
        return super()._saved_params() | {"models": [heads.get(id(m._vocabulary), m) for m in self.models]}

    def _state(self) -> dict[str, Any]:
        return {
            "heads": self._fitted(),
            "classes": self._classes,
            "offsets": [self._intercept, self._prior_shift],
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self._heads = [_Head(*head) for head in state["heads"]]
        self._classes, (self._intercept, self._prior_shift) = state["classes"], state["offsets"]
        self.models = [
            copy.copy(self._heads[m].model) if isinstance(m, int) else m for m in self.models
        ] or ()
        width = 1 if len(self._classes) == 2 else len(self._classes)
        fitting = [weights.shape == (model._width, width) for model, weights in self._fitted()]
        if not (all(fitting) and self._intercept.shape == self._prior_shift.shape == (width,)):
            raise ValueError("its classes, terms and weights differ in number")


def _check_classes(classes: list[Label]) -> None:
    if not classes:
        raise ValueError("There are no labels to learn from. If they came from a generator, it was used up.")
    if len(classes) == 1:
        raise ValueError(
            f"Every label is {classes[0]!r}, and a classifier needs two classes. Add texts of another."
        )
    if len(classes) > MOST_CLASSES:
        raise ValueError(
            f"The labels have {len(classes):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Check that they are not ids or texts; for so many classes, use ClassTfIdf."
        )
