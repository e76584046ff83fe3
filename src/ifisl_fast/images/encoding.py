"""Pictures to the bytes of an image file.

Only the pixels, the colour profile, the resolution and the frames' times are written, so no preview or
other metadata of an input can reach an output. Nothing here uses a thread pool, which a fork would break.
"""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import colour, vips
from .decoding import Timing
from .picture import Picture, full_scale
from .png import write_png

if TYPE_CHECKING:
    from PIL.Image import Image


class Format(NamedTuple):
    """What a format can hold."""

    suffixes: tuple[str, ...]
    longest_side: int
    types: str = "B"
    """Of samples, as NumPy's characters. The last serves for any other."""
    profiles: tuple[bytes, ...] = (b"RGB ",)
    alpha: bool = True
    animation: bool = True


_ANY_PROFILE = (b"RGB ", b"GRAY")
FORMATS = {
    "png": Format((".png",), 2**31 - 1, "BH", _ANY_PROFILE),
    "jpeg": Format((".jpg", ".jpeg"), 65500, profiles=_ANY_PROFILE, alpha=False, animation=False),
    "webp": Format((".webp",), 16383),
    "avif": Format((".avif",), 32768),
    "tiff": Format((".tif", ".tiff"), 2**32 - 1, "BHf", _ANY_PROFILE, animation=False),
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


def encode(
    pictures: Sequence[Picture], format: str, timing: Timing | None = None, *, is_map: bool = False
) -> bytes:
    """A file of one picture, of an animation's frames with their `timing`, or of a TIFF's pages."""
    holds = FORMATS[format]
    if (side := max(max(picture.pixels.shape[:2]) for picture in pictures)) > holds.longest_side:
        raise ValueError(
            f"{format.upper()} holds {holds.longest_side} pixels a side, not {side}; write a PNG"
        )
    pictures = [_fitted(picture, format) for picture in pictures]
    if format == "tiff":
        return _write_tiff(pictures)
    frames = _alike([picture.pixels for picture in pictures])
    icc, dpi = pictures[0].icc, pictures[0].dpi
    if format == "png":
        return write_png(frames, icc, dpi, timing, runs=is_map)
    return _write_with_pillow(frames, format, icc, dpi, timing)


def _fitted(picture: Picture, format: str) -> Picture:
    """In RGB order, with only what the format holds, and nothing under full transparency."""
    holds = FORMATS[format]
    own = picture.pixels.dtype
    dtype = own if own.char in holds.types else np.dtype(holds.types[-1])
    if icc := picture.icc:
        space = b"GRAY" if picture.pixels.shape[2] < 3 else b"RGB "
        if icc[16:20] != space:
            picture = replace(picture, icc=None)
        elif space not in holds.profiles or (
            own != dtype == np.uint8 and colour.departure(icc)[1] > _LEVELS_THAT_BAND
        ):
            picture = picture.without_profile()
    pixels = picture.in_rgb_order()
    if pixels.shape[2] % 2 == 0 and not holds.alpha:
        white, image = full_scale(pixels.dtype), vips.from_array(pixels)
        flat = (image[:-1] - white) * image[image.bands - 1] / white + white
        pixels = vips.to_array(vips.rounded(flat, pixels.dtype))
    if pixels.dtype != dtype:
        scaled = vips.from_array(pixels) * (full_scale(dtype) / full_scale(pixels.dtype))
        pixels = vips.to_array(vips.rounded(scaled, dtype))
    if pixels.shape[2] % 2 == 0:
        pixels = _blanked(pixels, all_or_nothing=format == "gif")
    return replace(picture, pixels=pixels, bgr=False)


def _blanked(pixels: NDArray[Any], all_or_nothing: bool) -> NDArray[Any]:
    """Whoever gets the file must not be able to bring back what it hides."""
    pixels = pixels.copy()
    if all_or_nothing:
        pixels[..., -1] = (pixels[..., -1] >= 128) * np.uint8(255)
    # As whole words: NumPy is slow on rows of four.
    words = pixels.view(f"u{min(8, pixels[0, 0].nbytes)}")
    words *= pixels[..., -1:] > 0
    return pixels


def _alike(frames: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """An animation can gain colour or transparency after its first frame."""
    counts = {frame.shape[2] for frame in frames}
    if len(counts) == 1:
        return frames
    mode = "RGBA" if counts & {2, 4} else "RGB"
    return [np.asarray(_pil_image(frame).convert(mode)) for frame in frames]


def _pil_image(pixels: NDArray[Any]) -> Image:
    from PIL import Image

    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def _write_with_pillow(
    frames: list[NDArray[Any]],
    format: str,
    icc: bytes | None,
    dpi: tuple[float, float] | None,
    timing: Timing | None,
) -> bytes:
    from importlib import import_module

    from PIL import Image

    # Or Pillow would import all of its plugins to find this one.
    import_module(f"PIL.{'WebP' if format == 'webp' else format.title()}ImagePlugin")
    first, *others = images = [_pil_image(frame) for frame in frames]
    options: dict[str, Any] = {"icc_profile": icc}
    if format == "jpeg":
        options |= {"quality": 90, "subsampling": "4:4:4", "dpi": dpi or (0, 0)}
    elif format == "gif":
        first, *others = (image.convert("RGBA") if image.mode == "LA" else image for image in images)
        options = {"disposal": 2 if frames[0].shape[2] % 2 == 0 else 1}
    else:
        options |= {"quality": 90} if format == "webp" else {"quality": 70, "speed": 8, "max_threads": 1}
        if dpi:
            exif = Image.Exif()
            exif.update({282: dpi[0], 283: dpi[1], 296: 2})
            options["exif"] = exif.tobytes()
    if timing:
        options |= {"save_all": True, "append_images": others, "duration": timing.milliseconds}
        if format != "gif":
            options["loop"] = min(timing.plays, 65535)
        elif timing.plays != 1:  # a GIF counts the repeats
            options["loop"] = min(max(timing.plays - 1, 0), 65535)
    content = BytesIO()
    try:
        first.save(content, format, **options)
    except (OSError, RuntimeError) as error:
        raise ValueError(f"cannot encode the image as {format.upper()}: {error}") from error
    return content.getvalue()


def _write_tiff(pages: Sequence[Picture]) -> bytes:
    import tifffile

    content = BytesIO()
    with tifffile.TiffWriter(content) as writer:
        for page in pages:
            channels = page.pixels.shape[2]
            writer.write(
                page.pixels[..., 0] if channels == 1 else page.pixels,
                photometric="rgb" if channels > 2 else "minisblack",
                planarconfig=None if channels == 1 else "contig",
                extrasamples=None if channels % 2 else ["unassalpha"],
                compression="zlib",
                compressionargs={"level": 1},
                predictor=page.pixels.dtype.kind != "f",
                resolution=page.dpi,
                resolutionunit="inch" if page.dpi else "none",
                iccprofile=page.icc,
                software=False,
                metadata=None,
                maxworkers=1,
            )
    return content.getvalue()
