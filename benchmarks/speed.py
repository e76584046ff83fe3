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

Tables = dict[str, dict[str, dict[str, float]]]


def medians(run: dict[str, Any]) -> Tables:
    """Seconds by table, row and column."""
    tables: Tables = defaultdict(lambda: defaultdict(dict))
    for benchmark in run["benchmarks"]:
        facts = benchmark["extra_info"]
        if "rows" in facts:
            tables[facts["table"]] = facts["rows"]
            continue
        samples = facts.get("samples", benchmark["stats"]["data"])
        row = tables[facts["table"]][facts["row"]]
        if "stages" in facts:
            row.update({stage: float(np.median(laps)) for stage, laps in facts["stages"].items()})
            row["all but the network"] = sum(row.values()) - row["network"]
        else:
            row[facts["column"]] = float(np.median(samples)) / facts.get("per", 1)
        if facts["table"] == HEADLINE:
            row["p99"] = float(np.percentile(samples, 99))
    return tables


def print_headline(rows: dict[str, dict[str, float]]) -> None:
    peer = rows.get("U2-Netp", {}).get("ms", np.nan)
    cells = [
        [name, milliseconds(row["ms"]), f"{row['p99'] / row['ms']:.2f}", f"{peer / row['ms']:.1f}"]
        for name, row in rows.items()
    ]
    print_table(HEADLINE, ["", "median, ms", "p99 / median", "speed, U2-Netp = 1"], cells)


def print_ratios(t: Tables) -> None:
    web, large, many = "400 x 300", "12 MP", "detect_many, threads={}, an image"
    detect = "Python: detect", "fast, ifisl, threads=2"

    def at(table: str, row: str, column: str = "ms") -> float:
        return t.get(table, {}).get(row, {}).get(column, np.nan)

    def core(name: str) -> float:
        return at("Stages", name, "all but the network")

    ratios = {
        "`fast` outside the network / U2-Netp": core("fast") / at(HEADLINE, "U2-Netp"),
        "VGG16 outside the network / its call": core("vgg16") / at(HEADLINE, "vgg16"),
        "the reference / VGG16": at(HEADLINE, "reference, vgg16") / at(HEADLINE, "vgg16"),
        **{
            f"point-to-set / IFISL, {name}": at(HEADLINE, f"{name}, point-to-set") / at(HEADLINE, name)
            for name in ("fast", "vgg16")
        },
        "`detect_many`'s rate, two threads / one": at("Other", many.format(1)) / at("Other", many.format(2)),
        "12 MP / (400 x 300 + NumPy's pass)": at(*detect, large)
        / (at(*detect, web) + at("Python: features", "NumPy: one channel to float32", large)),
        "48 MP / 12 MP": at(*detect, "48 MP") / at(*detect, large),
        "C++ / Python": at("C++", f"{detect[1]}, map", web) / at(*detect, web),
        "first map / importing NumPy and ONNX Runtime": at("Other", "import to first map")
        / at("Other", "import numpy and onnxruntime"),
    }
    print_table("Ratios of times", ["", "ratio"], [[name, f"{ratio:.3g}"] for name, ratio in ratios.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, default=Path("build/speed.json"), help="where the run is saved")
    options, rest = parser.parse_known_args()
    options.json.parent.mkdir(parents=True, exist_ok=True)
    command = [
        sys.executable,
        "-m",
        "pytest",
        Path(__file__).parent,
        "-q",
        "--benchmark-quiet",
        f"--benchmark-json={options.json}",
    ]
    subprocess.run([*command, *rest], check=True, stdout=sys.stderr)

    run = json.loads(options.json.read_text())
    tables = medians(run)
    print(run["machine_info"]["cpu"]["brand_raw"])
    print_headline(tables.get(HEADLINE, {}))
    print_ratios(tables)
    for title, rows in tables.items():
        if title != HEADLINE:
            columns = list(dict.fromkeys(column for row in rows.values() for column in row))
            cells = [
                [name, *(milliseconds(row[c]) if c in row else "" for c in columns)]
                for name, row in rows.items()
            ]
            print_table(f"{title}, ms", ["", *columns], cells)


if __name__ == "__main__":
    main()
