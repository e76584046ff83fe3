"""Times everything in one pytest-benchmark run, and prints the tables. Other arguments go to pytest."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from .tables import milliseconds, print_table

HEADLINE = "400 x 300 on two threads"
AVX2 = "400 x 300 on two threads, with AVX2 alone"
START = "A cold process"
FOLDERS = "A photo of many, 400 x 300"
MEMORY = "A 12 MP cut-out with alpha"
RUNS = "run 1", "run 2", "run 3"
PEERS = {"U2-Netp": "u2netp", "U2-Net": "u2net"}  # with their options

Tables = dict[str, dict[str, dict[str, float]]]


def medians(run: dict[str, Any]) -> Tables:
    """Seconds, or `MEMORY`'s bytes, by table, row and column."""
    tables: Tables = defaultdict(lambda: defaultdict(dict))
    for benchmark in run["benchmarks"]:
        facts = benchmark["extra_info"]
        table = tables[facts["table"]]
        if "rows" in facts:
            for name, cells in facts["rows"].items():
                table[name].update(cells)
        elif "stages" in facts:
            row = table[facts["row"]]
            row.update({stage: float(np.median(laps)) for stage, laps in facts["stages"].items()})
            row["all but the network"] = sum(row.values()) - row["network"]
        else:
            table[facts["row"]][facts["column"]] = benchmark["stats"]["median"] / facts.get("per", 1)
    for row in tables.get(HEADLINE, {}).values():
        row["ms"] = float(np.median(list(row.values())))
    return tables


def print_targets(tables: Tables) -> None:
    """The ratios that the project holds itself to. One that this run did not measure is left out."""

    def at(table: str, row: str, column: str = "ms") -> float:
        return tables.get(table, {}).get(row, {}).get(column, np.nan)

    def speeds(name: str, peer: str) -> list[float]:
        return [at(HEADLINE, peer, run) / at(HEADLINE, name, run) for run in RUNS]

    def cutout(name: str) -> list[float]:
        return [at("Python, threads=2", f"{name}, cut-out on white", "12 MP") / at(HEADLINE, "U2-Netp")]

    memory = at(MEMORY, "studio", "peak") / at(MEMORY, "studio", "input and output")
    start = at(START, "`detect`, a JPEG to a PNG") / at(START, "import numpy and onnxruntime")
    folder = at(FOLDERS, "fast, threads=2", "`detect_many`, JPEGs") / at(FOLDERS, "fast, threads=2", "folder")
    targets = {
        "`fast`'s speed / U2-Netp's": (speeds("fast", "U2-Netp"), ">= 50"),
        "`quality`'s speed / U2-Netp's": (speeds("quality", "U2-Netp"), ">= 9"),
        "`studio`'s speed / U2-Net's": (speeds("studio", "U2-Net"), ">= 2"),
        "12 MP on white with `fast` / U2-Netp's call": (cutout("fast"), "<= 0.25"),
        "12 MP on white with `studio` / U2-Netp's call": (cutout("studio"), "<= 3"),
        "`studio`'s peak memory at 12 MP / input and output": ([memory], "<= 3"),
        "cold `detect` / importing NumPy and ONNX Runtime": ([start], "<= 2"),
        "a folder's rate / `detect_many`'s on its files": ([folder], ">= 0.85"),
        **{
            f"`{name}`'s speed / U2-Netp's, with AVX2 alone": ([at(AVX2, "U2-Netp") / at(AVX2, name)], "")
            for name in tables.get(AVX2, {})
            if name not in PEERS
        },
    }
    rows = [
        [name, ", ".join(f"{ratio:.3g}" for ratio in ratios), target]
        for name, (ratios, target) in targets.items()
        if np.isfinite(ratios).all()
    ]
    print_table("Targets", ["", "measured", "target"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, default=Path("build/speed.json"), help="where the run is saved")
    parser.add_argument("--stages", action="store_true", help="time the stages and kernels, not the calls")
    options, rest = parser.parse_known_args()
    options.json.parent.mkdir(parents=True, exist_ok=True)
    parts = ["stages"] if options.stages else ["calls", "programs"]
    files = [Path(__file__).with_stem(f"test_{part}") for part in parts]
    command = [
        sys.executable,
        "-m",
        "pytest",
        *files,
        "-q",
        "--benchmark-quiet",
        f"--benchmark-json={options.json}",
    ]
    options.json.unlink(missing_ok=True)
    status = subprocess.run([*command, *rest], check=False, stdout=sys.stderr).returncode

    if status in (0, 1):  # one failure does not waste the rest
        run = json.loads(options.json.read_text())
        print(run["machine_info"]["cpu"]["brand_raw"])
        print_tables(medians(run))
    raise SystemExit(status)


def print_tables(tables: Tables) -> None:
    print_targets(tables)
    for title, rows in tables.items():
        unit, shown = ("MB", lambda size: f"{size / 1e6:.0f}") if title == MEMORY else ("ms", milliseconds)
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        cells = [[name, *(shown(row[c]) if c in row else "" for c in columns)] for name, row in rows.items()]
        print_table(f"{title}, {unit}", ["", *columns], cells)


if __name__ == "__main__":
    main()
