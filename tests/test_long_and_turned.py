"""Panoramas, very tall pictures, and arrays whose rows do not lie in the order of memory."""

import numpy as np
import pytest
from PIL import Image

from ifisl_fast import Detector


@pytest.fixture(scope="module")
def fast():
    return Detector(trim_margins=False)


@pytest.mark.parametrize("tall", [False, True])
@pytest.mark.parametrize("place", [0.06, 0.37, 0.8])
def test_a_small_face_in_a_long_picture_is_found(fast, photo_path, place, tall):
    face = Image.open(photo_path.with_stem("headshot")).resize((150, 150))
    ramp = np.linspace(90, 170, 2400)[:, None] + np.random.default_rng(0).normal(0, 3, (300, 2400, 3))
    strip = Image.fromarray(np.uint8(ramp.transpose(1, 0, 2) if tall else ramp))
    x, y = (75, round(2400 * place))[:: 1 if tall else -1]
    strip.paste(face, (x, y))
    location = fast.locate(strip)
    assert x < location.focus[0] < x + 150 and y < location.focus[1] < y + 150
    head = location.heads[0]
    assert 40 < head.width < 160 and 40 < head.height < 160
    assert len(location.head_scores) == len(location.heads) and location.head_scores[0] > 0.5


def test_the_focus_is_on_the_face_and_not_on_the_body(fast, photo_path):
    location = fast.locate(photo_path.with_stem("astronaut"))
    (x, y), head, body = location.focus, location.heads[0], location.boxes[0]
    assert head.x < x < head.x + head.width and head.y < y < head.y + head.height
    assert y < body.y + body.height / 3


@pytest.mark.parametrize("preset", ["fast", "studio"])
@pytest.mark.parametrize("quarters", [1, 3])
def test_a_large_turned_array_gives_the_upright_ones_map(photo_path, preset, quarters):
    detector = Detector(preset)
    upright = np.asarray(Image.open(photo_path.with_stem("gamepad")).resize((1000, 750)))
    turned = np.rot90(np.rot90(upright, -quarters).copy(), quarters)
    assert not turned.flags.c_contiguous
    assert np.abs(detector.detect(turned) - detector.detect(upright)).mean() < 0.002
