"""Between a profile's colours and sRGB."""

import functools
from contextlib import suppress
from io import BytesIO
from typing import Any

import numpy as np
import pyvips
from numpy.typing import NDArray

from . import vips
from .picture import full_scale, split_alpha


def to_srgb(pixels: NDArray[Any], icc: bytes | None, *, cmyk: bool = False) -> NDArray[Any]:
    """RGB, then any alpha, in uint8 or else uint16. Only CMYK may come without a profile."""
    if pixels.dtype.kind == "f":
        pixels = (pixels.clip(0, 1) * np.float32(65535) + np.float32(0.5)).astype(np.uint16)
    # In the order of memory, so that a turned photo is not copied first.
    if pixels.strides[0] < 0:
        return to_srgb(pixels[::-1], icc, cmyk=cmyk)[::-1]
    if pixels.strides[1] < 0:
        return to_srgb(pixels[:, ::-1], icc, cmyk=cmyk)[:, ::-1]
    if pixels.strides[0] < pixels.strides[1]:
        return to_srgb(pixels.swapaxes(0, 1), icc, cmyk=cmyk).swapaxes(0, 1)
    return vips.to_array(shown(vips.from_array(pixels, icc, "cmyk" if cmyk else None)))


def shown(image: pyvips.Image) -> pyvips.Image:
    """`image` in sRGB, through its own profile. As in a viewer, one that cannot be applied is ignored."""
    depth = 8 if image.format == "uchar" else 16
    assumed = "cmyk" if image.interpretation == "cmyk" else "srgb"
    with suppress(pyvips.Error):
        return image.icc_transform(
            "srgb", embedded=True, input_profile=assumed, intent="perceptual", depth=depth
        )
    if assumed == "srgb":
        return image
    return image.icc_transform("srgb", input_profile=assumed, intent="perceptual", depth=depth)


@functools.lru_cache(maxsize=16)
def departure(icc: bytes) -> tuple[int, int]:
    """The most levels of 255 by which the profile moves any colour from sRGB, and any grey."""
    ramp = np.array([0, 12, 40, 80, 128, 190, 255], np.uint8)
    cube = np.stack(np.meshgrid(ramp, ramp, ramp), axis=-1).reshape(1, -1, 3)
    probe = ramp.reshape(1, -1, 1) if icc[16:20] == b"GRAY" else cube
    moved = np.abs(to_srgb(probe, icc).astype(int) - probe).max(axis=2)
    return int(moved.max()), int(moved[np.ptp(probe, axis=2) == 0].max())


def is_srgb(icc: bytes) -> bool:
    """Makers round sRGB's primaries differently, which shows in the dark channel of a vivid colour."""
    colours, greys = departure(icc)
    return colours <= 8 and greys <= 2


def from_srgb(levels: tuple[int, ...], icc: bytes) -> tuple[int, ...]:
    """An sRGB colour's three levels in the profile. A grey profile has none for a hue, which stays."""
    if icc[16:20] == b"GRAY" and len(set(levels)) > 1:
        return levels
    return tuple(map(int, np.resize(pixels_from_srgb(np.array([[levels]], np.uint8), icc), 3)))


def pixels_from_srgb(pixels: NDArray[Any], icc: bytes) -> NDArray[Any]:
    """sRGB grey or colour, then any alpha, as uint8 in the profile."""
    from PIL import Image, ImageCms

    if pixels.dtype != np.uint8:
        pixels = np.rint(pixels * np.float32(255 / full_scale(pixels.dtype))).clip(0, 255).astype(np.uint8)
    colours, alpha = split_alpha(pixels)
    try:
        converted = ImageCms.profileToProfile(
            Image.fromarray(np.broadcast_to(colours, (*colours.shape[:2], 3))),
            ImageCms.createProfile("sRGB"),
            ImageCms.ImageCmsProfile(BytesIO(icc)),
            outputMode="L" if icc[16:20] == b"GRAY" else "RGB",
        )
    except ImageCms.PyCMSError, OSError:  # a scanner's profile may work one way only
        return pixels
    return np.dstack([np.asarray(converted), *([] if alpha is None else [alpha])])
