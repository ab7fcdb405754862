"""Build every kernel now, so that no later run waits for one.

Run it when you build a container image or set up a server. The kernels go into the installed package, or into
your cache folder if that is read-only. They serve this version of termspace, on this kind of processor.

examples:
  termspace compile
  termspace compile --json
"""

import warnings
from argparse import ArgumentParser, Namespace

from termspace.cli import options, output
from termspace.cli.terminal import counted, note
from termspace.support.compiling import cached_files
from termspace.support.progress import report_progress, show_progress

USAGE = "[options]"


def add_options(parser: ArgumentParser) -> None:
    options.add_json(parser)


def run(args: Namespace) -> None:
    from termspace.cli.warm_up import USES

    for done, use in enumerate(USES):
        report_progress(f"Compiling: {use.__name__.replace('_', ' ')} ({done + 1} of {len(USES)})")
        with show_progress(lambda _: None), warnings.catch_warnings(action="ignore"):
            use()
    files = cached_files()
    folders = sorted({str(file.parent) for file in files})
    if args.json:
        output.print_json({"kernels": len(files), "folders": folders})
    else:
        note(f"{counted(len(files), 'kernel')} are ready in {' and '.join(folders)}")
