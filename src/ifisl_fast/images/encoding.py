"""Pixels to the bytes of an image file."""

import struct
import zlib
from typing import Any

import numpy as np
import pyvips
from numpy.typing import NDArray

from . import vips
from .picture import full_scale

_JPEG = {"Q": 90, "background": 255}
_TIFF = {"compression": "deflate"}
# Higher PNG levels take longer than the detection, for a few per cent.
_OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"compression": 2, "filter": "up"},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": {"Q": 90},
    ".avif": {"Q": 70, "effort": 2},
    ".tif": _TIFF,
    ".tiff": _TIFF,
}
SUFFIXES = tuple(_OPTIONS)
OPAQUE_SUFFIXES = (".jpg", ".jpeg")
_DEEP_SUFFIXES = (".png", ".tif", ".tiff")
_RGB_ONLY_SUFFIXES = (".webp", ".avif")


def encode(
    pixels: NDArray[Any], suffix: str, *, icc: bytes | None = None, size: tuple[int, int] | None = None
) -> bytes:
    """A file of the type that `suffix` names, resized to `size` if given, with no metadata but `icc`.

    `pixels` are (H, W, C), in RGB order. They keep their depth where the format has it.
    """
    suffix = suffix.lower()
    grey = pixels.shape[2] < 3 and suffix not in _RGB_ONLY_SUFFIXES
    # A profile's header names its colour space, which must be the file's.
    if icc and icc[16:20] != (b"GRAY" if grey else b"RGB "):
        icc = None
    dtype = pixels.dtype
    if suffix not in _DEEP_SUFFIXES:
        dtype = np.dtype(np.uint8)
    elif suffix == ".png" and dtype.kind == "f":
        dtype = np.dtype(np.uint16)
    try:
        image = vips.from_array(pixels, icc)
        if size:
            image = _resized(image, size, full_scale(pixels.dtype))
        if size or dtype != pixels.dtype:
            rounding = 0 if dtype.kind == "f" else 0.5
            image = image.linear(full_scale(dtype) / full_scale(pixels.dtype), rounding)
            image = image.cast(vips.band_format(dtype))
        image = image.copy(interpretation=vips.colour_space(dtype, image.bands))
        return bytes(image.write_to_buffer(suffix, keep="icc", **_OPTIONS[suffix]))
    except pyvips.Error as error:
        raise ValueError(f"cannot encode the image as {suffix}: {vips.reason(error)}") from None


def encode_map(levels: NDArray[np.uint8], suffix: str) -> bytes:
    """An 8-bit map, (H, W), as a file of the type that `suffix` names."""
    if suffix.lower() != ".png":
        return encode(levels[..., None], suffix)
    # A map is long runs of equal bytes. Coding only those is much faster than libvips, and smaller.
    height, width = levels.shape
    rows = np.zeros((height, 1 + width), np.uint8)  # each opens with its filter: none
    rows[:, 1:] = levels
    deflate = zlib.compressobj(strategy=zlib.Z_RLE)
    header = struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + deflate.compress(rows.data) + deflate.flush(), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def _resized(image: pyvips.Image, size: tuple[int, int], opaque: int) -> pyvips.Image:
    across, down = size[0] / image.width, size[1] / image.height
    if image.bands % 2:
        return image.resize(across, vscale=down)
    # Otherwise the colours of transparent pixels bleed into their neighbours.
    return image.premultiply(max_alpha=opaque).resize(across, vscale=down).unpremultiply(max_alpha=opaque)
