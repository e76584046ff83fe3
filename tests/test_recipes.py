"""The docs' examples that need a running service, or another program."""

import io
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2
import numpy as np
import pytest
from PIL import Image

from ifisl_fast.cli import main
from ifisl_fast.server import create_app
from tests.scenes import RED, with_balls
from tests.serving import serving, wait_until
from tests.test_docs import ROOT, examples, files  # noqa: F401

RECIPES, SERVICES = ROOT / "docs/recipes.md", ROOT / "docs/services.md"


@pytest.fixture(scope="module")
def address():
    with serving(create_app()) as listener:
        yield listener.address


@contextmanager
def started(command, **environment):
    """Runs a server that takes --port, and gives a client of it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_up():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (
        subprocess.Popen([*command, "--port", str(port)], env=os.environ | environment) as server,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        try:
            wait_until(is_up)
            yield client
        finally:
            server.terminate()


@pytest.mark.posix
def test_the_curl_examples(address):
    commands = re.findall("^curl .*", SERVICES.read_text() + RECIPES.read_text(), re.MULTILINE)
    assert commands
    for command in commands:
        local = command.replace("http://localhost:7000", address)
        subprocess.run(f"{local} --fail --noproxy '*'", shell=True, check=True, capture_output=True)
    assert Image.open("thumbnail.jpg").size == (320, 180)
    assert Image.open("cutout.png").mode == "RGBA"


def test_the_evaluation_examples():
    for command in examples(ROOT / "docs/evaluation.md", "sh")[0].splitlines():
        assert main(command.split()[1:]) == 0, command


@pytest.mark.slow
def test_several_workers():
    [command] = re.findall("^uvicorn .*", SERVICES.read_text(), re.MULTILINE)
    with started([sys.executable, "-m", *command.split()]) as client:
        assert client.post("/locate", content=Path("photo.jpg").read_bytes()).json()["boxes"]


@pytest.mark.skipif("IFISL_THUMBOR" not in os.environ, reason="no thumbor: set IFISL_THUMBOR")
def test_thumbor_crops_to_the_object(address):
    [detector], [settings] = (
        examples(RECIPES, "python ifisl_detector.py"),
        examples(RECIPES, "python thumbor.conf"),
    )
    Path("ifisl_detector.py").write_text(detector.replace("http://localhost:7000", address))
    local = {"LOADER": "thumbor.loaders.file_loader", "FILE_LOADER_ROOT_PATH": str(Path.cwd())}
    local["STORAGE"] = "thumbor.storages.no_storage"
    Path("thumbor.conf").write_text(
        settings + "".join(f"{name} = {value!r}\n" for name, value in local.items())
    )
    Image.fromarray(with_balls((1020, 200, 110, RED), width=1200, height=400)[0]).save("ball.png")

    def redness(path):
        red, green, _ = np.asarray(Image.open(io.BytesIO(client.get(path).content)), int).T
        return (red - green > 50).mean()

    command = [os.environ["IFISL_THUMBOR"], "--conf", "thumbor.conf", "--ip", "127.0.0.1"]
    with started(command, PYTHONPATH=str(Path.cwd())) as client:
        assert redness("/unsafe/100x100/ball.png") == 0
        assert redness("/unsafe/100x100/smart/ball.png") == pytest.approx(np.pi * (110 / 400) ** 2, rel=0.1)
