"""Turn texts into vectors, one row a text.

The output folder gets matrix.npz (scipy.sparse.load_npz reads it), terms.txt (the name of
each column, one a line), model.termspace and, with --id, ids.txt.

examples:
  termspace vectorize answers.csv --text answer -o out
  termspace vectorize answers.csv --words 1-2 --stop-words --min-df 3 -o out
  termspace vectorize new.csv --model out/model.termspace -o new
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

import termspace as ts
from termspace.cli import job, options
from termspace.cli.stopping import unwinding
from termspace.cli.terminal import counted, note

USAGE = "FILE -o FOLDER [options]"


def add_options(parser: ArgumentParser) -> None:
    options.add_input(parser, id=True)
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="where to write")
    parser.add_argument("--model", metavar="FILE", help="transform with this saved model in place of fitting")
    options.add_jobs(parser)
    options.add_analyzer(parser)
    options.add_pruning(parser)


def run(args: Namespace) -> None:
    from scipy.sparse import save_npz

    from termspace.storage.atomic import replacing_together

    corpus = job.read(args)
    if args.model:
        model = job.load(args.model, args, "transform", "vectorize")
        matrix = model.transform(job.Watched(corpus))
    else:
        model = job.new_model(ts.TfIdf, args, corpus)
        matrix = model.fit_transform(job.Watched(corpus))
    with unwinding(), replacing_together(args.output, stale=["ids.txt"]) as draft:
        save_npz(draft / "matrix.npz", matrix, compressed=False)
        (draft / "terms.txt").write_text("".join(f"{term}\n" for term in model.terms_), "utf-8")
        if corpus.ids is not None:
            (draft / "ids.txt").write_text("".join(f"{id}\n" for id in corpus.ids), "utf-8")
        saved = Path(args.output, "model.termspace")
        if not (args.model and saved.exists() and os.path.samefile(saved, args.model)):
            model.save(draft / "model.termspace")
    note(f"Wrote {counted(matrix.shape[0], 'text')} × {counted(matrix.shape[1], 'term')} to {args.output}")
