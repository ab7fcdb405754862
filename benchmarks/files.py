"""Reading and writing tables against pandas, reading a folder, and opening a model file against safetensors."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy
from harness import Bench, timed

from termspace.files import read
from termspace.files.rows import write_rows
from termspace.storage import container

MEGABYTES, FILES = 100, 2000
EXAMPLES = Path(__file__).parent.parent / "examples"
PEAK = """
import sys, termspace.cli
assert termspace.cli.main(sys.argv[1:]) == 0
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def race_reader(bench, name, path, peer):
    def same_texts(batches, column):
        assert [text or "" for batch in batches for text in batch.to_pylist()] == column.tolist()
        seconds, _ = timed(lambda: sum(map(len, read(path, "text").arrow_batches())), most=3)
        return f"same texts; streams at {path.stat().st_size / 1e6 / seconds:.0f} MB/s"

    bench.race(name, lambda: list(read(path, "text").arrow_batches()), peer, 1, same_texts)


def race_readers(bench, folder, corpus):
    texts = bench.column(corpus)
    texts *= round(MEGABYTES * 1e6 / len("".join(texts).encode()))
    csv, lines = folder / "texts.csv", folder / "texts.jsonl"
    if bench.wants(name := f"CSV, {corpus}"):
        pd.DataFrame({"id": range(len(texts)), "text": texts}).to_csv(csv, index=False, lineterminator="\r\n")
        race_reader(bench, name, csv, lambda: pd.read_csv(csv, usecols=["text"], na_filter=False)["text"])
    if bench.wants(name := f"JSON Lines, {corpus}"):
        with lines.open("w") as file:
            file.writelines(json.dumps({"id": row, "text": text}) + "\n" for row, text in enumerate(texts))
        race_reader(bench, name, lines, lambda: pd.read_json(lines, lines=True)["text"])


def race_folder(bench, folder, corpus):
    def same_texts(ours, theirs):
        assert ours == theirs
        return "same texts; the peer is told the encoding"

    if bench.wants(name := f"folder of {FILES:,} files, {corpus}"):
        folder.mkdir()
        for number, text in enumerate(bench.column(corpus)[:FILES]):
            (folder / f"{number:04}.txt").write_text(text, "utf-8")
        peer = lambda: [path.read_text("utf-8") for path in sorted(folder.rglob("*.txt"))]  # noqa: E731
        bench.race(name, lambda: list(read(folder)), peer, None, same_texts)


def race_writer(bench, folder, suffix, n_rows):
    """The table with one more column."""
    source, ours, theirs = folder / "table.csv", folder / f"ours.{suffix}", folder / f"theirs.{suffix}"
    scores = np.arange(n_rows) / 8

    def write_ours():
        write_rows(ours, read(source, "text"), [{"score": scores.tolist()}])

    def write_theirs():
        table = pd.read_csv(source).assign(score=scores)
        getattr(table, "to_excel" if suffix == "xlsx" else f"to_{suffix}")(theirs, index=False)

    def same_texts(*_):
        assert list(read(ours, "text")) == texts
        return "the texts read back"

    if bench.wants(name := f"CSV of {n_rows:,} tweets, written back as {suffix}"):
        texts = (bench.column("tweets_es_emoevent") * 100)[:n_rows]
        pd.DataFrame({"id": range(n_rows), "text": texts}).to_csv(source, index=False)
        bench.race(name, write_ours, write_theirs, None, same_texts)


def race_model_file(bench, path):
    def same_array(ours, theirs):
        assert np.array_equal(ours["weights"], theirs["/weights"])
        return "same array; only termspace verifies it"

    if bench.wants(name := "model file of 1 GB, mapped"):
        container.write(path, {"weights": np.arange(250_000_000, dtype=np.int32)})
        ours, peer = lambda: container.read(path, mapped=True), lambda: safetensors.numpy.load_file(path)
        bench.race(name, ours, peer, 1, same_array)


def peak_memory(bench, folder):
    """Commands that hand a table back, on one size of it and on four times that."""
    source, model, tweets = folder / "tweets.csv", folder / "stores.model", bench.column("tweets_es_emoevent")

    def peak(*arguments):
        done = subprocess.run([sys.executable, "-c", PEAK, *arguments], check=True, capture_output=True)
        return int(done.stdout.split()[-1]) * 1024

    peak("train", EXAMPLES / "answers.csv", "--label", "tienda", "-o", model)
    commands = {"code": [source, "--dictionary", EXAMPLES / "codebook.csv"], "predict": [model, source]}
    for copies in (60, 240):
        pd.DataFrame({"text": tweets * copies}).to_csv(source, index_label="id")
        for name, arguments in commands.items():
            size = peak(name, *arguments, "--text", "text", "-o", folder / "out.csv")
            print(
                f"| peak memory, {name}, {source.stat().st_size / 1e6:.0f} MB | {size / 1e6:.0f} MB | | | | |"
            )


if __name__ == "__main__":
    bench = Bench(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in ("newsgroups", "tweets_es_humor"):
            race_readers(bench, Path(scratch), corpus)
        for corpus in ("newsgroups", "reviews_es_muchocine"):
            race_folder(bench, Path(scratch, corpus), corpus)
        for suffix, n_rows in {"csv": 500_000, "parquet": 500_000, "xlsx": 30_000}.items():
            race_writer(bench, Path(scratch), suffix, n_rows)
        race_model_file(bench, Path(scratch) / "model.termspace")
        if bench.wants("peak memory") and sys.platform == "linux":
            peak_memory(bench, Path(scratch))
