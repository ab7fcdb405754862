"""A MkDocs hook that adds the README and its neighbours, and the reference of every public name."""

import inspect
import json
from importlib import import_module
from pathlib import Path

from mkdocs.structure.files import File

import termspace as ts

ROOT = Path(__file__).parents[1]


def on_files(files, config):
    pages = {f"reference/{name}.md": entry(ts, name, level=1) for name in ts.__all__}
    for module in (import_module(f"termspace.{name}") for name in ts._MODULES):
        entries = (entry(module, name, level=2) for name in public_names(module))
        parts = [f"# {module.__name__}", module.__doc__, *entries]
        pages[f"reference/{module.__name__}.md"] = "\n\n".join(parts)
    config.nav.append({"Reference": sorted(pages, key=str.lower)})
    for name in ("README.md", "ARCHITECTURE.md", "CHANGELOG.md", "LICENSE"):
        pages[name] = (ROOT / name).read_text("utf-8").replace("](docs/", "](")
    for name, content in pages.items():
        files.append(File.generated(config, name, content=content))


def public_names(module):
    own = (name for name, value in vars(module).items() if inspect.getmodule(value) is module)
    return getattr(module, "__all__", None) or [name for name in own if not name.startswith("_")]


def entry(module, name, level):
    value, heading = getattr(module, name), f"{module.__name__}.{name}"
    home = getattr(inspect.getmodule(value), "__name__", "")
    if not home.startswith("termspace."):
        return f"{'#' * level} {heading}\n\nAnother library's name, passed on unchanged."
    options = {"heading": heading, "toc_label": name, "heading_level": level}
    title = f"---\ntitle: {name}\n---\n\n" if level == 1 else ""
    return f"{title}::: {home}.{value.__name__}\n    options: {json.dumps(options)}"
