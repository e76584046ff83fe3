"""What people do with a cut-out: bounds, blurs, other pictures and canvases."""

import json
import pickle
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import pyvips
from PIL import Image, ImageCms, ImageOps
from scipy.ndimage import binary_erosion, gaussian_filter

from ifisl_fast import Cutout, Detector, _core, render
from ifisl_fast.cli import main
from ifisl_fast.compositing.canvas import Canvas
from ifisl_fast.compositing.cutout import Backdrop, cut_out
from ifisl_fast.compositing.footprint import Footprint
from ifisl_fast.images import Picture, load
from tests.toys import bright_box, toy_model

NOISE = np.random.default_rng(0).uniform(0, 255, (90, 300, 3))
SMOOTH = np.uint8((8 * gaussian_filter(NOISE - 128, (4, 4, 0)) + 128).clip(0, 255))


@pytest.fixture(scope="module")
def result(detector, photo):
    return detector.analyze(photo)


@pytest.fixture
def options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Image.fromarray(bright_box()[0]).save("in/a.png")
    Image.new("RGB", (9, 7), "red").save("ground.png")
    return ["--model", str(toy_model(tmp_path))]


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1


@pytest.mark.parametrize("scale", [np.uint8(1), np.float32(1 / 255)])
def test_bounds_hold_thin_arms_and_small_parts_but_no_haze(scale):
    levels = np.full((500, 701), 20, np.uint8)
    levels[200:260, 100:300], levels[230, 300:650], levels[401:403, 57:59] = 255, 60, 200
    kept = box_of(levels > 20)
    levels[10:40, 10:40] = 100
    assert _core.bounds_of(levels * scale) == kept
    assert _core.bounds_of(np.minimum(levels, 127) * scale) is None


def test_a_results_bounds_are_exact_and_a_locations_are_near(detector, photo, result):
    x, y, width, height = result.bounds
    alpha = result.cutout()[..., 3]
    assert (alpha[y : y + height, x : x + width] > 127).sum() == (alpha > 127).sum()
    assert box_of(alpha[y : y + height, x : x + width] > 31) == (0, 0, width, height)
    location = detector.locate(photo)
    np.testing.assert_allclose(location.bounds, result.bounds, atol=0.04 * max(photo.shape))
    for each in (location, detector.analyze(photo)):
        assert pickle.loads(pickle.dumps(each)).bounds == each.bounds


def test_bounds_follow_hints(detector, photo):
    for find in (detector.locate, detector.analyze):
        x, y, width, height = find(photo, box=(50, 40, 200, 150)).bounds
        assert 50 <= x < x + width <= 250
        assert 40 <= y < y + height <= 190
        assert find(np.zeros_like(photo)).bounds is None


def test_a_blur_is_the_grounds_own_with_no_halo():
    """The object is a little larger than its map, and the only thing that is red."""
    ground = np.random.default_rng(1).uniform(0, 255, (400, 500, 3)) * [0, 1, 0]
    ground[:, 100:, 2] = 200
    pixels, inside = ground.astype(np.uint8), np.zeros((400, 500), bool)
    inside[101:300, 203:400] = True
    pixels[inside] = 255, 0, 0
    kept = binary_erosion(inside)
    blurred = cut_out(load(pixels), kept * np.uint8(255), "blur")
    assert np.array_equal(blurred[kept], pixels[kept])
    assert blurred[~kept, 0].max() <= 4
    wanted = gaussian_filter(ground, (6.7, 6.7, 0), mode="nearest")
    assert np.abs(blurred - wanted)[~kept].mean() < 1.5


@pytest.mark.parametrize("size", [(60, 45), (400, 200), (300, 90)])
def test_an_image_is_scaled_to_cover(size):
    blank = np.zeros(size[::-1], np.uint8)
    wanted = ImageOps.fit(Image.fromarray(SMOOTH), size, Image.Resampling.BILINEAR)
    assert np.abs(cut_out(load(blank), blank, SMOOTH).astype(int) - np.asarray(wanted)).mean() < 2


def test_an_image_may_come_in_any_form(result, tmp_path):
    image, path = Image.fromarray(SMOOTH), tmp_path / "ground.png"
    image.convert("RGBA").save(path)
    wanted = result.cutout(SMOOTH)
    assert wanted.shape[2] == 3
    for form in (image, path, path.read_bytes(), SMOOTH * np.uint16(257)):
        assert np.array_equal(result.cutout(form), wanted)
    with pytest.raises(ValueError, match="pass a Path"):  # a service may take a string from anyone
        result.cutout(str(path))


def test_an_image_shows_through_a_soft_edge_and_keeps_its_own_alpha(result):
    layer = Image.fromarray(result.cutout())
    ground = Image.fromarray(np.dstack([SMOOTH, SMOOTH[::-1, :, 0] | 1])).resize(layer.size)
    wanted = np.asarray(Image.alpha_composite(ground, layer))
    assert np.abs(result.cutout(ground).astype(int) - wanted).max() <= 1


def test_a_background_array_has_the_detectors_channel_order(photo, result):
    flipped = Detector(channel_order="bgr").analyze(photo[..., ::-1].copy())
    for background in (SMOOTH[..., ::-1].copy(), Image.fromarray(SMOOTH)):
        assert np.abs(flipped.cutout(background)[..., ::-1].astype(int) - result.cutout(SMOOTH)).max() <= 1


def test_an_image_is_colour_managed_both_ways():
    p3 = pyvips.Image.black(1, 1, bands=3).icc_transform("p3", input_profile="srgb").get("icc-profile-data")
    profiles = ImageCms.createProfile("sRGB"), ImageCms.ImageCmsProfile(BytesIO(p3))
    wide = np.asarray(ImageCms.profileToProfile(Image.fromarray(SMOOTH), *profiles))
    blank = np.zeros(SMOOTH.shape[:2], np.uint8)
    assert np.abs(wide.astype(int) - SMOOTH).mean() > 3
    assert np.abs(cut_out(load(SMOOTH), blank, Picture.of(wide, icc=p3)).astype(int) - SMOOTH).mean() < 1
    assert np.abs(cut_out(Picture.of(SMOOTH, icc=p3), blank, SMOOTH).astype(int) - wide).mean() < 1
    assert np.array_equal(cut_out(Picture.of(SMOOTH, icc=p3), blank, Picture.of(wide, icc=p3)), wide)


@pytest.mark.parametrize("seed", range(12))
def test_an_object_is_centred_and_padded_with_no_dark_rim(seed):
    random = np.random.default_rng(seed)
    (x, y, width, height), padding = random.integers(5, 90, 4), random.choice([0, 0.1, 0.3])
    size = random.integers(30, 250, 2)
    pixels, levels = np.zeros((180, 180, 3), np.uint8), np.zeros((180, 180), np.uint8)
    pixels[y : y + height, x : x + width], levels[y : y + height, x : x + width] = (250, 200, 100), 255
    drawn = Canvas(tuple(size), padding).draw(
        load(pixels), levels, Backdrop(), Footprint((x, y, width, height))
    )
    assert drawn.shape == (*size[::-1], 4)
    corner, extent = np.split(np.array(box_of(drawn[..., 3] > 127)), 2)
    scale = ((1 - 2 * padding) * size / (width, height)).min()
    np.testing.assert_allclose(extent, scale * np.array([width, height]), atol=2)
    np.testing.assert_allclose(corner + extent / 2, size / 2, atol=1)
    assert np.abs(drawn[drawn[..., 3] > 8, :3].astype(int) - (250, 200, 100)).max() <= 2
    assert not drawn[drawn[..., 3] == 0].any()


def test_padding_alone_keeps_the_objects_own_pixels(result):
    x, y, width, height = result.bounds
    tight = result.cutout()[y : y + height, x : x + width]
    assert np.array_equal(result.cutout(padding=0), tight)
    margin = round(max(width, height) / 2)
    assert (x, y, height) == (0, 0, result.size[1])  # the photo cuts the cat off on all sides but the right
    assert np.array_equal(result.cutout(padding=0.25)[:, :-margin], tight)


def test_a_blurred_ground_fills_a_canvas_that_is_larger_than_the_photo():
    pixels, levels = np.full((60, 60, 3), (0, 90, 200), np.uint8), np.zeros((60, 60), np.uint8)
    pixels[5:55, 5:55], levels[5:55, 5:55] = 255, 255
    drawn = Canvas((300, 100), 0.2).draw(load(pixels), levels, Backdrop(blur=True), Footprint((5, 5, 50, 50)))
    assert (drawn[25:75, 125:175] == 255).all()
    assert np.abs(drawn[:, :115].astype(int) - (0, 90, 200)).max() <= 2


@pytest.mark.parametrize(
    ("canvas", "error"),
    [({"size": 5}, TypeError), ({"size": (0, 5)}, ValueError), ({"size": (10**6, 10**6)}, ValueError)]
    + [({"padding": padding}, ValueError) for padding in (0.5, -0.1, np.nan, "wide", 0.49999999)],
)
def test_a_bad_canvas_is_refused(result, canvas, error):
    with pytest.raises(error, match=r"size|padding|max_pixels"):
        result.cutout(**canvas)


def test_an_animation_has_one_place_on_its_canvas(options):
    frames = [Image.fromarray(np.roll(bright_box()[0], shift, axis=1)) for shift in (0, 15)]
    frames[0].save(file := BytesIO(), "gif", save_all=True, append_images=frames[1:], duration=100)
    task = pickle.loads(pickle.dumps(Cutout(size=(120, 120))))
    image = Image.open(BytesIO(render(Detector(model=options[1]), file.getvalue(), task, "webp").content))
    first = box_of(np.asarray(image.convert("RGBA"))[..., 3] > 127)
    image.seek(1)
    assert box_of(np.asarray(image.convert("RGBA"))[..., 3] > 127)[0] > first[0] + 5


def test_the_command_makes_a_canvas(options):
    canvas = ["--size", "200x100", "--padding", "0.2", "--background", "ground.png", "--json", "a.json"]
    assert main(["cutout", "in/a.png", "-o", "b.png", *canvas, *options]) == 0
    result = Detector(model=options[1]).analyze("in/a.png")
    assert np.array_equal(
        Image.open("b.png"), result.cutout(Path("ground.png"), size=(200, 100), padding=0.2)
    )
    assert json.loads(Path("a.json").read_text())["bounds"] == list(result.bounds)


def test_a_folder_run_notices_a_changed_background_or_canvas(options, capsys):
    def written(*more):
        assert main(["cutout", "in", "-o", "out", "--background", "ground.png", *more, *options]) == 0
        return "1 written" in capsys.readouterr().err

    assert [written(), written()] == [True, False]
    Image.new("RGB", (9, 7), "blue").save("ground.png")
    assert written()
    assert Image.open("out/a.png").getpixel((0, 0)) == (0, 0, 255)
    assert [written("--size", "50x50"), written("--size", "50x50", "--padding", "0")] == [True, True]


def test_a_background_file_is_never_overwritten_and_is_named_if_broken(options, capsys):
    before = Path("ground.png").read_bytes()
    Path("a.png").write_bytes(before)
    for where, background in ((["in/a.png", "-o", "ground.png"], "ground.png"), (["in", "-o", "."], "a.png")):
        assert main(["cutout", *where, "--overwrite", "--background", background, *options]) == 1
        assert "is an input" in capsys.readouterr().err
        assert Path(background).read_bytes() == before
    Path("ground.png").write_text("no picture")
    assert main(["cutout", "in", "-o", "out", "--background", "ground.png", *options]) == 1
    assert "ground.png" in capsys.readouterr().err
