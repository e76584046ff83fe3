"""The cache and the downloads, when things go wrong. The float `fast` is the quickest to cache."""

import errno
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import huggingface_hub
import pytest

from ifisl_fast import _core
from ifisl_fast.errors import ModelError
from ifisl_fast.models import cache, cached_model, export, storing
from ifisl_fast.models.recipe import read_recipe
from ifisl_fast.models.weights import backbone_weights
from tests.seeded import seeded_vgg19_weights


@pytest.fixture(scope="module")
def model():
    return cached_model("fast", precision="float").read_bytes()


@pytest.fixture
def folder(model, tmp_path, monkeypatch):
    """An empty cache."""
    monkeypatch.setenv("IFISL_FAST_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def quick_build(model, monkeypatch):
    monkeypatch.setattr(storing, "build", lambda *_: model)


@pytest.fixture
def no_hub(monkeypatch):
    def refuse(*_, **__):
        raise OSError("403 Forbidden")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)


def python(code, **options):
    return subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, **options)


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.name != "lock"]


def test_eight_processes_export_once(folder, model):
    code = """
from ifisl_fast.models import cached_model, storing
build = storing.build
storing.build = lambda *arguments: print("exported") or build(*arguments)
print(len(cached_model("fast", precision="float").read_bytes()))
"""
    processes = [python(code) for _ in range(8)]
    lines = [line for process in processes for line in process.communicate()[0].split()]
    assert sorted(lines) == [str(len(model))] * 8 + ["exported"]
    assert [path.read_bytes() for path in files(folder)] == [model]


def test_killed_export_leaves_nothing_that_loads(folder, model, quick_build):
    code = """
import os, pathlib, signal
from ifisl_fast.models import cached_model, storing
write = pathlib.Path.write_bytes
storing.build = lambda *_: b"half a model"
pathlib.Path.write_bytes = lambda *a: (write(*a), os.kill(os.getpid(), signal.SIGKILL))
cached_model("fast", precision="float")
"""
    with python(code) as process:
        assert process.wait() == -signal.SIGKILL
    assert len(files(folder)) == 1
    path = cached_model("fast", precision="float")
    assert path.read_bytes() == model
    assert files(folder) == [path]


def test_full_disk_keeps_the_old_file(folder, model, quick_build, monkeypatch):
    path, write = cached_model("fast", precision="float"), Path.write_bytes

    def fill_up(file, content):
        write(file, content[:100])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(ModelError, match=r"No space left.*IFISL_FAST_CACHE"):
        export("fast", precision="float")
    assert files(folder) == [path]
    assert path.read_bytes() == model


def test_unwritable_cache_names_the_way_out(folder):
    folder.write_text("not a folder")
    with pytest.raises(ModelError, match="IFISL_FAST_CACHE"):
        cached_model("fast", precision="float")


def test_export_mends_a_damaged_entry(folder, model, quick_build):
    path = cached_model("fast", precision="float")
    path.write_bytes(model[:500_000] + bytes(64) + model[500_064:])
    with pytest.raises(ModelError):
        _core.read_model_info(path.read_bytes())
    assert export("fast", precision="float") == path
    assert path.read_bytes() == model


def test_filled_cache_is_only_read(folder, quick_build, tmp_path):
    cached_model("fast", precision="float")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    code = """
import sys
from ifisl_fast.models import cached_model
cached_model("fast", precision="float")
print(sorted({"onnx", "huggingface_hub", "filelock", "tqdm", "safetensors", "socket"} & set(sys.modules)))
"""
    assert python(code, env=os.environ | {"HOME": str(tmp_path)}).communicate()[0] == "[]\n"
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@pytest.mark.parametrize("changed", ["recipe.toml", "int8.onnx"])
def test_changed_recipe_gets_a_new_entry(changed, tmp_path, monkeypatch):
    original = cache.cache_path("fast", "int8")
    shutil.copytree(cache.DATA / "fast", tmp_path / "fast")
    monkeypatch.setattr(cache, "DATA", tmp_path)
    assert cache.cache_path("fast", "int8") == original != cache.cache_path("fast", "float")
    with (tmp_path / "fast" / changed).open("ab") as file:
        file.write(b"\n")
    assert cache.cache_path("fast", "int8") != original


def test_missing_vgg19_says_what_to_do_and_that_works(folder, no_hub, tmp_path):
    with pytest.raises(ModelError, match=r"403 Forbidden.*export vgg19 --weights FILE.*dinov2-small.*vgg16"):
        cached_model("vgg19", precision="float")
    assert not files(folder)
    path = export("vgg19", weights=seeded_vgg19_weights(tmp_path / "weights"), precision="float")
    assert cached_model("vgg19", precision="float") == path


def test_damaged_download_is_fetched_again_and_never_used(tmp_path, monkeypatch):
    recipe, damaged = read_recipe("fast"), tmp_path / "damaged"
    whole = huggingface_hub.hf_hub_download(
        recipe.source.repository, "model.safetensors", revision=recipe.source.revision
    )
    damaged.write_bytes(Path(whole).read_bytes()[:-1] + b"?")
    answers = iter([damaged, whole, damaged, damaged])
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: next(answers))
    assert "conv1.weight" in backbone_weights(recipe, None)[0]
    with pytest.raises(ModelError, match="does not have the SHA-256"):
        backbone_weights(recipe, None)


@pytest.mark.parametrize("preset", ["fast", "quality", "studio"])
def test_a_trained_preset_needs_no_network_cache_or_home(preset, photo_path, tmp_path):
    (tmp_path / "home").write_text("nothing can be made below a file, even by root")
    settings = {
        name: value for name, value in os.environ.items() if not name.startswith(("IFISL", "XDG", "HF_"))
    }
    settings |= {"HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "ifisl_fast", "detect", photo_path, "-o", tmp_path / "map.png"]
    command += ["--preset", preset]
    assert subprocess.run(command, env=settings, capture_output=True, text=True).stderr == ""
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "map.png"]


def test_our_weights_are_small():
    """The wheel must stay under 60 MB."""
    assert all(cached_model(name).parent == cache.DATA / name for name in ("fast", "quality", "studio"))
    assert cached_model("fast").stat().st_size <= 8_000_000
    assert sum(path.stat().st_size for path in files(cache.DATA)) <= 56_000_000


def test_hub_gets_no_token_and_no_telemetry(tmp_path):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, str(self.headers).lower()))
            self.send_error(404)

        do_GET = do_POST = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {
            name: value for name, value in os.environ.items() if not re.search("^HF_|proxy", name, re.I)
        }
        settings |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_TOKEN": "secret",
            "AI_AGENT": "x",
        }
        command = [sys.executable, "-m", "ifisl_fast", "export", "dinov2-small", "-o", tmp_path / "out.onnx"]
        run = subprocess.run(
            command, env=settings | {"HF_HOME": str(tmp_path)}, capture_output=True, text=True
        )
        server.shutdown()
    assert "cannot download" in run.stderr and requests
    for path, headers in requests:
        assert path.endswith("/model.safetensors")
        assert not re.search("secret|authorization|torch/|agent/", headers)


def test_bad_arguments_are_named(tmp_path):
    head = Path(__file__).parent / "stored" / "heads-format-2" / "quality.head.safetensors"
    with pytest.raises(ValueError, match="fast, quality, studio, vgg19, vgg16"):
        cached_model("../fast")
    with pytest.raises(ValueError, match="int8, float"):
        export("fast", precision="half")
    with pytest.raises(ValueError, match="pass an output"):
        export("fast", head=head)
    with pytest.raises(ValueError, match="has no head"):
        export("vgg16", tmp_path / "out.onnx", head=head)
    with pytest.raises(ModelError, match="another model"):
        export("fast", tmp_path / "out.onnx", head=head)
