"""Reading a column of texts against pandas, and opening a large model file against safetensors."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy
from harness import Bench, timed

from termspace.files import read
from termspace.storage import container

MEGABYTES = 100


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


def race_model_file(bench, path):
    def same_array(ours, theirs):
        assert np.array_equal(ours["weights"], theirs["/weights"])
        return "same array; only termspace verifies it"

    if bench.wants(name := "model file of 1 GB, mapped"):
        container.write(path, {"weights": np.arange(250_000_000, dtype=np.int32)})
        ours, peer = lambda: container.read(path, mapped=True), lambda: safetensors.numpy.load_file(path)
        bench.race(name, ours, peer, 1, same_array)


if __name__ == "__main__":
    bench = Bench(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in ("newsgroups", "tweets_es_humor"):
            race_readers(bench, Path(scratch), corpus)
        race_model_file(bench, Path(scratch) / "model.termspace")
