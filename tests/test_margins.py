"""Bars, frames and transparent padding are cut off; backdrops and skies are not."""

import io
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from ifisl_fast import Detector
from tests.scenes import RED, disc, iou, meadow, painted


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


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("colour", [(255, 255, 255), (0, 0, 0)])
@pytest.mark.parametrize("quality", [100, 75])
def test_an_object_that_reaches_into_a_bar_is_not_sliced(detector, turns, colour, quality):
    canvas, _ = padded(meadow(480, 200), (80, 80), (0, 0), colour)
    y, x = np.indices(canvas.shape[:2])
    ball = np.hypot(y - 130, x - 240) < 70
    canvas[ball] = RED
    Image.fromarray(np.rot90(canvas, turns)).save(file := io.BytesIO(), "JPEG", quality=quality)
    mask = np.rot90(detector.detect(np.asarray(Image.open(file))), -turns) > 0.5
    assert mask[:80][ball[:80]].mean() > 0.85 and iou(mask, ball) > 0.9


def test_a_caption_in_a_bar_changes_nothing(detector, photo):
    canvas = Image.fromarray(padded(photo, *MARGINS["letterbox"])[0])
    expected = detector.detect(canvas)
    ImageDraw.Draw(canvas).text((190, canvas.height - 40), "Hello", "white", font_size=20)
    np.testing.assert_array_equal(detector.detect(canvas), expected)


def cover(size, art=None):
    """An unevenly lit, noisy cover with a title, or one that a picture fills."""
    light = np.linspace(0, 60, size[0])[:, None] + np.random.default_rng(0).normal(0, 2, (*size[::-1], 3))
    image = Image.fromarray(np.uint8(light + np.array([30, 60, 150])) if art is None else art).resize(size)
    ImageDraw.Draw(image).text((size[0] / 2, 60), "Tides", "white", anchor="mm", font_size=50)
    return np.asarray(image)


@pytest.mark.parametrize(
    ("size", "rows", "columns", "pictured"),
    [
        pytest.param((400, 400), (50, 50), (50, 50), False, id="a box"),
        pytest.param((300, 450), (40, 40), (115, 115), False, id="a book"),
        pytest.param((300, 450), (60, 60), (135, 135), True, id="a book with a picture"),
        pytest.param((340, 340), (110, 110), (110, 110), True, id="a disc's case"),
        pytest.param((300, 450), (90, 0), (120, 120), False, id="a box on the lower edge"),
    ],
)
def test_a_rectangular_product_on_white_is_no_framed_photo(
    detector, untrimmed, coffee, size, rows, columns, pictured
):
    canvas, _ = padded(cover(size, coffee if pictured else None), rows, columns, (255, 255, 255))
    np.testing.assert_array_equal(detector.detect(canvas), untrimmed.detect(canvas))


def cut_outs(coffee):
    logo, pair, card, veil = (Image.new("RGBA", (600, 400)) for _ in range(4))
    ImageDraw.Draw(logo).ellipse((240, 30, 360, 150), "orange")
    ImageDraw.Draw(logo).text((300, 330), "thin, white lettering", "white", anchor="mm", font_size=22)
    ImageDraw.Draw(pair).rectangle((0, 0, 250, 399), "navy")
    ImageDraw.Draw(pair).ellipse((540, 340, 660, 460), "silver")
    shape = Image.new("L", (300, 200))
    ImageDraw.Draw(shape).rounded_rectangle((0, 0, 299, 199), 16, 255)
    card.paste(Image.fromarray(coffee).resize(shape.size), (150, 100), shape)
    ImageDraw.Draw(veil).ellipse((100, 250, 500, 380), (0, 0, 0, 60))
    ImageDraw.Draw(veil).ellipse((200, 80, 400, 300), (200, 220, 255, 150))
    return {"logo": logo, "pair": pair, "card": card, "veil": veil}


@pytest.mark.parametrize(
    "options", [{"preset": "fast"}, {"preset": "studio"}, {"backbone": "vgg16"}], ids=str
)
def test_a_picture_that_is_already_cut_out_loses_nothing(coffee, options):
    detector = Detector(**options)
    for name, image in cut_outs(coffee).items():
        result = detector.analyze(image)
        np.testing.assert_array_equal(result.cutout()[..., 3], image.getchannel("A"), name)
        assert result.confidence == 1


def test_a_box_still_chooses_within_a_cut_out(detector, coffee):
    mask = detector.analyze(cut_outs(coffee)["logo"], box=(230, 20, 140, 140)).mask()
    assert mask[50:130, 260:340].all() and not mask[200:].any()


def test_a_photo_with_round_corners_is_still_cut_out(detector, coffee):
    image, shape = Image.fromarray(coffee), Image.new("L", coffee.shape[1::-1])
    ImageDraw.Draw(shape).rounded_rectangle((0, 0, *shape.size), 30, 255)
    image.putalpha(shape)
    assert iou(detector.detect(image) > 0.5, detector.detect(coffee) > 0.5) > 0.85
