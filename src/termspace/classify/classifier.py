"""Labelling texts, with nothing to tune."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
from scipy.sparse import issparse

from termspace.classify.calibration import by_class, calibrate, prior_shift, probabilities
from termspace.classify.linear import KEPT, calibration_folds, deal_folds, fit_linear
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.sparse.fingerprints import first_with_same_columns
from termspace.models.base.estimator import Estimator, takes_x_and_y
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, is_analyzed, one_text, rereadable
from termspace.models.classes.labels import Label, Labels, as_array, check_lengths, read_labels
from termspace.models.classes.scores import Scores, evaluate
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Array, Doubles, Floats, Int64s, unwritable
from termspace.support.checks import check_seed, check_whole
from termspace.support.errors import Option, OptionTypeError
from termspace.support.progress import report_progress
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

    model: Model[Any, Any]
    weights: Floats

    def decisions(self, texts: Input, n_jobs: int | None) -> Floats:
        def product(vectors: Any) -> Any:
            return (
                sparse_times_dense(vectors.tocsr(), self.weights, 1)
                if issparse(vectors)
                else vectors @ self.weights
            )

        model = self.model.snapshot()
        model.n_jobs = n_jobs
        return np.vstack([self.weights[:0], *model.transform_blocks(texts, product)], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class _Machines:
    """All that a classifier has learned. The first head is that of its own terms."""

    heads: list[_Head]
    classes: list[Label]
    intercept: Floats
    #: The part of the intercept that favours small classes, and which the probabilities leave out.
    prior_shift: Floats

    def decisions(self, texts: Input, n_jobs: int | None) -> Floats:
        texts = rereadable(texts) if len(self.heads) > 1 else texts
        return sum((head.decisions(texts, n_jobs) for head in self.heads), self.intercept)

    def predict(self, texts: Input, n_jobs: int | None) -> Array:
        return np.asarray(as_array(self.classes)[by_class(self.decisions(texts, n_jobs)).argmax(axis=1)])

    def column(self, label: Label) -> tuple[int, int]:
        """The column of a class's decision, and its sign."""
        if label not in self.classes:
            raise ValueError(f"There is no class {label!r}. The classes are: {str(self.classes)[1:-1]:.300}.")
        number = self.classes.index(label)
        return (0, 2 * number - 1) if len(self.classes) == 2 else (number, 1)


class Classifier(Estimator[_Machines]):
    """Linear support vector machines on words, word pairs and character n-grams, with calibrated odds.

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
    model_, models_ : TfIdf, list of Model
        Copies of the model of the terms, and of the stacked ones.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["great food", "great staff", "awful food", "awful staff"]
    >>> ts.Classifier("en").fit(texts, ["good", "good", "bad", "bad"]).predict(["Great!"]).tolist()
    ['good']
    """

    default_options: ClassVar[dict[str, Any]] = {
        "words": (1, 2),
        "chars": (2, 4),
        "punctuation": "keep",
        "urls": "group",
        "strip_accents": True,
    }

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
    def fit(self, texts: Input, labels: Labels | None = None) -> Self:
        """Learn from the texts, and forget any earlier ones. A Corpus brings its own labels."""
        stacked, seed = self._checked_models(), self._seed()
        classes, numbers = read_labels(labels, texts)
        _check_classes(classes)
        texts = rereadable(texts) if stacked else texts
        many = len(numbers) >= max(_MANY_TEXTS, _LARGE_CLASS * len(classes))
        own = TfIdf(
            None if self.lang is None and is_analyzed(texts) else self._as_analyzer("lang", self.lang),
            tf="log",
            min_df=2 if many else 1,
            max_features=_MOST_WEIGHTS // len(classes),
            n_jobs=self.n_jobs,
        )
        matrix = own.fit_transform(texts)
        check_lengths(matrix.shape[0], len(numbers))
        firsts = first_with_same_columns(matrix)
        folds = calibration_folds(numbers, firsts, seed)
        fits = [fit_linear(matrix, numbers, folds, firsts, own, seed, self.n_jobs)]
        del matrix
        # The totals of the dropped terms serve only `partial_fit`.
        models = [own.with_state(replace(own.state_, seen=None)), *(model.snapshot() for model in stacked)]
        for model in models[1:]:
            vectors = model.transform(texts) if model.is_fitted else model.fit_transform(texts)
            check_lengths(vectors.shape[0], len(numbers))
            fits.append(fit_linear(vectors, numbers, folds, firsts, None, seed, self.n_jobs))
        shares, intercept = calibrate(np.array([decisions for _, decisions in fits]), numbers[folds != KEPT])
        heads = []
        for model, share, ((weights, bias), _) in zip(models, shares.tolist(), fits, strict=True):
            heads.append(_Head(model, np.multiply(weights, share, out=weights)))
            intercept += share * bias
        shift = prior_shift(np.bincount(numbers))
        self._state = _Machines(heads, classes, (intercept + shift).astype(np.float32), shift)
        return self

    @takes_x_and_y
    def predict(self, texts: Input) -> Array:
        """The most probable class of each text."""
        return self._fitted().predict(texts, self.n_jobs)

    @takes_x_and_y
    def predict_proba(self, texts: Input) -> Doubles:
        """A row for each text, with the probability of each of `classes_`."""
        state = self._fitted()
        return probabilities(state.decisions(texts, self.n_jobs), state.prior_shift)

    @takes_x_and_y
    def decision_function(self, texts: Input) -> Floats:
        """Each text's score for each class, in log odds. With two classes, that of the second alone."""
        decisions = self._fitted().decisions(texts, self.n_jobs)
        return decisions[:, 0] if decisions.shape[1] == 1 else decisions

    @takes_x_and_y
    def score(self, texts: Input, labels: Labels | None = None) -> float:
        """The share of the texts that `predict` gets right."""
        return self.evaluate(texts, labels).accuracy

    @takes_x_and_y
    def evaluate(self, texts: Input, labels: Labels | None = None) -> Scores:
        """Accuracy, macro-F1, and the precision and recall of each class, on texts that it has not seen."""
        return evaluate(self.predict(texts), labels, texts)

    @takes_x_and_y
    def cross_validate(
        self,
        texts: Texts,
        labels: Labels | None = None,
        folds: int = 5,
        *,
        progress: Callable[[str], object] | None = None,
    ) -> Scores:
        """The scores of labelling each fold with a copy fitted on the others. This one is left as it is.

        Texts with the same terms stay in one fold. `progress` is called with the name of each fold as it starts.
        """
        check_whole("folds", folds, least=2)
        if is_analyzed(texts):
            raise TypeError(
                f"cross_validate finds the terms of each fold anew. Give it texts, not {type(texts).__name__}."
            )
        classes, numbers = read_labels(labels, texts)
        _check_classes(classes)
        column = np.array([text for batch in batches(texts) for text in batch.to_list()], dtype=object)
        check_lengths(len(column), len(numbers))
        counts = self._as_analyzer("lang", self.lang).count(column, n_jobs=self.n_jobs)
        dealt = deal_folds(numbers, first_with_same_columns(counts.matrix), folds, self._seed())
        if not dealt.any():
            raise ValueError(
                "All the texts have the same terms, so none can be held out. Give other texts too."
            )
        del counts
        guesses = np.empty_like(numbers)
        for fold in range(dealt.max() + 1):
            (progress or report_progress)(f"Fold {fold + 1} of {dealt.max() + 1}")
            tested, known = dealt == fold, numbers[dealt != fold]
            if (known == known[0]).all():  # The only other class had one text.
                guesses[tested] = known[0]
            else:
                guesses[tested] = copy.copy(self).fit(column[~tested], known).predict(column[tested])
        return evaluate(as_array(classes)[guesses], as_array(classes)[numbers])

    def explain(self, text: str, n: int | None = 10, *, label: Label | None = None) -> Explanation:
        """What each term adds to the decision for `label` (by default the predicted one), largest first.

        All of them (`n=None`), with the entry "(baseline)", add up to that decision. A negative one speaks
        against the label. The columns of a stacked model are named after it, as in "LSA: 0_late_order_box".
        """
        state, texts = self._fitted(), one_text(text)
        column, sign = state.column(state.predict(texts, 1).tolist()[0] if label is None else label)
        names, parts = [BASELINE], [state.intercept[column : column + 1]]
        for number, (model, weights) in enumerate(state.heads):
            vector = model.transform(texts)
            columns, values = (
                (vector.indices, vector.data) if issparse(vector) else (np.arange(vector.size), vector[0])
            )
            names += [
                f"{type(model).__name__}: {name}" if number else name for name in model.state_.names(columns)
            ]
            parts.append(values * weights[columns, column])
        added = sign * np.concatenate(parts)
        return [(names[at], float(added[at])) for at in heaviest(abs(added), len(added) if n is None else n)]

    def top_terms(self, n: int = 10) -> dict[Label, Explanation]:
        """The terms that speak most for each class. Character n-grams are left out if there are words."""
        state, found = self._fitted(), {}
        vocabulary = state.heads[0].model.vocabulary_
        kinds = vocabulary.totals.kinds
        terms: Int64s = np.flatnonzero((kinds > 0) | (kinds.max() < 0))
        for label in state.classes:
            column, sign = state.column(label)
            weights = sign * state.heads[0].weights[terms, column]
            top = heaviest(weights, n)
            found[label] = list(zip(vocabulary.names(terms[top]), weights[top].tolist(), strict=True))
        return found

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
        return as_array(self._fitted().classes)

    @property
    def coef_(self) -> Floats:
        """The weight of each of `terms_`: a row for each class, or of two classes one for the second."""
        return cast(Floats, unwritable(self._fitted().heads[0].weights.T))

    @property
    def intercept_(self) -> Floats:
        """The part of each decision that no term brings."""
        return self._fitted().intercept.copy()

    def __sklearn_clone__(self) -> Self:
        clone = super().__sklearn_clone__()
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
        tree = {
            "heads": state.heads,
            "classes": state.classes,
            "offsets": [state.intercept, state.prior_shift],
        }
        return {"params": params, "state": tree, "frozen": False}

    def _restore(self, tree: Any, frozen: bool) -> None:
        state = _Machines([_Head(*head) for head in tree["heads"]], tree["classes"], *tree["offsets"])
        width = 1 if len(state.classes) == 2 else len(state.classes)
        fitting = [weights.shape == (model.state_.width, width) for model, weights in state.heads]
        if not (fitting and all(fitting) and state.intercept.shape == state.prior_shift.shape == (width,)):
            raise ValueError("its classes, terms and weights differ in number")
        self.models = [
            state.heads[m].model.snapshot() if isinstance(m, int) else m for m in self.models
        ] or ()
        self._state = state


def _check_classes(classes: list[Label]) -> None:
    if not classes:
        raise ValueError(
            "There are no labels to learn from. Check that the file has rows below its header, "
            "or that the generator was not used up."
        )
    if len(classes) == 1:
        raise ValueError(
            f"Every label is {classes[0]!r}, and a classifier needs two classes. Add texts of another."
        )
    if len(classes) > MOST_CLASSES:
        raise ValueError(
            f"The labels have {len(classes):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Check that they are not ids or texts; for so many classes, use ClassTfIdf."
        )
