"""Rarer codings of TIFF, AVIF, HEIC, WebP and APNG, against the samples that were put in."""

import io
import lzma
import struct
import zlib
from compression import zstd

import numpy as np
import pytest
import pyvips
import tifffile
from PIL import Image, ImageSequence

from ifisl_fast import Crop, ImageError, Map, render
from ifisl_fast.images import MAX_PIXELS, Picture, load, vips
from ifisl_fast.images.decoding import ImageFile, Timing
from ifisl_fast.images.encoding import encode
from tests.files import SRGB, difference, opened, saved


@pytest.fixture(scope="module")
def small(photo):
    return np.ascontiguousarray(photo[100:150, 100:175])


@pytest.fixture
def decodings(monkeypatch):
    """The files, or pages of files, that libvips is given."""
    files, plain = [], vips.load
    monkeypatch.setattr(vips, "load", lambda *given, **how: files.append(given[1]) or plain(*given, **how))
    return files


def tiff(*pages, tags=None, **options):
    """With `tags` changed afterwards, for what tifffile cannot write without more codecs."""
    content = io.BytesIO()
    style = {key: options.pop(key) for key in ("byteorder", "bigtiff") if key in options}
    with tifffile.TiffWriter(content, **style) as writer:
        for page in pages:
            writer.write(page, metadata=None, **options)
    content.seek(0)
    first = tifffile.TiffFile(content, mode="r+b").pages.first
    for name, value in (tags or {}).items():
        first.tags[name].overwrite(value)
    return content.getvalue()


@pytest.mark.parametrize("compression", ["zstd", "lzma"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(
    "layout",
    [{"rowsperstrip": 16, "predictor": True}, {"tile": (32, 32), "byteorder": ">"}, {"bigtiff": True}],
)
def test_zstd_and_lzma_pages_are_read(small, compression, dtype, layout):
    pages = [small * dtype(np.iinfo(dtype).max // 255), small[::-1, :40].astype(dtype), small.astype(dtype)]
    content = tiff(*pages, compression=compression, iccprofile=SRGB, **layout)
    for picture, page in zip(ImageFile(content, MAX_PIXELS).pages(), pages, strict=True):
        assert np.array_equal(picture.pixels, page)
        assert picture.icc == SRGB
    with pytest.raises(ImageError):
        load(tiff(pages[0], compression=compression, **layout)[:-100])


@pytest.mark.parametrize("mode", ["1", "P", "LA", "CMYK", "F"])
def test_zstd_holds_what_other_compressions_do(small, mode):
    image = (
        Image.fromarray(small[..., 1] / np.float32(255))
        if mode == "F"
        else Image.fromarray(small).convert(mode)
    )
    predictor = {317: 3} if mode == "F" else {}
    content = saved(image, "tiff", compression="zstd", tiffinfo=predictor)
    assert np.array_equal(load(content).pixels, load(saved(image, "tiff")).pixels)


def lzw(data):
    file = saved(np.frombuffer(data, np.uint8)[None], "tiff", compression="tiff_lzw")
    page = tifffile.TiffFile(io.BytesIO(file)).pages.first
    return file[page.dataoffsets[0] :][: page.databytecounts[0]]


@pytest.mark.parametrize(
    ("bits", "channels", "order"), [(10, 3, "<"), (12, 1, ">"), (12, 4, "<"), (14, 3, ">")]
)
@pytest.mark.parametrize(
    ("code", "compress"),
    [(1, bytes), (5, lzw), (8, zlib.compress), (34925, lzma.compress), (50000, zstd.compress)],
)
def test_samples_of_10_to_14_bits_reach_the_full_scale(bits, channels, order, code, compress):
    samples = np.random.default_rng(0).integers(0, 1 << bits, (11, 7, channels))
    samples[0, 0], samples[-1, -1] = 0, (1 << bits) - 1
    digits = ("".join(f"{sample:0{bits}b}" for sample in row.flat) for row in samples)
    rows = [int(row + "0" * (-len(row) % 8), 2).to_bytes(-(-len(row) // 8)) for row in digits]
    strips = (compress(b"".join(rows[top : top + 4])) for top in range(0, 11, 4))
    layout = {"shape": samples.squeeze().shape, "dtype": "u2", "rowsperstrip": 4, "byteorder": order}
    content = tiff(
        strips, tags={"BitsPerSample": [bits] * channels, "Compression": code}, compression=8, **layout
    )
    pixels = load(content).pixels
    assert np.abs(pixels - samples * 65535 / ((1 << bits) - 1)).max() <= 1
    assert (pixels.min(), pixels.max()) == (0, 65535)


@pytest.mark.parametrize("compression", [None, "tiff_lzw", "packbits", "zstd", "jpeg"])
def test_a_ycbcr_tiff_has_its_colours(small, compression):
    content = saved(Image.fromarray(small).convert("YCbCr"), "tiff", compression=compression)
    assert difference(load(content).pixels, small) < (5 if compression == "jpeg" else 1.5)


@pytest.mark.parametrize("planar", [False, True])
def test_a_ycbcr_tiff_has_its_own_matrix_and_range(small, planar):
    """BT.709's, with television's levels."""
    luma = small @ (0.2126, 0.7152, 0.0722)
    blue, red = (small[..., 2] - luma) / 1.8556, (small[..., 0] - luma) / 1.5748
    coded = np.rint(np.dstack([luma * 219, blue * 224, red * 224]) / 255 + (16, 128, 128)).astype(np.uint8)
    content = tiff(
        np.moveaxis(coded, 2, 0) if planar else coded,
        photometric="ycbcr",
        planarconfig="separate" if planar else "contig",
        extratags=[(529, "2I", 3, (2126, 10000, 7152, 10000, 722, 10000))],
        tags={"ReferenceBlackWhite": (16, 1, 235, 1, 128, 1, 240, 1, 128, 1, 240, 1)},
    )
    assert difference(load(content).pixels, small) < 1


def test_libvips_never_goes_through_a_tiffs_pages_twice(decodings):
    """It reads every directory that it can reach, whichever page it is asked for."""
    pages = [np.full((4, 4, 1), level, np.uint8) for level in range(20)]
    read = ImageFile(tiff(*(page[..., 0] for page in pages)), MAX_PIXELS).pages()
    assert np.array_equal([picture.pixels for picture in read], pages)
    assert sum(pyvips.Image.new_from_buffer(file, "").get("n-pages") for file in decodings) < 2 * len(pages)


def test_too_many_pixels_in_all_are_refused_before_any_page_is_decoded(small, decodings):
    with pytest.raises(ImageError, match=r"11,250 pixels.*max_pixels"):
        ImageFile(tiff(small, small, small), 10_000).pages()
    assert decodings == []


def test_a_tiff_whose_last_page_links_to_itself_keeps_its_pages(small):
    content = bytearray(tiff(small, small[::-1]))
    last = tifffile.TiffFile(io.BytesIO(content)).pages[1]
    struct.pack_into("<I", content, last.offset + 2 + 12 * len(last.tags), last.offset)
    pages = ImageFile(content, MAX_PIXELS).pages()
    assert np.array_equal([page.pixels for page in pages], [small, small[::-1]])


@pytest.mark.parametrize("compression", [None, "zstd"])
def test_a_tiff_that_lacks_its_last_page_is_refused(small, compression):
    content = tiff(small, small, small, compression=compression)
    with pytest.raises(ImageError):
        ImageFile(content[: tifffile.TiffFile(io.BytesIO(content)).pages[2].offset], MAX_PIXELS).pages()


def test_a_large_tiff_is_read_from_its_path(tmp_path):
    pages = np.arange(2, dtype=np.uint8).repeat(3000 * 3000).reshape(2, 3000, 3000)
    (tmp_path / "a.tif").write_bytes(tiff(*pages))
    read = ImageFile(tmp_path / "a.tif", MAX_PIXELS).pages()
    assert np.array_equal([page.pixels[..., 0] for page in read], pages)


def test_a_jpeg_with_a_grey_corner_or_a_quirk_is_decoded_once(photo, decodings):
    pixels = photo.copy()
    pixels[-40:] = 128
    for kind in ({}, {"progressive": True}):
        whole = saved(pixels, "jpeg", **kind)
        for image in (whole, whole[:-2], whole.replace(b"\xff\xdb", b"\1\2\xff\xdb", 1), opened(whole)):
            load(image, shrink_to=64)
            assert len(decodings) == 1
            decodings.clear()


def test_a_webp_whose_white_foot_is_coded_as_zeros_is_read(photo):
    pixels = np.array(Image.fromarray(photo).resize((2400, 2400)))
    pixels[900:] = 255
    content = saved(pixels, "webp", quality=95)
    assert content.endswith(bytes(512))
    assert difference(load(content).pixels, pixels) < 2


@pytest.mark.parametrize("format", ["webp", "avif", "heic"])
def test_exif_may_end_in_zeros(small, format):
    (exif := Image.Exif()).update({0x010F: "a maker"})
    assert (
        difference(load(saved(small, format, exif=exif.tobytes() + bytes(3000), quality=90)).pixels, small)
        < 4
    )


RAMP = np.tile(np.arange(256, dtype=np.uint8), (64, 1))


@pytest.mark.parametrize("kind", ["plain", "alpha", "no tags", "sequence", "full"])
def test_a_grey_avif_has_its_levels_in_either_range(kind):
    more = {"save_all": True, "append_images": [Image.fromarray(~RAMP)]} if kind == "sequence" else {}
    pixels = np.dstack([RAMP, RAMP]) if kind == "alpha" else RAMP
    range = "full" if kind == "full" else "limited"
    content = saved(pixels, "avif", range=range, subsampling="4:0:0", quality=100, **more)
    read = load(content.replace(b"colrnclx", b"freenclx") if kind == "no tags" else content).pixels
    assert np.abs(read.astype(int) - RAMP[..., None]).max() <= 1
    assert (read.min(), read.max()) == (0, 255)


@pytest.mark.parametrize("deep", [False, True])
def test_a_grey_heic_of_limited_range_has_black_and_white(deep):
    coded = 16 + RAMP * (219 / 255)
    pixels = np.rint(coded * 256).astype(np.uint16) if deep else np.rint(coded).astype(np.uint8)
    read = load(saved(pixels, "heic", quality=-1, full_range_flag=0)).pixels[..., 0]
    assert np.abs(read / (257 if deep else 1) - RAMP).max() <= 1


def apng(size, frames, depth):
    """Each frame is its corner, RGBA samples, disposal and blending."""

    def chunk(name, body):
        return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)

    file = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">2I5B", *size, depth, 6, 0, 0, 0))
    file += chunk(b"acTL", struct.pack(">2I", len(frames), 3))
    for index, (corner, pixels, *operations) in enumerate(frames):
        number = max(0, 2 * index - 1)
        file += chunk(
            b"fcTL", struct.pack(">5I2H2B", number, *pixels.shape[1::-1], *corner, 1, 60, *operations)
        )
        data = zlib.compress(b"".join(b"\0" + row.astype(f">u{depth // 8}").tobytes() for row in pixels))
        file += chunk(b"fdAT", (number + 1).to_bytes(4) + data) if index else chunk(b"IDAT", data)
    return file + chunk(b"IEND", b"")


@pytest.mark.parametrize("seed", range(5))
def test_an_apngs_frames_are_put_together_at_either_depth(seed):
    random = np.random.default_rng(seed)
    frames = [((0, 0), random.integers(1, 256, (9, 12, 4)), 0, 0)]
    for _ in range(6):
        pixels = random.integers(1, 256, (5, 6, 4))
        pixels[0, :, 3], pixels[1, :, 3] = 0, 255
        frames.append((random.integers(0, 5, 2), pixels, random.integers(3), random.integers(2)))
    content = apng((12, 9), frames, 8)
    expected = np.array([np.array(frame) for frame in ImageSequence.Iterator(opened(content))])
    deep = apng((12, 9), [(corner, pixels * 257, *rest) for corner, pixels, *rest in frames], 16)
    for file, scale in ((content, 1), (deep, 257)):
        pictures, timing = ImageFile(file, MAX_PIXELS).animation()
        assert np.abs(np.array([picture.pixels for picture in pictures]) / scale - expected).max() <= 2
        assert (timing.milliseconds, timing.plays) == (pytest.approx([1000 / 60] * 7), 3)
    with pytest.raises(ImageError):
        ImageFile(content[: content.rindex(b"fcTL") - 4], MAX_PIXELS).animation()


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_deep_apng_keeps_every_sample(detector, channels):
    frames = np.random.default_rng(0).integers(1, 65536, (3, 16, 16, channels), np.uint16)
    content = encode([Picture.of(frame) for frame in frames], "png", Timing([50] * 3, 0))
    pictures, _ = ImageFile(render(detector, content, Crop()).content, MAX_PIXELS).animation()
    assert np.array_equal([picture.pixels for picture in pictures], frames)


@pytest.mark.parametrize("mode", ["P", "L", "RGB"])
def test_an_apng_keeps_its_palette_and_key_and_hides_its_poster(small, mode):
    poster, *frames = (Image.fromarray(np.roll(small, shift, 1)).convert(mode) for shift in (30, 0, 9))
    key = frames[0].getpixel((0, 0))
    content = saved(poster, "png", save_all=True, append_images=frames, default_image=True, transparency=key)
    expected = [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(opened(content))][1:]
    pictures, _ = ImageFile(content, MAX_PIXELS).animation()
    assert np.array_equal([Image.fromarray(picture.pixels).convert("RGBA") for picture in pictures], expected)


@pytest.mark.parametrize("format", ["gif", "png", "webp", "avif"])
@pytest.mark.parametrize("rate", [12, 24, 30, 60, 90, 240])
def test_an_animation_is_as_long_as_its_frames_at_any_rate(format, rate):
    pictures = [Picture.of(np.full((8, 8, 3), 8 * level, np.uint8)) for level in range(30)]
    content = encode(pictures, format, Timing([1000 / rate] * 30, 0))
    times = [frame.convert("RGB").info["duration"] for frame in ImageSequence.Iterator(opened(content))]
    assert min(times) > 10  # which browsers would play as 100
    assert sum(times) == pytest.approx(30_000 / rate, abs=5 if format == "gif" else 0.5)
    assert len(times) == 30 or rate > (50 if format == "gif" else 90)


@pytest.mark.parametrize("plays", [0, 1, 3])
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_an_avif_keeps_its_number_of_plays(detector, small, plays, mode):
    first, second = (Image.fromarray(pixels).convert(mode) for pixels in (small, ~small))
    if mode == "RGBA":
        first.putalpha(200)
    source = saved(first, "png", save_all=True, append_images=[second], duration=[40, 60], loop=plays)
    avif = render(detector, source, Crop(), "avif").content
    # ISO 14496-12: the edit list, of 100 ms, repeats for as long as the track lasts.
    lengths = [struct.unpack_from(">28xq", box)[0] for box in avif.split(b"tkhd")[1:]]
    assert lengths == [100 * plays or -1] * (2 if mode == "RGBA" else 1)
    assert opened(avif).n_frames == 2
    assert opened(render(detector, avif, Crop(), "webp").content).info["loop"] == plays


def test_frames_that_a_gif_cannot_show_are_named(detector):
    first, *others = (Image.new("L", (8, 8), 40 * level) for level in range(6))
    source = saved(first, "png", save_all=True, append_images=others, duration=15)
    gif, webp = (render(detector, source, Map(), format) for format in ("gif", "webp"))
    assert set(gif.notes) - set(webp.notes) == {"2 of its frames were left out, as a GIF cannot play so fast"}


def test_exif_that_is_cut_short_keeps_its_orientation(small):
    (exif := Image.Exif()).update({274: 6, 282: 300, 283: 300})
    assert load(saved(small, "jpeg", exif=exif.tobytes()[:34])).size == (50, 75)
