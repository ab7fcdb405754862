"""From held-out decisions to log odds: a weight for each model, and an offset for each class.

With one model this calibrates it, and with several it also stacks them. The result is still linear.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from termspace.support.arrays import Array, Doubles, Flags, Floats, Ids

#: A decision gains this times minus the log of its class's size. At 0 small classes are rarely predicted.
_PRIOR_SHIFT = 0.4
#: With few texts to go by, the models' weights add up to about this, and the offsets stay near 0.
_USUAL_WEIGHT, _WEIGHT_PULL, _OFFSET_PULL = 3.0, 0.3, 1.0
_USUAL_SPREAD = 0.3
#: The models keep some weight even if they guess, so that the texts still decide and can be explained.
_LEAST_WEIGHT = 0.1
#: A class of fewer texts may need its decisions stretched.
_SMALL_CLASS = 10
#: How firmly a label's own weight is held to that of all the labels.
_LABEL_PULL = 10.0
#: A label's threshold is drawn towards the usual one as if by so many held-out texts.
_USUAL_THRESHOLD, _THRESHOLD_PULL = 0.3, 5
#: F1 falls faster above the best threshold than below it.
_LENIENCE = 0.9
_FEWEST_TO_TEST, _CHANCE_DEVIATIONS = 10, 2


def by_class(decisions: Array) -> Array:
    """Logits with a column for each class, from the single one of two classes too."""
    return np.concatenate([-decisions, decisions], axis=-1) / 2 if decisions.shape[-1] == 1 else decisions


def prior_shift(sizes: Array) -> Floats:
    """What the decisions of classes of these sizes add to their calibrated logits."""
    gains = _PRIOR_SHIFT * (np.log(sizes).mean() - np.log(sizes))
    return _by_column(gains).astype(np.float32)


def softmax(logits: Array) -> Doubles:
    shares = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    shares /= np.einsum("ij->i", shares)[:, None]
    return np.asarray(shares)


def sigmoid(logits: Array) -> Doubles:
    return np.asarray(1 / (1 + np.exp(-logits.astype(np.float64).clip(-700))))


def calibrate(decisions: Floats, classes: Ids, weights: Doubles) -> tuple[Doubles, Doubles]:
    """The models' weights and the offsets of the best softmax. `decisions` is models × texts × columns."""
    logits, rows = by_class(decisions), np.arange(len(classes))

    def loss(fitted: Array) -> tuple[float, Array]:
        errors = softmax(fitted)
        surprise = -np.log(errors[rows, classes].clip(1e-300))
        errors[rows, classes] -= 1
        return (surprise * weights).sum(), errors * weights[:, None]

    shares, offsets = _stack(logits, np.bincount(classes, weights, logits.shape[2]), loss)
    return shares, _by_column(offsets)


def calibrate_classes(
    decisions: Floats, classes: Ids, weights: Doubles, sizes: Array
) -> tuple[Doubles, Doubles]:
    """As `calibrate`, for classes of these sizes. The weights are models × columns.

    A machine that saw one or two texts hardly rises from -1, even for a text of its class, and so loses to that of
    a large class. That rise is multiplied by 1 + 1 / size, if the held-out texts are then more probable.
    """

    def fitted(factors: Floats) -> tuple[float, Doubles, Doubles]:
        stretched = decisions * factors + (factors - 1)
        shares, offsets = calibrate(stretched, classes, weights)
        logits = np.einsum("m,mtc->tc", shares, stretched) + offsets
        # A class's only text is never held out, so here that class could only be wrong.
        odds = softmax(np.where(sizes > 1, by_class(logits), -np.inf))[np.arange(len(classes)), classes]
        surprise = -(np.log(odds.clip(1e-300)) * weights).sum()
        return surprise, np.outer(shares, factors), offsets + shares.sum() * (factors - 1)

    choices = [np.ones(decisions.shape[2], np.float32)]
    if len(sizes) > 2 and len(classes) and sizes.min() < min(_SMALL_CLASS, sizes.max() / 2):
        choices.append(np.asarray((1 + 1 / sizes) / (1 + 1 / sizes.max()), np.float32))
    return min(map(fitted, choices), key=lambda found: found[0])[1:]


def calibrate_labels(decisions: Floats, truth: Flags, weights: Doubles) -> tuple[Doubles, Doubles]:
    """As `calibrate`, for labels that do not exclude each other. The weights are models × labels."""

    def loss(fitted: Array) -> tuple[float, Array]:
        odds = sigmoid(fitted)
        surprise = -np.log(np.where(truth, odds, 1 - odds).clip(1e-300))
        return np.einsum("t,tc->", weights, surprise), (odds - truth) * weights[:, None]

    shares, offsets = _stack(decisions, np.einsum("t,tc->c", weights, truth), loss)
    # Then each label gets a factor and a better offset, by Newton's method.
    logits, factors = np.einsum("m,mtc->tc", shares, decisions), np.ones(len(offsets))
    for _ in range(5):
        odds = sigmoid(logits * factors + offsets)
        errors, curves = (odds - truth) * weights[:, None], odds * (1 - odds) * weights[:, None]
        by_factor = (errors * logits).sum(axis=0) + _LABEL_PULL * (factors - 1)
        by_offset = errors.sum(axis=0) + _OFFSET_PULL * offsets
        aa, ab, bb = ((curves * term).sum(axis=0) for term in (logits**2, logits, 1))
        aa, bb = aa + _LABEL_PULL, bb + _OFFSET_PULL
        step = ((bb * by_factor - ab * by_offset) / (aa * bb - ab**2)).clip(-0.25, 0.25)
        step = np.minimum(step, factors - 0.25)
        factors, offsets = factors - step, offsets - ((by_offset - ab * step) / bb).clip(-2, 2)
    return np.outer(shares, factors), offsets


def thresholds(logits: Array, truth: Flags, weights: Doubles) -> Doubles:
    """For each label, the log odds from which predicting it gives the best F1.

    For calibrated probabilities that is at half the best F1 (Lipton, Elkan and Naryanaswamy, 2014), which is
    far steadier than the place of the best F1 itself. For a label that cannot be learned, the best F1 comes from
    giving it to every text, so that one needs even odds.
    """
    found = np.full(logits.shape[1], _USUAL_THRESHOLD)
    for label in np.flatnonzero(truth.any(axis=0)):
        order = np.argsort(-logits[:, label])
        hits = (truth[order, label] * weights[order]).cumsum()
        best = (hits / (hits[-1] + weights[order].cumsum())).max()
        found[label] += (best - _USUAL_THRESHOLD) * hits[-1] / (hits[-1] + _THRESHOLD_PULL)
    found *= _LENIENCE
    found[[_is_chance(*column) for column in zip(logits.T, truth.T, strict=True)]] = 0.5
    return np.asarray(np.log(found / (1 - found)))


def _is_chance(logits: Array, truth: Flags) -> bool:
    """Whether there are texts enough to tell, and the label's rank no higher than others (Mann and Whitney)."""
    own, others = logits[truth], np.sort(logits[~truth])
    if min(len(own), len(others)) < _FEWEST_TO_TEST:
        return False
    wins = (np.searchsorted(others, own) + np.searchsorted(others, own, "right")).sum() / 2
    pairs = len(own) * len(others)
    return bool(wins - pairs / 2 < _CHANCE_DEVIATIONS * np.sqrt(pairs * (len(logits) + 1) / 12))


def _stack(
    logits: Array, sizes: Array, loss: Callable[[Array], tuple[Any, Array]]
) -> tuple[Doubles, Doubles]:
    """The models' weights and the offsets that minimise a `loss`, which also gives its slope by each logit."""
    from scipy.optimize import minimize

    n_models = len(logits)
    # The search is short if the parameters are independent, and the loss curves about as much in each.
    means = logits.mean(axis=1, dtype=np.float64) if logits.shape[1] else np.zeros((n_models, len(sizes)))
    centred = logits - means[:, None].astype(np.float32)
    # Machines that saw few texts give small decisions, which need large weights.
    spreads = np.einsum("mtc,mtc->m", centred, centred) / max(centred[0].size, 1) / _USUAL_SPREAD**2
    spreads = spreads.clip(1e-3, 1) if centred.any() else np.ones(n_models)
    usual = np.append(_USUAL_WEIGHT / n_models * (0.5 / np.sqrt(spreads)).clip(1), np.zeros(len(sizes)))
    pull = np.append(_WEIGHT_PULL * spreads, np.full(len(sizes), _OFFSET_PULL))
    units = 1 / np.sqrt(pull + np.append(spreads * sizes.sum() / 50, sizes / 5))

    def parameters(position: Doubles) -> Doubles:
        moved = position * units
        moved[n_models:] -= moved[:n_models] @ means
        return np.asarray(usual + moved)

    def total(position: Doubles) -> tuple[float, Doubles]:
        found = parameters(position)
        shares, offsets = np.split(found, [n_models])
        surprise, errors = loss(np.einsum("m,mtc->tc", shares.astype(np.float32), logits) + offsets)
        pulls = pull * (found - usual)
        by_share = np.einsum("mtc,tc->m", centred, errors.astype(np.float32)) - means @ pulls[n_models:]
        slopes = np.append(by_share, np.einsum("tc->c", errors)) + pulls
        return surprise + pulls @ (found - usual) / 2, slopes * units

    least = np.concatenate([[_LEAST_WEIGHT], np.zeros(n_models - 1), np.full(len(sizes), -np.inf)])
    bounds = [(low, None) for low in (least - usual) / units]
    options = {"gtol": 0.05, "ftol": 1e-6}
    found = minimize(total, np.zeros(len(usual)), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    shares, offsets = np.split(parameters(found.x), [n_models])
    return shares, offsets


def _by_column(offsets: Doubles) -> Doubles:
    return np.diff(offsets) if len(offsets) == 2 else offsets
