"""Find what the texts are about: each topic's terms, its size and its typical texts.

Short texts are clustered, and long ones go to LDA. A topic that other seeds do not find again is marked as weak.

examples:
  termspace topics answers.csv
  termspace topics answers.csv --topics 8 --examples 3
  termspace topics answers.csv --by store
  termspace topics answers.csv -o with-topics.xlsx --summary topics.xlsx
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.terminal import counted, note

USAGE = "FILE [options]"
SHOWN_IN_A_GROUP = 5
#: What the columns of `main_topics` are called among the input's own.
ADDED = {"topic": "topic", "name": "topic_name", "weak": "topic_is_weak", "share": "topic_share"}


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    help = "how many topics (default: chosen from the texts)"
    add("--topics", dest="n_topics", type=options.positive, metavar="N", help=help)
    add("--method", choices=["clusters", "lda"], help="the model (default: by the length of the texts)")
    options.add_top(parser, 10, "terms for each topic")
    help = "how many typical texts for each (default: 2)"
    add("--examples", type=options.whole, default=2, metavar="N", help=help)
    add("--by", metavar="COLUMN", help="give the topics' shares in each group, or by date")
    add("--period", choices=["day", "week", "month", "year"], help="for dates (default: by their span)")
    options.add_results(parser, "each text's main topic")
    add("--summary", metavar="FILE", help="write the table of topics, or that of --by, in the formats of -o")
    add("--assign", metavar="FILE", help="write only each text, its id and its main topic")
    options.add_seed(parser)
    options.add_input(parser, id=True)
    options.add_analyzer(parser)
    options.add_pruning(parser)


def run(args: Namespace) -> None:
    if not args.by:
        options.refuse(args, ["period"], "that is for the dates of --by")
    corpus = texts.read(Namespace(**vars(args) | {"label": args.by}))
    output.check_tables(args, [corpus], "summary", "assign")
    whole, ids = list(texts.Watched(corpus)), texts.ids(corpus)
    model = fit(whole, corpus, args)
    table = model.describe(whole, args.top, args.examples)
    note_findings(table, len(whole))
    result = {name: table[name].tolist() for name in ("topic", "name", "size", "share", "stability", "weak")}
    result |= {
        "coherence": model.coherence(whole).tolist(),
        "terms": table["terms"].tolist(),
        "ids": [[ids[row] for row in rows] for rows in table["rows"]],
        "texts": table["texts"].tolist(),
    }
    if args.by:  # Before anything is written, since its dates may be refused.
        shares = by_group(model.predict(whole), corpus, result, args)
    each = main_topics(model, whole, result) if args.output or args.assign else {}
    if args.output:
        output.write_rows(args.output, corpus, [{new: each[name] for name, new in ADDED.items()}])
    if args.assign:
        output.write(args.assign, {"id": ids, **each, "text": whole})
    if args.summary:
        output.write(args.summary, shares if args.by else result)
    if args.by:
        output.show(args, shares, lambda: largest_of_each(shares))
    else:
        output.show(args, result, lambda: with_examples(result))


def fit(whole: list[str], corpus: ts.Corpus, args: Namespace) -> ts.Clusters | ts.LDA:
    typed = models.typed_options(args, corpus)
    lang = typed.pop("lang", None) or models.language(corpus)
    analyzer = ts.Analyzer(lang, **typed) if args.recipe else ts.Clusters.default_analyzer(lang, **typed)
    chosen = options.given(args, ("method", "random_state", "n_jobs")) | models.pruning(args)
    if args.stop_words is False:  # "auto" would leave function words out.
        chosen.setdefault("max_df", 1.0)
    model: ts.Clusters | ts.LDA = ts.explore.topics(whole, args.n_topics, analyzer=analyzer, **chosen)
    return model


def note_findings(table: Any, n_texts: int) -> None:
    note(f"Found {counted(len(table), 'topic')} in {counted(n_texts, 'text')}.")
    if left_out := n_texts - int(table["size"].sum()):
        note(f"No topic for {counted(left_out, 'text')}: blank, or with only rare or function words.")
    if n_weak := int(table["weak"].sum()):
        note(f"{counted(n_weak, 'topic')} marked weak: another seed or sample groups the texts differently.")


def main_topics(
    model: ts.Clusters | ts.LDA, whole: list[str], result: output.ResultTable
) -> output.ResultTable:
    """A text is wholly in its cluster. One with none of the model's terms has no topic."""
    shares = model.transform(whole).max(axis=1).tolist() if isinstance(model, ts.LDA) else [1.0] * len(whole)
    rows = [
        (topic, result["name"][topic], result["weak"][topic], share, result["terms"][topic][:3])
        if topic >= 0
        else (None,) * 5
        for topic, share in zip(model.predict(whole).tolist(), shares, strict=True)
    ]
    return output.columns(("topic", "name", "weak", "share", "terms"), rows)


def by_group(
    topics: Any, corpus: ts.Corpus, result: output.ResultTable, args: Namespace
) -> output.ResultTable:
    table = ts.explore.topic_shares(topics, corpus.labels, period=args.period)
    groups, numbers = table["group"].tolist(), table["topic"].tolist()
    return {
        "group": [day.date().isoformat() for day in groups] if table.attrs["period"] else groups,
        "topic": numbers,
        "name": [result["name"][topic] for topic in numbers],
        "texts": table["texts"].tolist(),
        "share": table["share"].tolist(),
        "weak": [result["weak"][topic] for topic in numbers],
    }


def marked(text: str, is_weak: bool) -> str:
    return f"(weak) {text}" if is_weak else text


def largest_of_each(shares: output.ResultTable) -> output.ResultTable:
    groups: dict[Any, list[tuple[Any, ...]]] = {}
    for group, topic, name, n_texts, share, is_weak in zip(*shares.values(), strict=True):
        groups.setdefault(group, []).extend([(share, n_texts, topic, marked(name, is_weak))] * bool(n_texts))
    rows = [
        (None if place else group, *row)
        for group, own in groups.items()
        for place, row in enumerate(sorted(own, key=lambda row: -row[0])[:SHOWN_IN_A_GROUP])
    ]
    return output.columns(("group", "share", "texts", "topic", "largest topics"), rows)


def with_examples(result: output.ResultTable) -> output.ResultTable:
    rows: list[tuple[Any, ...]] = []
    for topic, share, is_weak, terms, examples in zip(
        *(result[name] for name in ("topic", "share", "weak", "terms", "texts")), strict=True
    ):
        rows += [(None, None, None)] * bool(rows and examples)
        rows += [(topic, share, marked(", ".join(terms), is_weak))]
        rows += [(None, None, f"> {output.excerpt(text)}") for text in examples]
    return output.columns(("topic", "share", "terms, and typical texts"), rows)
