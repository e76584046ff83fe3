"""JPEG, decoded only if it is all there.

libjpeg paints what is missing grey, with a warning. But it also warns about quirks that ordinary cameras
write, and only its first warning can be read.
"""

import re
import struct
from collections.abc import Iterator
from functools import partial
from itertools import product

import pyvips

from . import vips
from .metadata import MISSING, Content, Info, Page
from .picture import Pixels

_MARKER = re.compile(rb"\xff[^\0\xff\xd0-\xd7]")
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SCAN, _END = b"\xff\xda", b"\xff\xd9"
# As much as libjpeg reads ahead. It is no valid code, so it cannot stand in for data.
_PADDING = b"\xff\0" * 8


def pages(content: Content) -> Iterator[Page]:
    # Without stray bytes between its segments, so that the first warning is about the picture data.
    header, size, info, frame = [b"\xff\xd8"], None, {}, b""
    for segment, end in _segments(content):
        if segment[1] == 0xE0 and segment[4:9] == b"JFIF\0" and len(segment) >= 16:
            segment = segment[:9] + b"\1" + segment[10:]  # the only major version that there is
            unit, *density = struct.unpack_from(">BHH", segment, 11)
            info["dpi"] = [n * {1: 1, 2: 2.54}.get(unit, 0) for n in density]
        elif segment[1] in _FRAMES:
            frame, size = segment, struct.unpack_from(">HH", segment, 5)[::-1]
        header.append(segment)
        if size and segment.startswith(_SCAN):
            yield Page(size, info, partial(_decoded, header, frame, content, end, info))
            return
    raise EOFError(MISSING)


def _decoded(
    header: list[bytes], frame: bytes, content: Content, start: int, info: Info, shrink_to: int | None = None
) -> Pixels:
    height, width, components = struct.unpack_from(">HHB", frame, 5)
    progressive, arithmetic = frame[1] & 3 == 2, frame[1] & 8
    several_scans = progressive or header[-1][4] < components
    if (end := content.rfind(_END, start)) < 0:  # Some cameras leave it out. A download can end in zeros.
        end = min(len(content), len(content[:].rstrip(b"\0")) + 8)
    # Before memory is spent: each block of 8 x 8 pixels takes at least a bit.
    if end - start < width * height // 512 and not arithmetic:
        raise EOFError(MISSING)
    if several_scans and _finished_coefficients(content, progressive) < 64 * components:
        raise EOFError(MISSING)
    # A single scan needs no end marker, and without one it is an error, not a warning, to run out of data.
    file = b"".join(
        [*header, memoryview(content)[start:end], _END if several_scans or arithmetic else _PADDING]
    )
    shrink = next((n for n in (8, 4, 2) if shrink_to and min(width, height) >= n * shrink_to), 1)
    try:
        image = vips.load("jpeg", file, shrink=shrink, fail_on="warning")
        pixels = vips.to_array(image)
    except pyvips.Error as error:  # libvips cannot go on after a warning, so a harmless one means a new start
        if re.search("premature end|instead of RST", vips.reason(error)):
            raise EOFError(MISSING) from None
        image = vips.load("jpeg", file, shrink=shrink, fail_on="truncated", unlimited=True)
        pixels = vips.to_array(image)
    info.update(vips.info(image), is_cmyk=components == 4)
    return pixels


def _finished_coefficients(content: Content, progressive: bool) -> int:
    """How many, of 64 a component, some scan takes to their last bit. libjpeg misses no scan."""
    finished: set[tuple[int, int]] = set()
    for segment, _ in _segments(content):
        if segment.startswith(_SCAN):
            first, last, bits = segment[-3:] if progressive else (0, 63, 0)
            if bits & 15 == 0:
                finished.update(product(segment[5:-3:2][:4], range(first, min(last, 63) + 1)))
    return len(finished)


def _segments(content: Content) -> Iterator[tuple[bytes, int]]:
    """Each marker with its parameters, and where they end."""
    end = 2
    while (match := _MARKER.search(content, end)) and match[0] != _END:
        end = match.end() + int.from_bytes(content[match.end() : match.end() + 2])
        yield content[match.start() : end], end
