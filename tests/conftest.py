import os
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import ifisl_fast
from ifisl_fast.cli import main
from tests.bindings import import_internals
from tests.scenes import RED, with_balls

ROOT = Path(__file__).parents[1]

# A shell starts background jobs with Ctrl-C ignored, and the tests' own processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("needs POSIX")


@pytest.fixture(scope="session")
def data():
    """Labelled datasets and format samples, which are not ours to ship."""
    folder = Path(os.environ.get("IFISL_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no test data: set IFISL_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def photo_path():
    return ROOT / "onnx_models" / "photos" / "cat.jpg"


@pytest.fixture(scope="session")
def photo(photo_path):
    return np.asarray(Image.open(photo_path))


@pytest.fixture(scope="session")
def detector():
    return ifisl_fast.Detector()


@pytest.fixture(scope="session")
def internals():
    return import_internals()


@pytest.fixture(params=["baseline", "avx2", "avx512"])
def instruction_set(request, internals):
    """Reruns a test with each build of the vector kernels that this CPU has."""
    if request.param not in internals.instruction_sets():
        pytest.skip(f"this CPU does not run {request.param}")
    before = internals.instruction_set()
    internals.use_instruction_set(request.param)
    yield request.param
    internals.use_instruction_set(before)


@pytest.fixture
def put(tmp_path, monkeypatch):
    """Writes a different small photo under each name, in a new working folder."""
    monkeypatch.chdir(tmp_path)
    photo = with_balls((75, 50, 28, RED), width=150, height=100)[0]
    numbers = iter(range(10**6))

    def put(*names):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shift = divmod(3 * next(numbers) % 800, 40)
            Image.fromarray(np.roll(photo, shift, axis=(0, 1))).save(name, "jpeg", quality=95)

    return put


@pytest.fixture
def run(capsys):
    def run(command, status=0):
        assert main(command.split()) == status
        return capsys.readouterr().err

    return run
