"""What the shipped models must have learned."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from ifisl_fast import Detector
from tests.scenes import disc, iou, painted

GOLDEN = Path(__file__).parent / "golden"


@pytest.fixture(scope="module", params=["fast", "quality", "studio"])
def find(request):
    detector = Detector(request.param)
    return lambda image: detector.detect(image) > 0.5


def golden(name, photo_path):
    return Image.open(photo_path.with_stem(name)), np.asarray(Image.open(GOLDEN / f"{name}.png"))


def test_empty_scenes_stay_empty(find):
    random = np.random.default_rng(0)
    y, x = np.mgrid[:240, :320]
    flats = [np.full((240, 320, 3), colour) for colour in (0, 128, 255, (255, 0, 0), (20, 60, 200))]
    ramps = [np.dstack([x * 0.8] * 3), np.dstack([x * 0.8, y, 255 - y])]
    noises = [random.integers(256, size=(240, 320, 3)), random.normal(128, 20, (240, 320, 3))]
    assert max(find(image.astype(np.uint8)).mean() for image in flats + ramps + noises) < 0.01


@pytest.mark.parametrize(
    "mask",
    [
        disc(120, 160, 60),
        disc(40, 270, 18),
        disc(120, 15, 60),
        disc(80, 70, 40) | disc(170, 250, 35),
        np.pad(np.ones((100, 100), bool), ((70, 70), (60, 160))),
    ],
    ids=["central", "small", "cut off", "two", "square"],
)
def test_plain_shapes_are_found(find, mask):
    assert iou(find(painted(mask)), mask) > 0.8
    assert iou(find(painted(mask, (0, 0, 0), (255, 255, 255))), mask) > 0.8


@pytest.mark.parametrize("name", sorted(path.stem for path in GOLDEN.glob("*.png")))
def test_shipped_photos_keep_their_masks(find, name, photo_path):
    """The golden masks are model-labelled, by `quality`."""
    image, mask = golden(name, photo_path)
    assert iou(find(image), mask) > 0.85


@pytest.mark.parametrize("name", ["headshot", "gamepad"])
def test_thumbnails_and_blurred_photos_keep_their_masks(find, name, photo_path):
    image, mask = golden(name, photo_path)
    small = np.asarray(Image.fromarray(mask).resize((48, 48), Image.Resampling.NEAREST))
    assert iou(find(image.resize((48, 48), Image.Resampling.LANCZOS)), small) > 0.8
    assert iou(find(image.filter(ImageFilter.GaussianBlur(4))), mask) > 0.8
