"""Each folder of the core, and each package, uses only those before it."""

import ast
import importlib.util
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CORE, PACKAGE = ROOT / "cpp" / "src", ROOT / "src" / "ifisl_fast"
FOLDERS = "base kernels image model scene methods hints matte solve render framing stream".split()  # noqa: SIM905
PACKAGES = (  # noqa: SIM905
    "_core errors atomic images runtime export models compositing detection products figures explain "
    "evaluation video batch server cli"
).split()


def test_no_include_flows_backwards():
    assert {path.name for path in CORE.iterdir() if path.is_dir()} == set(FOLDERS)
    for rank, folder in enumerate(FOLDERS):
        files = list((CORE / folder).iterdir())
        assert len(files) <= 30
        for path in files:
            used = {name.split("/")[0] for name in re.findall(r'#include "(.*)"', path.read_text())}
            assert used <= {"ifisl", *FOLDERS[: rank + 1]}, path


def imports_of(path):
    """Each name that the file takes from the package, as its parts below `ifisl_fast`."""
    package = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package).split(".")
            if module[0] == "ifisl_fast":
                yield from ([*module[1:], alias.name] for alias in node.names)


@pytest.mark.parametrize("name", PACKAGES[1:])
def test_no_import_flows_backwards_or_takes_a_private_name(name):
    allowed = {"__version__", *PACKAGES[: PACKAGES.index(name) + 1]}
    files = [*PACKAGE.glob(f"{name}.py"), *PACKAGE.glob(f"{name}/**/*.py")]
    assert files
    for path in files:
        for first, *rest in imports_of(path):
            assert first in allowed, path
            assert first == name or not any(part.startswith("_") for part in rest), path


def test_the_list_is_whole_and_the_top_level_is_small():
    modules = {path.stem for path in PACKAGE.glob("*.py")}
    packages = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert len(modules) <= 7
    assert (modules | packages) - {"__init__", "__main__"} == set(PACKAGES[1:])
