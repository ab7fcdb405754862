"""Find the texts that repeat an earlier one, wholly or nearly.

A group is a text that is kept, and its duplicates. The similarity of two texts is the share of
the longer one's terms that the other has too. Blank texts are in no group.

examples:
  termspace duplicates answers.csv
  termspace duplicates tweets.jsonl --threshold 0.9 --urls drop --mentions drop
  termspace duplicates answers.csv --id number -o marked.xlsx
  termspace duplicates answers.csv --unique clean.csv
  termspace duplicates test.csv --others train.csv
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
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
    options.add_results(parser, "the duplicates marked")
    add(
        "--unique", metavar="FILE", help="write the input's rows without the duplicates, in the formats of -o"
    )
    options.add_input(parser, id=True)
    options.add_analyzer(parser)


def run(args: Namespace) -> None:
    corpus = texts.read(args)
    others = texts.read(Namespace(**vars(args) | {"files": [args.others]})) if args.others else None
    output.check_tables(args, [corpus, *(() if others is None else [others])], "unique")
    settings = options.given(args, ("threshold", "n_jobs")) | {"analyzer": models.analyzer(args, corpus, {})}
    # As lists they have no ids, so the result holds positions. Ids may repeat.
    whole = list(texts.Watched(corpus))
    other_texts = whole if others is None else list(texts.Watched(others))
    found = ts.explore.duplicates(whole, None if others is None else other_texts, **settings)
    if found.empty:
        note("No duplicates. A lower --threshold may find some.")
    if args.output or args.unique:
        added = marks(found, len(whole), corpus.ids if others is None else others.ids)
        if others is None:
            added["duplicate_group"] = group_numbers(found, len(whole))
        else:
            added["other text"] = spread(
                found["id"], [other_texts[r] for r in found["duplicate_of"]], len(whole)
            )
        if args.output:
            output.write_rows(args.output, corpus, [added])
        if args.unique:
            output.write_rows(args.unique, corpus, kept=[not is_copy for is_copy in added["is_duplicate"]])
    if others is None:
        show_groups(found, whole, texts.ids(corpus), args)
    else:
        show_matches(found, (whole, texts.ids(corpus)), (other_texts, texts.ids(others)), args)


def marks(found: Any, n_texts: int, ids: list[Any] | None) -> output.ResultTable:
    """Without ids there is no `duplicate_of`: a position would point elsewhere once the table is sorted."""
    similarity = spread(found["id"], found["similarity"].tolist(), n_texts)
    added = {"is_duplicate": [value is not None for value in similarity], "similarity": similarity}
    if ids is not None:
        added["duplicate_of"] = spread(found["id"], [ids[row] for row in found["duplicate_of"]], n_texts)
    return added


def group_numbers(found: Any, n_texts: int) -> list[int | None]:
    from termspace.support.frames import duplicate_groups

    numbers = {row: number for number, group in enumerate(duplicate_groups(found), 1) for row in group}
    return spread(numbers, numbers.values(), n_texts)


def spread(rows: Iterable[int], values: Iterable[Any], n_texts: int) -> list[Any]:
    """A column with the `values` at these `rows`, and None elsewhere."""
    return list(map(dict(zip(rows, values, strict=True)).get, range(n_texts)))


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
    output.show(args, output.columns(names, rows), first_of_each)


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
    output.show(args, output.columns(names, rows), first_pairs)
