"""The `studio` preset, on pictures whose alpha is known."""

import pickle

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import (
    binary_dilation,
    binary_erosion,
    distance_transform_edt,
    find_objects,
    gaussian_filter,
)

from benchmarks.cases import products
from benchmarks.things import THINGS, white_on_white
from benchmarks.variants import open_network
from ifisl_fast import Detector, _core
from ifisl_fast.cli import main
from ifisl_fast.detection.hints import NO_HINTS
from ifisl_fast.evaluation import pairs, read_mask, stray
from ifisl_fast.models import cached_model


@pytest.fixture(scope="module")
def studio():
    return Detector("studio")


def wheel(side):
    """A dark wheel on paper, and its alpha. The spokes are three pixels wide at any size."""
    page = Image.new("L", (2 * side, 2 * side))
    draw, middle, radius = ImageDraw.Draw(page), side, 0.8 * side
    for turn in np.exp(2j * np.pi * (np.arange(11) + 0.3) / 11):
        draw.line(
            [middle, middle, middle + 0.95 * radius * turn.real, middle + 0.95 * radius * turn.imag], 255, 6
        )
    draw.circle((middle, middle), radius, outline=255, width=side // 8)
    draw.circle((middle, middle), side // 8, 255)
    alpha = np.asarray(page.reduce(2)) / 255
    pixels = (225, 220, 210) + alpha[..., None] * np.subtract((70, 40, 30), (225, 220, 210))
    return np.uint8(pixels + np.random.default_rng(0).normal(0, 2, pixels.shape)), alpha


@pytest.mark.parametrize("side", [300, 900, 1700])
def test_spokes_are_sharp_at_the_photos_own_size(studio, side):
    pixels, alpha = wheel(side)
    matte = studio.detect(pixels)
    thin = (alpha > 0.9) & ~binary_dilation(binary_erosion(alpha > 0.5, iterations=4), iterations=6)
    assert matte[thin].mean() > 0.8
    assert matte[~binary_dilation(alpha > 0, iterations=2)].mean() < 0.01


def test_a_soft_edge_gets_a_soft_alpha(studio):
    y, x = np.indices((400, 500))
    alpha = gaussian_filter(1.0 * (np.hypot(y - 200, x - 250) < 130), 2)
    pixels = np.uint8((60, 130, 200) + alpha[..., None] * np.subtract((220, 90, 40), (60, 130, 200)))
    soft = (alpha > 0.1) & (alpha < 0.9)
    assert np.abs(studio.detect(pixels) - alpha)[soft].mean() < 0.1


@pytest.mark.parametrize("name", THINGS)
def test_holes_and_shadows_go(studio, name):
    for pixels, alpha in products([THINGS[name](seed) for seed in range(100, 103)]):
        matte = studio.detect(pixels)
        assert (
            matte[
                binary_dilation(alpha > 0, iterations=25) & ~binary_dilation(alpha > 0, iterations=2)
            ].mean()
            < 0.05
        )
        assert matte[alpha == 1].mean() > 0.9


@pytest.mark.parametrize("seed", [*range(100, 104), 223, 242])  # the last two have a very faint lit side
def test_a_white_product_on_white_stays_whole(studio, seed):
    pixels, alpha = white_on_white(seed)
    assert studio.detect(pixels)[binary_erosion(alpha == 1, iterations=2)].mean() > 0.95


@pytest.mark.parametrize(("ink", "size"), [("black", 18), ((20, 60, 190), 30), ((150, 90, 40), 44)])
def test_writing_behind_hair_is_not_kept(studio, photo_path, ink, size):
    person = Image.fromarray(studio.analyze(photo_path.with_stem("astronaut")).cutout()).resize((800, 800))
    wall, near = Image.new("RGB", (1100, 800), (236, 234, 228)), Image.new("L", (1100, 800))
    for y in range(0, 800, size + 6):
        ImageDraw.Draw(wall).text((0, y), "Quarterly figures 2041 " * 8, ink, ImageFont.load_default(size))
    wall.paste(person, (150, 0), person)
    near.paste(person.getchannel("A"), (150, 0))
    far = distance_transform_edt(np.asarray(near) == 0) > 25
    assert np.count_nonzero(studio.detect(wall)[far] > 1 / 8) < 100


def test_a_drawing_keeps_what_is_white_inside_its_lines(studio):
    page, truth = Image.new("RGB", (1400, 1800), "white"), Image.new("L", (1400, 1800))
    for shape, points, fill in (
        ("polygon", [(520, 760), (880, 760), (1080, 1560), (320, 1560)], "white"),  # a dress
        ("rectangle", (540, 1560, 640, 1700), (70, 50, 140)),
        ("rectangle", (760, 1560, 860, 1700), (70, 50, 140)),
        ("rectangle", (480, 620, 920, 900), (40, 150, 90)),
        ("ellipse", (520, 260, 880, 640), (240, 190, 150)),
        ("ellipse", (470, 120, 930, 360), "white"),  # a cap
    ):
        getattr(ImageDraw.Draw(page), shape)(points, fill, "black", 8)
        getattr(ImageDraw.Draw(truth), shape)(points, 255)
    page = np.asarray(page.reduce(2))
    assert studio.detect(page)[(np.asarray(truth.reduce(2)) == 255) & (page.min(2) == 255)].mean() > 0.9


@pytest.mark.parametrize("colour", [(170, 20, 30), (20, 20, 25), (20, 90, 170)])
def test_a_product_on_white_keeps_its_white_lettering(studio, colour):
    page = Image.new("RGB", (900, 900), "white")
    draw = ImageDraw.Draw(page)
    draw.rounded_rectangle((270, 220, 630, 800), 50, colour)
    draw.rounded_rectangle((380, 110, 520, 240), 12, (90, 90, 95))
    draw.text((450, 480), "SODA\nPOP", "white", ImageFont.load_default(110), "mm", stroke_width=4)
    assert studio.detect(page)[300:700, 290:610].min() > 0.9


def test_hard_goods_have_no_haze(studio, photo_path):
    """Away from the outline, every pixel is wholly kept or wholly removed."""
    matte = studio.detect(photo_path.with_stem("gamepad"))
    outline = binary_dilation(matte > 0.5, iterations=3) & ~binary_erosion(matte > 0.5, iterations=3)
    assert np.mean((matte[~outline] > 0.02) & (matte[~outline] < 0.98)) < 0.001


def test_real_goods_are_clean(studio, data):
    scores = [stray(studio.detect(image), read_mask(mask)) for image, mask in pairs(data / "goods")]
    assert np.median(scores) <= 0.2


def test_a_click_leaves_the_rest_as_it_was(studio, photo_path):
    result = studio.analyze(photo_path.with_stem("camera"))
    y, x = np.argwhere(binary_erosion(result.mask(), iterations=2))[-1]  # a foot
    mended = result.refine(remove=[(x, y)]).saliency
    assert mended[y, x] < 0.5
    assert np.abs(mended - result.saliency)[: len(mended) // 2].max() < 0.1


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_gives_nothing(studio, level):
    assert not studio.detect(np.full((200, 300, 3), level, np.uint8)).any()


def test_the_type_and_layout_of_the_pixels_do_not_matter(studio, photo):
    expected = studio.detect(photo)
    for same in (
        photo * np.uint16(257),
        photo / np.float32(255),
        np.asfortranarray(photo),
        np.dstack([photo, np.full(photo.shape[:2], 255, np.uint8)]),
    ):
        assert np.abs(studio.detect(same) - expected).mean() < 1e-3
    assert np.array_equal(Detector("studio", channel_order="bgr").detect(photo[..., ::-1].copy()), expected)


def test_no_pixel_becomes_more_opaque(studio, photo):
    opacity = np.broadcast_to(np.linspace(60, 255, photo.shape[1]).astype(np.uint8), photo.shape[:2])
    matte = studio.detect(np.dstack([photo, opacity]), dtype=np.uint8)
    assert (matte <= opacity).all()
    assert (matte == opacity).mean() > 0.1


def test_hints_hold(studio):
    pixels, alpha = wheel(400)
    pair = np.hstack([pixels, pixels])
    result = studio.analyze(pair)
    assert result.saliency[:, 400:][alpha == 1].mean() > 0.9
    left = result.refine(box=(20, 20, 360, 360)).saliency
    assert left[:, :400][alpha == 1].mean() > 0.9
    assert not left[:, 400:].any()


def test_a_click_keeps_a_frames_inside(studio):
    ((pixels, alpha),) = products([THINGS["a picture frame's inside"](100)])
    y, x = np.argwhere(alpha > 0.5).mean(axis=0).astype(int)
    matte = studio.detect(pixels, keep=[(x, y)])
    assert matte[y - 15 : y + 15, x - 15 : x + 15].mean() > 0.9


def test_a_result_pickles_with_its_matte(studio, photo):
    result = studio.analyze(photo)
    copy = pickle.loads(pickle.dumps(result))
    assert np.array_equal(copy.saliency, result.saliency)
    assert np.array_equal(copy.refine().saliency, result.saliency)


def test_int8_is_near_float(studio, photo):
    exact = Detector(model=cached_model("studio", precision="float")).detect(photo)
    assert np.abs(studio.detect(photo) - exact).mean() < 0.01


def test_it_is_the_default_of_the_cutout_command(studio, tmp_path):
    pixels, _ = wheel(300)
    Image.fromarray(pixels).save(tmp_path / "wheel.png")
    assert main(["cutout", str(tmp_path / "wheel.png"), "-o", str(tmp_path / "out.png"), "-q"]) == 0
    alpha = np.asarray(Image.open(tmp_path / "out.png"))[..., 3]
    assert np.array_equal(alpha, studio.detect(pixels, dtype=np.uint8))


@pytest.mark.parametrize(("x", "y"), [(0, 0), (37, 190), (300, 60), (340, 250)])
def test_the_second_look_is_a_mirrored_close_up_and_lands_on_the_first(x, y):
    """A network that gives each pixel's brightness sees the same in both looks, wherever the object is."""
    pixels = np.zeros((300, 400, 3), np.uint8)
    pixels[y : y + 50, x : x + 20] = pixels[y + 30 : y + 50, x : x + 60] = 255  # an L
    model = open_network("studio")
    job, seen = _core.Job(model.info, model.info.parameters("ifisl", {"trim_margins": 0})), []
    request = job.describe(pixels, False)
    while request:
        seen.append(request[1]["image"][0, ..., 0].copy())
        brightness = np.float32(seen[-1].reshape(1, 128, 2, 128, 2, 1).mean((2, 4)) / 16 - 8)
        request = job.resume(model.run(*request, 1) | {"objectness": brightness})

    first, second = (find_objects(np.uint8(image > 127))[0] for image in seen)
    assert (seen[1] > 127).sum() > 4 * (seen[0] > 127).sum()
    assert seen[0][first][2, 2] == seen[1][second][2, -3] == 255
    assert seen[0][first][2, -3] == seen[1][second][2, 2] == 0

    plain = _core.Job(model.info, model.info.parameters("ifisl", {"refinement": 0}))
    assert plain.solve(job.take_scene(), NO_HINTS.on((400, 300)), None) is None
    plain.take_result().render(pixels, False, levels := np.empty((300, 400), np.uint8))
    truth = pixels[..., 0] > 0
    assert levels[binary_erosion(truth, iterations=3)].min() > 200
    assert levels[~binary_dilation(truth, iterations=4)].max() < 50
