"""EvoMSA's published vocabularies and weights."""

import json
import os
from contextlib import suppress
from typing import Any

import numpy as np

from termspace.counts.totals import Totals
from termspace.engine.strings import Strings
from termspace.files.streams import open_text
from termspace.support.arrays import LARGEST_WEIGHT, Floats

_VOCABULARY = 'an EvoMSA vocabulary, {"update_calls": texts, "dict": {token: texts that hold it}}'
_WEIGHTS = 'an EvoMSA model, {"coef": [weights], "intercept": number, "labels": [others, name]}'


def read_vocabulary(path: str | os.PathLike[str]) -> Totals:
    """The tokens in EvoMSA's column order, which is that of their code points."""
    with open_text(path, "utf-8") as file:
        match _parse(file.read(), path, 1, _VOCABULARY):
            case {"update_calls": int(n_texts), "dict": dict(frequencies)} if frequencies and n_texts < 2**62:
                terms = sorted(frequencies)
            case _:
                raise ValueError(f"{path} is not {_VOCABULARY}. Its name is like es_2.4.9_bow_…_17.json.gz.")
    for term, df in frequencies.items():
        if type(df) is not int or not 0 < df <= n_texts:
            raise ValueError(
                f"{path} says that {term!r:.60} is in {df!r:.60} of {n_texts} texts. Get the file again."
            )
    df = np.array([frequencies[term] for term in terms], np.int64)
    kinds = [2 - len(term) if term.startswith("q:") else 1 + term.count("~") for term in terms]
    return Totals(Strings.of(terms), n_texts, df, df, np.clip(kinds, -16, 16).astype(np.int8))


def read_weights(paths: list[str | os.PathLike[str]], n_terms: int) -> tuple[list[str], Floats, Floats]:
    """The name, the column of weights and the intercept of each line of the files."""
    models = []
    for path in paths:
        with open_text(path, "utf-8") as file:
            found = [
                _linear(_parse(line, path, number, _WEIGHTS), n_terms, f"Line {number} of {path}")
                for number, line in enumerate(file, 1)
                if line.strip()
            ]
        if not found:
            raise ValueError(f"{path} is empty. Expected on each line {_WEIGHTS}.")
        models += found
    if not models:
        raise ValueError("weights_path is an empty list. Give at least one file of weights.")
    names, weights, intercepts = zip(*models, strict=True)
    return list(names), np.stack(weights, axis=1), np.array(intercepts, np.float32)


def _linear(model: Any, n_terms: int, where: str) -> tuple[str, Floats, float]:
    match model:
        case {"coef": list(coef), "labels": [*_, str() | int() | float() as name]}:
            intercept = model.get("intercept", 0)
            numbers = coef + (
                intercept if isinstance(intercept, list) and len(intercept) == 1 else [intercept]
            )
        case _:
            raise ValueError(f"{where} is not {_WEIGHTS}.")
    if len(coef) != n_terms:
        raise ValueError(
            f"{where} has {len(coef):,} weights, but the vocabulary has {n_terms:,} tokens. "
            "Use two files whose names have the same language, selection and size."
        )
    with suppress(OverflowError):
        if (
            set(map(type, numbers)) <= {int, float}
            and (abs(row := np.array(numbers, float)) < LARGEST_WEIGHT).all()
        ):
            return str(name), row[:-1].astype(np.float32), row[-1]
    raise ValueError(f"{where} has a weight that is not a finite number. Get the file again.")


def _parse(text: str, path: str | os.PathLike[str], line: int, expected: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line += text.rstrip().count("\n", 0, getattr(error, "pos", 0))
        cause = getattr(error, "msg", error)
        raise ValueError(f"Line {line} of {path} is not JSON ({cause}). Expected {expected}.") from None
