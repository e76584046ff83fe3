"""The object's own colours, on composites whose layers are known."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from ifisl_fast.compositing.cutout import cut_out
from ifisl_fast.images import load

GREEN = np.array([40.0, 180, 60])


def layers(height, width):
    """A shaded red object, and a ground that is lit from one side."""
    y, x = np.indices((height, width))[..., None] / np.reshape([height, width], (2, 1, 1, 1))
    return [200, 40, 60] + 50 * y + [0, 0, 80] * x, GREEN * (0.7 + 0.5 * x)


def disc(height, width, softness):
    y, x = np.indices((height, width))
    return ((height / 3 - np.hypot(x - width / 2, y - height / 2)) / softness + 0.5).clip(0, 1)


def hair(height, width):
    strands = np.zeros((height, width))
    strands[height // 8 : height // 2, width // 3 : 2 * width // 3 : 5] = 0.9
    return np.maximum(disc(height, width, 2), gaussian_filter(strands, 0.5))


def veil(height, width):
    return 0.45 * disc(height, width, 2)


def composite(front, back, alpha):
    return np.rint(back + alpha[..., None] * (front - back)).astype(np.uint8)


def levels(alpha):
    return np.rint(255 * alpha).astype(np.uint8)


@pytest.mark.parametrize(
    ("matte", "shape"),
    [
        (lambda *shape: disc(*shape, 12), (150, 203)),
        (hair, (150, 203)),
        (veil, (150, 203)),
        (hair, (1100, 1403)),
    ],
)
@pytest.mark.parametrize("new", [0, 255])
def test_a_true_alpha_gives_the_object_on_its_new_ground(matte, shape, new):
    (front, back), alpha = layers(*shape), matte(*shape)
    photo, wanted, soft = (
        composite(front, back, alpha),
        composite(front, new, alpha),
        (alpha > 0.1) & (alpha < 0.9),
    )
    error = np.abs(cut_out(load(photo), levels(alpha), (new,) * 3).astype(int) - wanted)[soft].mean()
    assert error < 3
    assert np.abs(composite(photo.astype(float), new, alpha).astype(int) - wanted)[soft].mean() > 15


def test_a_map_that_spills_over_the_outline_keeps_no_ground():
    (front, back), alpha = layers(150, 203), disc(150, 203, 1)
    saliency = levels(np.maximum(alpha, gaussian_filter(alpha, 2.5)))
    cutout = cut_out(load(composite(front, back, alpha)), saliency)
    spilled = (saliency > 0) & (alpha == 0)
    assert (saliency[spilled] > 80).any()
    assert (cutout[spilled, 0].astype(int) - cutout[spilled, 1]).min() > 50


def test_a_map_that_doubts_an_opaque_edge_is_not_taken_at_its_word():
    (front, back), alpha = layers(150, 203), disc(150, 203, 1)
    doubting = np.minimum(alpha, gaussian_filter(alpha, 2))
    cutout, edge = (
        cut_out(load(composite(front, back, alpha)), levels(doubting)),
        (alpha == 1) & (doubting < 0.9),
    )
    believed = (back[edge] + (front - back)[edge] / doubting[edge, None]).clip(0, 255)
    assert np.abs(cutout[edge, :3] - front[edge]).mean() < 0.7 * np.abs(believed - front[edge]).mean()


def test_white_on_white_stays_white_beside_its_black_print():
    pixels, alpha = np.full((150, 203, 3), 245, np.uint8), disc(150, 203, 4)
    pixels[gaussian_filter(alpha, 3) > 0.99] = 10
    cutout = cut_out(load(pixels), levels(alpha), "white")
    assert cutout[(pixels[..., 0] == 245)].min() > 225
    assert np.array_equal(cutout[alpha == 1], pixels[alpha == 1])


def test_a_map_that_removes_nothing_changes_no_colour():
    pixels = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)
    assert np.array_equal(cut_out(load(pixels), np.full((40, 50), 100, np.uint8))[..., :3], pixels)


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (3, 17), (17, 259)])
@pytest.mark.parametrize("background", ["teal", "blur"])
def test_any_shape_gives_the_same_at_each_instruction_set(shape, background, instruction_set, internals):
    random = np.random.default_rng(1)
    picture, saliency = load(random.random((*shape, 3), "f4")), random.random(shape, "f4") ** 3
    cutout = cut_out(picture, saliency, background)
    assert 0 <= cutout.min() <= cutout.max() <= 1
    internals.use_instruction_set("baseline")
    assert np.array_equal(cutout, cut_out(picture, saliency, background))
