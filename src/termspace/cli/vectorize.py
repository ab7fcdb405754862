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
from itertools import chain
from pathlib import Path
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.stopping import unwinding
from termspace.cli.terminal import counted, note

USAGE = "FILE -o FOLDER [options]"
MODEL, TERMS, IDS = "model.termspace", "terms.txt", "ids.txt"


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


def run(args: Namespace) -> None:
    from termspace.files.matrices import MATRIX_NAMES, write_market, write_numpy, write_parts
    from termspace.files.writing import write_lines
    from termspace.storage.atomic import replacing_together

    corpus, folder = texts.read(args), Path(args.output).expanduser()
    model = models.chosen(args, corpus)
    keeps_model = args.model and (folder / MODEL).exists() and (folder / MODEL).samefile(args.model)
    inputs = [*corpus.paths, *([args.model] if args.model and not keeps_model else [])]
    output.check(args, inputs, inside=(*MATRIX_NAMES, MODEL, TERMS, IDS))
    in_parts = args.format == "parquet"
    matrix = fit(model, corpus, args, transform=not in_parts)
    blocks = started_blocks(model, corpus) if in_parts else ()
    names = model.get_feature_names_out()
    with unwinding(), replacing_together(folder, stale=(*MATRIX_NAMES, IDS)) as draft:
        if in_parts:
            write_parts(draft, blocks, corpus.iter_ids() if corpus.has_ids else None)
        else:
            (write_market if args.format == "mtx" else write_numpy)(draft, matrix)
            if corpus.ids is not None:
                write_lines(draft / IDS, corpus.ids)
        write_lines(draft / TERMS, names)
        if not keeps_model:
            model.save(draft / MODEL)
        written = sorted(entry.name for entry in draft.iterdir())
    if args.json:
        output.print_json(
            {"texts": len(corpus), "columns": len(names), "files": [folder / n for n in written]}
        )
    else:
        size = f"{counted(len(corpus), 'text')} in {counted(len(names), 'column')}"
        note(f"Wrote {size} to {args.output}: {', '.join(written)}")


def fit(model: Any, corpus: ts.Corpus, args: Namespace, *, transform: bool) -> Any:
    """Fit the model, unless it is a saved one. Return the vectors if asked to `transform`."""
    if args.method == "classes":
        model.fit(*texts.labelled(corpus))
    elif args.label:
        raise ValueError("--label would be ignored: only --method classes learns from labels.")
    elif not args.model:
        return (model.fit_transform if transform else model.fit)(texts.Watched(corpus))
    return model.transform(texts.Watched(corpus)) if transform else None


def started_blocks(model: Any, corpus: ts.Corpus) -> Iterator[Any]:
    """The vectors, some rows at a time. The first are made now, so that compiling comes before any draft."""
    from termspace.models.sparse import SparseModel

    rows = texts.Watched(corpus, "Writing")
    if isinstance(model, SparseModel):
        blocks = model.vocabulary_.map(lambda block: block, rows, model.weighting_, model.n_jobs)
    else:
        blocks = map(model.transform, rows.arrow_batches())
    return chain([next(chain(blocks, map(model.transform, [[]])))], blocks)
