"""The commands, one file at a time."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

from ifisl_fast import Detector
from ifisl_fast.cli import main
from ifisl_fast.images import Picture, load
from ifisl_fast.images.encoding import encode

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, photo_path):
    monkeypatch.chdir(tmp_path)
    shutil.copy(photo_path, "a.jpg")


def run(command):
    try:
        return main(command.split())
    except SystemExit as stop:
        return stop.code


def read(name):
    return np.asarray(Image.open(name), int)


def test_detect_writes_the_map_and_its_geometry(detector, capsys):
    assert run("detect a.jpg -o new/map.png --json -") == 0
    result = detector.analyze("a.jpg")
    assert Image.open("new/map.png").mode == "L"
    assert np.abs(read("new/map.png") - result.saliency * 255).max() <= 0.51
    assert json.loads(capsys.readouterr().out) == {
        "input": "a.jpg",
        "output": str(Path("new/map.png")),
        "size": list(result.size),
        "confidence": pytest.approx(result.confidence, abs=1e-4),
        "focus": pytest.approx(list(result.focus), abs=0.06),
        "boxes": [list(box) for box in result.boxes],
        "heads": [list(box) for box in result.heads],
        "head_scores": [round(score, 3) for score in result.head_scores],
        "lettering": [list(box) for box in result.lettering],
    }


def test_the_detector_options_arrive():
    assert run("detect a.jpg -o b.png --method point-to-set --set superpixels=60 --threads 1") == 0
    expected = Detector(method="point-to-set", superpixels=60, threads=1).detect("a.jpg", dtype=np.uint8)
    assert np.array_equal(read("b.png"), expected)


def test_a_cutout_keeps_depth_and_profile_but_not_the_background(tmp_path, photo):
    deep = photo * np.uint16(257) // 2 * 2
    (tmp_path / "deep.png").write_bytes(encode([Picture.of(deep, icc=PROFILE)], "png"))
    assert run("cutout deep.png -o cut.png") == 0
    cut = load("cut.png")
    assert (cut.icc, cut.pixels.dtype) == (PROFILE, np.uint16)
    assert np.abs(cut.pixels[..., 3] / 65535 - Detector("studio").detect(deep)).max() < 1 / 255
    alpha = cut.pixels[..., 3]
    assert np.array_equal(cut.pixels[alpha == 65535, :3], deep[alpha == 65535])
    assert not (cut.pixels[..., :3] == deep).all(axis=2)[(alpha > 0) & (alpha < 65535 // 8)].any()
    assert not cut.pixels[alpha == 0].any()


@pytest.mark.parametrize("colour", ["lime", "#00ff00", "0,255,0"])
def test_a_cutout_goes_on_a_colour(detector, colour):
    assert run(f"cutout a.jpg -o cut.png --preset fast --background {colour}") == 0
    assert np.abs(read("cut.png") - detector.analyze("a.jpg").cutout((0, 255, 0))).max() <= 1


def test_a_grey_cutout_stays_grey(photo):
    Image.fromarray(photo[..., 1]).save("grey.png")
    for option, mode in (("", "LA"), ("--background white", "L"), ("--background red", "RGB")):
        assert run(f"cutout grey.png -o cut.png {option}") == 0
        assert Image.open("cut.png").mode == mode


def test_a_crop_is_upright_and_keeps_the_profile_but_no_other_metadata(tmp_path, detector, photo):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "a private name"
    Image.fromarray(np.rot90(photo)).save("b.png", exif=exif, icc_profile=PROFILE)
    assert run("crop b.png -o crop.png --aspect 9:16 --protect 5,5,20,20 --json crop.jsonl") == 0
    x, y, width, height = box = detector.locate(photo).crop_box(9 / 16, protect=[(5, 5, 20, 20)])
    assert x <= 5
    assert json.loads((tmp_path / "crop.jsonl").read_text())["crop"] == list(box)
    assert np.array_equal(read("crop.png"), photo[y : y + height, x : x + width])
    assert run("crop b.png -o crop.jpg") == 0
    for name in ("crop.png", "crop.jpg"):
        assert Image.open(name).info["icc_profile"] == PROFILE
        assert b"private" not in (tmp_path / name).read_bytes()
        assert Image.open(name).getexif().get(0x0112, 1) == 1


def test_a_thumbnail_of_a_large_photo_shows_its_crop(photo, capsys):
    large = Image.fromarray(photo).resize((3001, 2203))
    large.save("large.jpg")
    assert run("crop large.jpg -o small.png --size 90x160 --json -") == 0
    x, y, width, height = json.loads(capsys.readouterr().out)["crop"]
    assert height == 2203
    expected = large.resize((90, 160), Image.LANCZOS, (x, y, x + width, y + height))
    assert np.abs(read("small.png") - expected).mean() < 3


@pytest.mark.parametrize(
    ("command", "kind"),
    [("detect", "PNG"), ("cutout --format webp", "WEBP"), ("crop", "JPEG"), ("explain", "PNG")],
)
def test_a_dash_is_stdin_or_stdout(monkeypatch, capsysbinary, command, kind):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("a.jpg").read_bytes())))
    assert run(f"{command} - -o -") == 0
    piped = capsysbinary.readouterr().out
    assert Image.open(io.BytesIO(piped)).format == kind
    assert os.listdir() == ["a.jpg"]  # noqa: PTH208
    if command != "explain":  # whose figure holds timings
        assert run(f"{command} a.jpg -o b.{kind.lower()}") == 0
        assert piped == Path(f"b.{kind.lower()}").read_bytes()


def test_a_file_may_be_called_dash(capsys):
    assert run("detect a.jpg -o b.png --json ./-") == 0
    assert json.loads(Path("-").read_text())["input"] == "a.jpg"
    assert not capsys.readouterr().out


@pytest.mark.posix
def test_a_name_for_stdout_is_written_through(capsysbinary):
    Path("stdout").symlink_to("/dev/fd/1")
    assert run("detect a.jpg -o stdout") == 0
    assert capsysbinary.readouterr().out.startswith(b"\x89PNG")
    assert run("detect a.jpg -o b.png --json stdout") == 0
    assert json.loads(capsysbinary.readouterr().out)["output"] == "b.png"


def test_a_closed_pipe_is_named_without_a_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "ifisl_fast", "detect", "a.jpg", "-o", "b.png", "--json", "-"]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (1, "ifisl-fast: the output's reader has gone\n")


def test_evaluate_and_export_write_nothing_else_to_stdout(capsysbinary):
    for name in ("images", "masks"):
        Path(name).mkdir()
        shutil.copy("a.jpg", name)
    assert run("evaluate . --plot -") == 0
    assert Image.open(io.BytesIO(capsysbinary.readouterr().out)).format == "PNG"
    assert run("export fast -o -") == 0
    Path("piped.onnx").write_bytes(capsysbinary.readouterr().out)
    assert Detector(model="piped.onnx").preset == "fast"


def test_explain_writes_a_figure():
    assert run("explain a.jpg -o figure.png") == 0
    assert Image.open("figure.png").width > 800


def test_evaluate_scores_a_detector_or_saved_maps(tmp_path, detector, capsys):
    for name in ("set/images", "set/masks", "$_maps^$"):
        (tmp_path / name).mkdir(parents=True)
    shutil.copy("a.jpg", "set/images")
    saliency = detector.detect("a.jpg")
    Image.fromarray(saliency > 0.5).save("set/masks/a.png")
    assert run("evaluate set --json -") == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores["iou"] > 0.99
    assert scores["mae"] == pytest.approx(np.abs(saliency - (saliency > 0.5)).mean(), abs=0.002)
    assert detector.backbone in scores["label"]

    Image.new("L", (32, 32), 255).save("$_maps^$/a.png")
    assert run("evaluate set --maps $_maps^$ --plot pr.png") == 0
    assert f"IoU         {(saliency > 0.5).mean():.4f}" in capsys.readouterr().out
    assert Image.open("pr.png").format == "PNG"


def test_an_exported_model_can_be_used(capsys):
    assert run("export fast -o fast.onnx") == 0
    assert capsys.readouterr().out.strip().endswith("fast.onnx")
    assert run("detect a.jpg -o own.png --model fast.onnx") == run("detect a.jpg -o cached.png") == 0
    assert np.array_equal(read("own.png"), read("cached.png"))


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("detect a.jpg -o a.jpg", 1, "is an input"),
        ("detect a.jpg -o b.png --json a.jpg", 1, "is an input"),
        ("detect a.jpg -o out --json other.jpg", 1, "boxes.jsonl"),
        ("explain a.jpg -o ./a.jpg", 1, "is an input"),
        ("video a.jpg -o a.jpg", 1, "is an input"),
        ("detect a.jpg -o - --json -", 1, "two outputs"),
        ("detect - -o out", 1, "stdin has no name"),
        ("detect . -o -", 1, "names one file"),
        ("detect . -o .", 1, "both input and output"),
        ("detect . -o b.png", 1, "names one file"),
        ("detect a.jpg -o b.bmp", 1, "cannot write .bmp"),
        ("detect missing.jpg -o b.png", 1, "missing.jpg: No such file"),
        ("detect a.jpg -o b.png --max-pixels 100", 1, "over the limit"),
        ("detect a.jpg -o b.png --model a.jpg", 1, "a.jpg"),
        ("detect a.jpg -o b.png --set superpixels=-3", 1, "superpixels"),
        ("detect a.jpg -o b.png --set superpixels=2.5", 1, "superpixels"),
        ("detect a.jpg -o b.png --set nonsense=1", 2, "no parameter 'nonsense'"),
        ("cutout a.jpg -o b.jpg", 1, "--background"),
        ("cutout a.jpg -o b.png --background 1,2", 2, "pass a colour"),
        ("crop a.jpg -o b.png --aspect 1:0", 2, "16:9"),
        ("crop a.jpg -o b.png --size 0x9", 2, "320x180"),
        ("crop a.jpg -o b.png --protect 0,0,99999999999,5", 2, "x,y,width,height"),
        ("evaluate .", 1, "images/ and masks/"),
    ],
)
def test_mistakes_are_named_and_change_nothing(tmp_path, photo_path, capsys, command, status, cause):
    assert run(command) == status
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["a.jpg"]
    assert (tmp_path / "a.jpg").read_bytes() == photo_path.read_bytes()


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    assert run("detect a.jpg -o out") == 0
    assert "0/1" in terminal.getvalue()


def test_one_photo_imports_nothing_that_only_folders_need(photo_path, tmp_path):
    script = """
import sys
from ifisl_fast.__main__ import run
assert run() == 0
print(sorted({"tqdm", "filelock", "PIL", "concurrent.futures", "multiprocessing"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", script, "detect", photo_path, "-o", tmp_path / "map.png"]
    assert subprocess.check_output(command, text=True).strip() == "[]"
    assert (tmp_path / "map.png").is_file()
