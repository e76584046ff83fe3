"""A picture at another size."""

from dataclasses import replace

import numpy as np
import pyvips

from . import vips
from .picture import Picture, Pixels, full_scale
from .turning import as_stored, is_transposed

_LARGE = 1 << 19  # pixels


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    stored_size = size[::-1] if is_transposed(picture.pixels) else size
    return replace(picture, pixels=as_stored(picture.pixels, lambda p: _resized(p, stored_size)), size=size)


def _resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    dtype = pixels.dtype
    if pixels.shape[1::-1] == size:
        return pixels
    if pixels.shape[2] == 4 and dtype == np.uint8 and pixels[..., 0].size > max(_LARGE, size[0] * size[1]):
        return _shrunk_in_8_bits(pixels, size)
    image, opaque = vips.from_array(pixels), full_scale(dtype)
    if pixels.shape[2] % 2:
        image = _resampled(image, size)
    else:  # or the colours of transparent pixels would bleed into their neighbours
        image = _resampled(image.premultiply(max_alpha=opaque), size).unpremultiply(max_alpha=opaque)
    pixels = vips.to_array(image, dtype)
    return pixels.clip(0, 1) if dtype.kind == "f" else pixels


def _shrunk_in_8_bits(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Several times as fast as in floats. Laid on anything, the result is within a level or two."""
    from PIL import Image

    weighted = np.array(pixels, order="C")
    alpha, words = weighted[..., 3].copy(), weighted.view(np.uint32)[..., 0]
    soft = np.flatnonzero(alpha - np.uint8(1) < 254)
    words *= alpha > 0
    flat = weighted.reshape(-1, 4)
    flat[soft, :3] = (flat[soft, :3] * flat[soft, 3:].astype(np.uint16) + 127) // 255
    small = vips.to_array(_resampled(vips.from_array(weighted), size))
    return np.array(Image.frombuffer("RGBa", size, small, "raw", "RGBa", 0, 1).convert("RGBA"))


def _resampled(image: pyvips.Image, size: tuple[int, int]) -> pyvips.Image:
    across, down = size[0] / image.width, size[1] / image.height
    if max(across, down) <= 1:
        return image.resize(across, vscale=down)
    # libvips enlarges with `affine`, which hangs in a forked child.
    from PIL import Image

    pixels = vips.to_array(image if image.format == "uchar" else image.cast("float"))
    planes = (Image.fromarray(pixels[..., band]) for band in range(image.bands))
    larger = [np.asarray(plane.resize(size, Image.Resampling.BICUBIC)) for plane in planes]
    return vips.from_array(np.dstack(larger))
