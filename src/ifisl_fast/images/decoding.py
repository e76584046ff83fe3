"""Image files, told apart by their content."""

import os
import re
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
import pyvips

from ..errors import ImageError
from . import vips
from .arrays import checked_pixels
from .picture import Picture, check_size, upright

# Left to choose, libvips would also try loaders (SVG, PDF, ImageMagick) unfit for strangers' files.
_SIGNATURES = re.compile(
    rb"(?P<jpeg>\xff\xd8)|(?P<png>\x89PNG)|(?P<gif>GIF8)|(?P<tiff>II[*+]\0|MM\0[*+])|(?P<bmp>BM)"
    rb"|(?P<webp>RIFF....WEBP)|(?P<heif>....ftyp(?:avi[fs]|hei[cx]|mif1))",
    re.DOTALL,
)
# Float TIFFs are labelled scrgb. They are read like float arrays, with no change of gamma.
_GREY_OR_RGB = ("b-w", "grey16", "srgb", "rgb", "rgb16", "scrgb", "multiband")
# Editors leave out-of-gamut colours in float files. Beyond this, the file has some other scale.
_OUT_OF_GAMUT = 0.5


def decode(
    file: str | os.PathLike[str] | bytes | bytearray | memoryview, max_pixels: int, shrink_to: int | None
) -> Picture:
    """The first frame of a file, given by its path or its bytes."""
    name = os.fspath(file) if isinstance(file, str | os.PathLike) else f"the {len(file)} bytes given"
    try:
        if not isinstance(file, str | os.PathLike):
            return _decode(BytesIO(file), pyvips.Source.new_from_memory(file), max_pixels, shrink_to)
        # Not by name: libvips reads options out of names, and needs them in UTF-8.
        with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
            if not stream.seekable():
                return decode(stream.readall(), max_pixels, shrink_to)
            return _decode(stream, pyvips.Source.new_from_descriptor(stream.fileno()), max_pixels, shrink_to)
    except pyvips.Error as error:
        raise ImageError(f"cannot read {name}: {vips.reason(error)}") from None
    except (OSError, SyntaxError, TypeError, ValueError) as error:  # SyntaxError: Pillow, for a bad header
        raise ImageError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def file_format(stream: BinaryIO) -> str | None:
    """The format's name, such as "jpeg", by the first bytes. The stream is left at its start."""
    match = _SIGNATURES.match(stream.read(12))
    stream.seek(0)
    return match.lastgroup if match else None


def _decode(stream: BinaryIO, source: pyvips.Source, max_pixels: int, shrink_to: int | None) -> Picture:
    kind = file_format(stream)
    if kind is None:
        raise ValueError("it is not a JPEG, PNG, WebP, TIFF, GIF, AVIF or BMP image")
    if kind == "bmp":
        return _decode_with_pillow(stream, kind, max_pixels)

    def header(**options: Any) -> pyvips.Image:
        # Without fail_on, the missing part of a truncated file is filled in silently.
        return pyvips.Operation.call(
            f"{kind}load_source", source, access="sequential", fail_on="error", **options
        )

    # The pixel limit stands in for libvips's own, which refuses a large TIFF that is stored as one strip.
    image = header(unlimited=True) if kind == "tiff" else header()
    width, height = image.width, image.height
    check_size(width, height, max_pixels)
    if kind == "webp":
        return _decode_with_pillow(stream, kind, max_pixels)
    if kind == "jpeg" and shrink_to and min(width, height) >= 2 * shrink_to:
        image = header(shrink=next(n for n in (8, 4, 2) if min(width, height) >= n * shrink_to))

    orientation = image.get("orientation") if image.get_typeof("orientation") else 1
    icc = vips.profile(image)
    if image.interpretation not in _GREY_OR_RGB:
        image, icc = image.colourspace("srgb"), None
    bands, sample = image.bands, image.format
    if bands > 4 or sample not in ("uchar", "ushort", "float", "double"):
        raise ValueError(f"it has {bands} channels of {sample}; save it as 8-bit or 16-bit grey or RGB")
    pixels = vips.to_array(image)
    if pixels.dtype.kind == "f" and pixels.min() >= -_OUT_OF_GAMUT and pixels.max() <= 1 + _OUT_OF_GAMUT:
        np.clip(pixels, 0, 1, out=pixels)
    pixels = upright(checked_pixels(pixels, max_pixels), orientation)
    return Picture(pixels, (height, width) if 5 <= orientation <= 8 else (width, height), icc=icc)


def _decode_with_pillow(stream: BinaryIO, kind: str, max_pixels: int) -> Picture:
    """BMP, which libvips lacks, and WebP, which it decodes only on a pool that hangs in a forked child."""
    from PIL.BmpImagePlugin import BmpImageFile
    from PIL.WebPImagePlugin import WebPImageFile

    from .pillow import from_pillow

    stream.seek(0)
    return from_pillow((BmpImageFile if kind == "bmp" else WebPImageFile)(stream), max_pixels)
