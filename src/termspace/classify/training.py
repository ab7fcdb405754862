"""From texts and labels to all that a classifier knows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.sparse import csc_array, csr_array, issparse

from termspace.classify import calibration
from termspace.classify.evidence import Evidence
from termspace.classify.folds import KEPT, calibration_folds
from termspace.classify.learned import Confidence, Head, Learned
from termspace.classify.linear import Examples, Linear, View, column_means, fit_linear
from termspace.classify.top_class import TopClass
from termspace.classify.unlabelled import Guesser, dense_vectors
from termspace.classify.weights import compacted
from termspace.engine.sparse.fingerprints import first_with_same_columns
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, is_analyzed, rereadable
from termspace.models.classes.labels import LabelSets, check_lengths
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Array, Doubles, Flags, Floats, Int64s
from termspace.support.progress import report_progress
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts, batches

MOST_CLASSES = 5_000
#: The rarest terms are left out past so many, or so many for each class or text if that is more.
_MOST_TERMS, _TERMS_A_CLASS, _TERMS_A_TEXT = 200_000, 4_000, 2
#: Training takes time for each term of each class, so terms × classes stays under this.
_MOST_PAIRS = 1 << 27
#: With so many texts in all, and in the mean class, terms of a single text cost time and add nothing.
_MANY_TEXTS, _LARGE_CLASS = 5_000, 100
#: Fewer unlabelled texts teach nothing: in all, and for each labelled one.
_FEWEST_UNLABELLED, _FEWEST_FOR_EACH = 20, 0.1
#: Of more unlabelled texts, or of more texts × classes, a sample is taken.
_MOST_UNLABELLED, _MOST_GUESSES = 20_000, 1 << 22
#: Where a fold is over a quarter of the texts, its machines' decisions are smaller than the final ones' will be.
_SMALL_CLASS_GAIN = 0.6


def has_contrast(labels: LabelSets) -> bool:
    """Whether there are two classes, or one that some text is said not to have."""
    return len(labels.classes) > 1 or 0 < labels.members.nnz < int(labels.labelled.sum())


def check_classes(labels: LabelSets) -> None:
    classes = labels.classes
    if not len(labels):
        raise ValueError("There are no labels to learn from. If they came from a generator, it was used up.")
    if not classes:
        raise ValueError(f"None of the {len(labels):,} texts has a label to learn from. Label some of them.")
    if not has_contrast(labels):
        raise ValueError(
            f"Every label is {classes[0]!r}, and a classifier needs two classes. Add texts of another."
        )
    if len(classes) > MOST_CLASSES:
        raise ValueError(
            f"The labels have {len(classes):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Check that they are not ids or texts; for so many classes, use ClassTfIdf."
        )


def selected(texts: Texts, wanted: Flags) -> list[str]:
    """Some of the texts, which must be as many as the flags."""
    found, n_read = [], 0
    for batch in batches(texts):
        found += batch[np.flatnonzero(wanted[n_read : n_read + len(batch)])].to_list()
        n_read += len(batch)
    check_lengths(n_read, len(wanted))
    return found


def train(
    texts: Input,
    labels: LabelSets,
    weights: Doubles,
    analyzer: Analyzer | None,
    stacked: Sequence[Model[Any, Any]],
    seed: int,
    n_jobs: int | None,
) -> Learned:
    check_classes(labels[weights > 0])
    used = _used_rows(labels, weights, seed)
    if not (used.all() or is_analyzed(texts)):
        texts = selected(cast(Texts, texts), used)
        labels, weights, used = labels[used], weights[used], used[used]
    texts = rereadable(texts) if stacked or not labels.labelled.all() else texts
    own = _own_model(analyzer, int(used.sum()), len(labels.classes), n_jobs)
    matrix = own.fit_transform(texts)
    check_lengths(matrix.shape[0], len(labels))
    firsts, rows = first_with_same_columns(matrix), np.flatnonzero(used & labels.labelled)
    # An unlabelled copy of a labelled text adds nothing, and would give a held-out one away.
    pool = np.flatnonzero(used & ~np.isin(firsts, firsts[rows]) & (np.diff(matrix.indptr) > 0))
    labels, views, both = labels[rows], _views(own, labels.several, len(rows)), np.append(rows, pool)

    whole = Examples(csc_array(labels.members), weights[rows] / weights[rows].mean(), labels.several)
    _, first, group = np.unique(firsts[rows], return_index=True, return_inverse=True)
    folds = calibration_folds(labels, first[group], len(views) * len(whole.columns), seed)
    examples = [*(whole.without(folds == fold) for fold in range(folds.max() + 1)), whole]
    gains = _unknown_terms_gain(own, matrix, firsts, rows[folds != KEPT])
    gains *= 1 + _SMALL_CLASS_GAIN * max(0, (folds == 0).mean() - 1 / 4)
    known, others = (matrix if len(rows) == len(used) else matrix[rows]), matrix[pool] if len(pool) else None
    own_fits = fit_linear(known, examples, folds, views, seed, n_jobs, gains=gains, others=others)

    models, stacked_fits, spaces = [model.snapshot() for model in stacked], [], []
    for model in models:
        vectors = model.transform(texts) if model.is_fitted else model.fit_transform(texts)
        check_lengths(vectors.shape[0], len(used))
        vectors = vectors.tocsr() if issparse(vectors) else vectors
        stacked_fits += fit_linear(vectors[rows], examples, folds, [View()], seed, n_jobs)
        spaces += [vectors[both]] if len(pool) and not issparse(vectors) else []

    if len(pool) and (dense := dense_vectors(texts, own.analyzer_, seed, n_jobs)) is not None:
        spaces.append(dense[both])
    if spaces:
        report_progress("Guessing the labels of the unlabelled texts")
        decisions = np.sum([fit.of_others for fit in own_fits], axis=0)
        examples = list(map(Guesser(spaces, seed, n_jobs).extended, examples, decisions))
        known, padded = matrix[both], np.pad(folds, (0, len(pool)), constant_values=KEPT)
        view = views[0]._replace(ratio_power=1)
        own_fits += fit_linear(known, examples, padded, [view], seed, n_jobs, gains=gains)

    mix = _mix([*own_fits, *stacked_fits], whole, folds != KEPT)
    own_weights, lost = compacted(reduce(add, mix.weights[: len(own_fits)]), column_means(known))
    # The totals of the dropped terms serve only `partial_fit`.
    heads = [Head(own.with_state(replace(own.state_, seen=None)), own_weights)]
    for model, part in zip(models, mix.weights[len(own_fits) :], strict=True):
        heads.append(Head(model, part.tocsr() if issparse(part) else part))
    evidence = Evidence.learn(known, own.vocabulary_.totals.kinds, examples[-1])
    confidence = Confidence(whole.weights @ whole.members / len(rows), mix.top_class, evidence)
    intercept = (mix.offsets + lost + mix.shift).astype(np.float32)
    return Learned(heads, labels.classes, intercept, mix.shift, labels.several, confidence)


def _used_rows(labels: LabelSets, weights: Doubles, seed: int) -> Flags:
    """The labelled texts that have weight, and as many unlabelled ones as are worth their time."""
    used, unlabelled = labels.labelled & (weights > 0), np.flatnonzero(~labels.labelled & (weights > 0))
    if len(unlabelled) >= max(_FEWEST_UNLABELLED, _FEWEST_FOR_EACH * used.sum()):
        most = min(_MOST_UNLABELLED, _MOST_GUESSES // len(labels.classes))
        used[np.random.default_rng(seed).permutation(unlabelled)[:most]] = True
    return used


def _own_model(analyzer: Analyzer | None, n_texts: int, n_classes: int, n_jobs: int | None) -> TfIdf:
    many = n_texts >= max(_MANY_TEXTS, _LARGE_CLASS * n_classes)
    most = min(
        max(_MOST_TERMS, _TERMS_A_CLASS * n_classes, _TERMS_A_TEXT * n_texts), _MOST_PAIRS // n_classes
    )
    return TfIdf(analyzer, tf="log", min_df=2 if many else 1, max_features=most, n_jobs=n_jobs)


def _views(model: TfIdf, several: bool, n_texts: int) -> list[View]:
    """Log-count ratios pick out the telling terms. But a common word, such as a question's first, gets a small
    ratio however much it decides, and with a few texts a class the ratios are noise. So plain machines run too.
    """
    totals = model.vocabulary_.totals
    of_characters = (totals.kinds < 0).view(np.uint8)
    # The words together count as much as the far more numerous character n-grams.
    sizes = np.bincount(of_characters, totals.df * model.idf_**2)[of_characters]
    scales = np.asarray(sizes.min() / sizes, np.float32)
    if several:  # A second view gains little here. Many texts want a lower cost, as most are negatives.
        return [View(float(np.clip(12 / np.sqrt(n_texts), 0.05, 0.4)), 1, scales)]
    return [View(0.4, 2, scales), View(0.4, 0, scales)]


def _unknown_terms_gain(model: TfIdf, matrix: csr_array, firsts: Int64s, held_out: Int64s) -> Floats:
    """How much larger the rows' weights would be in new texts, whose unknown terms add nothing to the length."""
    rows, copies = matrix[held_out], matrix[np.flatnonzero(firsts != np.arange(len(firsts)))]
    rows.data **= 2
    holders = model.document_frequency_ - np.bincount(copies.indices, minlength=matrix.shape[1])
    shared = rows @ (holders > 1).astype(np.float32)
    return np.asarray(1 / np.sqrt(shared.clip(1e-6)))[:, None]


class _Mix(NamedTuple):
    """Several fits as one."""

    #: Those of each fit, times its share.
    weights: list[Any]
    offsets: Doubles
    shift: Floats
    top_class: TopClass | None


def _mix(fits: list[Linear], examples: Examples, held_out: Flags) -> _Mix:
    decisions, weights = np.array([fit.held_out for fit in fits]), examples.weights[held_out]
    members, top_class = examples.members.tocsr()[held_out], None
    if examples.several:
        truth = members.toarray() > 0
        shares, offsets = calibration.calibrate_labels(decisions, truth, weights)
        logits = np.einsum("mc,mtc->tc", shares, decisions) + offsets
        shift = -calibration.thresholds(logits, truth, weights).astype(np.float32)
    else:
        sizes = examples.members.sum(axis=0)
        shares, offsets = calibration.calibrate_classes(decisions, members.indices, weights, sizes)
        logits = np.einsum("mc,mtc->tc", shares, decisions) + offsets
        shift = calibration.prior_shift(sizes)
    offsets = offsets + sum(share * fit.bias for share, fit in zip(shares, fits, strict=True))
    if not examples.several and len(offsets) > 1:
        # What all classes share says nothing, and would head every explanation as its baseline.
        common = offsets.mean()
        offsets -= common
        if len(logits):
            top_class = TopClass.learn(logits, members.indices, weights, shares.sum(axis=0).min())
            top_class = top_class._replace(levels=top_class.levels - common)
    scaled = [_scaled(fit.weights, share) for share, fit in zip(shares, fits, strict=True)]
    return _Mix(scaled, offsets, shift, top_class)


def _scaled(weights: Any, share: Array) -> Any:
    """A NumPy or CSC array times a number for each column, in place."""
    factors = share.astype(np.float32)
    if issparse(weights):
        weights.data *= factors.repeat(np.diff(weights.indptr))
    else:
        weights *= factors
    return weights
