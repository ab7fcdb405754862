"""Print a pip constraint that holds each dependency at the minimum that pyproject.toml declares."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in group:
        if found := re.match(r"([\w.-]+).*>=([\d.]+)", requirement):
            print(f"{found[1]}=={found[2]}")
