"""Whole calls in Python, beside the peers'. `name` is each model's in turn."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pytest

from ifisl_fast import Crop, Detector, render

from .peers import U2Net, opencv_saliency
from .probe import median_seconds
from .speed import HEADLINE, PEERS, RUNS
from .variants import open_detector
from .workloads import SIZES, WEB, Photos, Timer

every_size = pytest.mark.parametrize("size", SIZES)


@pytest.mark.parametrize("run", RUNS)
def test_headline(
    timer: Timer, pytestconfig: pytest.Config, photos: Photos, names: list[str], run: str
) -> None:
    """Each run times the peers and then every model, so that a slow spell of the machine shows as one."""
    calls = {}
    for peer, flag in PEERS.items():
        if path := pytestconfig.getoption(flag):
            network = U2Net(path, 2)
            calls[peer] = partial(network.network, network.prepare(photos.arrays(WEB)[0]))
    calls |= {name: photos.in_turn(WEB, open_detector(name, threads=2).detect) for name in names}
    timer(HEADLINE, "", "", int, 0, rows={row: {run: median_seconds(call, 1)} for row, call in calls.items()})


@pytest.mark.parametrize("peer", opencv_saliency())
def test_opencv(timer: Timer, photos: Photos, peer: str) -> None:
    timer(HEADLINE, peer, RUNS[0], photos.in_turn(WEB, opencv_saliency()[peer]))


CALLS: dict[str, Callable[[Detector, Any], object]] = {
    "map": lambda detector, image: detector.detect(image),
    "cut-out on white": lambda detector, image: detector.analyze(image).cutout("white"),
    "map with a click": lambda detector, image: detector.detect(image, keep=[(20, 20)]),
    "crop": lambda detector, image: detector.locate(image).crop_box(1),
}
FEATURES: dict[str, Callable[[Detector, Any], object]] = {
    "8-bit map": lambda detector, image: detector.detect(image, dtype=np.uint8),
    "map of a rotated view": lambda detector, image: detector.detect(np.rot90(image)),
    "mask": lambda detector, image: detector.analyze(image).mask(),
    "cut-out with alpha": lambda detector, image: detector.analyze(image).cutout(),
    "cut-out on a blur": lambda detector, image: detector.analyze(image).cutout("blur"),
    "cut-out with a shadow": lambda detector, image: detector.analyze(image).cutout("white", shadow=True),
    "listing": lambda detector, image: detector.analyze(image).cutout("white", size=(1000, 1000)),
    "listing with a shadow": lambda d, image: d.analyze(image).cutout(
        "white", size=(1000, 1000), shadow=True
    ),
    'crop with pad="auto"': lambda detector, image: detector.locate(image).crop_box(1, pad="auto"),
    "NumPy: one channel to float32": lambda _, image: image[..., 1].astype(np.float32),
}


@every_size
@pytest.mark.parametrize("threads", [2, 1])
@pytest.mark.parametrize("call", CALLS)
def test_call(timer: Timer, photos: Photos, name: str, call: str, threads: int, size: str) -> None:
    function = partial(CALLS[call], open_detector(name, threads=threads))
    timer(f"Python, threads={threads}", f"{name}, {call}", size, photos.in_turn(size, function))


@every_size
@pytest.mark.parametrize("feature", FEATURES)
def test_feature(timer: Timer, photos: Photos, feature: str, size: str) -> None:
    function = partial(FEATURES[feature], Detector(threads=2))
    timer("Python, more of fast", feature, size, photos.in_turn(size, function))


@every_size
def test_stream(timer: Timer, photos: Photos, size: str) -> None:
    stream, image = Detector(threads=2).stream(0.7), photos.arrays(size)[0]
    frames = itertools.cycle([image[:, 1:], image[:, :-1]])
    timer("Python, more of fast", "smoothed stream", size, lambda: stream.detect(next(frames)))


@every_size
@pytest.mark.parametrize("call", ["detect", "locate"])
def test_jpeg(timer: Timer, photos: Photos, call: str, size: str) -> None:
    function, files = getattr(Detector(threads=2), call), itertools.cycle(photos.files(size))
    timer("Python, more of fast", f"{call} on a JPEG", size, lambda: function(next(files)))


THUMBNAILS = [Crop(size=size) for size in ((200, 200), (320, 180), (100, 100))]
RENDERS: dict[str, Callable[[Detector, Any], object]] = {
    "thumbnail": lambda detector, file: render(detector, file, THUMBNAILS[0]),
    "thumbnail with quality and credits": lambda detector, file: render(
        detector, file, THUMBNAILS[0], quality=75, keep_credits=True
    ),
    "three thumbnails from a Result": lambda detector, file: [
        render(detector, result, task, "jpeg") for result in [detector.analyze(file)] for task in THUMBNAILS
    ],
}


@every_size
@pytest.mark.parametrize("call", RENDERS)
def test_render(timer: Timer, photos: Photos, call: str, size: str) -> None:
    function, files = partial(RENDERS[call], Detector(threads=2)), itertools.cycle(photos.files(size))
    timer("Python, more of fast", f"{call}, from a JPEG", size, lambda: function(next(files)))
