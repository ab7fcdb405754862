"""Texts in any form that a model takes, as Python's strings."""

from collections.abc import Iterable, Iterator
from typing import Any

from termspace.text.html.reader import html_reader
from termspace.text.inputs import batches


def text_batches(texts: Iterable[Any], html: bool | str = False) -> Iterator[list[str]]:
    """A missing text is "". With `html`, each is the visible text of its page, or of what that selector picks."""
    visible = html_reader(html if isinstance(html, str) else None) if html else None
    for batch in batches(texts):
        yield list(map(visible, batch.to_list())) if visible else batch.to_list()
