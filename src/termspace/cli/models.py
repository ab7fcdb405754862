"""The analyzer and the model that a command's options ask for."""

from __future__ import annotations

import inspect
import os
from argparse import Namespace
from typing import Any

import termspace as ts
from termspace.cli.options import (
    ANALYZER_OPTIONS,
    METHODS,
    MODEL_OPTIONS,
    PRUNING_OPTIONS,
    flag,
    given,
    refuse,
)
from termspace.cli.terminal import note
from termspace.cli.texts import Watched
from termspace.support.language_names import NAMES

FITTING_OPTIONS = (*ANALYZER_OPTIONS, "stop_list", "select", *MODEL_OPTIONS, "method", "dimensions")


def typed_options(args: Namespace, corpus: ts.Corpus) -> dict[str, Any]:
    """The arguments of `Analyzer` that the options stand for, with the language if they need one."""
    options = given(args, ANALYZER_OPTIONS)
    options |= {name: None for name in ("words", "chars") if options.get(name) == ()}
    if args.select or corpus.is_html:
        options["html"] = args.select or True
    if args.lang is None and (
        args.stop_words or args.reduce in ("stem", "lemma") or args.spelling or args.recipe
    ):
        options["lang"] = language(corpus)
        if options["lang"] is None:
            raise ValueError(f"The language of {corpus.name} is not clear. Give it with --lang, such as es.")
    if args.stop_list:
        built_in = ts.Analyzer(options.get("lang"), stop_words=bool(args.stop_words)).stop_list
        options["stop_words"] = [*built_in, *lines(args.stop_list)]
    return options


def language(corpus: ts.Corpus) -> str | None:
    lang = ts.detect_language(Watched(corpus, "Detecting the language"))
    note_language(lang)
    return lang


def note_language(lang: str | None) -> None:
    if lang is not None:
        note(f"The language looks like {NAMES[lang][0]} ({lang}). --lang chooses another.")


def lines(path: str) -> list[str]:
    from termspace.files.streams import open_text

    with open_text(path) as file:
        return [line.strip() for line in file if line.strip()]


def pruning(args: Namespace) -> dict[str, Any]:
    options = given(args, PRUNING_OPTIONS)
    if "vocabulary" in options:
        refuse(args, ("min_df", "max_df", "max_features"), "a --vocabulary is never pruned")
        options["vocabulary"] = lines(args.vocabulary)
    return options


def analyzer(args: Namespace, corpus: ts.Corpus, defaults: dict[str, Any]) -> ts.Analyzer:
    """The options that were typed, over a class's or a command's `defaults`."""
    return ts.Analyzer(**({} if args.recipe else defaults) | typed_options(args, corpus))


def matching_analyzer(args: Namespace, corpus: ts.Corpus) -> ts.Analyzer:
    """For finding given words. Without the language, "eau" would miss "l'eau", which `terms` counts."""
    options = typed_options(args, corpus)
    return ts.Analyzer(options.pop("lang", None) or language(corpus), **options)


def new(kind: Any, analyzer: ts.Analyzer, args: Namespace, **options: Any) -> Any:
    """A model of this class, not fitted yet."""
    if args.stop_words is False and getattr(kind(), "max_df", None) == "auto":  # That drops function words.
        options["max_df"] = 1.0
    options |= given(args, (*MODEL_OPTIONS, "n_jobs"))
    if unknown := [name for name in options if name not in inspect.signature(kind).parameters]:
        raise ValueError(f"{kind.__name__} has no {', '.join(map(flag, unknown))}. Choose another --method.")
    options |= {name: None for name in ("idf", "norm") if options.get(name) == "none"}
    return kind(analyzer, **options | pruning(args))


def chosen(args: Namespace, corpus: ts.Corpus) -> Any:
    """The saved model of --model, or a new one by --method."""
    if args.model in METHODS and not os.path.exists(args.model):
        raise ValueError(f"--model takes a saved model's file. For a new one, write --method {args.model}.")
    if args.model:
        return load(args.model, args, "transform", "vectorize")
    if args.method in ("word2vec", "doc2vec"):
        refuse(args, ("words", "chars"), f"{args.method} reads single words")
    name, dimensions = METHODS[args.method or args.default_method]
    kind, size = getattr(ts, name), {dimensions: args.dimensions} if args.dimensions else {}
    make_analyzer = ts.Analyzer if args.recipe else kind.default_analyzer
    return new(kind, make_analyzer(**typed_options(args, corpus)), args, **size)


def load(path: str, args: Namespace, needs: str, made_by: str) -> Any:
    """Open a saved file whose object has the method that the command `needs`."""
    refuse(args, FITTING_OPTIONS, f"{path} has its own settings")
    saved = ts.load(path)
    if not hasattr(saved, needs):
        raise ValueError(f"{path} holds a {type(saved).__name__}. Give a file from `termspace {made_by}`.")
    return saved.set_params(**given(args, ["n_jobs"]))
