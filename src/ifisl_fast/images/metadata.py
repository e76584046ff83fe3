"""What a file says about its pixels, wherever it says it. Damaged metadata counts as absent."""

import mmap
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import Any, NamedTuple

from .picture import Pixels

type Content = bytes | mmap.mmap
type Info = dict[Any, Any]
"""Has the keys of a PIL image's `info`, and EXIF's tags by number, whichever library read the file."""

MISSING = "part of its picture data is missing"
RAW_EXIF = ("Raw profile type exif", "Raw profile type APP1")
# EXIF's tags. Pillow has their names too, but importing it would slow the start for a file with none.
_ORIENTATION, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 274, 282, 283, 296
ARTIST, COPYRIGHT, WINDOWS_AUTHOR, COLOUR_SPACE, INTEROP_INDEX = 315, 33432, 40093, 40961, 1
# The tags to read in each directory, and the one that points to the next.
_TAGS = (
    ((_ORIENTATION, RESOLUTION_UNIT, X_RESOLUTION, Y_RESOLUTION, ARTIST, COPYRIGHT, WINDOWS_AUTHOR), 34665),
    ((COLOUR_SPACE,), 40965),
    ((INTEROP_INDEX,), 0),
)
PNG_XMP, PNG_CREDITS = "XML:com.adobe.xmp", ("Author", "Copyright")
CREDIT_KEYS = ARTIST, COPYRIGHT, WINDOWS_AUTHOR, "xmp", "iptc", "photoshop", PNG_XMP, *PNG_CREDITS

# Pillow prints these as it passes over damaged metadata. A filter for one call is not safe among threads.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Png)ImagePlugin")


class Page(NamedTuple):
    """A picture, page or frame, as the header describes it. Decoding may add to its `info`."""

    size: tuple[int, int]
    info: Info
    decode: Callable[..., Pixels]


def stream_of(content: Content) -> Any:
    return content if isinstance(content, mmap.mmap) else BytesIO(content)


def exif_tags(stream: Any, offset: int | None = None) -> Info:
    """From the directory at `offset` in a TIFF file or an EXIF block; by default the first."""
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    found: Info = {}
    with suppress(Exception):
        stream.seek(0)
        header = stream.read(16)
        for wanted, link in _TAGS:
            tags = ImageFileDirectory_v2(header if b"+" in header[2:4] else header[:8])
            stream.seek(offset or tags.next)
            tags.load(stream)
            found.update((tag, tags[tag]) for tag in wanted if tag in tags)
            offset = tags[link]
    return found


def exif_block(tags: Info) -> bytes:
    from PIL.Image import Exif

    (exif := Exif()).update(tags)
    return exif.tobytes()


def with_exif_tags(info: Info) -> Info:
    block = info.get("exif")
    if not block and (text := info.get(RAW_EXIF[0]) or info.get(RAW_EXIF[1])):
        with suppress(ValueError):  # ImageMagick's: a name, a length, then hexadecimal lines
            block = bytes.fromhex("".join(text.split()[2:]))
    if isinstance(block, bytes) and (start := re.search(rb"II\*\0|MM\0\*", block[:32])):
        # Padded, or Pillow would drop all of a directory that is cut short.
        return exif_tags(BytesIO(block[start.start() :] + bytes(4096))) | info
    return info


def xmp_of(info: Info) -> bytes:
    packet = info.get(PNG_XMP) or info.get("xmp")
    return packet if isinstance(packet, bytes) else str(packet or "").encode(errors="replace")


def orientation_of(info: Info) -> object:
    """EXIF's, or else XMP's."""
    match = re.search(rb'tiff:Orientation(?:="|>)([1-8])', xmp_of(info))
    return info.get(_ORIENTATION, int(match[1]) if match else 1)


def resolution_of(info: Info) -> tuple[float, float] | None:
    """Pixels an inch, across and down as they are stored."""
    across, unit = info.get(X_RESOLUTION, 0), info.get(RESOLUTION_UNIT, 2)
    for density, code in ((info.get("dpi") or (), 2), ((across, info.get(Y_RESOLUTION) or across), unit)):
        with suppress(TypeError, ValueError, KeyError, ZeroDivisionError):
            x, y = (float(n) * {2: 1, 3: 2.54}[code] for n in density)
            if 1 < x < 65535 and 1 < y < 65535:  # 1 is a placeholder, and a JPEG holds no more than this
                return x, y
    return None
