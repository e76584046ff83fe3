"""What works without the optional packages, and what is said when one is needed."""

import sys
from importlib import import_module

import pytest

from tests.files import python


@pytest.fixture
def uninstall(monkeypatch):
    def uninstall(package, *users):
        for name in [name for name in sys.modules if name.startswith((f"{package}.", *users))]:
            monkeypatch.delitem(sys.modules, name)
        monkeypatch.setitem(sys.modules, package, None)

    return uninstall


@pytest.mark.parametrize(
    ("package", "extra", "module", "command"),
    [
        ("av", "video", "video", "video a.mp4 -o b.mp4"),
        ("distributed", "dask", "batch.cluster", "detect a.jpg -o a.png --scheduler nowhere"),
        ("matplotlib", "plots", "figures", "explain a.jpg -o a.png"),
        ("matplotlib", "plots", "evaluation.plot", "evaluate . --plot a.png"),
        ("fastapi", "server", "server", "serve --port 0"),
        ("python_multipart", "server", "server", "serve --port 0"),
        ("uvicorn", "server", "server.listening", "serve --port 0"),
    ],
)
def test_a_missing_extra_is_named(put, run, uninstall, package, extra, module, command):
    put("a.jpg")
    uninstall(package, f"ifisl_fast.{module}")
    assert f'pip install ".[{extra}]"' in run(command, 1)
    with pytest.raises(ModuleNotFoundError, match=f"{package}.*`{extra}`"):
        import_module(f"ifisl_fast.{module}")


def test_the_trained_presets_need_no_extra_and_no_exporter(photo_path):
    script = """
import sys
sys.modules.update(dict.fromkeys("onnx ml_dtypes hf_xet huggingface_hub av distributed matplotlib".split()))
from ifisl_fast import Cutout, Detector, render
for preset in "fast", "quality", "studio":
    print(render(Detector(preset), sys.argv[1], Cutout(size=(50, 50), shadow=True)).content[1:4].decode())
"""
    assert python(script, photo_path).split() == ["PNG"] * 3
