"""Count the categories of a codebook in each text.

The codebook is a table with the columns "category" and "entry", or a LIWC .dic file. An entry
is a word, a phrase or a prefix*. The screen shows each category's total; -o and --json give a row
for each text.

examples:
  termspace code answers.csv --dictionary codebook.csv
  termspace code answers.csv --dictionary codebook.csv --matches
  termspace code answers.csv --dictionary liwc.dic --id number -o coded.xlsx
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.terminal import counted, note

USAGE = "FILE --dictionary FILE [options]"
FLAGS = {"categories": "--dictionary"}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--dictionary", required=True, metavar="FILE", help="the codebook")
    parser.add_argument(
        "--matches", action="store_true", help="list what each entry matches, nothing included"
    )
    options.add_results(parser)
    options.add_input(parser, id=True)
    options.add_analyzer(parser)


def run(args: Namespace) -> None:
    options.refuse(args, ("words", "chars"), "entries are matched word by word")
    corpus = texts.read(args)
    output.check(args, [*corpus.paths, args.dictionary], table=True)
    dictionary = ts.Dictionary(args.dictionary, models.analyzer(args, corpus, {}), n_jobs=args.n_jobs)
    if args.matches:
        options.refuse(args, ("id",), "--matches lists entries, and not texts")
        matches = dictionary.matches(texts.Watched(corpus))
        output.deliver(args, {name: matches[name].tolist() for name in matches})
        return
    names = dictionary.get_feature_names_out().tolist()
    counts = dictionary.transform(texts.Watched(corpus))
    holds, n_texts = counts > 0, counts.shape[0]
    note(
        f"Coded {counted(int((holds.sum(axis=1) > 0).sum()), 'text')} of {n_texts:,}. --matches shows by which words."
    )
    if args.output or args.json:
        own = {"id": texts.ids(corpus), "text": list(corpus)}
        if taken := own.keys() & names:
            raise ValueError(
                f'The result has a column "{min(taken)}" of its own. Give that category another name.'
            )
        output.deliver(args, own | dict(zip(names, counts.T.toarray().tolist(), strict=True)))
        return
    holders = holds.sum(axis=0).tolist()
    shares = [number / max(n_texts, 1) for number in holders]
    output.print_table(
        {"category": names, "texts": holders, "share": shares, "count": counts.sum(axis=0).tolist()}
    )
