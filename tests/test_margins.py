"""Bars, frames and transparent padding are cut off; backdrops and skies are not."""

import io
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ifisl_fast import Detector
from tests.scenes import disc, iou, painted


@pytest.fixture(scope="module")
def untrimmed():
    return Detector(trim_margins=False)


@pytest.fixture(scope="module")
def coffee(photo_path):
    return np.asarray(Image.open(photo_path.with_stem("coffee")))


def padded(image, rows, columns, colour):
    canvas = np.empty((image.shape[0] + sum(rows), image.shape[1] + sum(columns), len(colour)), np.uint8)
    canvas[:] = colour
    inner = np.s_[rows[0] : rows[0] + image.shape[0], columns[0] : columns[0] + image.shape[1]]
    canvas[inner] = (
        image if len(colour) == image.shape[2] else np.dstack([image, np.full_like(image[..., 0], 255)])
    )
    return canvas, inner


MARGINS = {
    "pillars": ((0, 0), (200, 200), (0, 0, 0)),
    "letterbox": ((61, 62), (0, 0), (16, 16, 16)),
    "uneven bars": ((0, 0), (30, 170), (20, 40, 200)),
    "frame": ((60, 60), (60, 60), (255, 255, 255)),
    "thin frame": ((3, 3), (3, 3), (0, 255, 0)),
    "instant print": ((20, 110), (20, 20), (245, 245, 240)),
    "padded to a size": ((0, 90), (0, 140), (0, 0, 0)),
    "transparent": ((5, 300), (240, 0), (9, 9, 9, 0)),
}


@pytest.mark.parametrize("kind", MARGINS)
def test_a_photo_within_margins_gets_the_map_that_it_gets_alone(detector, photo, kind):
    canvas, inner = padded(photo, *MARGINS[kind])
    alone, result = detector.analyze(photo), detector.analyze(canvas)
    expected = np.zeros(canvas.shape[:2])
    expected[inner] = alone.saliency
    np.testing.assert_allclose(result.saliency, expected, atol=0.02)
    corner = inner[1].start, inner[0].start
    assert result.boxes == [
        (x + corner[0], y + corner[1], width, height) for x, y, width, height in alone.boxes
    ]
    assert result.focus == pytest.approx(np.add(alone.focus, corner), abs=0.5)
    assert np.array_equal(pickle.loads(pickle.dumps(detector.analyze(canvas))).saliency, result.saliency)


@pytest.mark.parametrize("kind", ["pillars", "letterbox", "frame"])
def test_compressed_and_nested_margins(detector, coffee, kind):
    canvas, inner = padded(coffee, *MARGINS[kind])
    canvas, outer = padded(canvas, (0, 0), (41, 41), (128, 128, 128))
    Image.fromarray(canvas).save(file := io.BytesIO(), "JPEG", quality=70)
    saliency = detector.detect(np.asarray(Image.open(file)))[outer]
    assert iou(saliency[inner] > 0.5, detector.detect(coffee) > 0.5) > 0.93
    assert saliency.sum() - saliency[inner].sum() < 0.01 * saliency.sum()


def test_paper_preset_trims_too(photo):
    canvas, inner = padded(photo, *MARGINS["pillars"])
    detector = Detector(backbone="vgg16")
    assert np.array_equal(detector.detect(canvas)[inner], detector.detect(photo))


def test_crops_and_stages_stay_in_place(detector):
    ball = disc(120, 60, 40)
    canvas, inner = padded(painted(ball), (0, 0), (400, 400), (0, 0, 0))
    result = detector.analyze(canvas)
    x, _, width, _ = result.crop_box(0.5)
    assert abs(x + width / 2 - (400 + 60)) < 8
    grid = result.stages.superpixels
    shown = Image.fromarray(result.stages.smoothed[grid]).resize(result.size, Image.Resampling.NEAREST)
    assert iou(np.asarray(shown)[inner] > 0.5, ball) > 0.7


def scenes_without_margins(photo):
    y, x = np.mgrid[:240, :320]
    texture, white = photo[:240, :320], np.full((240, 320, 3), 255, np.uint8)
    shapes = {
        "ball": disc(120, 160, 90),
        "bottle": (abs(x - 160) < 40) & (abs(y - 120) < 105),
        "phone": np.hypot((abs(x - 160) - 90).clip(0), (abs(y - 120) - 70).clip(0)) < 18,
        "bust": disc(70, 160, 50) | ((y > 120) & (abs(x - 160) < 100)),
        "sky": y > 100,
        "wall": x > 100,
    }
    scenes = {name: np.where(shape[..., None], texture, white) for name, shape in shapes.items()}
    tile = (abs(x - 160) < 100) & (abs(y - 120) < 100)
    return scenes | {
        "tile": painted(tile),
        "night": scenes["sky"] * np.uint8(shapes["sky"][..., None]),
        "photo": photo,
    }


def test_backdrops_and_skies_are_not_margins(detector, untrimmed, photo):
    for name, image in scenes_without_margins(photo).items():
        assert np.array_equal(detector.detect(image), untrimmed.detect(image)), name


def test_a_small_cutout_in_a_large_canvas_keeps_its_thin_parts(detector):
    alpha = disc(120, 160, 40)
    alpha[118:122, 160:260] = True
    canvas, inner = padded(
        np.dstack([painted(alpha), alpha * np.uint8(255)]), (900, 100), (50, 1400), (0, 0, 0, 0)
    )
    mask = detector.detect(canvas) > 0.5
    assert iou(mask[inner], alpha) > 0.95 and mask.sum() == mask[inner].sum()


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([3, 4]), st.booleans())
def test_any_margins_give_a_whole_map(detector, seed, channels, turned):
    random = np.random.default_rng(seed)
    image = random.integers(256, size=(*random.integers(1, 60, 2), 3), dtype=np.uint8)
    sides = random.integers(0, 40, (2, 2)) * random.integers(2, size=(2, 2))
    canvas = padded(image, *sides, (0,) * channels)[0]
    result = detector.analyze(np.rot90(canvas) if turned else canvas)
    assert ((result.saliency >= 0) & (result.saliency <= 1)).all()
    assert all(
        x >= 0 and y >= 0 and x + w <= result.size[0] and y + h <= result.size[1]
        for x, y, w, h in result.boxes
    )
