"""EvoMSA's published vocabularies and weights."""

import json
import os
from typing import Any

import numpy as np

from termspace.engine.strings import Strings
from termspace.files.streams import open_text
from termspace.text.totals import Totals

_VOCABULARY = 'an EvoMSA vocabulary, {"update_calls": texts, "dict": {token: texts that hold it}}'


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


def _parse(text: str, path: str | os.PathLike[str], line: int, expected: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line += text.rstrip().count("\n", 0, getattr(error, "pos", 0))
        cause = getattr(error, "msg", error)
        raise ValueError(f"Line {line} of {path} is not JSON ({cause}). Expected {expected}.") from None
