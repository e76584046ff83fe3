"""Image files, told apart by their content."""

import os
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyvips

from ..errors import ImageError
from . import vips
from .arrays import checked_pixels
from .picture import Picture, check_size, upright

# libvips can have more loaders (SVG, PDF, ImageMagick), which are not fit for strangers' files.
_LOADERS = {
    b"VipsForeignLoadJpegSource": "jpeg",
    b"VipsForeignLoadPngSource": "png",
    b"VipsForeignLoadSpngSource": "png",
    b"VipsForeignLoadWebpSource": "webp",
    b"VipsForeignLoadTiffSource": "tiff",
    b"VipsForeignLoadNsgifSource": "gif",
    b"VipsForeignLoadHeifSource": "heif",
}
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
        if isinstance(file, str | os.PathLike):
            with Path(file).open("rb") as stream:
                return _decode(_source(stream), stream, max_pixels, shrink_to)
        return _decode(pyvips.Source.new_from_memory(file), BytesIO(file), max_pixels, shrink_to)
    except pyvips.Error as error:
        raise ImageError(f"cannot read {name}: {vips.reason(error)}") from None
    except (OSError, SyntaxError, TypeError, ValueError) as error:  # SyntaxError: Pillow, for a bad header
        raise ImageError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def file_format(path: Path) -> str | None:
    """The format's name, such as "jpeg", by the file's first bytes; None if libvips is not to read it."""
    with path.open("rb") as stream:
        return _format(_source(stream))


def _source(stream: BinaryIO) -> pyvips.Source:
    # Not by name: libvips reads options out of names, and needs them in UTF-8.
    return pyvips.Source.new_from_descriptor(stream.fileno())


def _format(source: pyvips.Source) -> str | None:
    loader = pyvips.vips_lib.vips_foreign_find_load_source(source.pointer)
    if not loader:
        pyvips.vips_lib.vips_error_clear()
        return None
    return _LOADERS.get(pyvips.ffi.string(loader))


def _decode(source: pyvips.Source, stream: BinaryIO, max_pixels: int, shrink_to: int | None) -> Picture:
    kind = _format(source)
    if kind is None:
        return _decode_with_pillow(stream, max_pixels)

    def header(**options: Any) -> pyvips.Image:
        # Without fail_on, the missing part of a truncated file is filled in silently.
        return pyvips.Operation.call(
            f"{kind}load_source", source, access="sequential", fail_on="error", **options
        )

    image = header()
    width, height = image.width, image.height
    check_size(width, height, max_pixels)
    if kind == "webp":
        return _decode_with_pillow(stream, max_pixels)
    if kind == "jpeg" and shrink_to and min(width, height) >= 2 * shrink_to:
        image = header(shrink=next(n for n in (8, 4, 2) if min(width, height) >= n * shrink_to))

    orientation = image.get("orientation") if image.get_typeof("orientation") else 1
    icc = vips.profile(image)
    if image.interpretation not in _GREY_OR_RGB:
        image, icc = image.colourspace("srgb"), None
    if image.bands > 4 or image.format not in ("uchar", "ushort", "float", "double"):
        raise ValueError(
            f"it has {image.bands} channels of type {image.format}; "
            "save it as grey or RGB, with 8 or 16 unsigned bits or floats"
        )
    pixels = vips.to_array(image)
    if pixels.dtype.kind == "f" and pixels.min() >= -_OUT_OF_GAMUT and pixels.max() <= 1 + _OUT_OF_GAMUT:
        np.clip(pixels, 0, 1, out=pixels)
    pixels = upright(checked_pixels(pixels, max_pixels), orientation)
    return Picture(pixels, (height, width) if 5 <= orientation <= 8 else (width, height), icc=icc)


def _decode_with_pillow(stream: BinaryIO, max_pixels: int) -> Picture:
    """BMP, which libvips lacks, and WebP, which it decodes only on a pool that hangs in a forked child."""
    from PIL.BmpImagePlugin import BmpImageFile
    from PIL.WebPImagePlugin import WebPImageFile

    from .pillow import from_pillow

    stream.seek(0)
    start = stream.read(12)
    stream.seek(0)
    if start.startswith(b"BM"):
        return from_pillow(BmpImageFile(stream), max_pixels)
    if start.endswith(b"WEBP"):
        return from_pillow(WebPImageFile(stream), max_pixels)
    raise ValueError("it is cut short, or is not a JPEG, PNG, WebP, TIFF, GIF, AVIF or BMP image")
