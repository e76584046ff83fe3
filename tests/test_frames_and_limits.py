"""`render`: the limits hold for what is written, and every frame or page counts."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from ifisl_fast import Crop, Cutout, Detector, ImageError, Map, render
from ifisl_fast.detection.jobs import JobPool
from ifisl_fast.images import decoding
from ifisl_fast.images.picture import MAX_SIDE, Picture
from ifisl_fast.products.findings import where
from tests.files import opened, saved
from tests.scenes import RED, with_balls

BLANK = np.full((120, 320, 3), 128, np.uint8)


def ball_at(x, y=60):
    return with_balls((x, y, 24, RED), width=320, height=120)[0]


def file_of(frames, format):
    first, *others = map(Image.fromarray, frames)
    return saved(first, format, save_all=True, append_images=others, duration=100)


@pytest.mark.parametrize(
    ("count", "source", "task", "format", "cause"),
    [
        (3, "tiff", Crop(size=(700, 700)), "tiff", "1,470,000 pixels.*max_pixels"),
        (3, "tiff", Cutout(size=(700, 700)), "tiff", "max_pixels"),
        (3, "tiff", Crop(0.03, pad=True), "tiff", "max_pixels"),
        (3, "png", Crop(size=(700, 700), zoom="head"), "webp", "max_pixels"),
        (3, "png", Cutout(size=(700, 700)), "gif", "max_pixels"),
        (1, "png", Cutout(padding=0.4999), "png", "max_pixels"),
        (1, "png", Crop(1e-320, zoom="object", pad=True), "png", "max_pixels"),
        (1, "png", Crop(size=(MAX_SIDE + 1, 1)), "png", "a side"),
        (1, "png", Cutout(size=(1, MAX_SIDE + 1)), "tiff", "a side"),
        (1, "png", Cutout(size=(1, 20000)), "webp", "16383"),
        (1, "png", Crop(size=(70000, 1)), "jpeg", "65500"),
        (1, "png", Crop(float("nan")), "png", "aspect"),
        (1, "png", Crop(protect=[(0, 0, 0, 5)]), "png", "protect"),
    ],
)
def test_an_output_past_a_limit_is_refused_from_the_header(monkeypatch, count, source, task, format, cause):
    monkeypatch.setattr(JobPool, "_lend", lambda pool: pytest.fail("it detected"))
    monkeypatch.setattr(decoding, "interpreted", lambda *page: pytest.fail("it decoded"))
    with pytest.raises(ValueError, match=cause):
        render(Detector(max_pixels=1_200_000), file_of(map(ball_at, range(count)), source), task, format)


@pytest.mark.parametrize("task", [Cutout(padding=0.45), Crop(0.01, zoom="object", pad=True)], ids=str)
def test_sizes_that_depend_on_the_object_share_the_limit_too(detector, task):
    width, height = opened(render(detector, ball_at(80), task).content).size
    tight = Detector(max_pixels=2 * width * height)
    assert opened(render(tight, file_of([ball_at(80)] * 2, "tiff"), task, "tiff").content).n_frames == 2
    with pytest.raises(ValueError, match=r"output would have.*max_pixels"):
        render(tight, file_of([ball_at(80)] * 3, "tiff"), task, "tiff")


def test_the_limits_go_by_the_upright_picture():
    exif = Image.Exif()
    exif[0x0112] = 6
    turned, tight = saved(np.rot90(ball_at(80)), "jpeg", exif=exif), Detector(max_pixels=60_000)
    assert opened(render(tight, turned, Crop(2, pad=True)).content).size == (320, 160)
    with pytest.raises(ValueError, match="204,800 pixels"):
        render(tight, turned, Crop(0.5, pad=True))


def test_the_limit_on_a_side_is_the_cores_and_holds_for_a_results_canvas(detector):
    assert detector.locate(np.zeros((1, MAX_SIDE), np.uint8)).size == (MAX_SIDE, 1)
    with pytest.raises(ValueError, match="side"):
        detector._jobs.analyze(Picture.of(np.zeros((1, MAX_SIDE + 1, 1), np.uint8)), 1)
    with pytest.raises(ImageError, match="side"):
        detector.locate(saved(np.zeros((1, MAX_SIDE + 1), np.uint8), "bmp"))
    with pytest.raises(ValueError, match="a side"):
        detector.analyze(ball_at(80)).cutout(size=(MAX_SIDE + 1, 2))


@pytest.mark.parametrize("hints", [{}, {"box": (70, 30, 60, 60)}], ids=["", "hinted"])
@pytest.mark.parametrize("zoom", ["object", "head"])
@pytest.mark.parametrize(("aspect", "pad"), [(1, True), (0.5, True), (2, False)])
def test_a_zoomed_crop_holds_the_object_in_every_frame(detector, aspect, pad, zoom, hints):
    places = [100 + 6 * min(step, 21 - step) for step in range(21)]
    made = render(detector, file_of(map(ball_at, places), "png"), Crop(aspect, zoom=zoom, pad=pad), **hints)
    x, y, width, height = made.geometry["crop"]
    assert x <= 100 - 24 and x + width >= max(places) + 24 and y <= 36 and y + height >= 84
    assert width < 160, "and is still a zoom"


def test_a_padded_crop_holds_an_object_that_jumps_for_one_frame(detector):
    frames = [ball_at(250 if step == 7 else 60 + step % 2) for step in range(20)]
    x, _, width, _ = render(detector, file_of(frames, "png"), Crop(zoom="object", pad=True)).geometry["crop"]
    assert x <= 36 and x + width >= 274


def test_a_protected_box_comes_before_a_moving_object(detector):
    task = Crop(zoom="object", protect=[(300, 0, 20, 20)])
    made = render(detector, file_of([ball_at(60), ball_at(100)], "png"), task)
    assert (made.geometry["crop"], made.notes) == ([200, 0, 120, 120], ())


@pytest.mark.parametrize("task", [Map(), Cutout(), Crop()], ids=str)
@pytest.mark.parametrize(("format", "unit"), [("png", "frames"), ("tiff", "pages")])
def test_empty_frames_are_named_and_the_worst_gives_the_confidence(detector, task, format, unit):
    content = file_of([BLANK, ball_at(80), BLANK + 1, BLANK + 2, ball_at(200)], format)
    made = render(detector, content, task, format)
    assert made.notes == render(detector, content, task, format, geometry=False).notes
    assert made.notes == (f"no object was found in {unit} 1, 3-4",)
    assert (made.geometry["confidence"], made.geometry["worst"]) == (0, 1)
    assert made.geometry["focus"] == pytest.approx([80, 60], abs=3)


def test_a_long_list_of_frames_is_shortened():
    assert where([False, True], "page") == " in page 2"
    assert where([True, False] * 500, "frame").endswith("17, 19 and others, 500 in all")


@pytest.mark.parametrize(
    ("source", "format", "note"),
    [("tiff", "tiff", "in page 1"), ("tiff", "png", "only page 2"), ("png", "jpg", "only frame 2")],
)
def test_a_blank_first_page_does_not_fail_a_cutout(put, run, source, format, note):
    Path(f"a.{source}").write_bytes(file_of([BLANK, ball_at(80)], source))
    assert note in run(f"cutout a.{source} -o out --format {format} --preset fast --background black")
    *_, last = ImageSequence.Iterator(Image.open(f"out/a.{format}"))
    assert last.getpixel((80, 60))[0] > 200
    Path(f"a.{source}").write_bytes(file_of([BLANK, BLANK + 1], source))
    assert "no object" in run(f"cutout a.{source} -o b.{format} --preset fast --background black", status=1)


@pytest.mark.parametrize("command", ["detect", "cutout --preset fast", "crop"])
@pytest.mark.parametrize("format", ["tiff", "png"])
def test_review_goes_by_the_worst_page(put, run, command, format):
    Path("in").mkdir()
    Path(f"in/good.{format}").write_bytes(file_of([ball_at(80), ball_at(90)], format))
    Path(f"in/bad.{format}").write_bytes(file_of([ball_at(80), BLANK], format))
    for _ in range(2):
        run(f"{command} in -o out --format {format} --review review.jsonl")
        [listed] = map(json.loads, Path("review.jsonl").read_text().splitlines())
        assert (Path(listed["input"]).stem, listed["worst"]) == ("bad", 2)


def test_a_protected_box_is_named_where_it_is_cut(detector):
    protect = [(0, 0, 200, 10), (10, -50, 20, 500), (900, 0, 5, 5)]
    note = "the crop cuts the protected box (0, 0, 200, 10)"
    assert render(detector, ball_at(80), Crop(protect=protect)).notes == (note,)
    assert render(detector, ball_at(80), Crop(protect=protect, pad=True)).notes == ()
    pages = file_of([ball_at(80)[:, :120], ball_at(80)], "tiff")
    assert render(detector, pages, Crop(protect=protect)).notes == (f"{note} in page 2",)
