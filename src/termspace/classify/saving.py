"""A classifier's state as the tree of a file. Its large arrays take the narrowest type that loses nothing."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from termspace.classify.evidence import Evidence
from termspace.classify.learned import Confidence, Head, Learned
from termspace.classify.top_class import TopClass
from termspace.counts.totals import Totals
from termspace.models.base.state import Sums
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Array

_MISFIT = "its classes, terms and weights differ in number"


def to_tree(state: Learned) -> dict[str, Any]:
    tree = {
        "heads": [[head.model, head.weights] for head in state.heads],
        "classes": state.classes,
        "offsets": [state.intercept, state.shift],
    }
    if state.confidence is None:
        return tree
    own, (shares, top_class, evidence) = state.heads[0], state.confidence
    totals = own.model.vocabulary_.saved_totals().to_state()
    return tree | {
        "heads": tree["heads"][1:],  # type: ignore[index]
        "terms": {
            "model": own.model.with_state(None),
            "analyzer": own.model.analyzer_,
            "totals": totals | {name: _narrowed(totals[name]) for name in ("df", "counts")},
            "weights": own.weights.data.astype(np.float16),
            "columns": _narrowed(own.weights.indices),
            "sizes": _narrowed(np.diff(own.weights.indptr)),
            "evidence": evidence.of_terms.astype(np.float16),
        },
        "several": state.several,
        "confidence": {"shares": shares, "top_class": top_class, "enough": evidence.enough},
    }


def from_tree(tree: dict[str, Any]) -> Learned:
    state = Learned([Head(*head) for head in tree["heads"]], tree["classes"], *tree["offsets"])
    if "terms" in tree:
        terms, saved = tree["terms"], tree["confidence"]
        evidence = Evidence(terms["evidence"].astype(np.float32), float(saved["enough"]))
        own = _own_head(terms, len(state.intercept))
        shapes = evidence.of_terms.shape, saved["shares"].shape
        if shapes != (own.weights.shape[:1], (len(state.classes),)):
            raise ValueError(_MISFIT)
        top_class = saved["top_class"] and TopClass(*saved["top_class"])
        if top_class and (top_class.factors.shape, top_class.levels.shape) != ((4,), (3,)):
            raise ValueError(_MISFIT)
        confidence = Confidence(saved["shares"], top_class, evidence)
        state = replace(
            state, heads=[own, *state.heads], several=bool(tree["several"]), confidence=confidence
        )
    width = 1 if state.is_binary else len(state.classes)
    fitting = [
        head.weights.shape == (head.model.state_.width, width)
        and (not issparse(head.weights) or head.weights.has_canonical_format)
        for head in state.heads
    ]
    if not (fitting and all(fitting) and state.intercept.shape == state.shift.shape == (width,)):
        raise ValueError(_MISFIT)
    return state


def _own_head(terms: dict[str, Any], width: int) -> Head:
    """The idf follows from the totals, so the file leaves it out."""
    wide = {name: terms["totals"][name].astype(np.int64) for name in ("df", "counts")}
    totals, analyzer = Totals.from_state(terms["totals"] | wide), terms["analyzer"]
    model: TfIdf = terms["model"]
    model = model.with_state(model.weigh(Vocabulary(analyzer, totals), Sums(analyzer, totals)))
    offsets = np.append(0, terms["sizes"].astype(np.uint32).cumsum(dtype=np.int64))
    entries = terms["weights"].astype(np.float32), terms["columns"].astype(np.int32), offsets
    weights = csr_array(entries, shape=(len(totals), width))
    weights.check_format(full_check=True)
    return Head(model, weights)


def _narrowed(counts: Array) -> Array:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))
