"""Make a file that `termspace search` can search.

The index holds a copy of the texts, so that a search can show them. --no-texts leaves it out.

examples:
  termspace index answers.csv --id number -o answers.index
  termspace index papers/ --stop-words --reduce stem -o papers.index
  termspace index answers.csv --method lsa -o meanings.index
"""

from argparse import ArgumentParser, Namespace

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.stopping import unwinding
from termspace.cli.terminal import counted, note

USAGE = "FILE -o INDEX [options]"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="INDEX", help="the file to write")
    parser.add_argument("--no-texts", action="store_true", help="keep only the ids and the terms")
    options.add_json(parser)
    options.add_input(parser, id=True)
    options.add_method(parser, "bm25")


def run(args: Namespace) -> None:
    corpus = texts.read(args)
    output.check(args, [*corpus.paths, *filter(None, [args.model])])
    if corpus.ids and None in corpus.ids:
        raise ValueError(
            f'Row {corpus.ids.index(None) + 1} of {corpus.name} has no "{args.id}". Fill it in, or leave --id out.'
        )
    index = ts.Index(models.chosen(args, corpus), keep_texts=not args.no_texts, n_jobs=args.n_jobs)
    index.add(texts.Watched(corpus), corpus.ids)
    with unwinding():
        index.save(args.output)
    if args.json:
        output.print_json({"texts": len(index), "files": [args.output]})
    else:
        copy = "" if args.no_texts else ", with a copy of them,"
        note(f"Wrote an index of {counted(len(index), 'text')}{copy} to {args.output}")
