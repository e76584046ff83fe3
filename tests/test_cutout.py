import tracemalloc

import numpy as np
import pytest
from PIL import Image

from ifisl_fast.cli import main
from ifisl_fast.compositing.cutout import cut_out
from ifisl_fast.images import load
from tests.toys import bright_box, toy_model

RANDOM = np.random.default_rng(0)
PIXELS = RANDOM.integers(0, 256, (60, 531, 4), np.uint8)
LEVELS = RANDOM.integers(0, 256, (60, 531), np.uint8)
LEVELS[::7] = 0
SALIENCY = LEVELS / np.float32(255)
SCALES = pytest.mark.parametrize(
    "scale", [np.uint8(1), np.uint16(257), np.float32(1 / 255)], ids=["8", "16", "float"]
)


@pytest.mark.parametrize("saliency", [SALIENCY, LEVELS])
@SCALES
def test_alpha_is_straight_and_opaque_pixels_keep_their_colours(saliency, scale):
    cutout, clear = cut_out(load(PIXELS[..., :3] * scale), saliency), LEVELS == 255
    np.testing.assert_allclose(cutout[..., 3], LEVELS * scale, rtol=1e-6)
    np.testing.assert_array_equal(cutout[clear, :3], PIXELS[clear, :3] * scale)
    assert not cutout[LEVELS == 0].any()


def test_existing_transparency_is_kept():
    visible = PIXELS[..., 3:] > 0
    assert np.array_equal(cut_out(load(PIXELS), np.ones_like(SALIENCY)), PIXELS * visible)
    assert np.array_equal(cut_out(load(PIXELS), SALIENCY)[..., 3], np.minimum(PIXELS[..., 3], LEVELS))


@pytest.mark.parametrize("background", [None, "white", "#00ff0080"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@SCALES
def test_no_detail_of_what_is_removed_or_faint_is_kept(background, channels, scale):
    """Only the ground's local mean counts, so swapping neighbours there changes nothing."""
    one, levels = PIXELS[:, :530, :channels].copy(), LEVELS[:, :530:2].repeat(2, axis=1)
    opacity = 255
    if channels % 2 == 0:
        one[:, 1::2, -1] = one[:, ::2, -1]
        opacity = one[..., -1].astype(int)
    faint = (8 * levels.astype(int) < opacity) | (opacity == 0)
    other = np.where(faint[..., None], one[:, np.arange(530) ^ 1], one)
    assert (levels[faint] > 0).any()
    cutouts = [cut_out(load(each * scale), levels, background) / float(scale) for each in (one, other)]
    np.testing.assert_allclose(*cutouts, atol=1.01 if scale == 1 else 0.01)


@pytest.mark.parametrize("background", [None, "white"])
def test_a_faint_haze_around_an_object_shows_nothing_of_its_ground(background):
    levels, pixels = LEVELS // 8, PIXELS[..., :3]
    levels[20:40, 100:300] = 255
    other = np.where(levels[..., None] == 255, pixels, pixels // 3)
    np.testing.assert_array_equal(*(cut_out(load(each), levels, background) for each in (pixels, other)))


def test_a_faint_edge_has_the_objects_colour():
    pixels, levels = np.full((40, 40, 3), (0, 200, 0), np.uint8), np.full((40, 40), 20, np.uint8)
    pixels[10:30, 10:30], levels[10:30, 10:30] = (180, 30, 40), 255
    assert (cut_out(load(pixels), levels)[..., :3] == (180, 30, 40)).all()


@pytest.mark.parametrize("background", [(255, 128, 0), (255, 128, 0, 100)], ids=len)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@SCALES
def test_a_background_is_blended_as_pillow_does(channels, scale, background):
    pixels = PIXELS[..., :channels]
    layer = Image.fromarray(cut_out(load(pixels), SALIENCY))
    expected = np.asarray(Image.alpha_composite(Image.new("RGBA", layer.size, background), layer))
    blended = cut_out(load(pixels * scale), SALIENCY, background)
    assert blended.dtype == scale.dtype
    assert np.abs(blended / float(scale) - expected[..., : len(background)]).max() <= 1.01


@pytest.mark.parametrize(
    ("colour", "pixel"),
    [
        ("#ff000080", (255, 0, 0, 128)),
        ("rgba(255, 0, 0, 64)", (255, 0, 0, 64)),
        ("#f00f", (255, 0, 0)),
        ((1, 2, 3, 255), (1, 2, 3)),
        ("white", (255, 255, 255)),
        ("transparent", (0, 0, 0, 0)),
    ],
)
def test_a_colours_alpha_is_honoured(colour, pixel):
    assert cut_out(load(PIXELS), np.zeros_like(SALIENCY), colour)[0, 0].tolist() == list(pixel)


def test_a_file_gets_a_backgrounds_alpha_or_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    options = ["--model", str(toy_model(tmp_path)), "--background", "#ff000080"]
    Image.fromarray(bright_box()[0]).save("a.png")
    assert main(["cutout", "a.png", "-o", "b.png", *options]) == 0
    assert Image.open("b.png").getpixel((0, 0)) == (255, 0, 0, 128)
    for command, name in (("cutout", "b.jpg"), ("video", "b.mp4")):
        assert main([command, "a.png", "-o", name, *options]) == 1
        assert "opaque colour" in capsys.readouterr().err
        assert not (tmp_path / name).exists()


def test_colours_follow_a_bgr_array():
    picture = load(PIXELS, channel_order="bgr")
    for colour in ("red", (0, 0, 255)):
        assert (cut_out(picture, np.zeros_like(SALIENCY), colour) == (0, 0, 255)).all()
    np.testing.assert_array_equal(cut_out(picture, SALIENCY), cut_out(load(PIXELS), SALIENCY))


@SCALES
def test_strides_and_instruction_sets_do_not_matter(scale, instruction_set, internals):
    pixels = PIXELS[..., :3] * scale
    forms = [np.asfortranarray(pixels), pixels[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1]]
    cutouts = [cut_out(load(form), SALIENCY, "teal") for form in [pixels, *forms]]
    internals.use_instruction_set("baseline")
    for cutout in cutouts:
        np.testing.assert_array_equal(cutout, cut_out(load(pixels), SALIENCY, "teal"))


@pytest.mark.parametrize("colour", [(1.0, 1.0, 1.0), (0, 0, 256), (0, 0), 255, "no colour", "rgb(300, 0, 0)"])
def test_an_unclear_background_is_refused(colour):
    with pytest.raises(ValueError, match=r"background|color"):
        cut_out(load(PIXELS), SALIENCY, colour)


def test_a_map_of_another_size_is_refused():
    with pytest.raises(ValueError, match="the map is 531 x 59"):
        cut_out(load(PIXELS), SALIENCY[1:])


def test_temporaries_do_not_grow_with_the_image():
    picture, levels = (
        load(np.broadcast_to(np.uint8(9), (1500, 2000, 3))),
        np.full((1500, 2000), 128, np.uint8),
    )
    tracemalloc.start()
    result = cut_out(picture, levels, (0, 0, 0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.nbytes + 1e6
