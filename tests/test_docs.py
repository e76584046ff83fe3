"""The Python examples of the README and the docs run as written."""

import re
import runpy
import shlex
import shutil
from contextlib import ExitStack
from pathlib import Path

import dask
import pytest
from distributed import LocalCluster

from ifisl_fast.cli import main
from tests.test_folders import LOOPBACK
from tests.test_video import record

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


PAGES = [
    page for page in (*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))) if examples(page, "python")
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, photo_path, photo):
    monkeypatch.chdir(tmp_path)
    for name in ("photo.jpg", "photos/a.jpg", "dataset/images/a.jpg", "dataset/masks/a.jpg"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photo_path, name)
    record("clip.mp4", photo[:300:2, :400:2])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples(page):
    """A page's examples run in order, and each may use the names of those above it."""
    script = "\n".join(examples(page, "python"))
    Path("example.py").write_text(script)
    with ExitStack() as stack:
        if "distributed" in script:
            cluster = stack.enter_context(LocalCluster(n_workers=1, processes=False, **LOOPBACK))
            stack.enter_context(dask.config.set({"scheduler-address": cluster.scheduler_address}))
        runpy.run_path("example.py", run_name="__main__")


def test_command_line_examples():
    for command in "".join(examples(ROOT / "docs/cli.md", "sh")).splitlines():
        assert main(shlex.split(command, comments=True)[1:]) == 0, command


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall("^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("onnx_models/**/*.md")):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert not broken
