"""Whole processes: `termspace --help`, and `termspace vectorize` against a pandas and scikit-learn script."""

import csv
import io
import os
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from harness import Bench, duration, timed
from scipy.sparse import load_npz

TEXT_BYTES = 360e6
TABLES = {
    "newsgroups": ["newsgroups"],
    "short Spanish and Russian": ["tweets_es_humor", "posts_ru_sentiment"],
}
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


def write_csv(bench: Bench, corpora: list[str], path: Path) -> None:
    """As many copies of the corpora as make 360 MB of text."""
    tables = ([bench.column(corpus, name) for name in ("id", "label", "text")] for corpus in corpora)
    rows = [row for columns in tables for row in zip(*columns, strict=True)]
    csv.writer(copy := io.StringIO()).writerows(rows)
    copies = round(TEXT_BYTES / sum(len(text.encode()) for *_, text in rows))
    with path.open("wb") as file:
        file.writelines([b"id,label,text\r\n", *[copy.getvalue().encode()] * copies])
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


def race(bench: Bench, name: str, corpora: list[str], scratch: Path) -> None:
    """Each run writes a new folder, so that neither side pays for deleting an earlier result."""
    table, folders = scratch / "texts.csv", (scratch / str(number) for number in count())

    def run(*arguments: object) -> Path:
        python(*arguments, folder := next(folders))
        return folder

    write_csv(bench, corpora, table)
    bench.race(
        name,
        lambda: run("-m", "termspace", "vectorize", table, "--text", "text", "-o"),
        lambda: run("-c", PEER, table),
        15,
        compare,
    )


def main() -> None:
    bench = Bench(__doc__)
    if bench.wants("--help"):
        seconds, _ = timed(lambda: python("-m", "termspace", "--help"))
        print(f"| --help | {duration(seconds)} | | | under 0.3 s{' **missed**' * (seconds >= 0.3)} | |")
    for table, corpora in TABLES.items():
        if bench.wants(name := f"vectorize, 360 MB CSV, {table}"):
            with tempfile.TemporaryDirectory() as scratch:
                race(bench, name, corpora, Path(scratch))


if __name__ == "__main__":
    main()
