"""The presets beside the reference, stage by stage and at each instruction set."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from types import SimpleNamespace

import pytest

from ifisl_fast import Detector
from ifisl_fast._core import internals
from ifisl_fast.detection.result import render_map
from ifisl_fast.images import load
from reference import ifisl, pipeline

from .superpixels import SLICS
from .variants import open_network
from .workloads import Timer, model_file, photo

WHOLE = "Whole calls"


def time_stages(timer: Timer, table: str, row: str, detector: Detector, seconds: float) -> None:
    picture, stages = load(photo()), defaultdict(list)

    def call() -> None:
        solved = detector._jobs.analyze(picture, detector.threads)
        start = perf_counter()
        render_map(solved, picture)
        rendering = perf_counter() - start
        laps = [*solved.stages().seconds, ("render", rendering)]
        for stage, lap in laps:
            stages[stage].append(lap)

    timer(table, row, "", call, seconds, stages=stages)


MODELS = [
    ("fast", "int8"),
    ("quality", "int8"),
    ("dinov2-small", "int8"),
    ("vgg16", "int8"),
    ("vgg16", "float"),
    ("vgg19", "int8"),
    ("vgg19", "float"),
]


@pytest.fixture(params=MODELS, ids="-".join)
def model(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> tuple[str, Path]:
    name, precision = request.param
    label = name + ", float" * (precision == "float") + ", seeded weights" * (name == "vgg19")
    return label, model_file(name, precision, tmp_path_factory.getbasetemp())


@pytest.mark.parametrize("method", ["ifisl", "point-to-set"])
def test_whole(timer: Timer, model: tuple[str, Path], method: str) -> None:
    if method != "ifisl" and "," in model[0]:
        pytest.skip("the same network")
    detector, image = Detector(model=model[1], method=method, threads=2), photo()
    timer(WHOLE, model[0] + ", point-to-set" * (method != "ifisl"), "ms", lambda: detector.detect(image), 3)


def test_stages(timer: Timer, model: tuple[str, Path]) -> None:
    time_stages(timer, "Stages", model[0], Detector(model=model[1], threads=2), 1)


def test_reference(timer: Timer) -> None:
    network, image = open_network("vgg16", "float"), photo()
    p, side = SimpleNamespace(**Detector(backbone="vgg16").parameters), network.info.input_side
    timer(
        WHOLE,
        "reference, vgg16",
        "ms",
        lambda: pipeline.detect(image, lambda x: network.run(0, {"image": x}, 2), side, p),
        3,
    )


def test_reference_stages(timer: Timer) -> None:
    network, image, stages = open_network("vgg16", "float"), photo(), defaultdict(list)
    p = SimpleNamespace(**Detector(backbone="vgg16").parameters)

    def lap(stage: str, function: Callable[..., object], *arguments: object) -> object:
        start = perf_counter()
        output = function(*arguments)
        stages[stage].append(perf_counter() - start)
        return output

    def call() -> None:
        small = lap("prepare", pipeline.fit_area, image, network.info.input_side)
        outputs = lap("network", network.run, 0, {"image": small[None]}, 2)
        working = lap("working_image", pipeline.fit_area, image, p.working_side)
        labels = lap("superpixels", pipeline.find_superpixels, working, p)
        scene = lap("distances", pipeline.describe, labels, outputs, p)
        prior = lap("objectness", lambda: pipeline.as_prior(pipeline.window_heat(working, p), labels))
        rounds = lap("rounds", ifisl.feedback_rounds, scene, prior, "rank", p)
        smoothed = lap("smoothing", ifisl.smooth, rounds[-1].saliency, scene, p)
        lap("render", lambda: pipeline.enlarge(smoothed[labels], image.shape, p))

    timer("Stages", "reference, vgg16", "", call, 2, stages=stages)


@pytest.fixture(params=internals.instruction_sets())
def instruction_set(request: pytest.FixtureRequest) -> Iterator[str]:
    internals.use_instruction_set(request.param)
    yield request.param
    internals.use_instruction_set(internals.instruction_sets()[-1])


@pytest.mark.parametrize("name", ["fast", "vgg16"])
def test_instruction_sets(timer: Timer, instruction_set: str, name: str) -> None:
    detector = Detector(model=model_file(name, "int8", Path()), threads=2)
    time_stages(timer, "Instruction sets", f"{name}, {instruction_set}", detector, 1)


def test_kernels(timer: Timer, option: Callable[[str], Path]) -> None:
    printed = subprocess.check_output(option("cpp") / "ifisl_kernel_benchmark")
    timer("Kernels", "", "", int, 0, rows=json.loads(printed))


@pytest.mark.parametrize("name", SLICS)
def test_slic(timer: Timer, name: str) -> None:
    image = photo()
    timer("Other", f"SLIC at 400 x 300: {name}", "ms", lambda: SLICS[name](image))
