"""Image files, told apart by their content, to the pictures that a viewer shows."""

import mmap
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pkgutil import resolve_name
from typing import BinaryIO, NamedTuple

import numpy as np
import pyvips

from ..errors import ImageError
from . import vips
from .arrays import checked_samples
from .colorimetry import hdr_to_srgb
from .colour import embedded_profile, hdr_of, profile_of, to_srgb
from .metadata import CREDIT_KEYS, Content, Info, Page, orientation_of, resolution_of, with_exif_tags
from .picture import Picture, Pixels, check_size

# Left to choose, libvips would also try loaders (SVG, PDF, ImageMagick) unfit for strangers' files.
_SIGNATURES = re.compile(
    rb"(?P<jpeg>\xff\xd8)|(?P<png>\x89PNG)|(?P<gif>GIF8)|(?P<tiff>II[*+]\0|MM\0[*+])|(?P<bmp>BM)"
    rb"|(?P<webp>RIFF....WEBP)|(?P<avif>....ftyp(?:avi[fs]|m[is]f1(?:....){1,8}?avi[fs]))"
    rb"|(?P<heic>....ftyp(?:he[iv][cxms]|m[is]f1))",
    re.DOTALL,
)
# Each gives a file's `Page`s. Pillow reads the other formats.
_READERS = {"avif": "heif:avif_pages", "heic": "heif:heic_pages"} | {
    name: f"{name}:pages" for name in ("jpeg", "png", "tiff")
}
# Some formats can declare a canvas and leave it empty. A blank 1-bit PNG has 8,256 pixels a byte.
_FREE_PIXELS, _PIXELS_A_BYTE = 1 << 25, 10_000
_MOST_FRAMES = 10_000  # Each costs a detection, however small it is.


class Timing(NamedTuple):
    milliseconds: list[float]  # of each frame
    plays: int  # 0 for ever


def file_format(stream: BinaryIO) -> str | None:
    """The format's name, such as "jpeg", by the first bytes. The stream is left at its start."""
    match = _SIGNATURES.match(stream.read(48))
    stream.seek(0)
    return match.lastgroup if match else None


class ImageFile:
    """A file, given by its path or its bytes. Whatever is wrong with it raises `ImageError`."""

    is_hdr = False  # known once a picture has been read
    check_sizes: Callable[[list[tuple[int, int]]], object] | None = None
    """May refuse the pictures before they are decoded, by their sizes, which are not yet upright."""

    def __init__(
        self, file: str | os.PathLike[str] | bytes | bytearray | memoryview, max_pixels: int
    ) -> None:
        file = os.fsdecode(file) if isinstance(file, str | os.PathLike) else bytes(file)
        self._name = file if isinstance(file, str) else f"the {len(file)} bytes given"
        self._max_pixels, self._only_page = max_pixels, list[Page]()
        with self._reading():
            self._content = _content_of(file) if isinstance(file, str) else file
            if not (match := _SIGNATURES.match(self._content)):
                raise ValueError("it is not a JPEG, PNG, WebP, TIFF, GIF, HEIC, AVIF or BMP image")
        self.format = str(match.lastgroup)

    def first(self, shrink_to: int | None = None) -> Picture:
        """The main picture, or the first frame or page. A JPEG may shrink to sides of `shrink_to` or more."""
        return self._read(1, *([shrink_to] if self.format == "jpeg" else []))[0][0]

    def is_animated(self) -> bool:
        return self.format not in ("tiff", "heic") and self._has_several

    def has_pages(self) -> bool:
        return self.format in ("tiff", "heic") and self._has_several

    def count(self, most: int) -> int:
        """The number of frames or pages, by their headers, counted no further than `most`."""
        with self._reading():
            return len(self._headers(self._content, most))

    def pages(self) -> list[Picture]:
        return self._read(_MOST_FRAMES + 1)[0]

    def animation(self) -> tuple[list[Picture], Timing]:
        """Every frame as it is shown. Browsers play one of 10 ms or less as 100."""
        pictures, infos = self._read(_MOST_FRAMES + 1)
        times = [info["duration"] if info["duration"] > 10 else 100 for info in infos]
        return pictures, Timing(times, infos[0].get("loop", 0))

    @cached_property
    def _has_several(self) -> bool:
        with self._reading():
            pages = self._headers(self._content, 2)
        self._only_page = [] if pages[1:] else pages  # so that its header is not read again
        return len(pages) > 1

    def _headers(self, content: Content, most: int) -> list[Page]:
        reader = resolve_name(f"{__package__}.{_READERS.get(self.format, 'pillow:pages')}")
        return list(islice(reader(content), most))

    def _read(self, most: int, *shrink: int | None) -> tuple[list[Picture], list[Info]]:
        """Every limit is checked before anything is decoded."""
        with self._reading():
            pages, self._only_page = self._only_page or self._headers(self._content, most), []
            if len(pages) > _MOST_FRAMES:
                raise ValueError(
                    f"it has over {_MOST_FRAMES:,} frames or pages; split it, or make it a video"
                )
            for width, height in {page.size for page in pages}:
                check_size(width, height, self._max_pixels)
                if width * height > max(_FREE_PIXELS, _PIXELS_A_BYTE * len(self._content)):
                    raise ValueError(f"it holds too little data for {width} x {height} pixels")
            if (total := sum(page.size[0] * page.size[1] for page in pages)) > self._max_pixels:
                limit = f"over the limit of {self._max_pixels:,}; shorten it, or raise max_pixels"
                raise ValueError(f"its frames or pages have {total:,} pixels, {limit}")
        if self.check_sizes:
            self.check_sizes([page.size for page in pages])
        with self._reading():
            if self.format in ("webp", "avif", "heic") and (cut := self._without_zeros(pages[0])):
                pages = self._headers(cut, most)
            pictures = [interpreted(page.decode(*shrink), page.info, page.size) for page in pages]
            self.is_hdr = any(hdr_of(page.info) for page in pages)
            return pictures, [page.info for page in pages]

    def _without_zeros(self, page: Page) -> bytes | None:
        """A download that broke off can end in zeros, which decode. Without them it is seen to be short."""
        own = 512 + (self.format == "webp") * page.size[0] * page.size[1] // 256  # a flat area codes as zeros
        last = [block for key in ("exif", "xmp") if (block := page.info.get(key)) and any(block)]
        if self._content[-own:] != bytes(own) or any(block.endswith(bytes(512)) for block in last):
            return None
        return self._content[:].rstrip(b"\0") + bytes(own)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:  # the libraries raise many kinds
            own = vips.reason(error) if isinstance(error, pyvips.Error) else getattr(error, "strerror", None)
            raise ImageError(
                f"cannot read {self._name}: {own or str(error).strip() or 'it is damaged'}"
            ) from error


def interpreted(pixels: Pixels, info: Info, size: tuple[int, int]) -> Picture:
    """Upright, with a profile for any colours but sRGB's. CMYK and HDR become sRGB."""
    pixels, info, icc = checked_samples(pixels), with_exif_tags(info), None
    if hdr := hdr_of(info):
        pixels = hdr_to_srgb(pixels, *hdr)
    elif info.get("is_cmyk"):
        pixels = to_srgb(pixels, embedded_profile(info, b"CMYK"), cmyk=True)
    else:
        if pixels.shape[2] > 2 and embedded_profile(info, b"GRAY") and not np.ptp(pixels[..., :3], 2).any():
            pixels = pixels[..., 2:]  # some decoders give grey as RGB
        icc = profile_of(info, b"GRAY" if pixels.shape[2] < 3 else b"RGB ")
    orientation, dpi = 1 if info.get("is_upright") else orientation_of(info), resolution_of(info)
    if orientation in (5, 6, 7, 8):
        pixels, size, dpi = pixels.swapaxes(0, 1), size[::-1], dpi and dpi[::-1]
    down, across = (-1 if orientation in flipped else 1 for flipped in ((3, 4, 7, 8), (2, 3, 6, 7)))
    credits = {key: info[key] for key in CREDIT_KEYS if info.get(key)}
    return Picture(pixels[::down, ::across], size, icc=icc, dpi=dpi, credits=credits or None)


def _content_of(path: str) -> Content:
    # Not by name in libvips, which reads options out of names, and needs them in UTF-8.
    with open(path, "rb") as stream:  # noqa: PTH123
        if os.fstat(stream.fileno()).st_size > 1 << 24:
            return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        start = stream.read(48)
        return start + stream.read() if _SIGNATURES.match(start) else start
