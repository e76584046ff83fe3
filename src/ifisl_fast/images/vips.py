"""Pixels between NumPy and libvips."""

from typing import Any

import numpy as np
import pyvips

from .metadata import Content, Info
from .picture import Pixels, full_scale

# No image is used twice here, so the cache would only keep files open and their pixels in memory.
pyvips.cache_set_max(0)

# The pixel limit stands in for libvips's own, which refuses a large TIFF that is stored as one strip.
UNLIMITED = {"unlimited": True} if pyvips.at_least_libvips(8, 17) else {}
_STRIP_PIXELS = 1 << 16  # a loader sets up a tile for every few rows of a strip, and then reuses them
_FIELDS = {"icc_profile": "icc-profile-data", "exif": "exif-data", "xmp": "xmp-data", "iptc": "iptc-data"}
_FORMATS = {"B": "uchar", "H": "ushort", "f": "float"}


def load(loader: str, content: Content, **options: Any) -> pyvips.Image:
    """The header. Pixels are decoded as they are fetched, from the top down."""
    # Without fail_on, the missing part of a truncated file is filled in silently.
    options = {"access": "sequential", "fail_on": "error", **options}
    return pyvips.Operation.call(f"{loader}load_source", pyvips.Source.new_from_memory(content), **options)


def to_array(image: pyvips.Image, dtype: Any = None) -> Pixels:
    """Compute `image` on the calling thread, and round the result of arithmetic to `dtype`.

    libvips's own ways to do this, its savers too, need its thread pool, which hangs in a forked child. So do
    the operations that take a background colour, such as `flatten` and `affine`.
    """
    if dtype and image.format != (format := _FORMATS[np.dtype(dtype).char]):
        image = (image if format == "float" else image + 0.5).cast(format)
    width, region = image.width, pyvips.Region.new(image)
    pixels = np.empty((image.height, width, image.bands), pyvips.vimage.FORMAT_TO_TYPESTR[image.format])
    for top in range(0, len(pixels), rows := max(1, _STRIP_PIXELS // width)):
        strip = pixels[top : top + rows]
        strip.reshape(-1)[:] = np.frombuffer(region.fetch(0, top, width, len(strip)), pixels.dtype)
    return pixels


def from_array(pixels: Pixels, icc: bytes | None = None, space: str | None = None) -> pyvips.Image:
    """`pixels`, (H, W, C), as an image. A profile's colour space is grey or RGB, unless `space` names it."""
    (height, width, bands), format = pixels.shape, _FORMATS[pixels.dtype.char]
    image = pyvips.Image.new_from_memory(np.ascontiguousarray(pixels), width, height, bands, format)
    if not (icc or space):  # mere numbers, which saves an operation
        return image
    space = space or (("grey16", "rgb16") if format == "ushort" else ("b-w", "srgb"))[bands >= 3]
    image = image.copy(interpretation=space)
    if icc:
        image.set_type(pyvips.GValue.blob_type, _FIELDS["icc_profile"], icc)
    return image


def converted(pixels: Pixels, dtype: Any) -> Pixels:
    """The same levels in another type of sample."""
    scale = full_scale(np.dtype(dtype)) / full_scale(pixels.dtype)
    return pixels if pixels.dtype == dtype else to_array(from_array(pixels) * scale, dtype)


def info(image: pyvips.Image) -> Info:
    return {key: image.get(field) for key, field in _FIELDS.items() if image.get_typeof(field)}


def reason(error: pyvips.Error) -> str:
    """The last of libvips's messages. Earlier ones can be left over from other files."""
    return str(next((line for line in error.detail.splitlines()[::-1] if ": " in line), error.message))
