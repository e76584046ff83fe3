"""The command, C++, and whatever else needs a process of its own. `name` is each model's in turn."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from ifisl_fast import cli, models

from .speed import AVX2, FOLDERS, MEMORY, START
from .variants import open_detector
from .workloads import LARGE, SIZES, WEB, Photos, Timer, in_rotation

Option = Callable[[str], Path]
Python = Callable[..., str]
each_threads = pytest.mark.parametrize("threads", [2, 1])


def run(*command: object, **variables: object) -> str:
    environment = os.environ | {key: str(value) for key, value in variables.items()}
    words = list(map(str, command))
    return subprocess.run(words, check=True, capture_output=True, text=True, env=environment).stdout


@pytest.fixture(scope="session")
def python(tmp_path_factory: pytest.TempPathFactory) -> Python:
    """With compiled modules, as an installed package has them."""
    compiled = tmp_path_factory.mktemp("compiled")
    python = partial(run, sys.executable, PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=compiled)
    python("-c", "import onnxruntime, ifisl_fast.cli")
    return python


def in_process(name: str, threads: int, *arguments: object) -> None:
    """The command, after its start-up."""
    assert not cli.main(
        [*map(str, arguments), "-q", f"--model={models.cached_model(name)}", f"--threads={threads}"]
    )


def test_start(timer: Timer, photos: Photos, python: Python, tmp_path: Path) -> None:
    scripts = {
        "import numpy and onnxruntime": ["-c", "import numpy, onnxruntime"],
        "import to first map": ["-c", "import numpy, ifisl_fast; ifisl_fast.detect(numpy.tri(300, 400))"],
        "`detect`, a JPEG to a PNG": [
            "-m",
            "ifisl_fast",
            "detect",
            photos.files(WEB)[0],
            "-o",
            tmp_path / "a.png",
        ],
    }
    seconds = in_rotation({row: partial(python, *words) for row, words in scripts.items()}, 9)
    timer(START, "", "", int, 0, rows={row: {"ms": each} for row, each in seconds.items()})


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("command", ["detect", "cutout", "crop", "detect --keep=20,20", "detect --threads=1"])
def test_command(
    timer: Timer, photos: Photos, python: Python, tmp_path: Path, name: str, command: str, size: str
) -> None:
    if size not in ((WEB,) if " " in command else SIZES if name == "fast" else (WEB, LARGE)):
        pytest.skip("the other cells tell this")
    verb, *flags = command.split()
    output = tmp_path / ("out.jpg" if verb == "crop" else "out.png")
    words = [verb, photos.files(size)[0], "-o", output, f"--model={models.cached_model(name)}", "--threads=2"]
    call = partial(python, "-m", "ifisl_fast", *words, *flags)
    timer("The command on a JPEG, with start-up", f"{name}, {command}", size, call)


@pytest.mark.parametrize("size", [WEB, LARGE])
@pytest.mark.parametrize(
    "command",
    [
        "crop --size=200x200",
        "crop --size=200x200 --size=320x180 --size=100x100",
        "crop --size=200x200 --pad=auto --quality=75 --keep-credits",
        "cutout --size=1000x1000 --background=white --format=jpg",
        "cutout --size=1000x1000 --background=white --format=jpg --shadow",
    ],
)
def test_output_options(timer: Timer, photos: Photos, tmp_path: Path, command: str, size: str) -> None:
    files, outputs = photos.files(size), (tmp_path / str(number) for number in itertools.count())

    def call() -> None:
        in_process("fast", 2, *command.split(), *files, "-o", next(outputs))

    timer("The command with fast, a JPEG of several", command, size, call, per=len(files))


@each_threads
def test_folder(timer: Timer, photos: Photos, tmp_path: Path, name: str, threads: int) -> None:
    detector, count = open_detector(name, threads=threads), (150 if name == "fast" else 12) * threads
    arrays = list(itertools.islice(itertools.cycle(photos.arrays(WEB)), count))
    (folder := tmp_path / "in").mkdir()
    files = [folder / f"{number}.jpg" for number in range(count)]
    deque(map(shutil.copy, itertools.cycle(photos.files(WEB)), files), 0)
    outputs = (tmp_path / str(number) for number in itertools.count())
    calls = {
        "`detect_many`, arrays": lambda: deque(detector.detect_many(arrays), 0),
        "`detect_many`, JPEGs": lambda: deque(detector.detect_many(files), 0),
        "folder": lambda: in_process(name, threads, "detect", folder, "-o", next(outputs)),
    }
    seconds = in_rotation(calls, 3 if (name, threads) == ("fast", 2) else 1)
    row = {column: each / count for column, each in seconds.items()}
    timer(FOLDERS, "", "", int, 0, rows={f"{name}, threads={threads}": row})


@each_threads
@pytest.mark.parametrize("flags", ["", "--json", "--size=720x1280", "--size=720x1280 --json"])
def test_video(timer: Timer, photos: Photos, tmp_path: Path, name: str, flags: str, threads: int) -> None:
    import av

    if flags and (name, threads) != ("fast", 2):
        pytest.skip("the other cells tell this")
    words = [*flags.split(), *[tmp_path / "frames.jsonl"] * flags.endswith("--json")]
    frames, image = 48 if name == "fast" else 12, photos.arrays("1080p")[0]
    with av.open(source := str(tmp_path / "in.mp4"), "w") as container:
        stream = container.add_stream("h264", 30, {"preset": "ultrafast"}, width=1920, height=1080)
        for shift in range(frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(image, 4 * shift, 1))))
        container.mux(stream.encode())
    outputs = (tmp_path / f"{number}.mp4" for number in itertools.count())

    def call() -> None:
        in_process(name, threads, "video", source, "-o", next(outputs), *words)

    timer("`video`, a 1080p frame", f"{name} {flags}".strip(), f"threads={threads}", call, per=frames)


def test_evaluate(timer: Timer, option: Option, python: Python) -> None:
    dataset = option("dataset")
    call = partial(python, "-m", "ifisl_fast", "evaluate", dataset)
    count = len(list((dataset / "images").iterdir()))
    timer("Other", "`evaluate`, an image", "ms", call, per=count)


@pytest.mark.parametrize("size", SIZES)
@each_threads
def test_cpp(timer: Timer, option: Option, photos: Photos, name: str, threads: int, size: str) -> None:
    if threads == 1 and size not in (WEB, LARGE):
        pytest.skip("the other cells tell this")
    program, file = option("cpp") / "ifisl_benchmark", photos.files(size, ".ppm")[0]
    wanted = "map,cutout,click,crop" + ",map_u8,stream" * (name == "fast" and size != "48 MP")
    settings = f"--threads={threads}", f"--calls={wanted}", "--seconds=0.1"
    calls = json.loads(run(program, models.cached_model(name), file, *settings))["calls"]
    rows = {f"{name}, {call}": {size: times["median"]} for call, times in calls.items()}
    timer(f"C++, threads={threads}", "", "", int, 0, rows=rows)


@pytest.fixture
def probe(python: Python, photos: Photos, tmp_path: Path) -> Callable[..., Any]:
    def measure(what: str, model: Path, size: str, **variables: object) -> Any:
        np.save(file := tmp_path / "photo.npy", photos.arrays(size)[0])
        return json.loads(python("-m", "benchmarks.probe", what, model, file, **variables))

    return measure


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory(timer: Timer, probe: Callable[..., Any], name: str) -> None:
    timer(MEMORY, "", "", int, 0, rows={name: probe("memory", models.cached_model(name), LARGE)})


@pytest.fixture
def avx2_only(option: Option) -> Path:
    """A library to preload, which hides the CPU's later instructions."""
    library, cpus = option("cpp") / "libifisl_avx2_only.so", Path("/proc/cpuinfo")
    if not (library.exists() and "cpuid_fault" in cpus.read_text()):
        pytest.skip("needs Linux on an x86 CPU that can trap CPUID")
    return library


def test_without_vnni(timer: Timer, probe: Callable[..., Any], avx2_only: Path, name: str) -> None:
    model = models.cached_model(name)
    masked = probe("call", model, WEB, LD_PRELOAD=avx2_only)
    assert masked["checksum"] == probe("call", model, WEB)["checksum"], "the map differs without VNNI"
    timer(AVX2, "", "", int, 0, rows={name: {"ms": masked["seconds"]}})


def test_peer_without_vnni(timer: Timer, option: Option, probe: Callable[..., Any], avx2_only: Path) -> None:
    masked = probe("peer", option("u2netp"), WEB, LD_PRELOAD=avx2_only)
    timer(AVX2, "", "", int, 0, rows={"U2-Netp": {"ms": masked["seconds"]}})
