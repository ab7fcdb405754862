"""Turn texts into vectors, one row a text.

The output folder gets:
  matrix.npz       for scipy.sparse.load_npz (matrix.npy, for numpy.load, if it is dense)
  terms.txt        the name of each column, one a line
  model.termspace  for --model, to give later texts the same columns
  ids.txt          with --id, the id of each row

examples:
  termspace vectorize answers.csv --text answer -o out
  termspace vectorize answers.csv --words 1-2 --stop-words --min-df 3 -o out
  termspace vectorize answers.csv --method lsa --dimensions 50 -o out
  termspace vectorize new.csv --model out/model.termspace -o new
  termspace vectorize huge.csv.gz --id key --format parquet -o out
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.stopping import unwinding
from termspace.cli.terminal import counted, note
from termspace.support.extras import require
from termspace.support.progress import report_progress

USAGE = "FILE -o FOLDER [options]"
MODEL, TERMS, IDS = "model.termspace", "terms.txt", "ids.txt"
CONNECT_SECONDS = 10


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="where to write")
    parser.add_argument(
        "--format",
        choices=["npz", "mtx", "parquet"],
        default="npz",
        help="mtx is Matrix Market; parquet writes parts while it reads, for files larger than memory",
    )
    options.add_json(parser)
    options.add_input(parser, label="the classes of --method classes", id=True)
    options.add_method(parser, "tfidf")
    scale = parser.add_argument_group("scale").add_mutually_exclusive_group().add_argument
    scale("--memory", metavar="SIZE", help="fit within such as 2GB, with --min-df or --max-features")
    scale("--scheduler", metavar="ADDRESS", help="work on this Dask cluster, such as tcp://host:8786")


def run(args: Namespace) -> None:
    with cluster(args.scheduler) if args.scheduler else nullcontext():
        vectorize(args)


def cluster(address: str) -> Any:
    client = require("distributed", extra="dask", needed_for="--scheduler").Client
    try:
        return client(address, timeout=CONNECT_SECONDS)
    except OSError as error:
        raise ConnectionError(f"No Dask scheduler answers at {address}. Check that it runs there.") from error


def vectorize(args: Namespace) -> None:
    from termspace.files.matrices import MATRIX_NAMES, PARTS, replacing_vectors, write_matrix, write_parts
    from termspace.files.writing import write_lines

    corpus, folder = texts.read(args), Path(args.output).expanduser()
    model = models.chosen(args, corpus)
    keeps_model = args.model and (folder / MODEL).exists() and (folder / MODEL).samefile(args.model)
    inputs = [corpus, *([args.model] if args.model and not keeps_model else [])]
    in_parts = args.format == "parquet"
    output.check(args, inputs, inside=(MODEL, TERMS, IDS, *[PARTS] * in_parts), stale=MATRIX_NAMES)
    blocks = fit(model, corpus, args, transform=not in_parts)
    parts = started(blocks_of(model, corpus)) if in_parts and not args.scheduler else ()
    names = model.get_feature_names_out()
    with unwinding(), replacing_vectors(folder, [IDS]) as draft:
        if in_parts and args.scheduler:
            n_texts = ts.dask.write(model, corpus, draft)
        elif in_parts:
            n_texts = write_parts(draft, parts, corpus.iter_ids() if corpus.has_ids else None)
        else:
            n_texts = sum(block.shape[0] for block in blocks)
            write_matrix(draft, blocks, market=args.format == "mtx")
            if corpus.ids is not None:
                write_lines(draft / IDS, corpus.ids)
        write_lines(draft / TERMS, names)
        if not keeps_model:
            model.save(draft / MODEL)
        written = sorted(entry.name for entry in draft.iterdir())
    if args.json:
        output.print_json({"texts": n_texts, "columns": len(names), "files": [folder / n for n in written]})
    else:
        size = f"{counted(n_texts, 'text')} in {counted(len(names), 'column')}"
        note(f"Wrote {size} to {args.output}: {', '.join(written)}")


def fit(model: Any, corpus: ts.Corpus, args: Namespace, *, transform: bool) -> list[Any]:
    """Fit the model, unless it is a saved one. Return the vectors, in blocks, if asked to `transform`."""
    if args.label and args.method != "classes":
        raise ValueError("--label would be ignored: only --method classes learns from labels.")
    examples, labels = texts.labelled(corpus) if args.method == "classes" else (texts.Watched(corpus), None)
    if transform and not (args.model or args.scheduler or labels):
        return [model.fit_transform(examples)]
    if args.scheduler and not args.model:
        report_progress("Fitting on the cluster")
        ts.dask.fit(model, examples if labels else corpus, labels)
    elif not args.model:
        model.fit(examples, labels)
    if transform and args.scheduler:
        return list(ts.dask.stream(model, corpus))
    return [model.transform(texts.Watched(corpus))] if transform else []


def blocks_of(model: Any, corpus: ts.Corpus) -> Iterator[Any]:
    """The vectors, some rows at a time. The last block is empty, so that there is always one."""
    yield from model.transform_blocks(texts.Watched(corpus, "Transforming"))
    yield model.transform([])


def started(blocks: Iterator[Any]) -> Iterator[Any]:
    """Make the first block now: Ctrl-C cannot cut compiling short once there is a draft to remove."""
    return chain([next(blocks)], blocks)
