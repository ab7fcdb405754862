"""Show each use of a word or phrase, with the words around it.

A * stands for any letters. Put a phrase, or a word with a *, in quotes.

examples:
  termspace context answers.csv delivery
  termspace context answers.csv "wait* time" --window 10 --id number
  termspace context answers.csv run --reduce stem -o uses.xlsx
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.terminal import counted, note

USAGE = "FILE QUERY [options]"
FLAGS = {"query": "QUERY"}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--window", type=options.whole, metavar="N", help="words on each side (default: 6)")
    options.add_top(parser, 50, "uses to show; -o and --json give all")
    options.add_results(parser)
    options.add_input(parser, id=True)
    parser.add_argument("query", metavar="QUERY", help="a word, a phrase or a prefix*")
    options.add_analyzer(parser)


def run(args: Namespace) -> None:
    options.refuse(args, ("words", "chars"), "a query is matched word by word")
    corpus = texts.read(args)
    output.check(args, [corpus], table=True)
    settings = options.given(args, ("window", "n_jobs")) | {
        "analyzer": models.matching_analyzer(args, corpus)
    }
    found = ts.explore.concordance(texts.Watched(corpus), args.query, **settings)
    note(f"Found {counted(len(found), 'use')} in {counted(found['id'].nunique(), 'text')}.")
    ids = texts.ids(corpus)
    result = {name: found[name].tolist() for name in found} | {"id": [ids[row] for row in found["id"]]}
    if args.output or args.json:
        output.deliver(args, result)
    else:
        print_lined_up(*(values[: args.top] for values in result.values()))


def print_lined_up(ids: list[Any], lefts: list[str], matches: list[str], rights: list[str]) -> None:
    """The matches stand in one column, and the words nearest to them are the last to be cut."""
    labels = output.aligned(["", *ids])[1:]
    lefts = [last_columns(output.shown(text), output.WIDEST_CELL) for text in lefts]
    most = max(map(output.width, lefts), default=0)
    for label, left, match, right in zip(labels, lefts, matches, rights, strict=True):
        padded = " " * (most - output.width(left)) + left
        print(output.GAP.join([label, padded, output.shown(match), output.shown(right)]).rstrip())


def last_columns(text: str, room: int) -> str:
    text = text[-room:]
    while output.width(text) > room:
        text = text[1:]
    return text
