"""Make a file that `termspace search` can search.

A search ignores accents, and matches the forms of a word. The index holds a copy of the texts, so that a search
can show them. --no-texts leaves it out, and also the order of their words.

examples:
  termspace index answers.csv --id number -o answers.index
  termspace index papers/ --lang en -o papers.index
  termspace index answers.csv --method lsa -o meanings.index
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.stopping import unwinding
from termspace.cli.terminal import counted, note

USAGE = "FILE -o INDEX [options]"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="INDEX", help="the file to write")
    parser.add_argument("--no-texts", action="store_true", help="keep only the ids and the terms")
    parser.add_argument("--no-positions", action="store_true", help="a smaller file, which finds no phrases")
    options.add_json(parser)
    options.add_input(parser, id=True)
    options.add_method(parser, "bm25")


def run(args: Namespace) -> None:
    corpus = texts.read(args)
    output.check(args, [corpus, *filter(None, [args.model])])
    if corpus.ids and None in corpus.ids:
        raise ValueError(
            f'Row {corpus.ids.index(None) + 1} of {corpus.name} has no "{args.id}". Fill it in, or leave --id out.'
        )
    is_bm25 = not args.model and args.method in (None, "bm25") and not args.dimensions
    index = ts.Index(
        default_model(args, corpus) if is_bm25 else models.chosen(args, corpus),
        keep_texts=not args.no_texts,
        positions=not (args.no_texts or args.no_positions),
        ranking="natural" if is_bm25 and not models.pruning(args) else None,
        n_jobs=args.n_jobs,
    )
    index.add(texts.Watched(corpus), corpus.ids)
    with unwinding():
        index.save(args.output)
    if args.json:
        output.print_json({"texts": len(index), "files": [args.output]})
    else:
        copy = "" if args.no_texts else ", with a copy of them,"
        note(f"Wrote an index of {counted(len(index), 'text')}{copy} to {args.output}")


def default_model(args: Namespace, corpus: ts.Corpus) -> ts.BM25:
    """BM25 with the options that were typed, over the defaults of `Index` for the language."""
    typed = models.typed_options(args, corpus)
    if args.recipe:
        analyzer = ts.Analyzer(**typed)
    else:
        analyzer = ts.Index.default_analyzer(typed.pop("lang", None) or models.language(corpus), **typed)
    return models.new(ts.BM25, analyzer, args)  # type: ignore[no-any-return]
