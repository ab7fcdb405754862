"""Writing to a terminal, so that users' text stays text."""

import io
import os
import re
import sys
from contextlib import suppress
from typing import TextIO

from termspace.support.progress import clear_progress

# Controls start escape sequences, and the bidirectional ones reorder what follows them.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
SPACES = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def prepare_streams() -> None:
    """A character that the console cannot encode is written as its escape."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # closed by the shell
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def flush(stream: TextIO) -> None:
    """If that fails, drop what is left: Python would try again at exit, and complain."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def harmless(text: str) -> str:
    """The text on one line, with a visible mark for each control."""
    return UNSAFE.sub("\ufffd", SPACES.sub(" ", DIRECTION_MARKS.sub("", text)))


def note(message: str) -> None:
    """One line on standard error."""
    clear_progress()
    say(harmless(message) + "\n")


def say(text: str) -> None:
    with suppress(OSError):  # A closed standard error must not stop the work.
        try:
            sys.stderr.write(text)
        finally:
            flush(sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
