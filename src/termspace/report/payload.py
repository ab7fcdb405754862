"""What goes into the page for its script: the tables, and as many whole texts as fit, compressed.

The texts go as `explore.split_words` cuts them. So the script counts and highlights the analyzer's own words, and
numbered words pack tighter than letters do.
"""

import base64
import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from termspace import Analyzer, explore
from termspace.files import formulas
from termspace.report.source import ReportTexts
from termspace.report.study import Study
from termspace.report.tables import tables
from termspace.report.terms import search_analyzer
from termspace.support.arrays import Ids, Int64s
from termspace.support.shortening import shortened

MOST_BYTES = 20_000_000
#: Sooner than cut texts shorter than this, the page holds a sample of them.
SHORTEST_CUT = 10_000
#: Prose packs about this many times, so no more than that is tried.
_BEST_RATIO = 2.5
#: What a text's label, id and so on cost, in characters.
_OVERHEAD = 25
#: The share of a full page that may go to groups of duplicates.
_FOR_GROUPS = 0.2


@dataclass(frozen=True)
class Payload:
    encoded: str
    n_texts: int = 0
    n_cut: int = 0
    n_groups: int = 0


@dataclass(frozen=True)
class _Choice:
    """The rows that go in, in order, and those of them that a search counts: all, or a random sample."""

    rows: Int64s
    counted: Int64s
    longest: int
    n_groups: int


def split_whole(source: ReportTexts, analyzer: Analyzer, terms: pd.DataFrame, n_jobs: int | None) -> Any:
    """All the texts as words, or None if they will not fit. It needs no other finding, and so can be done early."""
    fits = (source.lengths + _OVERHEAD).sum() <= _room(source)
    return _split(source.texts, analyzer, terms, n_jobs) if fits else None


def pack(study: Study, whole: Any, n_jobs: int | None) -> Payload:
    """`whole` is what `split_whole` gave."""
    guard = {
        "formula": f"{formulas.CELL_START[',']}({formulas.SIGN})",
        "harmless": f"^(?:{formulas.SIGNED_NUMBER})$",
    }
    always = {"tables": tables(study), "guard": guard}
    if not study.has_texts:
        return Payload(_encoded(always))
    source, room = study.source, _room(study.source)
    while True:
        choice = _choose(study, room)
        content, streams = _content(study, choice, whole, n_jobs)
        encoded = _encoded(always | content, streams)
        if len(encoded) <= 1.05 * MOST_BYTES or len(choice.counted) == 1:
            return Payload(encoded, len(choice.rows), len(content["cut"]), choice.n_groups)
        used = (source.lengths[choice.rows].clip(max=choice.longest) + _OVERHEAD).sum()
        room, whole = min(room, used) * 0.95 * MOST_BYTES / len(encoded), None


def _room(source: ReportTexts) -> float:
    """The most characters that could fit."""
    probe = "".join(text[:1000] for text in source.take(source.sample(1000, 1_000_000)))
    return MOST_BYTES * _BEST_RATIO * len(probe) / len(probe.encode(errors="replace"))


def _split(texts: list[str], analyzer: Analyzer, terms: pd.DataFrame, n_jobs: int | None) -> Any:
    return explore.split_words(
        texts, terms["term"].tolist(), analyzer=search_analyzer(analyzer), n_jobs=n_jobs
    )


def _choose(study: Study, room: float) -> _Choice:
    """Texts of about `room` characters in all. The longest are cut first, and only then are some left out."""
    source = study.source
    lengths, every = np.sort(source.lengths), np.arange(len(source))
    # What all the texts take if they are cut at the length of each.
    totals = lengths.cumsum() + lengths * every[::-1] + _OVERHEAD * len(source)
    whole = int(np.searchsorted(totals, room, "right"))
    if whole == len(source):
        return _Choice(every, every, int(lengths[-1]), len(study.repeats))
    longest = int((room - lengths[:whole].sum() - _OVERHEAD * len(source)) / (len(source) - whole))
    if longest >= SHORTEST_CUT:
        return _Choice(every, every, longest, len(study.repeats))
    sizes = source.lengths.clip(max=SHORTEST_CUT) + _OVERHEAD
    group_ends = np.cumsum([sizes[group].sum() for group in study.repeats])
    n_groups = int(np.searchsorted(group_ends, _FOR_GROUPS * room))
    grouped = (row for group in study.repeats[:n_groups] for row in group)
    dots = study.map.rows.tolist() if study.map else []
    needed = np.array([*grouped, *study.quoted_rows, *dots], np.int64)
    left = room - sizes[np.unique(needed)].sum()
    sizes[needed] = 0
    drawn = np.argsort(source.sort_keys)
    counted = np.sort(drawn[: max(1, int(np.searchsorted(sizes[drawn].cumsum(), left)))])
    return _Choice(np.union1d(counted, needed), counted, SHORTEST_CUT, n_groups)


def _content(
    study: Study, choice: _Choice, whole: Any, n_jobs: int | None
) -> tuple[dict[str, Any], list[Ids]]:
    """The script knows a text by its position among the chosen rows."""
    source, labels, rows, who = study.source, study.labels, choice.rows, study.identities
    listed, texts, cut = rows.tolist(), source.take(rows), {}
    for at in np.flatnonzero(source.lengths[rows] + source.unread[rows] > choice.longest).tolist():
        texts[at] = _beginning(texts[at], choice.longest)
        cut[at] = int(source.lengths[rows[at]] + source.unread[rows[at]]) - len(texts[at])
    split = whole or _split(texts, study.analyzer, study.terms, n_jobs)
    positions = np.full(len(source), -1)
    positions[rows] = np.arange(len(rows))
    days = study.dates.days if study.dates else None
    content = {
        "total": source.n_read - source.n_blank,
        "analysed": len(source),
        "extras": positions[np.setdiff1d(rows, choice.counted, assume_unique=True)].tolist(),
        "cut": cut,
        # Of each text.
        "sizes": np.diff(split.offsets).tolist(),
        "placeSteps": np.diff(source.places[rows], prepend=0).tolist(),
        "numberSteps": np.diff(who.numbers[rows], prepend=0).tolist(),
        "ids": who.ids and [who.ids[row] for row in listed],
        "labelOf": labels.numbers[rows].tolist(),
        "topicOf": study.topics.numbers[rows].tolist() if study.topics else [],
        "days": days and [day.isoformat() if (day := days[row]) else None for row in listed],
        "weights": None if study.weights is None else study.weights[rows].tolist(),
        # What those refer to.
        "numberName": study.say(f"place.{who.unit}"),
        "idName": shortened(who.id_name, 40),
        "labels": {
            label: {"name": labels.names[label], "short": study.short_labels[label]}
            for label in np.unique(labels.numbers[rows]).tolist()
            if label >= 0
        },
        "topics": study.topic_names,
        "groups": [positions[group].tolist() for group in study.repeats[: choice.n_groups]],
        "dots": positions[study.map.rows].tolist() if study.map else [],
        # The words.
        "widths": [_width(split.gap_ids), _width(split.spelling_ids)],
        "gaps": split.gaps,
        "joins": split.joins.astype(int).tolist(),
        "spellings": split.spellings,
        "formIds": split.form_ids.tolist(),
        "forms": split.forms,
        **({} if split.words == split.forms else {"wordIds": split.word_ids.tolist(), "words": split.words}),
        "keepsCase": not study.analyzer.lowercase,
        "terms": [
            [row.term, {"words": split.terms[row.term], "texts": row.texts, "share": row.share}]
            for row in study.terms.itertuples()
        ],
    }
    return content, [split.gap_ids, split.spelling_ids]


def _beginning(text: str, length: int) -> str:
    """It ends with a whole word, if one ends near."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length - 50, length + 1)
    return text[: space if space > 0 else length]


def _width(numbers: Ids) -> int:
    return max(1, -(-int(numbers.max()).bit_length() // 8))


def _encoded(content: dict[str, Any], streams: Sequence[Ids] = ()) -> str:
    """A line of JSON, then each stream's lowest bytes, its next bytes, and so on, since like bytes pack better."""
    line = json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"
    planes = [
        (numbers >> 8 * byte).astype(np.uint8).tobytes()
        for numbers in streams
        for byte in range(_width(numbers))
    ]
    return base64.b64encode(gzip.compress(b"".join([line, *planes]), 4, mtime=0)).decode()
