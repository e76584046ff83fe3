"""Scores many settings of one model, running its network once for each image."""

import statistics
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from ifisl_fast import Detector, _core, models
from ifisl_fast.detection.hints import NO_HINTS, Hints
from ifisl_fast.detection.jobs import serve
from ifisl_fast.evaluation import Scores, Summary, pairs, read_mask
from ifisl_fast.images import load
from ifisl_fast.runtime.sessions import Model
from reference.resampling import Array

# Parameter changes, and perhaps "method".
Variant = Mapping[str, Any]


def read_rgb(file: Path) -> Array:
    pixels = load(file).in_srgb().pixels
    return np.ascontiguousarray(np.broadcast_to(pixels[..., :3], (*pixels.shape[:2], 3)))


def labelled(dataset: Path, step: int = 1) -> Iterator[tuple[Array, Array]]:
    for image, mask in pairs(dataset)[::step]:
        yield read_rgb(image), read_mask(mask)


def open_network(name: str, precision: str = "int8") -> Model:
    return Model(models.cached_model(name, precision=precision).read_bytes())


def open_detector(model: str, **options: Any) -> Detector:
    """From a model file, or a name that `export` takes."""
    return Detector(model=model if Path(model).suffix else models.cached_model(model), **options)


def score_functions(
    dataset: Path, detect: Callable[[Array], Mapping[str, Array]], *, boundary: bool = False
) -> dict[str, Summary]:
    scores: dict[str, Scores] = {}
    for image, mask in labelled(dataset):
        for name, saliency in detect(image).items():
            scores.setdefault(name, Scores(boundary=boundary)).add(saliency, mask)
    return {name: each.summary() for name, each in scores.items()}


class Variants:
    """Call it with an image for a map from each variant."""

    def __init__(self, network: Model, variants: Mapping[str, Variant]) -> None:
        self._network = network
        self._jobs = {}
        self._seconds: dict[str, list[float]] = {name: [] for name in variants}
        for name, variant in variants.items():
            changes = dict(variant)
            method = changes.pop("method", "ifisl")
            self._jobs[name] = _core.Job(network.info, network.info.parameters(method, changes))

    def __call__(self, image: Array) -> dict[str, Array]:
        maps = {}
        for name, solve in self.solvers(image).items():
            start = perf_counter()
            maps[name] = solve(NO_HINTS)
            self._seconds[name][-1] += perf_counter() - start
        return maps

    def solvers(self, image: Array) -> dict[str, Callable[[Hints], Array]]:
        """For each variant, from hints to a map."""
        threads = _core.default_threads()

        def solve(job: _core.Job, scene: _core.Scene, hints: Hints) -> Array:
            serve(self._network, job, job.solve(scene, hints.on(image.shape[1::-1]), None), threads)
            job.take_result().render(image, False, levels := np.empty(image.shape[:2], np.uint8))
            return levels

        first = next(iter(self._jobs.values()))
        outputs = self._network.run(*first.describe(image, False), threads)
        solvers = {}
        for name, job in self._jobs.items():
            start = perf_counter()
            job.describe(image, False)
            serve(self._network, job, job.resume(outputs), threads)
            solvers[name] = partial(solve, job, job.take_scene())
            self._seconds[name].append(perf_counter() - start)
        return solvers

    def core_seconds(self, name: str) -> float:
        return statistics.median(self._seconds[name])
