import tracemalloc

import numpy as np
import pytest
from PIL import Image

from ifisl_fast.cutout import cut_out
from ifisl_fast.images import load

RANDOM = np.random.default_rng(0)
PIXELS = RANDOM.integers(0, 256, (300, 500, 4), np.uint8)
LEVELS = RANDOM.integers(0, 256, (300, 500), np.uint8)
SALIENCY = LEVELS / np.float32(255)


@pytest.mark.parametrize("saliency", [SALIENCY, LEVELS])
def test_alpha_is_straight(saliency):
    assert np.array_equal(cut_out(load(PIXELS[..., :3]), saliency), np.dstack([PIXELS[..., :3], LEVELS]))


def test_existing_transparency_is_kept():
    assert np.array_equal(cut_out(load(PIXELS), np.ones_like(SALIENCY)), PIXELS)
    assert (cut_out(load(PIXELS), SALIENCY)[..., 3] <= np.minimum(PIXELS[..., 3], LEVELS)).all()


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize(
    "scale", [np.uint8(1), np.uint16(257), np.float32(1 / 255)], ids=["8", "16", "float"]
)
def test_a_background_is_blended_as_pillow_does(channels, scale):
    pixels = PIXELS[..., :channels]
    layer = Image.fromarray(cut_out(load(pixels), SALIENCY))
    expected = Image.alpha_composite(Image.new("RGBA", layer.size, "#ff8000"), layer).convert("RGB")
    blended = cut_out(load(pixels * scale), SALIENCY, (255, 128, 0))
    assert blended.dtype == scale.dtype
    assert np.abs(blended / float(scale) - np.asarray(expected)).max() <= 1


def test_colours_follow_a_bgr_array():
    picture = load(PIXELS, channel_order="bgr")
    for colour in ("red", (0, 0, 255)):
        assert (cut_out(picture, np.zeros_like(SALIENCY), colour) == (0, 0, 255)).all()


@pytest.mark.parametrize("colour", [(1.0, 1.0, 1.0), (0, 0, 256), (0, 0), 255, "no colour"])
def test_an_unclear_background_is_refused(colour):
    with pytest.raises(ValueError, match=r"background|color"):
        cut_out(load(PIXELS), SALIENCY, colour)


def test_temporaries_do_not_grow_with_the_image():
    picture = load(np.broadcast_to(np.uint8(9), (3000, 4000, 3)))
    tracemalloc.start()
    result = cut_out(picture, np.broadcast_to(np.float32(0.5), (3000, 4000)), (0, 0, 0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.nbytes + 4e6
