import ast
import inspect
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import termspace as ts

ROOT = Path(ts.__file__).parent
#: Each may import only from itself and those before it.
LAYERS = (  # noqa: SIM905
    "support engine storage counts text files models search classify cluster explore loading sklearn dask plot "
    "report cli __main__"
).split()
MODULES = [path.relative_to(ROOT) for path in sorted(ROOT.rglob("*.py")) if path != ROOT / "__init__.py"]


def imports(module):
    for node in ast.walk(ast.parse((ROOT / module).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_folder_imports_only_from_those_before_it():
    for module in MODULES:
        later = LAYERS[LAYERS.index(module.parts[0].removesuffix(".py")) + 1 :]
        ours = {name.split(".")[1] for name in imports(module) if name.startswith("termspace.")}
        assert not ours & set(later), module


def test_the_commands_the_report_and_the_plots_use_only_the_public_api():
    """Besides support/ and files/, and the names that `termspace` and its public modules list."""
    open_folders = ("support", "files", "plot", "report", "cli")
    public = {*ts.__all__, "__version__", "explore", *(f"explore.{name}" for name in ts.explore.__all__)}
    reached = {
        name.removeprefix("termspace.")
        for module in MODULES
        if module.parts[0] in ("plot", "report", "cli")
        for name in imports(module)
        if name.startswith("termspace.") and name.split(".")[1] not in open_folders
    }
    not_yet_moved = {
        "models.classes.scores.evaluate",
    }
    plumbing = {"engine.runtime.threads.background"}  # Only the engine starts threads.
    assert reached - public - not_yet_moved - plumbing == set()


def dotted(module):
    return ".".join(("termspace", *module.with_suffix("").parts)).removesuffix(".__init__")


def test_no_modules_import_each_other_in_a_circle():
    names = set(map(dotted, MODULES))
    graph = {
        dotted(module): {name if name in names else name.rpartition(".")[0] for name in imports(module)}
        & names
        for module in MODULES
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(names)


def test_no_folder_reaches_for_the_private_names_of_another():
    """A private attribute of another object must be one that this folder defines."""
    trees = {module: ast.parse((ROOT / module).read_text("utf-8")) for module in MODULES}
    owners = defaultdict(set)
    for module, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                owners[node.name].add(module.parts[0])
            elif isinstance(getattr(node, "ctx", None), ast.Store):
                owners[ast.unparse(node).removeprefix("self.")].add(module.parts[0])
    reached = []
    for module, tree in trees.items():
        names = [name.rpartition(".")[2] for name in imports(module) if name.startswith("termspace.")]
        names += [
            node.attr
            for node in ast.walk(tree)
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "cls", "super()")
        ]
        private = [name for name in names if name.startswith("_") and not name.endswith("__")]
        reached += [
            (module, name) for name in private if owners[name] and module.parts[0] not in owners[name]
        ]
    # The engine imports no later folder, so a name that it shares with one is Numba's.
    assert [(module, name) for module, name in reached if module.parts[0] != "engine"] == []


def test_only_the_engine_compiles_or_starts_threads():
    reserved = ("numba", "llvmlite", "concurrent", "threading.Thread", "multiprocessing")
    for module in MODULES:
        assert module.parts[0] == "engine" or not any(
            name.startswith(reserved) for name in imports(module)
        ), module


def test_the_main_job_imports_no_heavy_package_that_it_does_not_need():
    code = "import sys, termspace as ts; ts.TfIdf().fit_transform(['a']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "pandas", "pyarrow", "matplotlib", "simplemma"} & set(loaded.split())


@pytest.mark.parametrize("name", ts.__all__)
def test_every_public_name_explains_itself_with_each_parameter_and_an_example(name):
    public = getattr(ts, name)
    text = public.__doc__
    if isinstance(public, type) and issubclass(public, Exception):
        assert "__doc__" in vars(public)
        assert text
        return
    assert ">>>" in text
    if name not in (
        "Corpus",
        "Counts",
        "Hit",
        "Scores",
        "Snippet",
        "State",
        "Tokens",
        "Vocabulary",
    ):  # Results.
        assert [option for option in inspect.signature(public).parameters if option not in text] == []
