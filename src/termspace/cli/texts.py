"""The texts that a command's options name, with their labels and ids."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import termspace as ts
from termspace.cli.options import given, refuse
from termspace.cli.terminal import counted, note
from termspace.support.label_cells import as_text
from termspace.support.progress import report_progress
from termspace.support.shortening import shortened

FILE_OPTIONS = ("encoding", "sheet", "separator", "header")
NAMED_AT_MOST = 5


def read(args: Namespace) -> ts.Corpus:
    """Open the input, and say what was guessed and what is left out."""
    corpus = ts.read(args.files, args.text, args.label, args.id, **given(args, FILE_OPTIONS))
    if args.encoding is None and corpus.encoding and not corpus.encoding.startswith("utf"):
        note(f"Reading {corpus.name} as {corpus.encoding}. --encoding chooses another.")
    if corpus.text_column_guessed and len(corpus.columns) == 1 and args.header is None:
        if corpus.text_column == "column 1":
            note("Taking the first line for a text. If it is the column's name, give --header 1.")
        else:
            note(f'Reading the column "{corpus.text_column}". If that is a text, give --header none.')
    elif corpus.text_column_guessed:
        note(f'Reading the column "{corpus.text_column}". --text chooses another.')
    elif len(names := corpus.text_columns) > 1:
        note("Joining " + some([f'"{name}"' for name in names]) + " into one text for each row.")
    elif args.text and names and names[0].casefold() != args.text[0].casefold():
        note(f'Reading the column "{names[0]}".')
    if corpus.has_columns and len(corpus.paths) > 1:
        note(f"Reading {len(corpus.paths):,} tables as one: {some([path.name for path in corpus.paths])}")
    if left_out := [path.name for path in corpus.skipped_files]:
        note(f"Leaving out {counted(len(left_out), 'file')}, hidden or of another kind: {some(left_out)}")
    corpus.on_skip(note_skipped)
    note_merged(corpus.merged_labels)
    return corpus


def unified(labels: list[Any]) -> list[Any]:
    """Labels that are not the corpus's own, each in its commonest spelling."""
    from termspace.files.labels import unify_labels

    labels, merged = unify_labels(labels)
    note_merged(merged)
    return labels


def note_merged(labels: dict[str, list[str]]) -> None:
    if pairs := [f'"{other}" as "{usual}"' for usual, others in labels.items() for other in others]:
        note(f"Some labels differ only in case, spacing or a final period. Taking {some(pairs)}.")


def note_skipped(lines: dict[int, str]) -> None:
    places = [
        ("the last row" if line < 0 else f"line {line}") + ' ("' + shortened(text, 40, mark="...") + '")'
        for line, text in lines.items()
    ]
    note(f"Skipping {some(places)}. --header gives the line of column names, and keeps the rows below it.")


def some(items: list[str]) -> str:
    more = len(items) - NAMED_AT_MOST
    return ", ".join(items[:NAMED_AT_MOST]) + f" and {more:,} more" * (more > 0)


class Watched:
    """A corpus that shows how far it has been read, and leaves out the rows that are not `wanted`."""

    def __init__(self, corpus: ts.Corpus, doing: str = "Reading", wanted: list[bool] | None = None) -> None:
        self._corpus, self._doing, self._wanted = corpus, doing, wanted
        self.checks_utf8 = corpus.checks_utf8

    def arrow_batches(self) -> Iterator[Any]:
        done = 0
        for batch in self._corpus.arrow_batches():
            yield batch if self._wanted is None else batch.filter(self._wanted[done : done + len(batch)])
            done += len(batch)
            report_progress(f"{self._doing}: {counted(done, 'text')}")

    def __iter__(self) -> Iterator[str]:
        for batch in self.arrow_batches():
            yield from (text or "" for text in batch.to_pylist())


def label_cells(corpus: ts.Corpus) -> list[Any]:
    """Each text's label or None, or an error that says why there is no label at all."""
    if corpus.labels is None:
        columns = f" Its columns are: {', '.join(corpus.columns[:30])}." if corpus.columns else ""
        raise ValueError(f"{corpus.name} needs labels: name their column with --label.{columns}")
    check_has_rows(corpus)
    if all(label is None for label in corpus.labels):
        raise ValueError(f"No text of {corpus.name} has a label. Choose another column with --label.")
    return corpus.labels


def check_has_rows(corpus: ts.Corpus) -> None:
    if not len(corpus):
        raise ValueError(f"There are no texts. Check that {corpus.name} has rows below its header.")


def labelled(corpus: ts.Corpus) -> tuple[Watched, list[Any]]:
    """The texts that have a label, and their labels."""
    cells = label_cells(corpus)
    labels = [label for label in cells if label is not None]
    if set(map(type, labels)) != {int}:
        labels = list(map(as_text, labels))
    if len(labels) == len(cells):
        return Watched(corpus), labels
    note(f"Leaving out {counted(len(cells) - len(labels), 'text')} with no label.")
    return Watched(corpus, wanted=[label is not None for label in cells]), labels


def ids(corpus: ts.Corpus) -> list[Any]:
    """The corpus's own, or else each text's row in the matrix."""
    return list(range(len(corpus))) if corpus.ids is None else corpus.ids


def typed_or_read(args: Namespace, what: str) -> tuple[list[str], list[Any] | None, list[Any]]:
    """The one text that was typed, or those of --file; their ids if they are a file's; the inputs."""
    if bool(args.typed) == bool(args.files):
        raise ValueError(f"Give either a {what} or --file.")
    if args.typed:
        refuse(args, ("text", "id", *FILE_OPTIONS), "that is for --file")
        return [" ".join(args.typed)], None, []
    corpus = read(args)
    return list(Watched(corpus)), ids(corpus), [corpus]
