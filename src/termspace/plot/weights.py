"""From a text, a class, a topic or plain numbers to the names and weights that a plot shows."""

from collections.abc import Iterable
from math import isfinite
from typing import Any

from termspace import Analyzer, Counts, Model
from termspace.support.checks import check_whole
from termspace.support.ranking import Explanation, heaviest

MOST_TERMS = 1000


def check_count(n: int) -> None:
    if check_whole("n", n) > MOST_TERMS:
        raise ValueError(f"n={n:,} is more terms than a plot can show. The limit is {MOST_TERMS:,}.")


def weights_of(
    source: Any, n: int, *, text: str | None, label: Any, topic: int | None, lang: str | None
) -> Explanation:
    """The n names with the largest weights, whatever their sign, largest first."""
    check_count(n)
    chosen = {"text": text, "label": label, "topic": topic}
    given = [name for name, value in chosen.items() if value is not None]
    if len(given) > 1:
        raise ValueError(f"Give one of text, label and topic; got {' and '.join(given)}.")
    if given and not hasattr(source, "explain"):
        raise TypeError(f"{given[0]}= goes with a fitted model, not with {type(source).__name__}.")
    if text is not None:
        source = source.explain(text, n)
    elif given:
        source = _top_terms(source, given[0], chosen[given[0]], n)
    elif isinstance(source, str):
        source = _commonest(Analyzer(lang, stop_words=lang is not None).count([source]), n)
    elif hasattr(source, "top_terms"):
        raise ValueError(f"Say what to draw of this {type(source).__name__}: a label=, a topic= or a text=.")
    elif isinstance(source, Counts | Model):
        source = _commonest(source if isinstance(source, Counts) else source.vocabulary_, n)
    return sorted(_checked(source), key=lambda pair: -abs(pair[1]))[:n]


def _top_terms(model: Any, kind: str, key: Any, n: int) -> Any:
    if not hasattr(model, "top_terms"):
        raise TypeError(
            f"{type(model).__name__} has no {kind}s. Give text=, or a model of classes or topics."
        )
    top = model.top_terms(n)
    if key not in top:
        raise ValueError(f"The model has no {kind} {key!r}. It has: {', '.join(map(repr, top)):.300}.")
    return top[key]


def _commonest(counted: Any, n: int) -> Explanation:
    top = heaviest(counted.totals.counts, n)
    return list(zip(counted.totals.terms[top].to_list(), counted.totals.counts[top].tolist(), strict=True))


def _checked(weights: Any) -> Iterable[tuple[str, float]]:
    try:
        pairs = [(str(name), float(weight)) for name, weight in getattr(weights, "items", lambda: weights)()]
    except (TypeError, ValueError):
        raise TypeError(
            f"Expected a text, a model, Counts, a dict of weights or (name, weight) pairs; got {weights!r:.60}. "
            "For many texts, pass Analyzer().count(texts)."
        ) from None
    for name, weight in pairs:
        if not isfinite(weight):
            raise ValueError(f"The weight of {name!r} is {weight}. Leave it out, or give a finite number.")
    return (pair for pair in pairs if pair[1])
