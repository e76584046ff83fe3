"""Files that are odd but whole are read as a viewer shows them. Those that lack data are refused."""

import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps

from ifisl_fast import ImageError
from ifisl_fast.images import load
from tests.files import SRGB, difference, opened, saved, with_chunk

JPEG_KINDS = [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"optimize": True, "subsampling": 0}]


@pytest.fixture(scope="module")
def small(photo):
    return np.ascontiguousarray(photo[100:148, 100:180])


def exif_with(orientation):
    exif = Image.Exif()
    exif.update({0x0112: orientation, 282: 300, 283: 300, 0x010F: "a maker"})
    return exif.tobytes()


def tiff(pixels, **options):
    content = io.BytesIO()
    tifffile.imwrite(content, pixels, **options)
    return content.getvalue()


XMP = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'
RAW_PROFILE = b"Raw profile type exif\0\0" + zlib.compress(f"\nexif\n 99\n{exif_with(6).hex()}\n".encode())
PLACES = {
    "jpeg xmp": lambda p: saved(p, "jpeg", xmp=XMP),
    "jpeg exif over xmp": lambda p: saved(p, "jpeg", exif=exif_with(6), xmp=XMP.replace(b"6", b"3")),
    "webp xmp element": lambda p: saved(p, "webp", xmp=b"<tiff:Orientation>6</tiff:Orientation>"),
    "png xmp": lambda p: with_chunk(saved(p, "png"), b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + XMP),
    "png late xmp": lambda p: with_chunk(
        saved(p, "png"), b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(XMP), last=True
    ),
    "png late exif": lambda p: with_chunk(saved(p, "png"), b"eXIf", exif_with(6)[6:], last=True),
    "png raw profile": lambda p: with_chunk(saved(p, "png"), b"zTXt", RAW_PROFILE, last=True),
    "tiff xmp": lambda p: tiff(p, extratags=[(700, 1, len(XMP), XMP, True)]),
    "bigtiff": lambda p: tiff(p, bigtiff=True, extratags=[(274, 3, 1, 6, True)]),
    "heic": lambda p: saved(p, "heic", exif=exif_with(6), xmp=XMP, quality=90),
}


@pytest.mark.parametrize("place", PLACES)
def test_the_orientation_is_found_in_any_place(small, place):
    content = PLACES[place](small)
    for image in (content, opened(content), ImageOps.exif_transpose(opened(content))):
        assert difference(load(image).pixels, np.rot90(small, -1)) < 5


@pytest.mark.parametrize(
    ("extras", "kept"),
    [(["unspecified"], []), (["unspecified", "unassalpha"], [1]), (["unassalpha", "unspecified"], [0])],
)
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("colours", [1, 3])
def test_only_a_tiff_channel_marked_as_alpha_is_alpha(small, extras, kept, planar, colours):
    pixels = np.dstack([small[..., :colours], small[::-1, :, : len(extras)]])
    content = tiff(
        np.moveaxis(pixels, 2, 0) if planar else pixels,
        photometric="rgb" if colours == 3 else "minisblack",
        planarconfig="separate" if planar else "contig",
        extrasamples=extras,
    )
    if planar and colours == 1:
        with pytest.raises(ImageError, match="separate planes"):
            load(content)
        return
    assert np.array_equal(load(content).pixels, pixels[..., [*range(colours), *(colours + k for k in kept)]])


def test_a_spot_channel_does_not_hide_a_cmyk_tiff(small):
    inks = np.asarray(Image.fromarray(small).convert("CMYK"))
    spot = tiff(np.dstack([inks, 0 * small[..., 0]]), photometric="separated", extrasamples=["unspecified"])
    assert np.array_equal(load(spot).pixels, load(tiff(inks, photometric="separated")).pixels)


@pytest.mark.parametrize("format", ["tiff", "avif", "heic"])
def test_premultiplied_alpha_is_made_straight(format):
    straight = Image.new("RGBA", (64, 64), (200, 120, 40, 128))
    stored = straight.convert("RGBa")
    if format == "tiff":
        content = tiff(np.asarray(stored), extrasamples=["assocalpha"])
    elif format == "avif":
        content = saved(stored.convert("RGBA"), "avif", alpha_premultiplied=True, quality=100)
    else:
        file = io.BytesIO()
        pillow_heif.encode("RGBa", stored.size, stored.tobytes(), file, quality=100)
        content = file.getvalue()
    assert difference(load(content).pixels, np.asarray(opened(content).convert("RGBA"))) < 2


def test_a_tiffs_preview_is_not_its_picture(small):
    content = io.BytesIO()
    with tifffile.TiffWriter(content) as writer:
        writer.write(small[::4, ::4], subfiletype=1)
        writer.write(small)
    assert np.array_equal(load(content.getvalue()).pixels, small)


def test_a_deep_heic_keeps_its_depth(small):
    content = io.BytesIO()
    pixels = np.dstack([small, np.full(small.shape[:2], 255, np.uint8)]) * np.uint16(257)
    pillow_heif.encode("RGBA;16", small.shape[1::-1], pixels.tobytes(), content, quality=-1, chroma=444)
    read = load(content.getvalue()).pixels
    assert difference(read, pixels) < 257
    assert read[..., 3].min() == 65535


@pytest.mark.parametrize("bits", [8, 10, 12])
def test_an_array_of_few_bits_is_refused_with_what_to_pass(photo, bits):
    pixels = photo.astype(np.uint16) << (bits - 8)
    for array in (pixels, np.dstack([pixels, np.full(photo.shape[:2], 65535, np.uint16)])):
        with pytest.raises(ValueError, match=f"image << {16 - bits} .* image / 65535"):
            load(array)


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_a_file_of_few_bits_is_detected_at_its_depth(detector, photo, bits):
    pixels = photo.astype(np.uint16) << (bits - 8)
    result = detector.analyze(tiff(pixels))
    assert np.array_equal(result.saliency, detector.detect(pixels << (16 - bits)))
    assert np.array_equal(result.picture.pixels, pixels)


def test_one_image_is_not_many(detector, photo):
    for image in (photo, photo[..., :1], Image.fromarray(photo), load(photo), bytearray(9), memoryview(b"a")):
        with pytest.raises(TypeError, match="call detect"):
            detector.detect_many(image)
    greys = np.stack([photo[:32, :48, 0]] * 2)
    assert [saliency.shape for saliency in detector.detect_many(greys)] == [(32, 48)] * 2


@pytest.mark.parametrize("kind", JPEG_KINDS, ids=str)
@pytest.mark.parametrize("stray", [b"", b"\1\2\3"], ids=["", "after a harmless warning"])
def test_a_jpeg_that_lacks_data_is_refused(photo, kind, stray):
    whole = saved(photo, "jpeg", **kind).replace(b"\xff\xdb", stray + b"\xff\xdb", 1)
    half = len(whole) // 2
    cut_short = [whole[:length] + whole[-2:] for length in (1000, half, len(whole) - 60)]
    for content in (*cut_short, whole[:half] + bytes(4 * half), whole[:half] + whole[half + 3000 :]):
        with pytest.raises(ImageError):
            load(content)
    with pytest.raises(ImageError, match="missing"):
        load(cut_short[1], shrink_to=30)
    for content in cut_short:
        with pytest.raises(ImageError, match="missing"):
            load(opened(content))


@pytest.mark.parametrize(
    ("kind", "marker"), [({"restart_marker_rows": 1}, b"\xff\xd3"), ({"progressive": True}, b"\xff\xc4")]
)
def test_a_jpeg_cut_at_a_marker_is_refused(photo, kind, marker):
    whole = saved(photo, "jpeg", **kind)
    with pytest.raises(ImageError, match="missing"):
        load(whole[: whole.rindex(marker)] + whole[-2:])


@pytest.mark.parametrize("kind", JPEG_KINDS, ids=str)
def test_a_jpeg_with_harmless_quirks_is_read(photo, kind, capfd):
    pixels = photo.copy()
    pixels[-40:] = 128
    whole = saved(pixels, "jpeg", **kind)
    expected = load(whole).pixels
    assert difference(expected, pixels) < 4
    for content in (
        whole.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1),
        whole.replace(b"JFIF\0\1", b"JFIF\0\2"),
        whole[:-2] + bytes(range(40)) + whole[-2:],
        whole[:-2],
        whole + b"a motion photo's video" + whole[:500],
    ):
        assert np.array_equal(load(content).pixels, expected)
    assert difference(load(opened(whole)).pixels, expected) < 1
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("format", ["webp", "avif", "heic", "png", "gif"])
def test_zeros_may_pad_a_file_but_not_stand_for_its_picture(photo, format):
    whole = saved(photo[:200, :256], format, quality=70)
    assert np.array_equal(load(whole + bytes(2000)).pixels, load(whole).pixels)
    with pytest.raises(ImageError):
        load(whole[: len(whole) * 2 // 3].ljust(len(whole), b"\0"))


def test_an_avif_sequence_is_read_despite_damaged_exif(small):
    whole = saved(small, "avif", exif=exif_with(1), save_all=True, append_images=[Image.fromarray(~small)])
    assert np.array_equal(load(whole.replace(b"MM\0*", b"????")).pixels, load(whole).pixels)


@pytest.mark.parametrize("side", [400, 15000])
@pytest.mark.parametrize("format", ["jpeg", "progressive", "png", "gif", "bmp", "tiff"])
def test_a_small_file_cannot_claim_a_large_picture(small, format, side):
    content = bytearray(
        saved(small, "jpeg", progressive=True) if format == "progressive" else saved(small, format)
    )
    if format in ("jpeg", "progressive"):
        at = content.index(b"\xff\xc0" if format == "jpeg" else b"\xff\xc2")
        struct.pack_into(">HH", content, at + 5, side, side)
    elif format == "png":
        struct.pack_into(">II", content, 16, side, side)
        struct.pack_into(">I", content, 29, zlib.crc32(content[12:29]))
    elif format == "gif":
        content = content.replace(struct.pack("<HH", 80, 48), struct.pack("<HH", side, side), 2)
    elif format == "bmp":
        struct.pack_into("<II", content, 18, side, side)
    else:
        for tag in (256, 257):
            struct.pack_into("<I", content, content.index(struct.pack("<HHI", tag, 4, 1)) + 8, side)
    with pytest.raises(ImageError):
        load(content)


def test_an_empty_canvas_is_refused(small):
    content = bytearray(saved(small[:1, :1], "gif"))
    struct.pack_into("<HH", content, 6, 9000, 9000)
    with pytest.raises(ImageError, match="too little data for 9000 x 9000"):
        load(content)


@pytest.mark.parametrize("layout", [{"tile": (16, 16)}, {"rowsperstrip": 16}], ids=str)
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_tiff_that_lacks_data_is_refused(small, layout, compression):
    whole = tiff(small, compression=compression, extratags=[(65000, 3, 1, 7, True)], **layout)
    assert np.array_equal(load(whole).pixels, small)
    with pytest.raises(ImageError):
        load(whole[:-200])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "avif", "heic"])
def test_damaged_metadata_does_not_keep_a_picture_from_being_read(small, format, capfd):
    exif, random = exif_with(1), np.random.default_rng(0)
    whole = saved(small, format, exif=exif, xmp=XMP.replace(b"6", b"1"), icc_profile=SRGB)
    expected = load(whole).pixels
    blocks = [exif[:length] for length in (7, 8, 10, 14, 17, 30, 60)] + [b"Exif\0\0rubbish"]
    if format in ("avif", "heic"):  # their writers parse what they are given
        at = whole.index(b"MM\0*")
        files = [whole[: at + n] + random.bytes(8) + whole[at + n + 8 :] for n in range(-8, 30, 2)]
        files += [whole.replace(name, b"\xe9" + name[1:], 1) for name in (b"Exif\0", b"application/")]
    else:
        files = [saved(small, format, exif=block, icc_profile=block) for block in blocks]
    if format == "png":
        names = (b"gAMA", b"cHRM", b"cICP", b"pHYs", b"sRGB", b"iCCP", b"zTXt", b"iTXt", b"tIME", b"sBIT")
        files += [with_chunk(saved(small, "png"), name, bytes(n)) for name in names for n in (0, 3, 32)]
        files.append(whole.replace(b"a maker", b"a faker"))
    for content in files:
        assert np.array_equal(load(content).in_srgb().pixels, expected)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("exif", [b"Exif\0\0II*\0", b"rubbish", "text", None])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")  # as the package does, but pytest resets its filter
def test_damaged_metadata_in_a_pil_image_is_passed_over(small, exif):
    image = Image.fromarray(small)
    image.info.update(
        {"exif": exif, "icc_profile": exif, "xmp": exif, "dpi": exif, "Raw profile type exif": "\n" * 3 + "x"}
    )
    assert np.array_equal(load(image).in_srgb().pixels, small)
