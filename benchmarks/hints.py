"""What hints gain: clicks and boxes on photos, a box on a clip's first frame, and the cost of `refine`."""

import argparse
import statistics
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from time import perf_counter, process_time

import cv2
import numpy as np

from ifisl_fast import Detector

from .clicks import box_around, grabcut, iou, refining
from .tables import milliseconds, print_table
from .variants import labelled, open_detector, read_rgb

SHOWN = (0, 1, 2, 3, 5)
GOALS = (0.85, 0.9)
MOST_CLICKS = 20

Detectors = dict[str, Detector]


def click_row(sessions: Iterable[Iterator[float]]) -> list[str]:
    """A photo that never reaches a goal counts as MOST_CLICKS."""
    scores = []
    for session in sessions:
        seen = list(islice(session, max(SHOWN) + 1))
        while max(seen) < max(GOALS) and len(seen) <= MOST_CLICKS:
            seen.append(next(session))
        needed = (next((n for n, score in enumerate(seen) if score >= goal), MOST_CLICKS) for goal in GOALS)
        scores.append([*(seen[n] for n in SHOWN), *needed])
    means = np.mean(scores, axis=0)
    return [*(f"{x:.3f}" for x in means[: len(SHOWN)]), *(f"{x:.1f}" for x in means[len(SHOWN) :])]


def clicks(detectors: Detectors, dataset: Path, step: int, with_grabcut: bool) -> None:
    photos = list(labelled(dataset, step))
    rows = [
        [name, *click_row(refining(detector.analyze(image), truth) for image, truth in photos)]
        for name, detector in detectors.items()
    ]
    if with_grabcut:
        rows.append(
            ["GrabCut, given the true box", *click_row(grabcut(image, truth) for image, truth in photos)]
        )
    header = ["", *(f"IoU at {n}" for n in SHOWN), *(f"clicks to {goal:.2f}" for goal in GOALS)]
    print_table(f"Clicks on {len(photos)} photos of {dataset.name}", header, rows)


def boxes(detectors: Detectors, dataset: Path, step: int) -> None:
    def scores(detector: Detector) -> Iterator[list[float]]:
        for image, truth in labelled(dataset, step):
            result = detector.analyze(image)
            boxed = (result.refine(box=box_around(truth, slack)) for slack in (-0.05, 0, 0.15))
            yield [iou(each.mask(), truth) for each in (result, *boxed)]

    rows = [[name, *(f"{x:.3f}" for x in np.mean([*scores(d)], axis=0))] for name, d in detectors.items()]
    print_table(
        f"Boxes on {dataset.name}, IoU", ["", "no box", "5% short on each side", "tight", "15% over"], rows
    )


def clips(detectors: Detectors, folder: Path) -> None:
    def scores(detector: Detector, clip: Path) -> Iterator[list[float]]:
        stream = detector.stream()
        for index, (image, truth) in enumerate(labelled(clip)):
            held = stream.analyze(image, box=None if index else box_around(truth))
            yield [iou(held.refine().mask(), truth), iou(held.mask(), truth)]

    names = sorted(clip for clip in folder.iterdir() if clip.is_dir())
    rows = []
    for name, detector in detectors.items():
        means = np.transpose([np.mean([*scores(detector, clip)], axis=0) for clip in names])
        for hint, row in zip(("no hint", "a box on the first frame"), means, strict=True):
            rows.append([f"{name}, {hint}", *(f"{x:.3f}" for x in (*row, row.mean()))])
    print_table("Clips, IoU", ["", *(clip.name for clip in names), "mean"], rows)


def cost(detectors: Detectors, photo: Path) -> None:
    """Each `refine` is its result's first, which also finds the regions. Every call makes the full map."""
    image = cv2.resize(read_rgb(photo), (400, 300), interpolation=cv2.INTER_AREA)
    points = {"keep": [(60, 60), (200, 150)], "remove": [(260, 200)]}

    def row(detector: Detector) -> list[str]:
        clock = process_time if detector.threads == 1 else perf_counter

        def seconds(prepare: Callable[[], Callable[[], object]]) -> float:
            times = []
            for _ in range(15):
                call, start = prepare(), clock()
                call()
                times.append(clock() - start)
            return statistics.median(times)

        def refine(**hints: object) -> Callable[[], object]:
            result = detector.analyze(image)
            return lambda: result.refine(**hints).saliency

        whole = seconds(lambda: partial(detector.detect, image))
        parts = (seconds(partial(refine, **hints)) for hints in (points, {"box": (40, 30, 300, 240)}))
        return [milliseconds(whole), *(f"{milliseconds(part)} ({part / whole:.0%})" for part in parts)]

    rows = [[name, *row(detector)] for name, detector in detectors.items()]
    print_table("Milliseconds at 400 x 300", ["", "`detect`", "`refine`, 3 clicks", "`refine`, a box"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--clicks", type=Path, nargs="+", default=[], help="datasets")
    add("--grabcut", action="store_true", help="click for OpenCV's GrabCut too, which takes seconds a photo")
    add("--boxes", type=Path, nargs="+", default=[], help="datasets")
    add("--clips", type=Path, help="a folder with a dataset for each clip")
    add("--cost", type=Path, help="a photo to time; on one thread, in CPU time")
    add("--step", type=int, default=1, help="take every so many photos")
    add("--models", nargs="*", default=["fast", "quality"], help="names as for export, or model files")
    add("--method", default="ifisl")
    add("--threads", type=int)
    options = parser.parse_args()

    cv2.setNumThreads(1)
    detectors = {
        Path(model).stem: open_detector(model, method=options.method, threads=options.threads)
        for model in options.models
    }
    for dataset in options.clicks:
        clicks(detectors, dataset, options.step, options.grabcut)
    for dataset in options.boxes:
        boxes(detectors, dataset, options.step)
    if options.clips:
        clips(detectors, options.clips)
    if options.cost:
        cost(detectors, options.cost)


if __name__ == "__main__":
    main()
