"""Find the texts that repeat an earlier one, wholly or nearly.

A group is a text that is kept, and its duplicates. The similarity of two texts is the share of
the longer one's terms that the other has too. Blank texts are in no group.

examples:
  termspace duplicates answers.csv
  termspace duplicates tweets.jsonl --threshold 0.9 --urls drop --mentions drop
  termspace duplicates answers.csv --id number -o groups.csv
  termspace duplicates test.csv --others train.csv
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.terminal import counted, note

USAGE = "FILE [options]"
SHOWN_IN_A_GROUP = 3


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--threshold", type=float, metavar="X", help="the least similarity, up to 1 (default: 0.8)")
    add(
        "--others", metavar="FILE", help="match each text to the most similar of this file, read the same way"
    )
    options.add_top(parser, 20, "groups or matches to show; -o and --json give all")
    options.add_results(parser)
    options.add_input(parser, id=True)
    options.add_analyzer(parser)


def run(args: Namespace) -> None:
    corpus = texts.read(args)
    others = texts.read(Namespace(**vars(args) | {"files": [args.others]})) if args.others else None
    output.check(args, [*corpus.paths, *(() if others is None else others.paths)], table=True)
    settings = options.given(args, ("threshold", "n_jobs")) | {"analyzer": models.analyzer(args, corpus, {})}
    # As lists they have no ids, so the result holds positions. Ids may repeat.
    whole = list(texts.Watched(corpus))
    other_texts = whole if others is None else list(texts.Watched(others))
    found = ts.explore.duplicates(whole, None if others is None else other_texts, **settings)
    if found.empty:
        note("No duplicates. A lower --threshold may find some.")
    if others is None:
        show_groups(found, whole, texts.ids(corpus), args)
    else:
        show_matches(found, (whole, texts.ids(corpus)), (other_texts, texts.ids(others)), args)


def show_groups(found: Any, whole: list[str], ids: list[Any], args: Namespace) -> None:
    from termspace.support.frames import duplicate_groups

    groups = duplicate_groups(found)
    similarity = dict(zip(found["id"].tolist(), found["similarity"].tolist(), strict=True))
    if groups:
        note(
            f"Duplicates: {counted(len(found), 'text')} of {len(whole):,}, in {counted(len(groups), 'group')}."
        )

    def first_of_each() -> output.ResultTable:
        rows = [
            (
                *((number, len(group)) if row == group[0] else (None, None)),
                ids[row],
                similarity.get(row),
                output.excerpt(whole[row]),
            )
            for number, group in enumerate(groups[: args.top], 1)
            for row in group[:SHOWN_IN_A_GROUP]
        ]
        return output.columns(("group", "texts", "id", "similarity", "first texts"), rows)

    rows = [
        (number, ids[row], whole[row], None if row == group[0] else ids[group[0]], similarity.get(row))
        for number, group in enumerate(groups, 1)
        for row in group
    ]
    names = "group", "id", "text", "duplicate_of", "similarity"
    output.deliver(args, output.columns(names, rows), first_of_each)


def show_matches(
    found: Any, side: tuple[list[str], list[Any]], other_side: tuple[list[str], list[Any]], args: Namespace
) -> None:
    (whole, ids), (other_texts, other_ids) = side, other_side
    rows = [
        (ids[row], other_ids[other], similarity, whole[row], other_texts[other])
        for row, other, similarity in found.itertuples(index=False)
    ]
    if rows:
        note(f"Found in {args.others}: {counted(len(rows), 'text')} of {len(whole):,}.")

    def first_pairs() -> output.ResultTable:
        lines: list[tuple[Any, ...]] = []
        for *pair, text, other_text in rows[: args.top]:
            lines += [(*pair, output.excerpt(text)), (None, None, None, output.excerpt(other_text))]
        return output.columns(("id", "duplicate_of", "similarity", "text, and its match"), lines)

    names = "id", "duplicate_of", "similarity", "text", "other text"
    output.deliver(args, output.columns(names, rows), first_pairs)
