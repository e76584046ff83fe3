"""How well `confidence` tells the true IoU, and the values of its two parameters that would fit best."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import spearmanr

from ifisl_fast import Detector
from reference.resampling import Array
from training.sources import read_sources

from .clicks import box_around, iou, next_click
from .tables import print_table
from .variants import labelled, open_detector, read_rgb

CASES = ("no hints", "one click", "a box")


def measure(detector: Detector, datasets: list[Path], step: int) -> Iterator[list[tuple[float, float]]]:
    """For each photo and case, the confidence and the true IoU."""
    for dataset in datasets:
        for image, truth in labelled(dataset, step):
            result = detector.analyze(image)
            x, y = next_click(result.mask(), truth)
            clicked = result.refine(**{"keep" if truth[y, x] else "remove": [(x, y)]})
            results = result, clicked, result.refine(box=box_around(truth))
            yield [(each.confidence, iou(each.mask(), truth)) for each in results]


def refit(detector: Detector, confidence: Array, truth: Array) -> tuple[float, float]:
    """The slope and bias of least cross-entropy."""
    slope, bias = (detector.parameters[f"confidence_{name}"] for name in ("slope", "bias"))
    odds, truth = (logit(confidence[confidence > 0]) - bias) / slope, truth[confidence > 0]

    def entropy(line: Array) -> float:
        logits = line[0] * odds + line[1]
        return -np.mean(truth * np.log(expit(logits)) + (1 - truth) * np.log(expit(-logits)))

    return tuple(minimize(entropy, [slope, bias]).x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("datasets", type=Path, nargs="+")
    add("--sources", type=Path, help="the training sets, whose held-out landscapes have no object")
    add("--step", type=int, default=1, help="take every so many photos")
    add("--models", nargs="*", default=["fast", "quality"], help="names as for export, or model files")
    add("--threads", type=int)
    options = parser.parse_args()
    landscapes = []
    if options.sources:
        landscapes = read_sources()["scenes"].files(options.sources / "scenes", held_out=True)[
            :: options.step
        ]

    rows = []
    for model in options.models:
        detector = open_detector(model, threads=options.threads)
        cases = np.transpose([*measure(detector, options.datasets, options.step)], (1, 2, 0))
        empty = np.array([detector.locate(read_rgb(file)).confidence for file in landscapes])
        for case, (confidence, truth) in zip(CASES, cases, strict=True):
            errors = confidence - truth
            figures = np.abs(errors).mean(), errors.mean(), spearmanr(confidence, truth).statistic
            low = f"{np.mean(empty < 0.5):.0%} of {empty.size}" if empty.size and case == CASES[0] else ""
            fit = "{:.2f}, {:.2f}".format(*refit(detector, confidence, truth))
            rows.append([f"{Path(model).stem}, {case}", *(f"{x:.3f}" for x in figures), low, fit])
    header = ["", "mean error", "bias", "rank correlation", "landscapes under 0.5", "best slope, bias"]
    print_table(f"Confidence on {' and '.join(each.name for each in options.datasets)}", header, rows)


if __name__ == "__main__":
    main()
