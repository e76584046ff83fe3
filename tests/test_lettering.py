"""Crops of titles and graphics, where a toy network says exactly where they are."""

import pickle

import numpy as np
import pytest

from ifisl_fast import Box, Detector
from tests.toys import bright_box, toy_model


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    outputs = "deep", "objectness", "lettering", "graphic"
    return Detector(model=toy_model(tmp_path_factory.mktemp("toy"), outputs), trim_margins=False)


def poster(title, size=(200, 400), subject=(60, 150, 80, 110)):
    image, _ = bright_box(*size, subject)
    x, y, width, height = title
    image[y : y + height, x : x + width] = 255, 0, 0
    return image


def held(box, crop):
    sides = (min(box[i] + box[i + 2], crop[i] + crop[i + 2]) - max(box[i], crop[i]) for i in (0, 1))
    return np.prod([max(side, 0) for side in sides]) / (box[2] * box[3])


@pytest.mark.parametrize("top", range(10, 370, 25))
@pytest.mark.parametrize("turned", [False, True])
def test_a_title_is_held_or_left_out(reader, top, turned):
    title, image = (20, top, 160, 30), poster((20, top, 160, 30), subject=(5, 150, 12, 110))
    if turned:
        title, image = (top, 20, 30, 160), image.transpose(1, 0, 2)
    location = reader.locate(image)
    assert held(title, location.lettering[0]) > 0.85
    assert held(title, location.crop_box(1)) in (0, 1)
    assert location.crop_box(1, pad="auto") == location.crop_box(1)


def test_a_title_that_cannot_fit_is_padded_for_only_on_request(reader):
    title = 20, 10, 360, 30
    location = reader.locate(poster(title, (400, 200), (170, 80, 60, 90)))
    assert location.crop_box(1)[2:] == (200, 200)
    padded = location.crop_box(1, pad="auto")
    assert padded.width == padded.height and held(title, padded) == 1
    assert pickle.loads(pickle.dumps(location)).crop_box(1, pad="auto") == padded


def test_a_photo_is_not_padded(reader):
    location = reader.locate(bright_box(400, 200, (20, 60, 360, 50))[0])
    assert not location.lettering
    assert location.crop_box(1, pad="auto") == location.crop_box(1)


@pytest.mark.parametrize(("ink", "side"), [((30, 80, 340, 40), range(340, 401)), ((150, 80, 100, 40), [200])])
def test_a_graphic_is_whole_and_no_smaller_than_it_must_be(reader, ink, side):
    page = np.full((200, 400, 3), 250, np.uint8)
    page[ink[1] : ink[1] + ink[3], ink[0] : ink[0] + ink[2]] = 20, 20, 90
    crop = reader.locate(page).crop_box(1, pad="auto")
    assert held(ink, crop) == 1
    assert crop.width == crop.height and crop.width in side


def test_a_protected_box_is_in_an_automatic_pad(reader):
    corner = Box(0, 190, 8, 8)
    crop = reader.locate(poster((60, 10, 300, 30), (400, 200))).crop_box(1, [corner], pad="auto")
    assert held(corner, crop) == 1


def test_a_mistyped_pad_is_named(reader):
    with pytest.raises(ValueError, match="'automatic'"):
        reader.locate(poster((20, 10, 160, 30))).crop_box(1, pad="automatic")
