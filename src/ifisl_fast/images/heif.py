"""HEIC and AVIF. The libvips of a plain install decodes only the second, and only its stills."""

import ctypes
import os
import re
import struct
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module, util
from typing import Any

import numpy as np

from . import vips
from .metadata import Content, Info, Page
from .picture import Pixels, full_scale, split_alpha, widened

_FOR_EVER = b"\xff" * 8


def heic_pages(content: Content) -> Iterator[Page]:
    """The main picture first."""
    file = _decoder().open_heif(content[:], convert_hdr_to_8bit=False)
    for image in sorted(file, key=lambda image: not image.info["primary"]):
        yield Page(image.size, image.info | {"is_upright": True}, partial(_heic_pixels, image))


def _heic_pixels(image: Any) -> Pixels:
    pixels = widened(np.atleast_3d(np.array(image)), image.info["bit_depth"])
    if "chroma" not in image.info:
        _stretch_grey(pixels, image.info)
    if image.premultiplied_alpha:
        straight = vips.from_array(pixels).unpremultiply(max_alpha=full_scale(pixels.dtype))
        return vips.to_array(straight, pixels.dtype)
    return pixels


def avif_pages(content: Content) -> Iterator[Page]:
    info = colour_tags(content)
    coding = re.search(rb"av1C\x81.(.)", content, re.DOTALL)
    grey, deep = (bool(coding and coding[1][0] & flag) for flag in (16, 64))
    # libvips keeps the depth, but knows no sequences, premultiplied alpha, or range that no tag states.
    if b"avis" in content[8:48] or content.find(b"\0\0\0\x0eprem") > 0 or (grey and not deep and not info):
        from . import pillow

        info["loop"] = _plays(content)
        try:
            yield from pillow.pages(content, info)
        except SyntaxError, ValueError, RuntimeError, struct.error:
            # libavif refuses a file for its damaged EXIF, but passes over an item of unknown type.
            yield from pillow.pages(content[:].replace(b"\0\0Exif", b"\0\0none"), info)
        return
    image = vips.load("heif", content)

    def decode() -> Pixels:
        pixels = widened(vips.to_array(image), image.get("bits-per-sample"))
        if grey:
            _stretch_grey(pixels, info)
        return pixels

    yield Page((image.width, image.height), vips.info(image) | info | {"is_upright": True}, decode)


def colour_tags(content: Content) -> Info:
    """An AVIF's, which neither decoder gives. The main picture's come first."""
    if not (match := re.search(rb"\x13colrnclx(.{7})", content, re.DOTALL)):
        return {}
    primaries, transfer, _, flags = struct.unpack(">3HB", match[1])
    tags = {"color_primaries": primaries, "transfer_characteristics": transfer, "full_range_flag": flags >> 7}
    return {"nclx_profile": tags}


def _stretch_grey(pixels: Pixels, info: Info) -> None:
    """libheif applies a limited range to colour alone."""
    if not info.get("nclx_profile", {}).get("full_range_flag", True):
        top, grey = full_scale(pixels.dtype), split_alpha(pixels)[0]
        levels = (np.arange(top + 1) * 256 / (top + 1) - 16) / 219
        grey[:] = np.rint(levels.clip(0, 1) * top).astype(pixels.dtype)[grey]


def _plays(content: Content) -> int:
    """A track's length over that of its edit list, which may repeat. Browsers loop one that has none."""
    track, edits = content.find(b"tkhd"), content.find(b"edts\0\0\0") + 8
    if track < 0 or content[edits : edits + 4] != b"elst":
        return 0
    (total,) = struct.unpack_from(">32xq" if content[track + 4] else ">24xi", content, track)
    repeats, once = struct.unpack_from(">7xB4xQ" if content[edits + 4] else ">7xB4xI", content, edits)
    return max(0, -(-total // max(once, 1))) if repeats & 1 else 1


def with_plays(content: bytes, plays: int) -> bytes:
    """Pillow writes an AVIF sequence whose movie and tracks last for ever."""
    start, end = content.index(b"mvhd"), content.index(b"mdat")
    (once,) = struct.unpack_from(">12xQ", content, content.index(b"elst", start))
    boxes = content[start:end].replace(_FOR_EVER, (plays * once).to_bytes(8) if plays else _FOR_EVER)
    return content[:start] + boxes + content[end:]


@cache
def _decoder() -> Any:
    if not (extension := util.find_spec("_pillow_heif")):
        raise ValueError("it is a HEIC file, and its decoder is not installed; run pip install pillow-heif")
    # A host's own libvips makes the system's libheif global, and pillow-heif would crash on that version.
    if hasattr(os, "RTLD_DEEPBIND") and hasattr(ctypes.CDLL(None), "heif_get_version"):
        ctypes.CDLL(extension.origin, os.RTLD_DEEPBIND)
    return import_module("pillow_heif")
