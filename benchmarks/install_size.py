"""The size of a plain install, and of the docs' recipe for AWS Lambda, whose handler is then run from it."""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .tables import print_table
from .workloads import PHOTO

ROOT = Path(__file__).parents[1]
CALL = f"""
reply = handler({{"body": base64.b64encode(open({str(PHOTO)!r}, "rb").read())}}, None)
assert base64.b64decode(reply["body"]).startswith(b"\\xff\\xd8")
for preset in "quality", "studio":
    ifisl_fast.render(ifisl_fast.Detector(preset), {str(PHOTO)!r}, ifisl_fast.Cutout())
"""


def megabytes(folder: Path) -> str:
    return f"{sum(file.stat().st_size for file in folder.rglob('*') if file.is_file()) / 1e6:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, nargs="?", default=ROOT, help="default: build the checkout")
    wheel = parser.parse_args().wheel.resolve()
    recipe = (ROOT / "docs/dependencies.md").read_text().partition("## AWS Lambda")[2]
    commands, handler = re.findall(r"```\w+\n(.*?)```", recipe, re.DOTALL)[:2]
    with TemporaryDirectory() as scratch:
        package = Path(scratch, "package")
        subprocess.run(["uv", "pip", "install", "-q", "-p", sys.executable, "-t", package, wheel], check=True)
        rows = [["a plain install, with no bytecode", megabytes(package), "< 290"]]
        subprocess.run(["sh", "-c", commands.splitlines()[1]], cwd=scratch, check=True)
        rows.append(["for AWS Lambda", megabytes(package), "< 250"])
        bare = {"HOME": str(Path(scratch, "missing"))}
        subprocess.run([sys.executable, "-SB", "-c", handler + CALL], cwd=package, env=bare, check=True)
    print_table("Installed size, MB", ["", "measured", "target"], rows)


if __name__ == "__main__":
    main()
