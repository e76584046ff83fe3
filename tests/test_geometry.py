import numpy as np
import pytest

from tests.scenes import RED, YELLOW, meadow, with_balls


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


def test_a_crop_keeps_the_head(detector):
    snowman, _ = with_balls((150, 110, 40, RED), (150, 230, 90, RED), width=300, height=400)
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


def test_a_wide_crop_of_a_portrait_keeps_the_face(detector, photo_path):
    _, y, _, height = detector.locate(photo_path.with_stem("astronaut")).crop_box(16 / 9)
    assert y < 40 and y + height > 140
