"""Decoding a JPEG only if it is all there.

libjpeg paints what is missing grey, with a warning. It also warns about stray bytes and other quirks
that ordinary cameras write, and libvips does not tell which warning it was.
"""

import re
import struct
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pyvips
from numpy.typing import NDArray

from . import vips
from .metadata import Info
from .tags import Content

_MARKER = re.compile(rb"\xff[^\0\xff]")
_JFIF, _SCAN, _END = 0xE0, 0xDA, 0xD9
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_RESTARTS = range(0xD0, 0xD8)
_NOISE = bytes(range(0, 255, 11))
MISSING = "part of its picture data is missing"


class Jpeg:
    def __init__(self, content: Content) -> None:
        self.info: Info = {}
        frame, self._scan, self._size, self._components, interleaved = 0, len(content), (0, 0), 0, 0
        for marker, start, end in _segments(content):
            body = content[start + 4 : min(end, start + 16)].ljust(12, b"\0")
            if marker == _JFIF and body[:5] == b"JFIF\0" and body[7] in (1, 2):
                self.info["dpi"] = [n * (1, 2.54)[body[7] - 1] for n in struct.unpack(">HH", body[8:])]
            elif marker in _FRAMES:
                frame, self._size, self._components = marker, struct.unpack_from(">HH", body, 1), body[5]
            elif marker == _SCAN:
                self._scan, interleaved = end, body[0]
                break
        self._progressive, self._arithmetic = frame & 3 == 2, frame & 8 != 0
        self._several_scans = self._progressive or interleaved < self._components
        # Some cameras leave out the end marker. A download that broke off can end in zeros.
        unfinished = not self._arithmetic and content.rfind(b"\xff\xd9", self._scan) < 0
        self._content = content[:].rstrip(b"\0") + b"\xff\xd9" if unfinished else content

    def header(self, shrink: int = 1) -> pyvips.Image:
        return vips.load("jpeg", self._content, shrink=shrink, fail_on="warning")

    def check_outline(self) -> None:
        """Before memory is spent: each block of 8 x 8 pixels takes at least a bit, and no scan is absent."""
        least = self._scan + (self._size[0] // 8) * (self._size[1] // 8) // 8
        short = len(self._content) < least or self._content.find(b"\xff\xd9", self._scan, least) >= 0
        if short or (self._several_scans and self._finished_coefficients() < 64 * self._components):
            raise EOFError(MISSING)

    def decode(self, header: pyvips.Image, shrink: int) -> NDArray[Any]:
        self.check_outline()
        try:
            pixels = vips.to_array(header)
        except pyvips.Error:
            # The later scans of a progressive file hold only detail, which a small scale would not show.
            self._check_data(1 if self._progressive else self._smallest_scale())
            pixels = vips.to_array(vips.load("jpeg", self._content, shrink=shrink))
        # libvips overlooks a warning in the last rows.
        if _ends_in_grey(pixels):
            self._check_data(shrink)
        return pixels

    def check(self, pixels: NDArray[Any]) -> None:
        """For the `pixels` that another decoder made of this file."""
        try:
            if _ends_in_grey(pixels):
                self._check_data(1)
            elif self._several_scans:
                self.decode(self.header(self._smallest_scale()), self._smallest_scale())
        except pyvips.Error as error:
            raise OSError(vips.reason(error)) from None

    def _smallest_scale(self) -> int:
        return 8 if min(self._size) >= 256 else 1

    def _finished_coefficients(self) -> int:
        """How many, of 64 a component, some scan takes to their last bit."""
        finished: set[tuple[int, int]] = set()
        for marker, start, end in _segments(self._content):
            if marker == _SCAN and len(body := self._content[start + 5 : min(end, start + 16)]) >= 5:
                first, last, bits = body[-3:] if self._progressive else (0, 63, 0)
                if bits & 15 == 0:
                    finished.update(product(body[:-3:2], range(first, min(last, 63) + 1)))
        return len(finished)

    def _check_data(self, shrink: int) -> None:
        """Put noise after each run of data. It reaches the picture only if the decoder ran out."""
        if self._arithmetic:  # which may end early by design
            return
        content, noisy, copied = self._content, bytearray(), 0
        for marker, start, end in _segments(content):
            noisy += content[copied:start] + (_NOISE if start >= self._scan else b"")
            if marker == _END:
                noisy += b"".join(bytes([0xFF, restart]) + _NOISE for restart in _RESTARTS)
            noisy += content[start:end]
            copied = end
        files = content, bytes(noisy)
        twins = (vips.load("jpeg", file, shrink=shrink, unlimited=True) for file in files)
        if not all(map(np.array_equal, *map(vips.strips, twins), strict=False)):
            raise EOFError(MISSING)


def _ends_in_grey(pixels: NDArray[Any]) -> bool:
    return set(pixels[-1, -1].tolist()) <= {127, 128}


def _segments(content: Content) -> Iterator[tuple[int, int, int]]:
    """Each marker, with its start and the end of its parameters."""
    end = 2
    while match := _MARKER.search(content, end):
        marker, (start, end) = match[0][1], match.span()
        if not 0xD0 <= marker <= _END:
            end += int.from_bytes(content[end : end + 2])
        yield marker, start, end
        if marker == _END:
            return
