import re
import shutil
from pathlib import Path

import pytest

from termspace.support.extras import MissingExtraError

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "ARCHITECTURE.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPET = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PEER_IMPORT = re.compile(r"^import (spacy|pyLDAvis)\b", re.MULTILINE)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if SNIPPET.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_snippets_of_a_page_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for snippet in SNIPPET.finditer(text):
        for package in PEER_IMPORT.findall(snippet[1]):
            pytest.importorskip(package)
        lines_before = "\n" * text.count("\n", 0, snippet.start(1))
        try:
            exec(compile(lines_before + snippet[1], page, "exec"), names)
        except MissingExtraError as error:
            pytest.skip(str(error))
        except ModuleNotFoundError as error:  # A snippet may tell its reader to install another tool.
            if f"# pip install {error.name}" not in snippet[1]:
                raise


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
