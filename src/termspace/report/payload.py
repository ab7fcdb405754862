"""The texts that go into the page for its script to show: as many as fit, compressed."""

import base64
import gzip
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from termspace.report.study import Study
from termspace.support.arrays import Int64s
from termspace.support.shortening import shortened

_FIRST_TRY_BYTES = 7_000_000
#: Long texts are cut to the first of these lengths at which those that must be there fit.
_LENGTHS = (20_000, 4000, 1200, 400, 100, 30)
_EXAMPLES = 3000
_AROUND = 70
_LABELS_OF_A_TERM = 10


@dataclass(frozen=True)
class Payload:
    encoded: str
    #: The rows that it holds, in order. The script knows a text by its position here.
    rows: Int64s
    n_cut: int


def pack(study: Study, most_bytes: int) -> Payload:
    """Every term gets examples and every dot its text; then come other texts, at random."""
    source, examples = study.source, _examples(study)
    needed = np.array(sorted({*examples, *(study.map.rows.tolist() if study.map else ())}), np.int64)
    others = np.argsort(source.sort_keys)
    others = others[~np.isin(others, needed)]
    sample = "".join(text[:1000] for text in source.take(needed))
    room = _FIRST_TRY_BYTES * (len(sample) + 1) / (len(sample.encode(errors="replace")) + 1)
    while True:
        length = next((n for n in _LENGTHS if source.lengths[needed].clip(max=n).sum() <= room), _LENGTHS[-1])
        rows = np.concatenate([needed, others])
        sizes = (source.lengths[rows].clip(max=length) + 20).cumsum()
        rows = np.sort(rows[: max(len(needed), int(np.searchsorted(sizes, room)))])
        content = json.dumps(
            _content(study, rows, length, examples), ensure_ascii=False, separators=(",", ":")
        )
        encoded = base64.b64encode(gzip.compress(content.encode(errors="replace"), 5, mtime=0)).decode()
        if len(encoded) <= most_bytes or (length == _LENGTHS[-1] and len(rows) == len(needed)):
            return Payload(encoded, rows, int((source.lengths[rows] > length).sum()))
        room = min(room, sizes[len(rows) - 1]) * 0.93 * most_bytes / len(encoded)


def _examples(study: Study) -> dict[int, list[str]]:
    """Some rows that hold each term, with the terms that each is an example of."""
    examples: dict[int, list[str]] = {}
    each = int(np.clip(_EXAMPLES // max(1, len(study.terms.numbers)), 1, 5))
    profiles = study.comparison.profiles if study.comparison else []
    wanted = [(term, None) for term in study.terms.numbers]
    for term, label in [*wanted, *((term, p.label) for p in profiles for term, *_ in p.terms)]:
        rows = study.terms.rows_with(term)
        rows = rows if label is None else rows[study.labels.numbers[rows] == label]
        count = min(len(rows), each if label is None else 1)
        for row in rows[np.argpartition(study.source.sort_keys[rows], count - 1)[:count]].tolist():
            examples.setdefault(row, []).append(term)
    return examples


def _content(study: Study, rows: Int64s, length: int, examples: dict[int, list[str]]) -> dict[str, Any]:
    source, labels = study.source, study.labels
    texts, cut = source.take(rows), np.flatnonzero(source.lengths[rows] > length).tolist()
    for place in cut:
        texts[place] = _excerpt(
            texts[place], length, [study.terms.forms[t] for t in examples.get(rows[place], ())]
        )
    places = np.full(len(source), -1)
    places[rows] = np.arange(len(rows))
    label_counts = {term: _label_counts(study, term) for term in study.terms.numbers}
    named = {
        *labels.numbers[rows].tolist(),
        *(label for counts in label_counts.values() for label, _ in counts),
    } - {-1}
    strengths = np.zeros((len(source), 2), np.int64) - 1
    if study.topics:
        strengths[study.topics.rows] = np.column_stack(
            [study.topics.main, 99 * study.topics.shares.max(axis=1)]
        )

    def gaps(term: str) -> list[int]:
        held = places[study.terms.rows_with(term)]
        return np.diff(held[held >= 0], prepend=0).tolist()  # type: ignore[no-any-return]

    return {
        "total": len(source),
        "texts": texts,
        "cut": cut,
        "ids": [shortened(study.ids[row] or "", 40) for row in rows.tolist()] if study.ids else None,
        "rowGaps": np.diff(source.places[rows] + 1, prepend=0).tolist(),
        "labelOf": labels.numbers[rows].tolist(),
        "topicOf": strengths[rows, 0].tolist(),
        "strengths": strengths[rows, 1].tolist(),
        "labels": {n: [shortened(labels.names[n], 80), int(labels.sizes[n])] for n in sorted(named)},
        "terms": {
            study.terms.numbers[term]: {
                "name": term,
                "forms": study.terms.forms[term][:40],
                "count": len(study.terms.rows_with(term)),
                "labels": counts,
                "gaps": gaps(term),
            }
            for term, counts in label_counts.items()
        },
        "dots": places[study.map.rows].tolist() if study.map else [],
    }


def _label_counts(study: Study, term: str) -> list[tuple[int, int]]:
    """The labels with the most texts that hold a term, and how many."""
    numbers, counts = np.unique(study.labels.numbers[study.terms.rows_with(term)], return_counts=True)
    top = [at for at in np.argsort(-counts, kind="stable")[: _LABELS_OF_A_TERM + 1] if numbers[at] >= 0]
    return [(int(numbers[at]), int(counts[at])) for at in top[:_LABELS_OF_A_TERM]]


def _excerpt(text: str, length: int, terms: list[list[str]]) -> str:
    """A text's beginning, and the passage around each of these terms that comes later."""
    spans = [(0, length)]
    for forms in terms:
        if (found := _find(forms, text)) and found.end() > length:
            spans.append((max(0, found.start() - _AROUND), found.end() + _AROUND))
    pieces, end = [], 0
    for start, stop in sorted(spans):
        pieces += [" … " if start > end else "", text[max(start, end) : stop]]
        end = max(end, stop)
    return "".join(pieces) + (" …" if end < len(text) else "")


def _find(forms: list[str], text: str) -> regex.Match[str] | None:
    """As `pattern` in page.js."""
    spellings = (r"\W*".join(map(regex.escape, form.split(" "))).replace("'", "['’´]") for form in forms[:40])
    either = "|".join(spellings)
    return regex.search(rf"\b(?:{either})\b", text, regex.I) or regex.search(either, text, regex.I)
