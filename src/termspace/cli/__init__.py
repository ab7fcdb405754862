"""The command line: arguments in, calls to the public API, output.

Each command is a module with `add_options` and `run`, whose docstring is its help. They import nothing
heavy until they run, so that --help answers at once.
"""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from termspace.cli.messages import describe
from termspace.cli.parser import parse
from termspace.cli.starting import collect_garbage_less_often, put_off_unused_imports
from termspace.cli.stopping import stopping_at_once
from termspace.cli.terminal import flush, note, prepare_streams
from termspace.support.compiling import on_first_compile
from termspace.support.progress import show_progress

COMPILING = "Compiling kernels for this machine. It takes some seconds, the first time that each is needed."


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. The status is 0, or 1 after an error; bad arguments exit with 2."""
    prepare_streams()
    flags: dict[str, str] = {}
    try:
        with stopping_at_once():
            try:
                args = parse(arguments)
                flags = args.flags
                if arguments is None:  # Run as a program, and not called from one.
                    collect_garbage_less_often()
                    put_off_unused_imports()
                run(args)
            finally:
                flush(sys.stdout)
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        return 0
    except MemoryError:
        note("termspace: error: Out of memory. Keep fewer terms with --min-df, or give fewer texts.")
        return 1
    except (ValueError, TypeError, OSError) as error:
        note(f"termspace: error: {describe(error, flags)}")
        return 1
    return 0


def run(args: Namespace) -> None:
    with on_first_compile(lambda: note(COMPILING)), warnings.catch_warnings(), show_progress():
        warnings.showwarning = lambda message, *_: note(f"termspace: warning: {message}")
        args.run(args)
