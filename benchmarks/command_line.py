"""Whole processes: `termspace --help`, and `termspace vectorize` against a pandas and scikit-learn script."""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import Bench, duration, timed
from scipy.sparse import load_npz

COPIES = 10  # of the newsgroups, which make 360 MB of text
PEER = """
import pickle, sys
from pathlib import Path

import numpy as np, pandas as pd
from scipy.sparse import save_npz
from sklearn.feature_extraction.text import TfidfVectorizer

out = Path(sys.argv[2])
out.mkdir(exist_ok=True)
texts = pd.read_csv(sys.argv[1], usecols=["text"], keep_default_na=False)["text"]
model = TfidfVectorizer(token_pattern=r"\\w+", dtype=np.float32)
save_npz(out / "matrix.npz", model.fit_transform(texts), compressed=False)
(out / "terms.txt").write_text("".join(f"{term}\\n" for term in model.get_feature_names_out()), "utf-8")
(out / "model.pickle").write_bytes(pickle.dumps(model))
"""


def write_csv(bench: Bench, path: Path) -> None:
    rows = list(zip(*(bench.column("newsgroups", name) for name in ("id", "label", "text")), strict=True))
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "label", "text"), *rows * COPIES])
        os.fsync(file.fileno())


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def compare(ours: Path, theirs: Path) -> str:
    """The rules differ on URLs, addresses and apostrophes, so most terms must agree, and not all."""
    holders = []
    for folder in (ours, theirs):
        matrix, terms = (
            load_npz(folder / "matrix.npz"),
            (folder / "terms.txt").read_text("utf-8").splitlines(),
        )
        holders.append((matrix.shape[0], dict(zip(terms, np.bincount(matrix.indices), strict=True))))
    (our_rows, our_df), (their_rows, their_df) = holders
    shared = our_df.keys() & their_df.keys()
    same = sum(our_df[term] == their_df[term] for term in shared) / len(shared)
    assert our_rows == their_rows
    assert same > 0.9
    return f"{our_rows:,} rows; {same:.0%} of the {len(shared):,} shared terms are in as many texts"


def main() -> None:
    bench = Bench(__doc__)
    if bench.wants("--help"):
        seconds, _ = timed(lambda: python("-m", "termspace", "--help"))
        print(f"| --help | {duration(seconds)} | | | under 0.3 s{' **missed**' * (seconds >= 0.3)} | |")
    if bench.wants(name := "vectorize, 360 MB CSV"):
        with tempfile.TemporaryDirectory() as scratch:
            table, ours, theirs = (Path(scratch, name) for name in ("posts.csv", "ours", "theirs"))
            write_csv(bench, table)
            bench.race(
                name,
                lambda: python("-m", "termspace", "vectorize", table, "--text", "text", "-o", ours),
                lambda: python("-c", PEER, table, theirs),
                8,
                lambda *_: compare(ours, theirs),
            )


if __name__ == "__main__":
    main()
