"""Writing PNG and APNG. Pillow has no 16-bit colour, and takes twice as long."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .decoding import Timing
from .metadata import INCHES_A_METRE

_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
_NO_FILTER, _UP_FILTER = 0, 2
_STRIP_BYTES = 1 << 20


def write_png(
    frames: Sequence[NDArray[Any]],
    icc: bytes | None,
    dpi: tuple[float, float] | None,
    timing: Timing | None,
    runs: bool,
) -> bytes:
    """`frames` are uint8 or uint16, all of one shape. `runs` says that they are mostly flat, as maps are."""
    height, width, channels = frames[0].shape
    depth = 8 * frames[0].itemsize
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, depth, _COLOUR_TYPES[channels], 0, 0, 0)]
    if icc:
        chunks.append(b"iCCPicc\0\0" + zlib.compress(icc))
    if dpi:
        chunks.append(b"pHYs" + struct.pack(">2IB", *(round(n * INCHES_A_METRE) for n in dpi), 1))
    if timing:
        chunks.append(b"acTL" + struct.pack(">2I", len(frames), timing.plays))
    number = 0
    for index, frame in enumerate(frames):
        if timing:
            milliseconds = timing.milliseconds[index]
            delay = (milliseconds, 1000) if milliseconds < 1 << 16 else (min(milliseconds // 1000, 65535), 1)
            chunks.append(b"fcTL" + struct.pack(">5I2H2B", number, width, height, 0, 0, *delay, 0, 0))
            number += 1
        for data in filter(None, _deflated(frame, runs)):
            chunks.append(b"fdAT" + struct.pack(">I", number) + data if index else b"IDAT" + data)
            number += bool(index)
    parts = [b"\x89PNG\r\n\x1a\n"]
    for chunk in (*chunks, b"IEND"):
        parts += struct.pack(">I", len(chunk) - 4), chunk, struct.pack(">I", zlib.crc32(chunk))
    return b"".join(parts)


def _deflated(pixels: NDArray[Any], runs: bool) -> Iterator[bytes]:
    # Higher levels take longer than the detection, for a few per cent. For a map, coding only the runs of
    # equal bytes is faster still, and smaller.
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE if runs else zlib.Z_DEFAULT_STRATEGY)
    row_bytes = pixels[0].nbytes
    step = max(1, _STRIP_BYTES // row_bytes)
    above = np.zeros(row_bytes, np.uint8)
    for top in range(0, len(pixels), step):
        strip = np.ascontiguousarray(pixels[top : top + step], pixels.dtype.newbyteorder(">"))
        plain = strip.reshape(len(strip), -1).view(np.uint8)
        rows = np.empty((len(plain), 1 + row_bytes), np.uint8)
        rows[:, 0], rows[:, 1:] = _NO_FILTER if runs else _UP_FILTER, plain
        if not runs:
            rows[0, 1:] -= above
            rows[1:, 1:] -= plain[:-1]
            above = plain[-1]
        yield deflate.compress(rows.data)
    yield deflate.flush()
