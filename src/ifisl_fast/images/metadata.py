"""What a file says about its pixels, wherever it says it. Damaged metadata counts as absent.

Every decoder gives it as an `Info`, which has the keys of a PIL image's `info`, so that a file and its
PIL image are understood by the same code.
"""

import re
import struct
import zlib
from contextlib import suppress
from typing import Any

from .tags import Content, Directory, Tag

type Info = dict[Any, Any]

INCHES_A_METRE = 1 / 0.0254
_XMP_ORIENTATION = re.compile(rb'tiff:Orientation(?:="|>)([1-8])')
_PNG_TEXTS = ("XML:com.adobe.xmp", "Raw profile type exif", "Raw profile type APP1")
_LONGEST_TEXT = 1 << 24


def exif_of(info: Info) -> Directory:
    block = info.get("exif")
    if not block and (text := info.get(_PNG_TEXTS[1]) or info.get(_PNG_TEXTS[2])):
        with suppress(ValueError):  # ImageMagick's: a name, a length, then hexadecimal lines
            block = bytes.fromhex("".join(text.split()[2:]))
    start = isinstance(block, bytes) and re.search(rb"II\*\0|MM\0\*", block[:32])
    return Directory(block[start.start() :] if block and start else b"")


def orientation_of(info: Info, tags: Directory) -> int:
    """EXIF's, or else XMP's."""
    if (orientation := tags.value(Tag.ORIENTATION)) is not None:
        return int(orientation)
    xmp = info.get(_PNG_TEXTS[0]) or info.get("xmp") or b""
    match = _XMP_ORIENTATION.search(xmp.encode(errors="replace") if isinstance(xmp, str) else xmp)
    return int(match[1]) if match else 1


def resolution_of(info: Info, tags: Directory) -> tuple[float, float] | None:
    """Pixels an inch, across and down as they are stored."""
    units_an_inch = {2: 1, 3: 2.54}.get(tags.value(Tag.RESOLUTION_UNIT, 2), 0)
    across = tags.value(Tag.X_RESOLUTION, 0)
    tagged = across * units_an_inch, tags.value(Tag.Y_RESOLUTION, across) * units_an_inch
    for dpi in (info.get("dpi"), tagged):
        with suppress(TypeError, ValueError):
            x, y = map(float, dpi or ())
            if 1 < x < 65535 and 1 < y < 65535:  # 1 is a placeholder, and a JPEG holds no more than this
                return x, y
    return None


def png_info(content: Content) -> Info:
    """From the chunks before and after the pixels."""
    info: Info = {}
    at = 8
    while at + 8 <= len(content):
        length, name = struct.unpack_from(">I4s", content, at)
        if name == b"IEND":
            break
        end = at + 8 + length
        if name not in (b"IDAT", b"fdAT"):
            with suppress(struct.error, ValueError, IndexError, zlib.error):
                if zlib.crc32(content[at + 4 : end]) == struct.unpack_from(">I", content, end)[0]:
                    info = _png_chunk(name, content[at + 8 : end]) | info
        at = end + 4
    return info


def _png_chunk(name: bytes, body: bytes) -> Info:
    match name:
        case b"eXIf":
            return {"exif": body}
        case b"sRGB":
            return {"srgb": body[0]}
        case b"gAMA":
            return {"gamma": struct.unpack(">I", body)[0] / 1e5}
        case b"cHRM":
            return {"chromaticity": tuple(value / 1e5 for value in struct.unpack(">8I", body))}
        case b"cICP":
            return {"cicp": (body[0], body[1])}
        case b"acTL":
            return {"frames": struct.unpack(">II", body)[0]}
        case b"pHYs" if body[8] == 1:
            return {"dpi": tuple(value / INCHES_A_METRE for value in struct.unpack(">II", body[:8]))}
        case b"tEXt" | b"zTXt" | b"iTXt":
            key, text = body.split(b"\0", 1)
            if key.decode("latin-1") in _PNG_TEXTS:
                deflated = name == b"zTXt" or (name == b"iTXt" and text[0])
                if name != b"tEXt":
                    text = text[1:] if name == b"zTXt" else text[2:].split(b"\0", 2)[2]
                if deflated:
                    text = zlib.decompressobj().decompress(text, _LONGEST_TEXT)
                return {key.decode(): text.decode("latin-1")}
    return {}


def bmp_info(content: Content) -> Info:
    """The profile that a version 5 header points to."""
    if content[14:18] != b"\x7c\0\0\0" or content[70:74] != b"DEBM" or len(content) < 138:
        return {}
    offset, length = struct.unpack_from("<II", content, 126)
    icc = content[14 + offset : 14 + offset + length]
    return {"icc_profile": icc} if len(icc) == length else {}
