"""The command evaluate."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..atomic import Inputs, is_stdout, write
from ..runtime import default_threads
from ..runtime.parallel import ordered_map
from .options import Commands, add_command, make_detector, progress, save_figure
from .streams import file_name

Reader = Callable[[Path, tuple[int, ...]], NDArray[Any]]

_REMARKS = {
    "max_f": "precision and recall are averaged before F",
    "max_mean_f": "each image's F is averaged: the max F of PySODMetrics",
    "stray": "the median, in percent of the object's area",
    "clean": "the share of images with a stray under 0.3",
}


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", "score maps against a dataset's masks")
    add = parser.add_argument
    add("dataset", type=Path, metavar="DATASET", help="a folder with images/ and masks/")
    add("--maps", type=Path, metavar="FOLDER", help="score these saved maps instead of detecting")
    add("--plot", type=file_name, metavar="FIGURE", help="draw the precision-recall curve")
    add("--json", type=file_name, metavar="FILE", help="write the scores and the curve (- for stdout)")
    add(
        "--per-image",
        type=file_name,
        metavar="FILE",
        help="write each image's scores as JSON Lines, the lowest weighted F first (- for stdout)",
    )
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from ..evaluation import MEASURES, Scores, matching, pairs, read_map, read_mask

    if options.plot:  # first, so that a missing extra wastes no run
        from ..evaluation.plot import pr_figure
    if options.maps:
        files = [(saved, mask) for mask, saved in matching(options.dataset / "masks", options.maps)]
    else:
        files = pairs(options.dataset)
    outputs = [path for path in (options.plot, options.json, options.per_image) if path]
    Inputs(chain([options.model], *files)).protect(*outputs)
    label, read = (options.maps.resolve().name, read_map) if options.maps else _detection(options)

    def prepare(pair: tuple[Path, Path]) -> tuple[NDArray[Any], NDArray[Any]]:
        mask = read_mask(pair[1])
        return read(pair[0], mask.shape), mask

    scores, records = Scores(boundary=True), []
    with progress(options, len(files), "images") as bar:
        prepared = ordered_map(prepare, files, options.threads or default_threads())
        for (file, _), (saliency, mask) in zip(files, prepared, strict=True):
            own = scores.add(saliency, mask)
            records.append({"image": str(file)} | {name: getattr(own, name) for name in MEASURES})
            bar.update()
    summary = scores.summary()

    record = json.dumps({"label": label, **asdict(summary)}, default=np.ndarray.tolist)
    if not (options.json and is_stdout(options.json)):
        rows = (
            f"{title:<12}{value:<9.4f}{_REMARKS.get(name, '')}".rstrip()
            for name, title in MEASURES.items()
            if (value := getattr(summary, name)) is not None
        )
        console = sys.stderr if any(map(is_stdout, outputs)) else sys.stdout
        print(f"{label}: {summary.images} images", *rows, sep="\n", file=console)
    if options.json:
        write(options.json, f"{record}\n".encode())
    if options.per_image:
        records.sort(key=itemgetter("weighted_f"))
        write(options.per_image, "".join(f"{json.dumps(each)}\n" for each in records).encode())
    if options.plot:
        save_figure(pr_figure({label: summary}), options.plot)
    return 0


def _detection(options: argparse.Namespace) -> tuple[str, Reader]:
    detector = make_detector(options, threads=1)

    def detect(image: Path, shape: tuple[int, ...]) -> NDArray[Any]:
        saliency = detector.detect(image, dtype=np.uint8)
        if saliency.shape != shape:
            raise ValueError(
                f"{image} is {saliency.shape[1]} x {saliency.shape[0]} when upright, but its mask is "
                f"{shape[1]} x {shape[0]}; they must be of one size"
            )
        return saliency

    return f"{detector.preset} ({detector.backbone}, {detector.precision}), {detector.method}", detect
