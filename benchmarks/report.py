"""Time `termspace report` as a whole process, and weigh its page. The target is for 50,000 short answers."""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq

MOST_SECONDS = 5
SPANISH = ("tweets_es_humor", "tweets_es_emoevent", "stsb_es")
FIRST_RUN = "the same, in the first run ever, which compiles the kernels"
#: Each table's corpora and number of rows, and whether the target is about it.
TABLES = {
    "150 Spanish tweets": (SPANISH, 150, False),
    "50,000 Spanish tweets and sentences": (SPANISH, 50_000, True),
    FIRST_RUN: (SPANISH, 50_000, False),
    "50,000 English tweets": (("tweets_en_emoji",), 50_000, True),
    "50,000 Chinese reviews": (("reviews_zh_shopping",), 50_000, True),
    "3,878 Spanish film reviews": (("reviews_es_muchocine",), 3878, False),
    "18,846 newsgroup posts": (("newsgroups",), 18_846, False),
    "1,000,000 pairs of Spanish half-texts": (SPANISH, 1_000_000, False),
}
#: So that the kernels are compiled: those for short texts, and those for long ones.
WARM_UPS = [(SPANISH, 6000), (("reviews_es_muchocine",), 100)]


def write_table(path: Path, folder: Path, corpora: tuple[str, ...], size: int) -> None:
    """Past the end of the corpora, a row joins the first half of one text to the second half of another."""
    rows = [
        (row["text"], row.get("label") or row.get("event") or name)
        for name in corpora
        for row in pq.read_table(folder / f"{name}.parquet").to_pylist()
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["answer", "group"])
        for number in range(size):
            turn, place = divmod(number, len(rows))
            text, label = rows[place]
            if turn:
                first, second = text.split(), rows[(place + 997 * turn) % len(rows)][0].split()
                text = " ".join(first[: len(first) // 2] + second[len(second) // 2 :])
            writer.writerow([text, label])


def run(table: Path, page: Path, **settings: str) -> float:
    """The seconds that one process takes."""
    command = [
        sys.executable,
        "-m",
        "termspace",
        "report",
        table,
        "--text",
        "answer",
        "--label",
        "group",
        "-o",
        page,
    ]
    start = time.perf_counter()
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL, env=os.environ | settings)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of Parquet corpora")
    parser.add_argument("--only", default="", help="run only the rows whose name matches this pattern")
    arguments = parser.parse_args()
    print("| texts | whole process | page | under 5 s |\n|---|--:|--:|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        table, page = Path(scratch, "answers.csv"), Path(scratch, "report.html")
        for corpora, size in WARM_UPS:
            write_table(table, arguments.corpora, corpora, size)
            run(table, page)
        for name, (corpora, size, has_target) in TABLES.items():
            if re.search(arguments.only, name):
                write_table(table, arguments.corpora, corpora, size)
                settings = {"NUMBA_CACHE_DIR": str(Path(scratch, "cache"))} if name == FIRST_RUN else {}
                seconds, weight = run(table, page, **settings), page.stat().st_size
                verdict = "met" if seconds < MOST_SECONDS else "**missed**"
                figures = f"{seconds:.1f} s | {weight / 1e6:.2f} MB"
                print(f"| {name} | {figures} | {verdict if has_target else ''} |", flush=True)


if __name__ == "__main__":
    main()
