"""Arrays, PIL images and files, up to the pixels; Pillow is the oracle."""

import io
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from ifisl_fast.errors import ImageError
from ifisl_fast.images import Picture, load
from ifisl_fast.images.encoding import FORMATS, encode
from ifisl_fast.images.resizing import resized
from tests.files import PROPHOTO, SRGB, difference, opened, profile, python, saved


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (4,)])
def test_native_arrays_are_not_copied(dtype, channels):
    array = np.ones((12, 14, *channels), dtype)[::-2, ::2]
    array.flags.writeable = False
    picture = load(array, channel_order="bgr")
    assert np.shares_memory(picture.pixels, array)
    assert picture.pixels.shape == (6, 7, *(channels or (1,)))
    assert (picture.size, picture.bgr) == ((7, 6), channels >= (3,))
    assert load(picture) is picture


@pytest.mark.parametrize(("given", "native"), [(">u2", "u2"), (">f4", "f4"), ("f8", "f4"), ("f2", "f4")])
def test_other_floats_and_byte_orders_are_converted(given, native):
    pixels = load(np.eye(5).astype(given)).pixels
    assert pixels.dtype == native
    assert np.array_equal(pixels[..., 0], np.eye(5))


@pytest.mark.parametrize(
    ("image", "error", "cause"),
    [
        (np.zeros((3, 20, 30), np.uint8), ValueError, "channels first.*transpose"),
        (np.zeros((20, 30, 5), np.uint8), ValueError, r"\(20, 30, 5\).*1 to 4"),
        (np.zeros((1, 20, 30, 3), np.uint8), ValueError, "detect_many"),
        (np.zeros(9, np.uint8), ValueError, r"\(9,\)"),
        (np.zeros((0, 5, 3), np.uint8), ValueError, "empty"),
        (np.zeros((5, 5), np.int64), TypeError, "int64.*uint8"),
        (np.zeros((5, 5), bool), TypeError, "bool"),
        (np.full((5, 5), 200.0), ValueError, "200.*divide by 255"),
        (np.full((5, 5), -1.0), ValueError, "-1.*0..1"),
        (np.array([[0, np.nan]]), ValueError, "NaN"),
        (np.array([[0, np.inf]]), ValueError, "infinity"),
        (np.broadcast_to(np.float64(0), (10**6, 10**6)), ValueError, "max_pixels"),
        (Image.new("I", (4, 4), 70000), ValueError, "mode I"),
        (None, TypeError, "NoneType.*NumPy array"),
        ([[1, 2]], TypeError, "list"),
        (b"", ImageError, "0 bytes"),
        (b"BM is no bitmap", ImageError, "15 bytes"),
        (b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', ImageError, "not a JPEG"),
        ("missing.jpg", ImageError, "missing.jpg: No such file"),
        (".", ImageError, "directory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(image, error, cause):
    with pytest.raises(error, match=cause):
        load(image)


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "tiff", "gif", "avif", "bmp", "heic"])
def test_each_format_is_read_and_refused_when_cut_short(photo, format, capfd):
    content = saved(photo, format)
    expected = np.asarray(opened(content).convert("RGB"))
    picture = load(content, channel_order="bgr")
    assert difference(picture.pixels, expected) < 1.5
    assert not picture.bgr
    with pytest.raises(ImageError):
        load(content[: len(content) * 3 // 4])
    with pytest.raises(ImageError, match="max_pixels"):
        load(content, max_pixels=1000)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "tiff", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(photo, format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = saved(photo[:40, :64], format, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    for image in (content, Image.open(io.BytesIO(content)), expected):
        picture = load(image)
        assert picture.size == expected.size
        assert difference(picture.pixels, np.asarray(expected)) < (1.5 if format == "avif" else 0.5)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "F"])
def test_a_pil_image_has_the_pixels_of_its_file(photo, mode):
    deep = {"I;16": photo[..., 1] * np.uint16(257), "F": photo[..., 1] / np.float32(255)}
    image = Image.fromarray(deep[mode]) if mode in deep else Image.fromarray(photo).convert(mode)
    assert np.array_equal(load(image).pixels, load(saved(image, "tiff")).pixels)


@pytest.mark.parametrize("mode", ["RGBX", "YCbCr", "HSV", "LAB", "PA", "RGBa", "La"])
def test_rarer_pil_modes_keep_their_colours(photo, mode):
    steps = {"PA": ["P"], "RGBa": ["RGBA"], "La": ["LA"]}.get(mode, [])
    image = Image.fromarray(photo)
    for step in [*steps, mode]:
        image = image.convert(step)
    expected = np.asarray(Image.fromarray(photo).convert("L"))[..., None] if mode == "La" else photo
    assert difference(load(image).pixels[..., : expected.shape[2]], expected) < 20


@pytest.mark.parametrize("mode", ["P", "L", "I;16"])
def test_a_transparency_key_becomes_alpha(mode):
    image = Image.fromarray(np.eye(4, dtype=np.uint8)).convert(mode)
    content = saved(image, "png", transparency=1)
    for given in (content, Image.open(io.BytesIO(content))):
        assert np.array_equal(load(given).pixels[..., -1] == 0, np.eye(4))


@pytest.mark.parametrize("format", ["gif", "png", "webp", "tiff"])
def test_an_animation_gives_its_first_frame(format):
    first, second = (Image.new("RGB", (8, 6), colour) for colour in ("red", "blue"))
    pixels = load(saved(first, format, save_all=True, append_images=[second])).pixels
    assert difference(pixels[..., :3], np.asarray(first)) < 3


@pytest.mark.parametrize(
    "name", ["A.PNG", "none", "a.jpg[shrink=2]", "é 猫 %s\n.gif", os.fsdecode(b"\xff.jpg")]
)
def test_names_do_not_matter(tmp_path, photo_path, name):
    (tmp_path / name).write_bytes(photo_path.read_bytes())
    assert np.array_equal(load(tmp_path / name).pixels, load(str(photo_path)).pixels)


def test_a_rewritten_file_is_read_again_and_none_stays_open(tmp_path):
    path = tmp_path / "a.tif"
    before = len(os.listdir("/dev/fd"))  # noqa: PTH208
    for ink in (0, 255):
        Image.new("CMYK", (4, 4), (ink,) * 4).save(path)
        assert abs(load(path).pixels.mean() - (255 - ink)) < 40
    assert len(os.listdir("/dev/fd")) <= before  # noqa: PTH208


def test_a_large_jpeg_shrinks_on_load(photo):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = load(saved(Image.fromarray(photo).resize((1600, 1000)), "jpeg", exif=exif), shrink_to=200)
    assert (picture.size, picture.pixels.shape) == ((1000, 1600), (400, 250, 3))
    assert difference(picture.pixels, np.rot90(Image.fromarray(photo).resize((400, 250)), -1)) < 3


def test_a_huge_file_is_refused_from_its_header():
    content = bytearray(saved(np.zeros((1, 1), np.uint8), "png"))
    content[16:24] = struct.pack(">II", 900_000, 800_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(ImageError, match=r"900000 x 800000.*max_pixels"):
        load(content)


def test_decoding_needs_little_more_memory_than_the_pixels(tmp_path):
    Image.new("RGB", (6000, 5000), "teal").save(tmp_path / "big.jpg")
    script = """
import re, sys, pathlib, pyvips
from ifisl_fast.images import load
peak = lambda: 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
before = peak()
pixels = load(sys.argv[1]).pixels
print((peak() - before) / pixels.nbytes)
"""
    assert 0.9 < float(python(script, tmp_path / "big.jpg")) < 1.25


def test_a_forked_child_decodes_and_encodes_though_its_parent_used_libvips(tmp_path, photo):
    for format in ["jpeg", "png", "webp", "tiff", "gif", "avif", "heic"]:
        (tmp_path / format).write_bytes(saved(photo[:64, :64], format, icc_profile=profile(PROPHOTO, 1.8)))
    Image.new("CMYK", (9, 9)).save(tmp_path / "cmyk.jpg")
    (tmp_path / "deep").write_bytes(encode([Picture.of(np.full((9, 9, 4), 30000, np.uint16))], "png"))
    script = """
import os, signal, sys, warnings, pyvips
from ifisl_fast.images import load
from ifisl_fast.images.encoding import FORMATS, encode
from ifisl_fast.images.resizing import resized
pictures = lambda: [resized(load(path).in_srgb(), (20, 20)) for path in sys.argv[1:]]
convert = lambda: [encode([picture], format) for picture in pictures() for format in FORMATS]
expected = convert()
pyvips.Image.black(999, 999).avg()
warnings.simplefilter("ignore", DeprecationWarning)
if os.fork() == 0:
    signal.alarm(60)
    sys.exit(convert() != expected)
print(os.wait()[1])
"""
    assert python(script, *tmp_path.iterdir()) == "0\n"


def test_arrays_need_no_image_library():
    script = """
import sys, numpy
from ifisl_fast.images import load
load(numpy.zeros((4, 4), "uint8"))
print({"pyvips", "PIL"} & set(sys.modules))
"""
    assert python(script) == "set()\n"


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "scale", [np.uint8(1), np.uint16(257), np.float32(1 / 255)], ids=["8", "16", "float"]
)
def test_encoding_keeps_the_colours_and_the_profile(photo, format, scale):
    photo = photo[100:164, 100:180]
    picture = load(encode([Picture.of(photo * scale, icc=SRGB)], format))
    assert picture.icc == (None if format == "gif" else SRGB)
    deep = {"png": "uint16", "tiff": scale.dtype}.get(format, "uint8")
    assert picture.pixels.dtype == ("uint8" if scale == 1 else deep)
    white = 1 if picture.pixels.dtype.kind == "f" else np.iinfo(picture.pixels.dtype).max
    assert difference(picture.pixels / white * 255, photo) < (0.01 if format in ("png", "tiff") else 4)


@pytest.mark.parametrize("format", ["png", "tiff"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (301, 407)])
def test_maps_are_saved_exactly(shape, format):
    levels = np.random.default_rng(0).integers(-999, 999, shape).clip(0, 255).astype(np.uint8).T
    content = encode([Picture.of(levels[..., None])], format, is_map=True)
    Image.open(io.BytesIO(content)).verify()
    assert np.array_equal(Image.open(io.BytesIO(content)), levels)
    assert np.array_equal(load(content).pixels[..., 0], levels)


@pytest.mark.parametrize("format", ["png", "tiff"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_lossless_formats_keep_every_sample(format, dtype, channels):
    pixels = np.random.default_rng(0).integers(1, np.iinfo(dtype).max, (400, 700, channels), dtype)
    turned = pixels.swapaxes(0, 1)[::-1]
    assert np.array_equal(load(encode([Picture.of(turned)], format)).pixels, turned)


def test_a_pipe_is_read(photo):
    reader, writer = os.pipe()
    os.write(writer, saved(photo[:9, :9], "png"))
    os.close(writer)
    assert np.array_equal(load(f"/dev/fd/{reader}").pixels, photo[:9, :9])
    os.close(reader)


def test_resizing_does_not_bleed_hidden_colours():
    pixels = np.zeros((40, 40, 4), np.uint8)
    pixels[:, :19], pixels[:, 19:] = (0, 0, 200, 255), (255, 0, 0, 0)
    small = np.asarray(Image.open(io.BytesIO(encode([resized(Picture.of(pixels), (13, 7))], "png"))))
    assert small.shape == (7, 13, 4)
    assert small[small[..., 3] > 0, 0].max() == 0
    assert small[0, 0].tolist() == [0, 0, 200, 255]


def test_without_its_decoder_only_heic_is_refused(tmp_path, photo):
    for format in ("heic", "avif"):
        (tmp_path / format).write_bytes(saved(photo[:64, :64], format))
    script = """
import sys
sys.modules["pillow_heif"] = sys.modules["_pillow_heif"] = None
from ifisl_fast import ImageError
from ifisl_fast.images import load
print(load(sys.argv[1]).size)
try:
    load(sys.argv[2])
except ImageError as error:
    print(error)
"""
    size, message = python(script, tmp_path / "avif", tmp_path / "heic").splitlines()
    assert size == "(64, 64)"
    assert message.endswith("its decoder is not installed; run pip install pillow-heif")
