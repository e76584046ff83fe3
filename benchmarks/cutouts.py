"""Cut-outs of real photos: stray on goods and cars, outlines on cars, and mattes on fur."""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from ifisl_fast import Detector
from ifisl_fast.evaluation import CLEAN, pairs, read_map, stray
from ifisl_fast.evaluation.boundary import boundary_precision_recall
from ifisl_fast.runtime import default_threads
from reference.resampling import Array

from .mattes import band_error, whole_error
from .peers import ISNet, U2Net
from .sheets import laid_on, save_sheet, side_by_side
from .tables import print_table
from .variants import read_rgb

PEERS = {"u2netp": ("U2-Netp", U2Net), "u2net": ("U2-Net", U2Net), "isnet": ("IS-Net", ISNet)}

Cut = Callable[[Array], Array]  # from RGB to RGBA, both uint8


@dataclass(frozen=True)
class Measure:
    name: str
    score: Callable[[Array, Array], float]  # of an alpha and the truth, both in 0..1
    summary: Callable[[Array], str]  # of a set's scores


def boundary_f(alpha: Array, truth: Array) -> float:
    precision, recall = boundary_precision_recall(alpha >= 0.5, truth >= 0.5, slack=2)
    return 2 * precision * recall / max(precision + recall, 1e-12)


STRAY = Measure(
    "stray / clean",
    lambda alpha, truth: stray(alpha, truth >= 0.5),
    lambda scores: f"{np.median(scores):.2f} / {np.mean(scores < CLEAN):.0%}",
)
# A set's first measure is an error, and orders its sheet.
SETS = {
    "goods": [STRAY],
    "cars": [STRAY, Measure("boundary F", boundary_f, lambda scores: f"{scores.mean():.2f}")],
    "fur": [
        Measure("matte error", whole_error, lambda scores: f"{scores.mean():.1f}"),
        Measure("at the edge", band_error, lambda scores: f"{scores.mean():.0f}"),
    ],
}


def cutters(options: argparse.Namespace) -> Iterator[tuple[str, Cut]]:
    """Each is opened when its turn comes."""
    changes = {name: json.loads(value) for name, value in (change.split("=") for change in options.set)}
    chosen = [(preset, {"preset": preset}) for preset in options.presets]
    for name, which in chosen + [(file.stem, {"model": file}) for file in options.model]:
        detector = Detector(**which, threads=options.threads, **changes)
        yield name, lambda image, detector=detector: detector.analyze(image).cutout()
    for option, (name, kind) in PEERS.items():
        if file := getattr(options, option):
            peer = kind(file, options.threads)
            yield name, lambda image, peer=peer: np.dstack([image, peer(image)])


def on_white_and_black(image: Array, cutout: Array, truth: Array, caption: str, cell: int) -> Image.Image:
    """The photo and its cut-out, within the box that holds the object and all that was kept."""
    shown = Image.fromarray((truth >= 0.5) | (cutout[..., 3] > 25))
    left, top, right, bottom = shown.getbbox() or (0, 0, *shown.size)
    margin = max(right - left, bottom - top) // 20
    box = np.s_[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
    views = [Image.fromarray(image[box]), *(laid_on(cutout[box], colour) for colour in ("white", "black"))]
    return side_by_side(views, caption, cell)


def run_set(name: str, cut: Cut, title: str, options: argparse.Namespace) -> list[str]:
    """The summary of each of the set's measures."""
    measures, stems, scores, tiles = SETS[title], [], [], []
    for photo, mask in pairs(options.data / title)[:: options.step]:
        image, truth = read_rgb(photo), read_map(mask) / 255
        cutout = cut(image)
        stems.append(photo.stem)
        scores.append([measure.score(cutout[..., 3] / 255, truth) for measure in measures])
        if options.sheets:
            caption = f"{photo.stem}: {scores[-1][0]:.2f}"
            tiles.append(on_white_and_black(image, cutout, truth, caption, options.cell))
    worst_first = np.argsort([-row[0] for row in scores], kind="stable")
    if options.each:
        rows = ([stems[i], *(f"{score:.3f}" for score in scores[i])] for i in worst_first)
        print_table(f"{name} on {title}", ["", *(measure.name for measure in measures)], rows)
    if options.sheets:
        worst = [tiles[i] for i in worst_first[: options.worst]]
        save_sheet(worst, options.sheets / f"{title}-{name}.png", columns=2)
    return [measure.summary(column) for measure, column in zip(measures, np.transpose(scores), strict=True)]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="a folder that holds the sets, each with images/ and masks/")
    add("--presets", nargs="*", help="by default fast, quality and studio, unless --model is given")
    add("--model", nargs="+", type=Path, default=[], help="exported model files")
    add("--set", action="append", default=[], metavar="NAME=JSON", help="a parameter, as refinement=false")
    for option, (name, _) in PEERS.items():
        add(f"--{option}", type=Path, help=f"{name}'s ONNX file")
    add("--sets", nargs="+", choices=SETS, default=list(SETS))
    add("--step", type=int, default=1, metavar="N", help="take every Nth photo")
    add("--threads", type=int, default=default_threads())
    add("--each", action="store_true", help="print each photo's scores too, the worst first")
    add(
        "--sheets", type=Path, help="a folder for contact sheets of the worst cut-outs, on white and on black"
    )
    add("--worst", type=int, default=10, help="photos on a sheet")
    add("--cell", type=int, default=320, help="the side of each view on a sheet, in pixels")
    options = parser.parse_args(arguments)
    if options.presets is None:
        options.presets = [] if options.model else ["fast", "quality", "studio"]

    rows = [
        [name, *(summary for title in options.sets for summary in run_set(name, cut, title, options))]
        for name, cut in cutters(options)
    ]
    header = [f"{title}, {measure.name}" for title in options.sets for measure in SETS[title]]
    print_table("Cut-outs", ["", *header], rows)


if __name__ == "__main__":
    main()
