"""Labels as people type them: "Centro", "centro." and "CENTRO " are one label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")  # "1 2" is not "12"
FINAL_PERIOD = re.compile(r"(?<=[^.。．])[.。．]$")


def label_key(label: str) -> str:
    """What is left of a label without its letter case, its spacing and a final period."""
    folded = unicodedata.normalize("NFC", label.casefold()).replace("i\u0307", "i")  # Turkish İ
    return FINAL_PERIOD.sub("", IDLE_SPACE.sub("", " ".join(folded.split())))


def unify_labels(labels: Sequence[Any]) -> tuple[list[Any], dict[str, list[str]]]:
    """Each label in its commonest spelling, or the first of several; and the spellings that each one replaced.

    An item may be a list of labels. Whatever is not a string stays as it is.
    """
    items = (item for label in labels for item in (label if type(label) is list else (label,)))
    typed = Counter(item for item in items if isinstance(item, str))
    composed = {label: unicodedata.normalize("NFC", label) for label in typed}
    counts: Counter[str] = Counter()
    for label, count in typed.items():
        counts[composed[label]] += count
    spellings: dict[str, list[str]] = {}
    for label, _ in counts.most_common():
        spellings.setdefault(label_key(label), []).append(label)
    usual = {label: spellings[label_key(label)][0] for label in typed}

    def respelled(label: Any) -> Any:
        if type(label) is list:
            return list(dict.fromkeys(map(respelled, label)))
        return usual[label] if isinstance(label, str) else label

    return list(map(respelled, labels)), {first: others for first, *others in spellings.values() if others}
