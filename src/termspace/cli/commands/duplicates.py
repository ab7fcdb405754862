"""Find groups of texts that are the same, or nearly.

Two texts are in one group if a chain of similar texts joins them. Blank texts are in none.

examples:
  termspace duplicates answers.csv
  termspace duplicates tweets.jsonl --threshold 0.8 --urls drop --mentions drop
  termspace duplicates answers.csv --id number -o groups.csv
"""

from argparse import ArgumentParser, Namespace
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.terminal import counted, note

USAGE = "FILE [options]"
SHOWN_IN_A_GROUP = 3


def add_options(parser: ArgumentParser) -> None:
    help = "the least cosine between similar texts, up to 1 (default: 0.9)"
    parser.add_argument("--threshold", type=float, default=0.9, metavar="X", help=help)
    options.add_top(parser, 20, "groups to show; -o and --json give all")
    options.add_results(parser)
    options.add_input(parser, id=True)
    options.add_method(parser, "tfidf")


def run(args: Namespace) -> None:
    if not (args.model or args.tf) and args.method in (None, "tfidf"):
        args.tf = "binary"  # Counts would make all texts that repeat one word ("ja ja ja") alike.
    corpus = texts.read(args)
    output.check(args, [*corpus.paths, *filter(None, [args.model])], table=True)
    index = ts.Index(models.chosen(args, corpus), keep_texts=True, n_jobs=args.n_jobs)
    groups: list[list[Any]] = index.add(texts.Watched(corpus)).duplicates(args.threshold)
    ids = texts.ids(corpus)
    members = [(number, row) for number, group in enumerate(groups, 1) for row in group]
    found = f"{counted(len(members), 'text')} of {len(index):,}, in {counted(len(groups), 'group')}"
    note(f"Near-duplicates: {found}." if groups else "No near-duplicates. A lower --threshold may find some.")

    def first_of_each() -> output.Columns:
        rows = [
            (
                *((number, len(group)) if row == group[0] else (None, None)),
                ids[row],
                output.excerpt(index.text(row)),
            )
            for number, group in enumerate(groups[: args.top], 1)
            for row in group[:SHOWN_IN_A_GROUP]
        ]
        return output.columns(("group", "texts", "id", "first texts"), rows)

    rows = [(number, ids[row], index.text(row)) for number, row in members]
    output.deliver(args, output.columns(("group", "id", "text"), rows), first_of_each)
