"""What clicks, the box and `confidence` do for real cut-outs, judged by stray."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from ifisl_fast import Detector, Result
from ifisl_fast.batch.review import DOUBTFUL
from ifisl_fast.evaluation import CLEAN, stray
from reference.resampling import Array

from .clicks import Clicks, box_around, next_click
from .tables import print_table
from .variants import labelled, open_detector

CLICKS = 3
FAULTY = 2  # the stray from which a photo should be listed for review


@dataclass(frozen=True)
class Trial:
    confidence: float
    map_confidence: float  # without the matte
    strays: list[float]  # at the start, and after each click
    boxed: float


def _clicking(result: Result, truth: Array) -> Iterator[float]:
    """The person stops at a clean cut-out, but always makes the first click."""
    keep: Clicks = []
    remove: Clicks = []
    for _ in range(CLICKS):
        x, y = next_click(result.mask(), truth)
        if (x, y) in keep + remove:
            return
        (keep if truth[y, x] else remove).append((x, y))
        result = result.refine(keep=keep, remove=remove)
        yield (left := stray(result.levels, truth))
        if left < CLEAN:
            return


def trial(detector: Detector, image: Array, truth: Array, *, hinted: bool) -> Trial:
    result = detector.analyze(image)
    strays = [stray(result.levels, truth), *(_clicking(result, truth) if hinted else ())]
    boxed = stray(result.refine(box=box_around(truth)).levels, truth) if hinted else np.nan
    strays += strays[-1:] * (1 + CLICKS - len(strays))
    return Trial(result.confidence, detector.locate(image).confidence, strays, boxed)


def hints_row(name: str, trials: list[Trial]) -> list[object]:
    strays, boxed = np.array([each.strays for each in trials]), np.array([each.boxed for each in trials])
    before = strays[:, 0]
    worse = (np.mean(after > 1.2 * before + 0.1) for after in (strays[:, 1], boxed))
    mended = strays[before >= CLEAN, -1] < CLEAN
    medians = ", ".join(f"{each:.2f}" for each in np.median(strays, axis=0))
    return [name, medians, f"{mended.sum()} of {mended.size}", *(f"{share:.0%}" for share in worse)]


def confidence_row(trials: list[Trial], doubtful_stray: float, own: float) -> list[object]:
    """As if the parameter, which is now `own`, were `doubtful_stray`."""
    confidence, of_map, strays = np.transpose([(t.confidence, t.map_confidence, t.strays[0]) for t in trials])
    with np.errstate(divide="ignore", invalid="ignore"):
        expected = own * (1 / confidence - 1 / of_map)
        confidence = np.nan_to_num(1 / (1 / of_map + expected / doubtful_stray))
    listed = confidence < DOUBTFUL
    shares = (f"{listed[kind].mean():.0%} of {kind.sum()}" for kind in (strays > FAULTY, strays < CLEAN))
    return [f"{doubtful_stray:.2f}", f"{spearmanr(confidence, strays).statistic:.2f}", *shares]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--hinted", type=Path, nargs="*", default=[], help="datasets to click on")
    add("--ranked", type=Path, nargs="*", default=[], help="further datasets, for the confidence alone")
    add("--model", default="studio", help="a name as for export, or a model file")
    add("--set", action="append", default=[], metavar="NAME=JSON", help="a parameter, as detail_depth=0.03")
    add("--step", type=int, default=1, help="take every so many photos")
    add("--threads", type=int)
    options = parser.parse_args()
    changes = {name: json.loads(value) for name, value in (change.split("=") for change in options.set)}
    detector = open_detector(options.model, threads=options.threads, **changes)
    trials = {
        folder: [
            trial(detector, *pair, hinted=folder in options.hinted) for pair in labelled(folder, options.step)
        ]
        for folder in options.hinted + options.ranked
    }
    header = ["", "stray after 0 to 3 clicks", "mended", "worse after a click", "worse with the box"]
    print_table("Hints", header, (hints_row(folder.name, trials[folder]) for folder in options.hinted))
    own, pooled = (
        float(detector.parameters.get("doubtful_stray", 1)),
        [t for each in trials.values() for t in each],
    )
    header = ["doubtful_stray", "rank correlation", f"listed, of stray over {FAULTY}", "listed, of clean"]
    print_table("Confidence", header, (confidence_row(pooled, own * k, own) for k in (1, 0.5, 0.7, 1.4, 2)))


if __name__ == "__main__":
    main()
