"""PIL images, and the files that Pillow reads or writes.

libvips has no BMP, hides a GIF's missing data, and hangs on WebP in a forked child.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyvips
from PIL import Image

from ..errors import ImageError
from . import heif, jpeg, png
from .decoding import Timing, file_format, interpreted
from .metadata import (
    ARTIST,
    COPYRIGHT,
    RESOLUTION_UNIT,
    X_RESOLUTION,
    Y_RESOLUTION,
    Content,
    Info,
    Page,
    exif_block,
    xmp_of,
)
from .picture import Picture, Pixels, check_size

if TYPE_CHECKING:
    from .credits import Credits

_SETTINGS: Info = {
    "jpeg": {"quality": 90},
    "webp": {"quality": 90},
    "avif": {"quality": 70, "speed": 8, "max_threads": 1},
}
_FULL_COLOUR_QUALITY = 90  # Below it a JPEG is meant to be small, and gets colour at half the resolution.


def pages(content: Content, extra: Info | None = None) -> Iterator[Page]:
    # By that format's plugin alone, and without `Image.open`'s own limit on pixels.
    image = _plugin(str(file_format(stream := BytesIO(content))))(stream)
    size, info = image.size, _info_of(image, content) | (extra or {})
    if image.format == "GIF":  # which counts the repeats
        info["loop"] = info.get("loop", 0) + (info.get("loop") != 0)

    def decode(number: int, info: Info) -> Pixels:
        image.seek(number)
        # Pillow widens the canvas for a GIF's frame that sticks out, where a viewer clips it.
        if image.width * image.height > max(4 * size[0] * size[1], 1 << 22):
            raise ValueError("one of its frames lies far outside its canvas")
        pixels = _samples(image if image.size == size else image.crop((0, 0, *size)))
        info["duration"] = image.info.get("duration", 0)
        return pixels

    yield Page(size, info, partial(decode, 0, info))
    for number in range(1, getattr(image, "n_frames", 1)):
        yield Page(size, info := dict(info), partial(decode, number, info))


def from_pillow(image: Any, max_pixels: int) -> Picture:
    """The same picture as the file that it came from."""
    check_size(image.width, image.height, max_pixels)
    try:
        content = _file_of(image)
        # Pillow would paint a JPEG's missing data grey. A draft has a `decoderconfig`.
        whole = image.format in ("JPEG", "MPO") and content and image.tile and not image.decoderconfig
        pixels = next(jpeg.pages(content)).decode() if whole else _samples(image)
    except (OSError, EOFError, SyntaxError, pyvips.Error) as error:
        raise ImageError(f"cannot read the PIL image: {error}") from error
    return interpreted(pixels, _info_of(image, content), image.size)


def _file_of(image: Any) -> bytes:
    """What may hold tags that Pillow passes over. It lets go of the file once it has loaded the pixels."""
    count = {"PNG": 1 << 16, "AVIF": 1 << 16, "BMP": -1, "JPEG": -1, "MPO": -1}.get(image.format)
    with suppress(OSError, ValueError):
        if count and image.fp and not image.tell():
            position = image.fp.tell()
            image.fp.seek(0)
            content: bytes = image.fp.read(count)
            image.fp.seek(position)
            return content
        if image.format in ("PNG", "AVIF", "BMP") and (path := Path(os.fsdecode(image.filename))).is_file():
            with path.open("rb") as stream:
                return stream.read(1 << 16)
    return b""


def _info_of(image: Any, content: Content) -> Info:
    if image.format == "PNG" and (cicp := png.read_chunks(content)[0].get("cicp")):
        image.info["cicp"] = cicp  # kept with the image, whose file may be gone the next time
    elif image.format == "AVIF":
        image.info.update(heif.colour_tags(content))
    elif image.format == "BMP" and content[14:18] + content[70:74] == b"\x7c\0\0\0DEBM":  # version 5
        start = 14 + int.from_bytes(content[126:130], "little")
        image.info.setdefault(
            "icc_profile", content[start : start + int.from_bytes(content[130:134], "little")]
        )
    # Pillow turns a TIFF upright as it loads it, and libheif a HEIC.
    info: Info = image.info | {
        "is_cmyk": image.mode == "CMYK",
        "is_upright": image.format in ("TIFF", "HEIF"),
    }
    if image.format == "AVIF":  # only its container turns it, which Pillow reports as EXIF
        info["xmp"] = xmp_of(info).replace(b"tiff:Orientation", b"tiff:Ignored")
    elif image.format == "TIFF":
        info |= {tag: image.tag_v2.get(tag) for tag in (ARTIST, COPYRIGHT)}
    if image.format in ("JPEG", "MPO") and info.get("jfif_unit") not in (1, 2):
        info["dpi"] = None  # EXIF's, or else made up
    return info


def _samples(image: Image.Image) -> Pixels:
    image.load()
    if not image.mode.startswith(("I", "F", "CMYK")):
        mode = ("L" if image.mode in ("1", "L", "LA", "La") else "RGB") + "A" * image.has_transparency_data
        return np.asarray(image if image.mode == mode else image.convert(mode))
    pixels = np.asarray(image)  # Pillow's own conversions clip deep grey to white
    if image.mode == "I" and not (pixels.min() >= 0 and 255 < pixels.max() <= 65535):
        raise ValueError(
            f"the PIL image has mode I and values from {pixels.min()} to {pixels.max()}, so its depth is "
            'unknown; pass image.convert("L") for 8 bits or image.convert("I;16") for 16'
        )
    if image.mode[0] == "I" and "transparency" in image.info:
        pixels = np.dstack([pixels, (pixels != image.info["transparency"]) * np.uint16(65535)])
    return pixels.astype(np.uint16) if image.mode[0] == "I" else pixels


def write(
    frames: list[Pixels],
    format: str,
    icc: bytes | None,
    dpi: tuple[float, float] | None,
    timing: Timing | None,
    credits: Credits | None,
    quality: int | None,
) -> bytes:
    _plugin(format)  # or Pillow would import them all to find this one
    images = [Image.fromarray(frame[..., 0] if frame.shape[2] == 1 else frame) for frame in frames]
    options: Info = {"icc_profile": icc, "dpi": dpi or (0, 0), **_SETTINGS.get(format, {})}
    options |= {"quality": int(quality)} if quality else {}
    tags: Info = dict(credits.tags) if credits else {}
    if format == "jpeg":
        options["subsampling"] = "4:4:4" if options["quality"] >= _FULL_COLOUR_QUALITY else "4:2:0"
    elif dpi:
        tags |= {X_RESOLUTION: dpi[0], Y_RESOLUTION: dpi[1], RESOLUTION_UNIT: 2}
    options |= ({"exif": exif_block(tags)} if tags else {}) | ({"xmp": credits.xmp()} if credits else {})
    if format == "gif":
        images = [image.convert("RGBA") if image.mode == "LA" else image for image in images]
        options = {"disposal": 2 if images[0].mode == "RGBA" else 1}
    if timing:
        options |= {"save_all": True, "append_images": images[1:], "duration": timing.milliseconds}
        if (format, timing.plays) != ("gif", 1):  # a GIF counts the repeats
            options["loop"] = min(max(timing.plays - (format == "gif"), 0), 65535)
    try:
        images[0].save(content := BytesIO(), format, **options)
    except (OSError, RuntimeError) as error:
        raise ValueError(f"cannot encode the image as {format.upper()}: {error}") from error
    return content.getvalue()


def _plugin(format: str) -> Any:
    name = "WebP" if format == "webp" else format.title()
    return getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")
