import io

import numpy as np
import pytest
from PIL import Image

from ifisl_fast import Crop, Detector, render
from tests.scenes import RED, YELLOW, meadow, with_balls
from tests.toys import toy_model


@pytest.fixture(scope="module")
def two(detector):
    return detector.locate(with_balls((330, 220, 35, YELLOW), (90, 100, 60, RED))[0])


def test_boxes_are_ranked_and_the_focus_is_on_the_first(two):
    np.testing.assert_allclose(two.boxes, [(30, 40, 120, 120), (295, 185, 70, 70)], atol=7)
    np.testing.assert_allclose(two.focus, (90, 100), atol=3)


@pytest.mark.parametrize("aspect", [1e-9, 9 / 16, 1, 4 / 3, 16 / 9, 3, 1e9])
def test_a_crop_is_the_largest_of_its_aspect(two, aspect):
    x, y, width, height = two.crop_box(aspect)
    assert (width, height) == (np.clip(round(300 * aspect), 1, 400), np.clip(round(400 / aspect), 1, 300))
    assert 0 <= x <= 400 - width
    assert 0 <= y <= 300 - height


def test_a_crop_keeps_the_larger_object_unless_told_otherwise(two):
    assert two.crop_box(9 / 16).x in range(two.boxes[0].x + 1)
    x, _, width, _ = two.crop_box(9 / 16, protect=[(300, 10, 41, 20)])
    assert x <= 300
    assert x + width >= 341


def test_a_model_with_no_map_of_heads_keeps_the_top(tmp_path):
    detector = Detector(model=toy_model(tmp_path))
    balls = with_balls((150, 110, 40, RED), (150, 230, 90, RED), width=300, height=400)[1]
    snowman = np.logical_or(*balls) * np.uint8(255)
    _, y, _, height = detector.locate(snowman).crop_box(16 / 9)
    assert 50 <= y <= 74  # the head starts at 70; a working pixel is 3
    assert height == 169


def test_nothing_gives_the_centre(detector):
    location = detector.locate(meadow())
    assert (location.boxes, location.focus) == ([], (200, 150))
    assert location.crop_box(1) == (50, 0, 300, 300)
    assert location.crop_box(2) == (0, 50, 400, 200)


def test_bad_crop_arguments(two):
    for aspect in (0, -1, float("nan"), float("inf"), "16:9"):
        with pytest.raises((TypeError, ValueError), match="aspect"):
            two.crop_box(aspect)
    for protect in ((1, 2, 3, 4), [(1, 2, 0, 4)], [(0.1, 0.2, 0.3, 0.4)]):
        with pytest.raises((TypeError, ValueError), match="protect"):
            two.crop_box(1, protect)


def test_zooming_on_the_objects_leaves_a_little_room(detector):
    location = detector.locate(with_balls((110, 90, 40, RED))[0])
    x, y, width, height = location.crop_box(1, zoom="object")
    assert width == height and 84 < width < 110
    np.testing.assert_allclose((x + width / 2, y + height / 2), (110, 90), atol=4)
    assert location.crop_box(1, zoom="head") == (x, y, width, height)
    x, y, width, height = location.crop_box(1, [(200, 100, 10, 10)], zoom="object")
    assert x < 70 and x + width >= 210
    assert detector.locate(meadow()).crop_box(1, zoom="object") == (50, 0, 300, 300)
    with pytest.raises(ValueError, match="zoom"):
        location.crop_box(1, zoom="face")


@pytest.mark.parametrize("zoom", [None, "head", "object"])
@pytest.mark.parametrize("aspect", [1e-9, 0.1, 9 / 16, 1, 2.39, 1e9])
def test_every_zoom_stays_inside_and_keeps_its_aspect(detector, photo, zoom, aspect):
    x, y, width, height = detector.locate(photo).crop_box(aspect, zoom=zoom)
    assert min(x, y) >= 0 and x + width <= photo.shape[1] and y + height <= photo.shape[0]
    assert min(width, height) == 1 or abs(width - aspect * height) <= max(aspect, 1)


def test_padding_cuts_nothing(detector, two):
    assert two.crop_box(1, pad=True) == (0, -50, 400, 400)
    with pytest.raises(ValueError, match="padded"):
        two.crop_box(1e-9, pad=True)
    banner = np.full((40, 400, 3), (250, 240, 200), np.uint8)
    banner[10:30, 10:390] = 0

    def padded(pad, image=banner):
        return np.asarray(
            Image.open(io.BytesIO(render(detector, image, Crop(size=(200, 200), pad=pad)).content))
        )

    square = padded(True)
    assert (square[:88] == (250, 240, 200)).all() and (square[97:103, 8:192] < 5).all()
    assert (padded("red", banner[..., 0])[:88] == (255, 0, 0)).all()
    alpha = padded("transparent")[..., 3]
    assert not alpha[:90].any() and (alpha[90:110] == 255).all()
