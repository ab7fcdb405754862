"""From out-of-fold decisions to probabilities: one weight for each model, and one offset for each class.

With one model this calibrates it, and with several it also stacks them. The result is still linear.
"""

import numpy as np

from termspace.engine.arrays import Array, Doubles, Floats, Ids

#: A text counts as its class's size to the minus this power. At 0 small classes are rarely predicted,
#: and at 1 the probabilities are those of a world in which all classes are equally common.
_BALANCE = 0.3
#: With few texts to go by, the models' weights add up to about this, and the offsets stay near 0.
_USUAL_WEIGHT, _WEIGHT_PULL, _OFFSET_PULL = 3.0, 0.3, 1.0
#: The first model keeps some weight even if it guesses, so that the texts still decide and can be explained.
_LEAST_WEIGHT = 0.1


def by_class(decisions: Array) -> Array:
    """Logits with a column for each class, from the single one of two classes too."""
    return np.concatenate([-decisions, decisions], axis=-1) / 2 if decisions.shape[-1] == 1 else decisions


def softmax(logits: Array) -> Doubles:
    shares = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    shares /= np.einsum("ij->i", shares)[:, None]
    return np.asarray(shares)


def calibrate(decisions: Floats, classes: Ids) -> tuple[Doubles, Doubles]:
    """The weights and offsets of the best logistic fit. `decisions` is models × texts × columns."""
    from scipy.optimize import minimize

    n_models, rows, logits = len(decisions), np.arange(len(classes)), by_class(decisions)
    sizes = np.bincount(classes, minlength=logits.shape[2])
    importance = sizes[classes] ** -_BALANCE
    importance *= len(classes) / max(importance.sum(), 1e-30)
    usual = np.append(np.full(n_models, _USUAL_WEIGHT / n_models), np.zeros(len(sizes)))
    pull = np.append(np.full(n_models, _WEIGHT_PULL), np.full(len(sizes), _OFFSET_PULL))
    # In these units the loss curves about as much in each direction, and the search is short.
    units = 1 / np.sqrt(pull + np.append(np.full(n_models, len(classes) / 50), sizes / 5))

    def loss(position: Doubles) -> tuple[float, Doubles]:
        moved = position * units
        weights, offsets = np.split(usual + moved, [n_models])
        errors = softmax(np.einsum("m,mtc->tc", weights, logits) + offsets)
        surprise = -np.log(errors[rows, classes].clip(1e-300))
        errors[rows, classes] -= 1
        errors *= importance[:, None]
        slopes = np.append(np.einsum("mtc,tc->m", logits, errors), np.einsum("tc->c", errors))
        return (importance * surprise).sum() + (pull * moved**2).sum() / 2, (slopes + pull * moved) * units

    least = np.concatenate([[_LEAST_WEIGHT], np.zeros(n_models - 1), np.full(len(sizes), -np.inf)])
    bounds = [(low, None) for low in (least - usual) / units]
    found = minimize(
        loss, np.zeros(len(usual)), jac=True, method="L-BFGS-B", bounds=bounds, options={"gtol": 0.05}
    )
    weights, offsets = np.split(usual + found.x * units, [n_models])
    return weights, np.diff(offsets) if decisions.shape[2] == 1 else offsets
