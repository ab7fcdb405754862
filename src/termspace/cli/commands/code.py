"""Count the categories of a codebook in each text.

The codebook is a table with the columns "category" and "entry", or a LIWC .dic file. An entry
is a word, a phrase or a prefix*. The screen shows each category's total; -o adds a column
for each to the input's rows.

examples:
  termspace code answers.csv --dictionary codebook.csv
  termspace code answers.csv --dictionary codebook.csv --matches
  termspace code answers.csv --dictionary liwc.dic -o coded.xlsx
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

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
    options.add_results(parser, "a count for each category")
    options.add_input(parser, id=True)
    options.add_analyzer(parser)


def run(args: Namespace) -> None:
    options.refuse(args, ("words", "chars"), "entries are matched word by word")
    corpus = texts.read(args)
    output.check(args, [corpus, args.dictionary], table=True)
    dictionary = ts.Dictionary(args.dictionary, models.matching_analyzer(args, corpus), n_jobs=args.n_jobs)
    if args.matches:
        options.refuse(args, ("id",), "--matches lists entries, and not texts")
        matches = dictionary.matches(texts.Watched(corpus))
        output.deliver(args, {name: matches[name].tolist() for name in matches})
        return
    names = dictionary.get_feature_names_out().tolist()
    if args.json and (taken := {"id", "text"}.intersection(names)):
        raise ValueError(f'--json has a field "{min(taken)}" of its own. Give that category another name.')
    totals, answers = Totals(names), Answers(corpus)
    blocks = map(totals.add, dictionary.transform_blocks(answers))
    counts: Iterable[output.ResultTable] = (
        dict(zip(names, block.T.toarray().tolist(), strict=True)) for block in blocks
    )
    if args.json:
        counts = list(counts)
    if args.output:
        output.write_rows(args.output, corpus, chain([{name: [] for name in names}], counts))
    deque(blocks, maxlen=0)  # those that nothing has asked for yet
    coded = counted(totals.n_coded, "text")
    blank = f", not counting {counted(answers.n_blank, 'blank one')}" if answers.n_blank else ""
    n_answers = totals.n_texts - answers.n_blank
    note(f"Coded {coded} of {n_answers:,}{blank}. --matches shows by which words.")
    if args.json:
        output.show(args, {"id": texts.ids(corpus), "text": list(corpus)} | output.stacked(counts))
    else:
        output.print_table(totals.table(n_answers))


class Answers(texts.Watched):
    """Counts the blank texts as they pass by. As in `terms` and the report, they are in no share."""

    n_blank = 0

    def arrow_batches(self) -> Iterator[Any]:
        import pyarrow.compute as pc

        for batch in super().arrow_batches():
            self.n_blank += len(batch) - pc.match_substring_regex(batch, r"[^\s\pZ]").true_count
            yield batch


class Totals:
    """Each category's texts and uses, summed as the blocks of counts pass by."""

    def __init__(self, names: list[str]) -> None:
        import numpy as np

        self.names, self.n_texts, self.n_coded = names, 0, 0
        self.holders, self.uses = np.zeros((2, len(names)), np.int64)

    def add(self, counts: Any) -> Any:
        holds = counts > 0
        self.n_texts += counts.shape[0]
        self.n_coded += int((holds.sum(axis=1) > 0).sum())
        self.holders += holds.sum(axis=0)
        self.uses += counts.sum(axis=0)
        return counts

    def table(self, n_answers: int) -> output.ResultTable:
        return {
            "category": self.names,
            "texts": self.holders.tolist(),
            "share": (self.holders / max(n_answers, 1)).tolist(),
            "count": self.uses.tolist(),
        }
