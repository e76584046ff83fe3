"""Prints each requirement of pyproject.toml that has a lowest version, pinned to that version."""

import re
import tomllib
from itertools import chain
from pathlib import Path

settings = tomllib.loads(Path("pyproject.toml").read_text())
project = settings["project"]
extras = project["optional-dependencies"]
needed = [*settings["build-system"]["requires"], *project["dependencies"]]
needed += chain.from_iterable(extras[name] for name in extras if name not in ("test", "benchmark"))
for requirement in needed:
    if match := re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", requirement):
        print(f"{match[1]}=={match[2]}")
    elif not requirement.startswith(project["name"]):
        raise SystemExit(f"{requirement} states no lowest version")
