"""What every command starts with: the texts, the analyzer and the model that the options ask for."""

from __future__ import annotations

import inspect
from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from typing import Any

import termspace as ts
from termspace.cli.options import ANALYZER_OPTIONS, PRUNING_OPTIONS, flag, given, refuse
from termspace.cli.terminal import Progress, counted, note

FITTING_OPTIONS = (*ANALYZER_OPTIONS, "stop_list", "select", *PRUNING_OPTIONS)
LANGUAGE_SAMPLE = 20_000


def read(args: Namespace) -> ts.Corpus:
    corpus = ts.read(args.files, args.text, args.label, args.id, encoding=args.encoding, sheet=args.sheet)
    if corpus.text_column_guessed:
        note(f'Reading the column "{corpus.text_column}". --text chooses another.')
    return corpus


class Watched:
    """A corpus that shows how far it has been read."""

    def __init__(self, corpus: ts.Corpus, doing: str = "Reading") -> None:
        self._corpus, self._doing = corpus, doing

    def arrow_batches(self) -> Iterator[Any]:
        progress, done = Progress(), 0
        for batch in self._corpus.arrow_batches():
            yield batch
            done += len(batch)
            progress.show(f"{self._doing}: {counted(done, 'text')}")
        progress.clear()

    def __iter__(self) -> Iterator[str]:
        return iter(self._corpus)


def analyzer(args: Namespace, corpus: ts.Corpus, defaults: dict[str, Any]) -> ts.Analyzer:
    """The options that were given, over a command's or a model's `defaults`."""
    options = given(args, ANALYZER_OPTIONS)
    options |= {name: None for name in ("words", "chars") if options.get(name) == ()}
    if args.select or corpus.is_html:
        options["html"] = args.select or True
    if not args.recipe:
        options = defaults | options
    needs_language = options.get("stop_words") is True or args.reduce in ("stem", "lemma")
    if args.lang is None and (needs_language or args.spelling or args.recipe):
        options["lang"] = language(corpus)
    chosen = ts.Analyzer(**options)
    return (
        chosen.replace(stop_words=[*chosen.stop_list, *lines(args.stop_list)]) if args.stop_list else chosen
    )


def language(corpus: ts.Corpus) -> str:
    from termspace.text.languages.codes import NAMES
    from termspace.text.languages.detect import detect_language

    lang = detect_language(list(islice(corpus, LANGUAGE_SAMPLE)))
    if lang is None:
        raise ValueError(f"The language of {corpus.name} is not clear. Give it with --lang, such as es.")
    note(f"The language looks like {NAMES[lang][0]} ({lang}). --lang chooses another.")
    return lang


def lines(path: str) -> list[str]:
    from termspace.files.streams import open_text

    with open_text(path) as file:
        return [line.strip() for line in file if line.strip()]


def new_model(kind: Any, args: Namespace, corpus: ts.Corpus, **options: Any) -> Any:
    """A model of this class, not fitted yet."""
    options |= given(args, (*PRUNING_OPTIONS, "n_jobs"))
    if unknown := [name for name in options if name not in inspect.signature(kind).parameters]:
        raise ValueError(f"{kind.__name__} has no {', '.join(map(flag, unknown))}. Leave that out.")
    if "vocabulary" in options:
        options["vocabulary"] = lines(options["vocabulary"])
    return kind(analyzer(args, corpus, kind.default_options), **options)


def load(path: str, args: Namespace, needs: str, made_by: str) -> Any:
    """Open a saved file whose object has the method that the command `needs`."""
    refuse(args, FITTING_OPTIONS, f"{path} has its own settings")
    saved = ts.load(path)
    if not hasattr(saved, needs):
        raise ValueError(f"{path} holds a {type(saved).__name__}. Give a file from `termspace {made_by}`.")
    return saved.set_params(**given(args, ["n_jobs"]))
