"""What every benchmark shares: the corpora, fair timing, and one table of ratios."""

import argparse
import gc
import re
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

RATIO_COLUMNS = ("work", "termspace", "peer", "ratio", "target", "check")


def timed(work: Callable[[], Any], budget: float = 2.0, most: int = 9) -> tuple[float, Any]:
    """The median seconds of up to `most` runs, or as many as `budget` allows, and the last result."""
    seconds: list[float] = []
    while len(seconds) < most and sum(seconds) < budget:
        result = None  # The last run's memory is free again, as it is for a first run.
        gc.collect()
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


class Bench:
    """Reads `CORPORA [--only REGEX]` from the command line, and prints a Markdown table row by row."""

    def __init__(self, description: str | None, columns: Sequence[str] = RATIO_COLUMNS) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("corpora", type=Path, help="the folder of Parquet corpora")
        parser.add_argument("--only", default="", help="run only the rows whose name matches this pattern")
        arguments = parser.parse_args()
        self.corpora, self._only = arguments.corpora, re.compile(arguments.only)
        print(f"| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 2)}---|", flush=True)

    def wants(self, name: str) -> bool:
        return bool(self._only.search(name))

    def column(self, corpus: str, name: str = "text") -> list[Any]:
        return pq.read_table(self.corpora / f"{corpus}.parquet", columns=[name])[name].to_pylist()

    def race(
        self,
        name: str,
        ours: Callable[[], Any],
        peer: Callable[[], Any],
        target: float | None,
        check: Callable[[Any, Any], str] | None = None,
        calls: int = 1,
    ) -> None:
        """Time both sides, ours after one run that loads its kernels. Each side makes so many `calls`.

        `check` compares the two results: it raises if they disagree, and else says what it found.
        """
        if self.wants(name):
            ours()
            (our_seconds, our_result), (peer_seconds, peer_result) = timed(ours), timed(peer)
            note = check(our_result, peer_result) if check else ""
            self.row(name, our_seconds / calls, peer_seconds / calls, target, note)

    def row(self, name: str, ours: float, peer: float, target: float | None, note: str = "") -> None:
        verdict = f"{target:g}×" + ("" if peer / ours >= target else " **missed**") if target else ""
        print(
            f"| {name} | {duration(ours)} | {duration(peer)} | {peer / ours:.1f}× | {verdict} | {note} |",
            flush=True,
        )
