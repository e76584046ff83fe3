"""The checks that every pixel array passes."""

import numpy as np

from .picture import Pixels, bits_in_use, check_size

_SHAPES = "(height, width) or (height, width, channels) with 1 to 4 channels"
# Float arithmetic on a valid image overshoots 0..1 a little.
_OVERSHOOT = 0.01


def checked_pixels(array: Pixels, max_pixels: int) -> Pixels:
    """A caller's array, as `checked_samples` gives it."""
    pixels = _with_channels(np.asarray(array))
    check_size(pixels.shape[1], pixels.shape[0], max_pixels)
    pixels = checked_samples(pixels)
    if pixels.dtype.char == "H" and (bits := bits_in_use(pixels)) <= 12:
        raise ValueError(
            f"the uint16 image uses only {bits} of its 16 bits; pass image << {16 - bits} if it holds "
            f"{bits}-bit samples, or image / 65535 if it is really that dark"
        )
    return pixels


def checked_samples(array: Pixels) -> Pixels:
    """`array` as (H, W, C) of native uint8, uint16 or float32, copied only if its type is another."""
    pixels = _with_channels(array)
    dtype = pixels.dtype
    if dtype.char == "B":
        return pixels
    if dtype.char == "H":
        return np.require(pixels, np.uint16, "A")
    if dtype.kind == "f":
        _check_range(pixels)
        return np.require(pixels, np.float32, "A")
    raise TypeError(
        f"the image has dtype {dtype}, whose range is unknown; pass uint8 (0..255), uint16 (0..65535) or "
        "floats (0..1), for example image.astype(numpy.uint8)"
    )


def _with_channels(array: Pixels) -> Pixels:
    shape = array.shape
    if array.size == 0:
        raise ValueError(f"the image is empty, with shape {shape}; pass at least one pixel, as {_SHAPES}")
    if array.ndim == 2:
        return array[..., None]
    if array.ndim == 3 and shape[2] <= 4:
        return array
    if array.ndim == 3 and shape[0] <= 4:
        raise ValueError(
            f"the image has shape {shape}, which looks like channels first; pass image.transpose(1, 2, 0)"
        )
    batch = "; for a batch, use detect_many" if array.ndim == 4 else ""
    raise ValueError(f"the image has shape {shape}; pass {_SHAPES}{batch}")


def _check_range(pixels: Pixels) -> None:
    low, high = float(pixels.min()), float(pixels.max())
    if not (np.isfinite(low) and np.isfinite(high)):
        raise ValueError("the image holds NaN or infinity; pass finite floats in 0..1 (see numpy.nan_to_num)")
    if low >= -_OVERSHOOT and high <= 1 + _OVERSHOOT:
        return
    advice = "divide by 255 if they are 8-bit values" if low >= 0 and high > 2 else "rescale or clip them"
    raise ValueError(f"the image's floats run from {low:g} to {high:g}, but must lie in 0..1; {advice}")
