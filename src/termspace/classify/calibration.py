"""From out-of-fold decisions to probabilities: one weight for each model, and one offset for each class.

With one model this calibrates it, and with several it also stacks them. The result is still linear.
"""

import numpy as np

from termspace.support.arrays import Array, Doubles, Floats, Ids, Int64s

#: A decision gains this times minus the log of its class's size. At 0 small classes are rarely predicted.
_PRIOR_SHIFT = 0.4
#: With few texts to go by, the models' weights add up to about this, and the offsets stay near 0.
_USUAL_WEIGHT, _WEIGHT_PULL, _OFFSET_PULL = 3.0, 0.3, 1.0
#: The first model keeps some weight even if it guesses, so that the texts still decide and can be explained.
_LEAST_WEIGHT = 0.1


def by_class(decisions: Array) -> Array:
    """Logits with a column for each class, from the single one of two classes too."""
    return np.concatenate([-decisions, decisions], axis=-1) / 2 if decisions.shape[-1] == 1 else decisions


def prior_shift(sizes: Int64s) -> Floats:
    """What the decisions of classes of these sizes add to their calibrated logits."""
    gains = _PRIOR_SHIFT * (np.log(sizes).mean() - np.log(sizes))
    return _by_column(gains).astype(np.float32)


def probabilities(decisions: Floats, shift: Floats) -> Doubles:
    """The calibrated ones; but a class that wins only by its prior `shift` is raised to just above the others."""
    shifted, logits = by_class(decisions), by_class(decisions.astype(np.float64) - shift)
    winners = np.arange(len(shifted)), shifted.argmax(axis=1)
    margins = shifted[winners] - np.partition(shifted, -2, axis=1)[:, -2]
    own, logits[winners] = logits[winners], -np.inf
    logits[winners] = np.maximum(own, logits.max(axis=1) + margins / 100)  # Still in the decisions' order.
    return _softmax(logits)


def calibrate(decisions: Floats, classes: Ids) -> tuple[Doubles, Doubles]:
    """The weights and offsets of the best logistic fit. `decisions` is models × texts × columns."""
    from scipy.optimize import minimize

    n_models, rows, logits = len(decisions), np.arange(len(classes)), by_class(decisions)
    sizes = np.bincount(classes, minlength=logits.shape[2])
    usual = np.append(np.full(n_models, _USUAL_WEIGHT / n_models), np.zeros(len(sizes)))
    pull = np.append(np.full(n_models, _WEIGHT_PULL), np.full(len(sizes), _OFFSET_PULL))
    # In these units the loss curves about as much in each direction, and the search is short.
    units = 1 / np.sqrt(pull + np.append(np.full(n_models, len(classes) / 50), sizes / 5))

    def loss(position: Doubles) -> tuple[float, Doubles]:
        moved = position * units
        weights, offsets = np.split(usual + moved, [n_models])
        errors = _softmax(np.einsum("m,mtc->tc", weights, logits) + offsets)
        surprise = -np.log(errors[rows, classes].clip(1e-300))
        errors[rows, classes] -= 1
        slopes = np.append(np.einsum("mtc,tc->m", logits, errors), np.einsum("tc->c", errors))
        return surprise.sum() + (pull * moved**2).sum() / 2, (slopes + pull * moved) * units

    least = np.concatenate([[_LEAST_WEIGHT], np.zeros(n_models - 1), np.full(len(sizes), -np.inf)])
    bounds = [(low, None) for low in (least - usual) / units]
    found = minimize(
        loss, np.zeros(len(usual)), jac=True, method="L-BFGS-B", bounds=bounds, options={"gtol": 0.05}
    )
    weights, offsets = np.split(usual + found.x * units, [n_models])
    return weights, _by_column(offsets)


def _by_column(offsets: Doubles) -> Doubles:
    return np.diff(offsets) if len(offsets) == 2 else offsets


def _softmax(logits: Array) -> Doubles:
    shares = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    shares /= np.einsum("ij->i", shares)[:, None]
    return np.asarray(shares)
