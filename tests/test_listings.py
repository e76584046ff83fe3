"""A cut-out's place on its canvas, and its shadow, from maps that are drawn here."""

import numpy as np
import pytest
from PIL import Image

from ifisl_fast import Cutout, Detector, render
from ifisl_fast.compositing.canvas import Canvas
from ifisl_fast.compositing.cutout import Backdrop
from ifisl_fast.compositing.layout import composed
from ifisl_fast.compositing.limits import Allowance
from ifisl_fast.images import load
from ifisl_fast.images.resizing import resized
from tests.files import opened

Y, X = np.indices((300, 400))


def disc(x, y, radius):
    return np.hypot(X - x, Y - y) < radius


def listing(mask, background=None, size=(200, 200), padding=0.1, shadow=False, keep=(), dtype=np.uint8):
    full = 1 if dtype == np.float32 else np.iinfo(dtype).max
    picture = load((np.full((*mask.shape, 3), (1, 0.6, 0.2)) * full).astype(dtype))
    alpha = mask * (np.uint8(255) if dtype == np.uint8 else np.float32(1))
    options = Backdrop.of(background), Canvas.of(size, padding), Allowance(10**7)
    return next(composed([picture], [alpha], *options, shadow=shadow, keep=keep))


def margins(drawn):
    """Left, top, right and bottom."""
    left, top, right, bottom = Image.fromarray(drawn[..., 3] > 127).getbbox()
    return np.array([left, top, drawn.shape[1] - right, drawn.shape[0] - bottom])


@pytest.mark.parametrize("seed", range(8))
def test_specks_change_nothing(seed):
    random, ball = np.random.default_rng(seed), disc(200, 150, 70)
    spots = [disc(*random.integers((400, 300)), random.integers(1, 9)) for _ in range(6)]
    specks = [spot for spot in spots if not (spot & disc(200, 150, 90)).any()]
    assert specks
    for size in ((200, 120), None):
        assert np.array_equal(listing(np.any([ball, *specks], axis=0), size=size), listing(ball, size=size))


def test_a_second_object_a_thin_part_and_a_marked_speck_stay():
    ball = disc(100, 150, 70)
    for more, keep in (
        (disc(350, 150, 18), ()),
        ((Y == 150) & (X > 100) & (X < 368), ()),
        (disc(364, 150, 4), [(364.5, 150)]),
    ):
        assert listing(ball | more, size=None, padding=0, keep=keep).shape[1] == 337


@pytest.mark.parametrize("turns", range(4))
def test_an_object_stands_on_the_side_that_cuts_it_off(turns):
    drawn = np.rot90(listing(np.ascontiguousarray(np.rot90(disc(150, 290, 70), turns))), -turns)
    np.testing.assert_allclose(margins(drawn), [20, 200 - 160 * 79 / 139, 20, 0], atol=1.5)
    tall = np.ascontiguousarray(np.rot90((abs(X - 90) < 30) & (Y > 100), turns))
    assert margins(np.rot90(listing(tall), -turns))[[1, 3]].tolist() == [20, 0]
    assert margins(np.rot90(listing(tall, size=None), -turns)).tolist() == [25, 25, 25, 0]


def test_an_object_that_only_touches_an_edge_is_centred():
    np.testing.assert_allclose(margins(listing(disc(150, 230, 70))), 20, atol=1)


def test_of_two_opposite_cuts_the_far_longer_one_wins():
    assert margins(listing((Y > 260) | ((X > 250) & (Y > 50)), size=(600, 200)))[2:].tolist() == [0, 0]
    left, _, right, _ = margins(listing((Y > 260) | disc(200, 200, 90), size=(600, 200)))
    assert abs(left - right) <= 1


@pytest.mark.parametrize("canvas", [{}, {"size": None, "padding": None}], ids=["canvas", "in place"])
@pytest.mark.parametrize("background", ["white", "#4080ff", "blur"])
def test_a_shadow_is_soft_and_only_under_the_object(background, canvas):
    block = (abs(X - 200) < 60) & (abs(Y - 140) < 80)
    plain, shaded = (listing(block, background, shadow=on, **canvas).astype(int) for on in (False, True))
    alpha = listing(block, **canvas)[..., 3]
    darker, (rows, columns) = (plain - shaded).max(axis=2), np.nonzero(alpha)
    assert (plain - shaded).min() == 0
    assert not darker[alpha == 255].any()
    assert not darker[: (rows.min() + rows.max()) // 2].any()
    below = darker[rows.max() + 1 :, round(columns.mean())]
    assert below[0] > 60
    assert below[-1] <= 1
    assert -45 < np.diff(below).min() <= np.diff(below).max() <= 0


def test_a_shadow_on_nothing_is_the_same_once_it_is_laid_on_white():
    layer = Image.fromarray(listing(disc(200, 150, 70), shadow=True))
    laid = Image.alpha_composite(Image.new("RGBA", layer.size, "white"), layer).convert("RGB")
    assert np.abs(listing(disc(200, 150, 70), "white", shadow=True).astype(int) - laid).max() <= 2


@pytest.mark.parametrize(("dtype", "full"), [(np.uint16, 65535), (np.float32, 1)])
@pytest.mark.parametrize("background", [None, "white"])
def test_a_shadow_is_the_same_at_any_depth(background, dtype, full):
    deep = listing(disc(200, 150, 70), background, shadow=True, dtype=dtype)
    assert deep.dtype == dtype
    plain = listing(disc(200, 150, 70), background, shadow=True)
    assert np.abs(deep[..., -1] * (255 / full) - plain[..., -1]).max() <= 3


@pytest.mark.parametrize("canvas", [{}, {"size": None, "padding": None}])
@pytest.mark.parametrize("mask", [disc(200, 290, 70), disc(0, 0, 0)], ids=["cut off", "empty"])
def test_no_foot_no_shadow(mask, canvas):
    assert np.array_equal(listing(mask, shadow=True, **canvas), listing(mask, **canvas))


@pytest.mark.parametrize("seed", range(10))
def test_any_map_takes_a_canvas_and_a_shadow(seed):
    random = np.random.default_rng(seed)
    mask = random.random(random.integers(1, 70, 2) ** (seed % 3)) < random.random() ** 4
    width, height = random.integers(1, 50, 2)
    assert listing(mask[:200, :200].copy(), size=(width, height), shadow=True).shape == (height, width, 4)


def test_the_command_render_and_a_result_give_one_shadow(put, run):
    put("a.jpg")
    run("cutout a.jpg -o a.png --preset fast --shadow --size 90x90 --background white")
    result = Detector().analyze("a.jpg")
    shaded = result.cutout("white", size=(90, 90), shadow=True)
    assert shaded.sum() < result.cutout("white", size=(90, 90)).sum()
    assert np.array_equal(Image.open("a.png"), shaded)
    task = Cutout("white", (90, 90), shadow=True)
    assert np.array_equal(opened(render(Detector(), "a.jpg", task).content), shaded)


def test_a_large_cutout_shrinks_with_no_rim():
    y, x = np.indices((900, 1000))
    alpha = np.clip((400 - np.hypot(x - 500, y - 450)) * 9, 0, 255).astype(np.uint8)
    layer = np.dstack([np.where(alpha[..., None] > 0, np.uint8([250, 200, 100]), np.uint8(9)), alpha])
    for view in (layer, np.rot90(layer)):
        quick, exact = (resized(load(each), (300, 270)).pixels for each in (view, view / np.float32(255)))
        shown = [(p[..., :3] - full) * p[..., 3:] / full**2 for p, full in ((quick, 255.0), (exact, 1.0))]
        assert np.abs(shown[0] - shown[1]).max() < 3 / 255
