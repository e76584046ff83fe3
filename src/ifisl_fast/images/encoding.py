"""Pictures to the bytes of an image file.

Only the pixels, the colour profile, the resolution and the frames' times are written, and on request the
credits, so no preview or other metadata of an input can reach an output. Nothing here uses a thread pool,
which a fork would break.
"""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from . import colour, png, vips
from .decoding import Timing
from .picture import Picture, Pixels, full_scale, split_alpha
from .turning import in_rows

if TYPE_CHECKING:
    from .credits import Credits


class Format(NamedTuple):
    """What a format can hold."""

    suffixes: tuple[str, ...]
    longest_side: int
    types: str = "B"  # of samples, as NumPy's characters; the last serves for any other
    profiles: tuple[bytes, ...] = (b"RGB ", b"GRAY")
    alpha: bool = True
    animation: bool = True


FORMATS = {
    "png": Format((".png",), 2**31 - 1, "BH"),
    "jpeg": Format((".jpg", ".jpeg"), 65500, alpha=False, animation=False),
    "webp": Format((".webp",), 16383, profiles=(b"RGB ",)),
    "avif": Format((".avif",), 32768, profiles=(b"RGB ",)),
    "tiff": Format((".tif", ".tiff"), 2**32 - 1, "BHf", animation=False),
    "gif": Format((".gif",), 65535, profiles=()),
}
SUFFIXES = tuple(suffix for format in FORMATS.values() for suffix in format.suffixes)
# A profile that moves greys by more than this, as a linear one does, needs over 8 bits for its shadows.
_LEVELS_THAT_BAND = 32


def format_named(name: str) -> str:
    """The key in `FORMATS` for a name or a suffix."""
    for key, format in FORMATS.items():
        if f".{name.lower().removeprefix('.')}" in format.suffixes:
            return key
    raise ValueError(f"cannot write {name!r} files; pass one of {', '.join(FORMATS)}")


def check_quality(quality: int | None) -> None:
    if quality is not None and (isinstance(quality, bool) or not isinstance(quality, Integral)):
        raise TypeError(f"quality must be a whole number from 1 to 100, not {quality!r}")
    if quality is not None and not 1 <= quality <= 100:
        raise ValueError(f"quality must be from 1 to 100, not {quality}")


def credits_of(picture: Picture) -> Credits | None:
    if not picture.credits:
        return None
    from .credits import Credits

    return Credits.of(picture.credits)


def encode(
    pictures: Sequence[Picture],
    format: str,
    timing: Timing | None = None,
    *,
    is_map: bool = False,
    quality: int | None = None,
    keep_credits: bool = False,
) -> bytes:
    """A file of one picture, of an animation's frames with their `timing`, or of a TIFF's pages.

    `quality` is for the lossy formats. A GIF holds no credits.
    """
    if timing:
        times = frame_times(timing, format)
        pictures, timing = [pictures[index] for index in times], Timing([*times.values()], timing.plays)
    pictures = [_fitted(picture, format) for picture in pictures]
    if format == "tiff":
        from . import tiff

        return tiff.write(pictures, [credits_of(page) if keep_credits else None for page in pictures])
    frames, icc, dpi = [picture.pixels for picture in pictures], pictures[0].icc, pictures[0].dpi
    if len({frame.shape for frame in frames}) > 1:  # an animation gained colour or transparency
        frames = [_as_rgba(frame) for frame in frames]
    credits = credits_of(pictures[0]) if keep_credits else None
    if format == "png":
        return png.write(frames, icc, dpi, timing, credits, runs=is_map)
    from . import heif, pillow

    content = pillow.write(frames, format, icc, dpi, timing, credits, quality)
    return heif.with_plays(content, timing.plays) if format == "avif" and timing and frames[1:] else content


def frame_times(timing: Timing, format: str) -> dict[int, int]:
    """The milliseconds of each frame that is written, by its index, in the format's steps.

    Their starts are rounded, so errors do not add up. A frame is left out if it would be shown for 10 ms or
    less, which browsers play as 100.
    """
    step = 10 if format == "gif" else 1
    *starts, end = (round(time / step) * step for time in np.cumsum([0, *timing.milliseconds]))
    kept = [0]
    for index, start in enumerate(starts):
        if starts[kept[-1]] + 10 < start < end - 10:
            kept.append(index)
    times = np.diff([*(starts[index] for index in kept), end]).clip(max=65535 * 10 if step > 1 else None)
    return dict(zip(kept, times.tolist(), strict=True))


def _fitted(picture: Picture, format: str) -> Picture:
    """In RGB order, with only what the format holds, and nothing under full transparency."""
    holds, own = FORMATS[format], picture.pixels.dtype
    dtype = own if own.char in holds.types else np.dtype(holds.types[-1])
    if icc := picture.icc:
        bands = own != dtype == np.uint8 and colour.departure(icc)[1] > _LEVELS_THAT_BAND
        if icc[16:20] != (b"GRAY" if picture.pixels.shape[2] < 3 else b"RGB "):
            picture = replace(picture, icc=None)
        elif bands or icc[16:20] not in holds.profiles:
            picture = picture.without_profile()
    pixels = in_rows(picture.in_rgb_order())
    if pixels.shape[2] % 2 == 0 and not holds.alpha:
        white, image = full_scale(pixels.dtype), vips.from_array(pixels)
        pixels = vips.to_array((image[:-1] - white) * image[image.bands - 1] / white + white, pixels.dtype)
    pixels = vips.converted(pixels, dtype)
    return replace(picture, pixels=pixels if pixels.shape[2] % 2 else _blanked(pixels, format), bgr=False)


def _as_rgba(pixels: Pixels) -> Pixels:
    colours, alpha = split_alpha(pixels)
    opaque = np.full(pixels.shape[:2], full_scale(pixels.dtype), pixels.dtype)
    return np.dstack([np.broadcast_to(colours, (*opaque.shape, 3)), opaque if alpha is None else alpha])


def _blanked(pixels: Pixels, format: str) -> Pixels:
    """Whoever gets the file must not be able to bring back what it hides."""
    pixels = pixels.copy()
    if format == "gif":
        pixels[..., -1] = (pixels[..., -1] >= 128) * np.uint8(255)
    words = pixels.view(f"u{min(8, pixels[0, 0].nbytes)}")  # NumPy is slow on rows of four
    words *= pixels[..., -1:] > 0
    return pixels
