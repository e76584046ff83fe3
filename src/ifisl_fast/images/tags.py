"""The directories of tags that make up a TIFF file, and an EXIF block.

Pillow's reader prints warnings about damaged ones, or raises. Here a tag that cannot be read is absent.
"""

import mmap
import struct
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from typing import Any

type Content = bytes | mmap.mmap


class Tag(IntEnum):
    INTEROPERABILITY_INDEX = 1
    SUBFILE_TYPE = 254
    PHOTOMETRIC = 262
    ORIENTATION = 274
    X_RESOLUTION = 282
    Y_RESOLUTION = 283
    PLANAR_CONFIGURATION = 284
    RESOLUTION_UNIT = 296
    TILE_WIDTH = 322
    SUB_DIRECTORIES = 330
    EXTRA_SAMPLES = 338
    EXIF_DIRECTORY = 34665
    COLOUR_SPACE = 40961
    INTEROPERABILITY_DIRECTORY = 40965


_WANTED = frozenset(Tag)
_RATIONAL = 5
# Each TIFF type as a struct code.
_CODES = {1: "B", 2: "B", 3: "H", 4: "I", _RATIONAL: "I", 7: "B", 8: "h", 9: "i", 13: "I", 16: "Q", 18: "Q"}


class Directory:
    """The one at `offset`, by default the first. Values are read when they are asked for."""

    def __init__(self, content: Content, offset: int | None = None) -> None:
        self._content = content
        self._order = "<" if content[:2] == b"II" else ">"
        big = b"+" in content[2:4]
        count_code, self._word = ("Q", "Q") if big else ("H", "I")
        self._entries: dict[int, tuple[int, int, int]] = {}
        self._next = 0
        with suppress(struct.error, OverflowError):
            at = self._read(self._word, 8 if big else 4)[0] if offset is None else offset
            count = self._read(count_code, at)[0]
            at += 8 if big else 2
            for _ in range(min(count, 1 << 16)):
                tag, kind, length = self._read(f"HH{self._word}", at)
                if tag in _WANTED and kind in _CODES:
                    self._entries[tag] = kind, length, at + (12 if big else 8)
                at += 20 if big else 12
            self._next = self._read(self._word, at)[0]

    def values(self, tag: Tag) -> tuple[Any, ...]:
        with suppress(KeyError, struct.error, OverflowError, ZeroDivisionError):
            kind, length, at = self._entries[tag]
            layout = f"{length * (2 if kind == _RATIONAL else 1)}{_CODES[kind]}"
            if struct.calcsize(layout) > struct.calcsize(self._word):
                at = self._read(self._word, at)[0]
            values = self._read(layout, at)
            return (values[0] / values[1],) if kind == _RATIONAL and values else values
        return ()

    def value(self, tag: Tag, default: Any = None) -> Any:
        return next(iter(self.values(tag)), default)

    def child(self, tag: Tag) -> Directory:
        offset = self.value(tag)
        return Directory(self._content, offset) if isinstance(offset, int) else Directory(b"")

    def chain(self) -> Iterator[Directory]:
        """This one and those after it: a TIFF's pages."""
        directory, seen = self, {0}
        yield directory
        while directory._next not in seen:
            seen.add(directory._next)
            directory = Directory(self._content, directory._next)
            if not directory._entries:
                return
            yield directory

    def _read(self, layout: str, at: int) -> tuple[Any, ...]:
        return struct.unpack_from(self._order + layout, self._content, at)
