"""PNG and APNG. Pillow reads the chunks, but has no 16-bit colour, so libvips decodes each frame."""

import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from . import vips
from .decoding import Timing
from .metadata import MISSING, PNG_CREDITS, PNG_XMP, RAW_EXIF, Content, Info, Page, exif_block, stream_of
from .picture import Pixels, full_scale

if TYPE_CHECKING:
    from .credits import Credits

_TEXTS, _CONTROLS = (PNG_XMP, *PNG_CREDITS, *RAW_EXIF), ("bbox", "duration", "disposal", "blend")
_STRIP_BYTES = 1 << 20


def pages(content: Content) -> Iterator[Page]:
    image = vips.load("png", content)
    size, (info, frames) = (image.width, image.height), read_chunks(content)
    info |= vips.info(image)
    if info["frames"] < 2 or not frames:
        yield Page(size, info, partial(vips.to_array, image))
        return
    shown = _shown(content, size, info, frames)
    for frame in frames:
        yield Page(size, info | {"duration": frame["duration"]}, partial(next, shown))
    if len(frames) < info["frames"]:
        raise EOFError(MISSING)


def read_chunks(content: Content) -> tuple[Info, list[Info]]:
    """What those before and after the pixels say, and each frame's controls and `data`."""
    from PIL.PngImagePlugin import PngStream

    file, frames, info = stream_of(content), list[Info](), dict[str, Any](palette=[])
    file.seek(8)
    reader = PngStream(file)
    with suppress(struct.error, SyntaxError, ValueError):
        while (chunk := reader.read())[0] != b"IEND":
            name, start, end = chunk[0], chunk[1], chunk[1] + chunk[2]
            if name in (b"IDAT", b"fdAT") and frames:
                frames[-1]["data"].append(slice(start + 4 * (name == b"fdAT"), end))
            if name == b"fdAT" or (name != b"IDAT" and _is_intact(content, start, end)):
                with suppress(Exception):
                    if name in (b"PLTE", b"tRNS"):
                        info["palette"].append(content[start - 4 : end])
                    elif name == b"cICP":  # which Pillow passes over
                        info["cicp"] = content[start], content[start + 1]
                    reader.call(*chunk)
                    if name == b"fcTL":
                        frames.append({key: reader.im_info[key] for key in _CONTROLS} | {"data": []})
            file.seek(end + 4)
    # Pillow puts every text among the other facts, even one that is named "gamma".
    facts = {key: fact for key, fact in reader.im_info.items() if key in _TEXTS or not isinstance(fact, str)}
    return facts | info | {"frames": reader.im_n_frames or 1}, frames


def _is_intact(content: Content, start: int, end: int) -> bool:
    return zlib.crc32(content[start - 4 : end]).to_bytes(4) == content[end : end + 4]


def _shown(content: Content, size: tuple[int, int], info: Info, frames: list[Info]) -> Iterator[Pixels]:
    canvas = None
    for frame in frames:
        left, top, right, bottom = frame["bbox"]
        header = b"IHDR" + struct.pack(">2I", right - left, bottom - top) + content[24:29]
        alone = _file([header, *info["palette"], *(b"IDAT" + content[part] for part in frame["data"])])
        layer, box = vips.to_array(vips.load("png", alone)), np.s_[top:bottom, left:right]
        if canvas is None:
            canvas = np.zeros((*size[::-1], layer.shape[2]), layer.dtype)
        shown = canvas.copy()
        shown[box] = _over(layer, canvas[box]) if frame["blend"] and layer.shape[2] % 2 == 0 else layer
        yield shown
        if frame["disposal"] == 0:
            canvas = shown
        elif frame["disposal"] == 1:
            canvas = canvas.copy()
            canvas[box] = 0


def _over(above: Pixels, below: Pixels) -> Pixels:
    alpha, opaque = above[..., -1], full_scale(above.dtype)
    result, soft = np.where(above[..., -1:] > 0, above, below), (alpha > 0) & (alpha < opaque)
    above, below = above[soft].astype(np.float32), below[soft]
    rest = below[:, -1:] * (1 - above[:, -1:] / opaque)
    cover = above[:, -1:] + rest
    result[soft] = np.rint(np.hstack([(above[:, :-1] * above[:, -1:] + below[:, :-1] * rest) / cover, cover]))
    return result


def write(
    frames: Sequence[Pixels],
    icc: bytes | None,
    dpi: tuple[float, float] | None,
    timing: Timing | None,
    credits: Credits | None,
    runs: bool,
) -> bytes:
    """`frames` are uint8 or uint16, all of one shape. `runs` says that they are mostly flat, as maps are."""
    height, width, channels = frames[0].shape
    depth, colour_type = 8 * frames[0].itemsize, (0, 4, 2, 6)[channels - 1]
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, depth, colour_type, 0, 0, 0)]
    if icc:
        chunks.append(b"iCCPicc\0\0" + zlib.compress(icc))
    if dpi:
        chunks.append(b"pHYs" + struct.pack(">2IB", *(round(n / 0.0254) for n in dpi), 1))
    if credits:
        texts = credits.texts() | {PNG_XMP: credits.xmp().decode()}
        chunks.append(b"eXIf" + exif_block(credits.tags).removeprefix(b"Exif\0\0"))
        chunks += (f"iTXt{keyword}\0\0\0\0\0{text}".encode() for keyword, text in texts.items())
    if timing:
        chunks.append(b"acTL" + struct.pack(">2I", len(frames), timing.plays))
    numbers = count()
    for index, frame in enumerate(frames):
        if timing:
            time = round(timing.milliseconds[index])
            delay = (time, 1000) if time < 1 << 16 else (min(round(time / 1000), 65535), 1)
            chunks.append(b"fcTL" + struct.pack(">5I2H2B", next(numbers), width, height, 0, 0, *delay, 0, 0))
        for data in filter(None, _deflated(frame, runs)):
            chunks.append((b"fdAT" + next(numbers).to_bytes(4) if index else b"IDAT") + data)
    return _file(chunks)


def _deflated(pixels: Pixels, runs: bool) -> Iterator[bytes]:
    # Higher levels take longer than the detection, for a few per cent, and so does Pillow's choice of
    # filters. For a map, coding only the runs of equal bytes is faster still, and smaller.
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE if runs else zlib.Z_DEFAULT_STRATEGY)
    step = max(1, _STRIP_BYTES // pixels[0].nbytes)
    for top in range(0, len(pixels), step):
        strip = np.ascontiguousarray(pixels[top : top + step], pixels.dtype.newbyteorder(">"))
        plain = strip.reshape(len(strip), -1).view(np.uint8)
        rows = np.hstack([np.zeros((len(plain), 1), np.uint8), plain])
        if not runs:  # filter 2: the difference from the row above
            rows[1:, 0], rows[1:, 1:] = 2, plain[1:] - plain[:-1]
        yield deflate.compress(rows.data)
    yield deflate.flush()


def _file(chunks: Iterable[bytes]) -> bytes:
    """Each chunk is a name and a body."""
    parts = [b"\x89PNG\r\n\x1a\n"]
    for chunk in (*chunks, b"IEND"):
        parts += (len(chunk) - 4).to_bytes(4), chunk, zlib.crc32(chunk).to_bytes(4)
    return b"".join(parts)
