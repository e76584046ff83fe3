"""The boxes that an AVIF or HEIC file is made of."""

import struct
from collections.abc import Iterator
from contextlib import suppress

from .metadata import Info
from .tags import Content

# The boxes to look into, at each depth.
_PARENTS = (b"meta",), (b"iinf", b"iref", b"iprp"), (b"ipco",), ()
_TO_ASCII = bytes(range(128)) + b"?" * 128


def avif_info(content: Content) -> Info:
    """The main image's colour tags, and whether alpha is premultiplied. The decoders give neither."""
    info: Info = {}
    with suppress(struct.error, KeyError, IndexError):
        meta: dict[bytes, bytes] = {}
        for name, start, end in _walk(content):
            if name in (b"pitm", b"ipco", b"ipma", b"prem"):
                meta.setdefault(name, content[start:end])
        info["premultiplied"] = b"prem" in meta
        properties = [meta[b"ipco"][start - 4 : end] for _, start, end in _boxes(meta[b"ipco"])]
        for number in _property_numbers(meta[b"ipma"], int.from_bytes(meta[b"pitm"][4:])):
            if properties[number - 1].startswith(b"colrnclx"):
                primaries, transfer = struct.unpack_from(">HH", properties[number - 1], 8)
                info["nclx_profile"] = {"color_primaries": primaries, "transfer_characteristics": transfer}
    return info


def with_ascii_names(content: Content) -> bytes:
    """The file with only ASCII in the names and types of its items. pillow-heif crashes on invalid UTF-8."""
    mended = bytearray(content)
    for name, start, end in _walk(content):
        if name in (b"infe", b"auxC") and start < end:
            start += 4 if name == b"auxC" else 10 if content[start] > 2 else 8
            mended[start:end] = content[start:end].translate(_TO_ASCII)
    return bytes(mended)


def _walk(
    content: Content, start: int = 0, end: int | None = None, depth: int = 0
) -> Iterator[tuple[bytes, int, int]]:
    """The boxes at the top and within `meta`."""
    for name, first, last in _boxes(content, start, end):
        yield name, first, last
        if name in _PARENTS[depth] and first < last:
            # Some have a version, and a count, before their children.
            skip = {b"meta": 4, b"iref": 4, b"iinf": 8 if content[first] else 6}.get(name, 0)
            yield from _walk(content, first + skip, last, depth + 1)


def _boxes(content: Content, at: int = 0, end: int | None = None) -> Iterator[tuple[bytes, int, int]]:
    """Each box's name, and the start and end of its body."""
    end = len(content) if end is None else end
    while at + 8 <= end:
        size, start = int.from_bytes(content[at : at + 4]), at + 8
        if size == 1:
            size, start = int.from_bytes(content[start : start + 8]), start + 8
        last = max(start, min(at + size, end) if size else end)
        yield content[at + 4 : at + 8], start, last
        at = last


def _property_numbers(table: bytes, item: int) -> list[int]:
    """An item's row of the `ipma` box."""
    item_size, code, mask = 4 if table[0] else 2, *(("H", 0x7FFF) if table[3] & 1 else ("B", 0x7F))
    at = 8
    while at < len(table):
        layout = f">{table[at + item_size]}{code}"
        if int.from_bytes(table[at : at + item_size]) == item:
            return [n & mask for n in struct.unpack_from(layout, table, at + item_size + 1) if n & mask]
        at += item_size + 1 + struct.calcsize(layout)
    return []
