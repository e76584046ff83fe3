"""TIFF. tifffile finds the pages and writes them, and libvips, which has more codecs, decodes them."""

import logging
import lzma
import struct
import zlib
from collections.abc import Iterator, Sequence
from compression import zstd
from functools import cache, partial
from io import BytesIO
from itertools import accumulate, cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pyvips
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from . import colour, vips
from .metadata import MISSING, Content, Info, Page, exif_tags, stream_of
from .picture import Picture, Pixels, widened

if TYPE_CHECKING:
    from .credits import Credits

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # or it prints about damaged tags
_NOT_IN_LIBVIPS: Info = {COMPRESSION.LZMA: lzma.LZMADecompressor, COMPRESSION.ZSTD: zstd.ZstdDecompressor}
# Float TIFFs are labelled scrgb. They are read like float arrays, with no change of gamma.
_PLAIN_SPACES = ("b-w", "grey16", "srgb", "rgb", "rgb16", "scrgb", "multiband", "cmyk")
_XMP = 700
# Microscopes' dialects are read as plain TIFF.
_open: Any = partial(tifffile.TiffFile, is_lsm=False, is_ndpi=False, is_scanimage=False)


def pages(content: Content) -> Iterator[Page]:
    """Without previews and masks, unless there is nothing else."""
    file, copy = _open(stream_of(content)), cache(lambda: BytesIO(content))
    pictures = (page for page in file.pages if not page.subfiletype & 0b101)
    if (page := next(pictures, None)) is None and (page := file.pages.first).subifds:
        raise ValueError("it is a camera's raw file; develop it to JPEG or TIFF first")
    while page is not None:
        info = exif_tags(stream_of(content), page.offset)
        yield Page((page.imagewidth, page.imagelength), info, partial(_decoded, content, copy, page, info))
        page = next(pictures, None)


def _decoded(content: Content, copy: Any, page: Any, info: Info) -> Pixels:
    if page.extrasamples and page.planarconfig == 2 and page.photometric in (0, 1):
        # libvips mixes up their rows.
        raise ValueError("it keeps grey and extra channels in separate planes; save it interleaved")
    # libvips converts YCbCr only if it is subsampled, or in JPEG.
    ycbcr = (page.photometric, page.subsampling) == (6, (1, 1)) and page.compression not in (6, 7)
    repack = page.compression in _NOT_IN_LIBVIPS or 8 < page.bitspersample < 16
    if page.index or ycbcr or repack:
        _put_alone(file := copy(), content, page)
        changes = _repacked(file, content, page) if repack else {}
        content = _retagged(file, changes | ({262: PHOTOMETRIC.RGB} if ycbcr else {}))
    # A tile that cannot be decoded is a mere warning to libvips.
    image = vips.load("tiff", content, fail_on="warning" if page.is_tiled else "error", **vips.UNLIMITED)
    info.update(vips.info(image))
    if page.extrasamples and (colours := image.bands - len(page.extrasamples)) > 0:
        # Only one that is marked as alpha shows. The rest are editors' notes.
        alpha = [image[colours + index] for index, kind in enumerate(page.extrasamples) if kind in (1, 2)]
        image = image[:colours].bandjoin(alpha[0]) if alpha else image[:colours]
    image = _from_ycbcr(image, page.tags) if ycbcr else image
    if image.interpretation not in _PLAIN_SPACES:
        image, info["icc_profile"] = image.colourspace("srgb"), None
    elif image.interpretation == "cmyk":
        return vips.to_array(colour.shown(image))
    if (bands := image.bands) > 4 or image.format not in ("uchar", "ushort", "float", "double"):
        raise ValueError(f"it has {bands} channels of {image.format}; save it as 8-bit or 16-bit grey or RGB")
    pixels = vips.to_array(image)
    # Editors leave out-of-gamut colours in float files. Beyond this, the file has some other scale.
    if pixels.dtype.kind == "f" and pixels.min() >= -0.5 and pixels.max() <= 1.5:
        np.clip(pixels, 0, 1, out=pixels)
    return widened(pixels, page.bitspersample)


def _put_alone(file: BytesIO, content: Content, page: Any) -> None:
    """libvips goes through all the pages to open one, so in `file` this one is made the first and last."""
    layout = page.parent.tiff
    (count,) = struct.unpack_from(layout.tagnoformat, content, page.offset)
    link = page.offset + layout.tagnosize + count * layout.tagsize
    if struct.unpack_from(layout.offsetformat, content, link)[0] >= len(content):
        raise EOFError(MISSING)
    with file.getbuffer() as view:
        struct.pack_into(layout.offsetformat, view, layout.offsetsize, page.offset)
        struct.pack_into(layout.offsetformat, view, link, 0)


def _repacked(file: BytesIO, content: Content, page: Any) -> Info:
    """Put the page's data at the end of `file`, in a form that libvips reads, and give the new tags."""
    start = file.seek(file.truncate(len(content)))
    lengths = [file.write(zlib.compress(data, 0)) for data in _plain_segments(content, page)]
    offsets, counts = (324, 325) if page.is_tiled else (273, 279)
    depth = [16 if 8 < page.bitspersample < 16 else page.bitspersample] * page.samplesperpixel
    return {258: depth, 259: 8, offsets: [*accumulate(lengths[:-1], initial=start)], counts: lengths}


def _plain_segments(content: Content, page: Any) -> Iterator[bytes]:
    """Each strip or tile, decompressed, and with samples of 9 to 15 bits at the top of 16."""
    rows, bits = page.tilelength or page.rowsperstrip, page.bitspersample
    samples = (page.tilewidth or page.imagewidth) * page.shaped[-1]
    if len(page.dataoffsets) * rows * samples > 16 * max(page.imagewidth * page.imagelength, 1 << 20):
        raise ValueError("its strips or tiles are far larger than its picture")
    for at, length, top in zip(
        page.dataoffsets, page.databytecounts, cycle(range(0, page.imagelength, rows))
    ):
        data = content[at : at + length]
        shape = page.tilelength or min(rows, page.imagelength - top), -(-samples * bits // 8)
        if page.compression in _NOT_IN_LIBVIPS:
            data = _NOT_IN_LIBVIPS[page.compression]().decompress(data, shape[0] * shape[1])
        elif page.compression != COMPRESSION.NONE:  # libvips decompresses it as a picture of its bytes
            file, layout = BytesIO(), {"shape": shape, "dtype": "B", "rowsperstrip": rows}
            tifffile.imwrite(file, iter([data]), compression="zlib", **layout)
            data = vips.to_array(vips.load("tiff", _retagged(file, {259: page.compression}))).tobytes()
        if 8 < bits < 16:
            lines = (np.unpackbits(row, count=samples * bits) for row in np.ndarray(shape, "B", data))
            words = np.array([np.packbits(line.reshape(-1, bits), axis=1) for line in lines]).view(">u2")
            data = words.astype(f"{page.parent.byteorder}u2").tobytes()
        yield data


def _retagged(file: BytesIO, values: Info) -> bytes:
    file.seek(0)
    for tag in _open(file, mode="r+b").pages.first.tags if values else ():
        if tag.code in values:
            tag.overwrite(values[tag.code], dtype="I", erase=False)
    return file.getvalue()


def _from_ycbcr(image: pyvips.Image, tags: Any) -> pyvips.Image:
    def ratios(name: str, default: tuple[float, ...]) -> Any:
        return np.divide(tags[name].value[::2], tags[name].value[1::2]) if name in tags else np.array(default)

    top = 255 if image.format == "uchar" else 65535
    red, green, blue = ratios("YCbCrCoefficients", (0.299, 0.587, 0.114))
    black, white = ratios("ReferenceBlackWhite", (0, top, *(top // 2 + 1, top) * 2)).reshape(3, 2).T
    to_red, to_blue = 2 - 2 * red, 2 - 2 * blue
    matrix = np.array([[1, 0, to_red], [1, -blue * to_blue / green, -red * to_red / green], [1, to_blue, 0]])
    matrix *= np.divide((top, top // 2, top // 2), white - black)
    rgb = (image[:3] - black.tolist()).recomb(matrix.tolist())
    return ((rgb.bandjoin(image[3:]) if image.bands > 3 else rgb) + 0.5).cast(image.format)


def write(pictures: Sequence[Picture], credits: Sequence[Credits | None]) -> bytes:
    plain: Info = {
        "compression": "zlib",
        "compressionargs": {"level": 1},
        "software": False,
        "metadata": None,
    }
    with tifffile.TiffWriter(content := BytesIO()) as writer:
        for page, credit in zip(pictures, credits, strict=True):
            channels = page.pixels.shape[2]
            tags = [(tag, "s", 0, text, False) for tag, text in credit.tags.items()] if credit else []
            tags += [(_XMP, "B", len(xmp := credit.xmp()), xmp, False)] if credit else []
            writer.write(
                page.pixels[..., 0] if channels == 1 else page.pixels,
                photometric="rgb" if channels > 2 else "minisblack",
                planarconfig=None if channels == 1 else "contig",
                extrasamples=None if channels % 2 else ["unassalpha"],
                predictor=page.pixels.dtype.kind != "f",
                resolution=page.dpi,
                resolutionunit="inch" if page.dpi else "none",
                iccprofile=page.icc,
                extratags=tags,
                maxworkers=1,
                **plain,
            )
    return content.getvalue()
