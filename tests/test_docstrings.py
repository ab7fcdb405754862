"""The examples in docstrings run, and give what they show."""

import doctest
import pkgutil
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import termspace as ts
from termspace.support.extras import MissingExtraError

MODULES = [found.name for found in pkgutil.walk_packages(ts.__path__, "termspace.")]
EXAMPLES = [
    example
    for name in MODULES
    if name != "termspace.__main__"
    for example in doctest.DocTestFinder().find(import_module(name))
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_example_of_a_docstring_runs(example, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    try:
        doctest.DebugRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(
            example
        )
    except doctest.DocTestFailure as failure:
        pytest.fail(f"{failure.example.source}shows:\n{failure.example.want}but gives:\n{failure.got}", False)
    except doctest.UnexpectedException as unexpected:
        if isinstance(error := unexpected.exc_info[1], MissingExtraError):
            pytest.skip(str(error))
        raise error from None


def test_examples_are_found():
    assert "termspace.support.progress.show_progress" in [example.name for example in EXAMPLES]
