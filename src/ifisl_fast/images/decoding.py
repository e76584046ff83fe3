"""Image files, told apart by their content."""

import mmap
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import islice
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np
import pyvips
from numpy.typing import NDArray

from ..errors import ImageError
from . import colour, heif, vips
from .boxes import avif_info
from .interpreting import interpreted
from .jpeg import MISSING, Jpeg
from .metadata import Info, bmp_info, png_info
from .picture import Picture, check_size
from .profiles import hdr_of
from .tags import Content, Directory, Tag

if TYPE_CHECKING:
    from PIL.Image import Image

type File = str | os.PathLike[str] | bytes | bytearray | memoryview

# Left to choose, libvips would also try loaders (SVG, PDF, ImageMagick) unfit for strangers' files.
_SIGNATURES = re.compile(
    rb"(?P<jpeg>\xff\xd8)|(?P<png>\x89PNG)|(?P<gif>GIF8)|(?P<tiff>II[*+]\0|MM\0[*+])|(?P<bmp>BM)"
    rb"|(?P<webp>RIFF....WEBP)|(?P<avif>....ftyp(?:avi[fs]|m[is]f1(?:....)+?avi[fs]))"
    rb"|(?P<heic>....ftyp(?:he[iv][cxms]|m[is]f1))",
    re.DOTALL,
)
_SIGNATURE_BYTES = 48
_LARGEST_READ = 1 << 24
_ZEROS = bytes(512)
# The pixel limit stands in for libvips's own, which refuses a large TIFF that is stored as one strip.
_UNLIMITED = {"unlimited": True} if pyvips.at_least_libvips(8, 17) else {}
# Float TIFFs are labelled scrgb. They are read like float arrays, with no change of gamma.
_PLAIN_SPACES = ("b-w", "grey16", "srgb", "rgb", "rgb16", "scrgb", "multiband", "cmyk")
# Editors leave out-of-gamut colours in float files. Beyond this, the file has some other scale.
_OUT_OF_GAMUT = 0.5
# Some formats can declare a canvas and leave it empty. A blank 1-bit PNG has 8,256 pixels a byte.
_FREE_PIXELS, _PIXELS_A_BYTE = 1 << 25, 10_000
# Each costs a detection, however small it is.
_MOST_FRAMES = 10_000


class Timing(NamedTuple):
    milliseconds: list[int]
    """Of each frame."""
    plays: int
    """0 for ever."""


def file_format(stream: BinaryIO) -> str | None:
    """The format's name, such as "jpeg", by the first bytes. The stream is left at its start."""
    match = _SIGNATURES.match(stream.read(_SIGNATURE_BYTES))
    stream.seek(0)
    return match.lastgroup if match else None


class ImageFile:
    """A file, given by its path or its bytes. Whatever is wrong with it raises `ImageError`."""

    def __init__(self, file: File, max_pixels: int) -> None:
        if isinstance(file, str | os.PathLike):
            file = os.fsdecode(file)
        self._name = file if isinstance(file, str) else f"the {len(file)} bytes given"
        self._max_pixels = max_pixels
        self.is_hdr = False
        """Known once a picture has been read."""
        with self._reading():
            self._content = _content_of(file) if isinstance(file, str) else bytes(file)
            self.format = _format_of(self._content[:_SIGNATURE_BYTES])
            tags = {"png": png_info, "avif": avif_info, "bmp": bmp_info}.get(self.format)
            self._info = tags(self._content) if tags else {}

    def first(self, shrink_to: int | None = None) -> Picture:
        """The main picture, or the first frame or page."""
        with self._reading():
            picture = self._first(shrink_to)
            if self.format in ("webp", "avif", "heic") and self._content[-len(_ZEROS) :] == _ZEROS:
                self._check_padding(picture)
            return picture

    def is_animated(self) -> bool:
        with self._reading():
            if self.format in ("gif", "webp") or (self.format == "avif" and self._needs_libavif()):
                return bool(getattr(self._pillow_image(), "is_animated", False))
            return bool(self._info.get("frames", 1) > 1)

    def animation(self) -> tuple[list[Picture], Timing]:
        """Every frame as it is shown. The pixel limit holds for their sum."""
        with self._reading():
            image = self._pillow_image()
            numbers = range(bool(image.info.get("default_image")), getattr(image, "n_frames", 1))
            size = image.size
            _check_count(len(numbers))
            self._check_size(*size, len(numbers))
            plays = image.info.get("loop", 1 if self.format == "gif" else 0)
            if self.format == "gif" and image.info.get("loop"):
                plays += 1  # a GIF counts the repeats
            pictures, milliseconds = [], []
            for number in numbers:
                image.seek(number)
                self._check_size(*image.size)
                # Pillow widens the canvas for a GIF's frame that sticks out, where a viewer clips it.
                pictures.append(self._from_pillow(image if image.size == size else image.crop((0, 0, *size))))
                duration = round(image.info.get("duration", 0))
                milliseconds.append(duration if duration > 10 else 100)  # as browsers play it
            return pictures, Timing(milliseconds, plays)

    def has_pages(self) -> bool:
        with self._reading():
            if self.format == "heic":
                return len(heif.images(self._content)) > 1
            return self.format == "tiff" and len(list(islice(self._tiff_pages(), 2))) > 1

    def pages(self) -> list[Picture]:
        """The pictures of a TIFF or HEIC file. The pixel limit holds for their sum."""
        with self._reading():
            if self.format == "tiff":
                _check_count(len(list(islice(self._tiff_pages(), _MOST_FRAMES + 1))))
            return list(self._pages())

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except pyvips.Error as error:
            raise ImageError(f"cannot read {self._name}: {vips.reason(error)}") from None
        except MemoryError:
            raise
        except Exception as error:  # Pillow's and libheif's readers raise many kinds
            reason = getattr(error, "strerror", None) or str(error).strip() or "it is damaged"
            raise ImageError(f"cannot read {self._name}: {reason}") from error

    def _check_size(self, width: int, height: int, frames: int = 1, before: int = 0) -> None:
        check_size(width, height, self._max_pixels)
        if (total := before + frames * width * height) > self._max_pixels:
            raise ValueError(
                f"its frames or pages have {total:,} pixels or more, over the limit of "
                f"{self._max_pixels:,}; shorten it, or raise max_pixels"
            )
        if width * height > max(_FREE_PIXELS, _PIXELS_A_BYTE * len(self._content)):
            raise ValueError(f"it holds too little data for {width} x {height} pixels")

    def _picture(self, pixels: NDArray[Any], info: Info, **options: Any) -> Picture:
        info = info | self._info
        self.is_hdr = hdr_of(info) is not None
        # In a HEIF file the container alone turns the picture, and libheif has done that.
        return interpreted(pixels, info, **{"turned": self.format in ("avif", "heic"), **options})

    def _first(self, shrink_to: int | None = None) -> Picture:
        if self.format == "jpeg":
            return self._jpeg(shrink_to)
        if self.format in ("tiff", "heic"):
            return next(self._pages())
        if self.format == "png" or (self.format == "avif" and not self._needs_libavif()):
            return self._from_vips(vips.load("png" if self.format == "png" else "heif", self._content))
        return self._from_pillow(self._pillow_image())

    def _check_padding(self, picture: Picture) -> None:
        """A download that broke off can end in zeros, which decode. Mere padding may be anything else."""
        data = self._content[:].rstrip(b"\0") + bytes(32)
        twin = ImageFile(data.ljust(len(self._content), b"Z"), self._max_pixels)
        with suppress(ImageError), twin._reading():
            if np.array_equal(twin._first().pixels, picture.pixels):
                return
        raise EOFError(MISSING)

    def _jpeg(self, shrink_to: int | None) -> Picture:
        jpeg = Jpeg(self._content)
        header = jpeg.header()
        size = header.width, header.height
        check_size(*size, self._max_pixels)
        shrink = next((n for n in (8, 4, 2) if shrink_to and min(size) >= n * shrink_to), 1)
        pixels = jpeg.decode(header if shrink == 1 else jpeg.header(shrink), shrink)
        return self._picture(pixels, vips.info(header) | jpeg.info, cmyk=pixels.shape[2] == 4, size=size)

    def _pages(self) -> Iterator[Picture]:
        before = 0
        if self.format == "heic":
            for image in heif.images(self._content):
                width, height = image.size
                self._check_size(width, height, before=before)
                before += width * height
                yield self._picture(heif.pixels(image), image.info)
            return
        for number, tags in self._tiff_pages():
            extras = tags.values(Tag.EXTRA_SAMPLES)
            if extras and tags.value(Tag.PLANAR_CONFIGURATION) == 2 and tags.value(Tag.PHOTOMETRIC) in (0, 1):
                # libvips mixes up their rows.
                raise ValueError("it keeps grey and extra channels in separate planes; save it interleaved")
            # A tile that cannot be decoded is a mere warning to libvips.
            fail_on = "warning" if tags.values(Tag.TILE_WIDTH) else "error"
            image = vips.load("tiff", self._content, page=number, fail_on=fail_on, **_UNLIMITED)
            self._check_size(image.width, image.height, before=before)
            before += image.width * image.height
            yield self._from_vips(_without_extras(image, extras), tags)

    def _tiff_pages(self) -> Iterator[tuple[int, Directory]]:
        """Without previews and masks, unless there is nothing else."""
        first, found = Directory(self._content), False
        for number, tags in enumerate(first.chain()):
            if not int(tags.value(Tag.SUBFILE_TYPE, 0)) & 0b101:
                found = True
                yield number, tags
        if not found and first.values(Tag.SUB_DIRECTORIES):
            raise ValueError("it is a camera's raw file; develop it to JPEG or TIFF first")
        if not found:
            yield 0, first

    def _from_vips(self, image: pyvips.Image, tags: Directory | None = None) -> Picture:
        self._check_size(image.width, image.height)
        info = vips.info(image)
        if image.interpretation not in _PLAIN_SPACES:
            image, info["icc_profile"] = image.colourspace("srgb"), None
        elif image.interpretation == "cmyk":
            image, info["icc_profile"] = colour.shown(image), None
        bands, sample = image.bands, image.format
        if bands > 4 or sample not in ("uchar", "ushort", "float", "double"):
            raise ValueError(f"it has {bands} channels of {sample}; save it as 8-bit or 16-bit grey or RGB")
        pixels = vips.to_array(image)
        if pixels.dtype.kind == "f" and pixels.min() >= -_OUT_OF_GAMUT and pixels.max() <= 1 + _OUT_OF_GAMUT:
            np.clip(pixels, 0, 1, out=pixels)
        if self.format == "avif" and sample == "ushort":
            pixels = heif.widened(pixels, image.get("heif-bitdepth"))
        return self._picture(pixels, info, tags=tags)

    def _needs_libavif(self) -> bool:
        """libvips keeps an AVIF's depth, but knows neither sequences nor premultiplied alpha."""
        return b"avis" in self._content[8:_SIGNATURE_BYTES] or bool(self._info.get("premultiplied"))

    def _pillow_image(self) -> Image:
        """libvips has no BMP or APNG, hides a GIF's missing data, and hangs on WebP in a forked child."""
        from .pillow import open_as

        if self.format == "avif":
            with suppress(SyntaxError, ValueError, RuntimeError, struct.error):
                return open_as("avif", BytesIO(self._content))
            # libavif refuses a file for its damaged EXIF, but passes over an item of unknown type.
            return open_as("avif", BytesIO(self._content[:].replace(b"\0\0Exif", b"\0\0none")))
        return open_as(self.format, BytesIO(self._content))

    def _from_pillow(self, image: Image) -> Picture:
        from .pillow import info_of, samples

        self._check_size(*image.size)
        image.load()
        return self._picture(samples(image), info_of(image), turned=False)


def _content_of(path: str) -> Content:
    # Not by name in libvips, which reads options out of names, and needs them in UTF-8.
    with open(path, "rb") as stream:  # noqa: PTH123
        start = stream.read(_SIGNATURE_BYTES)
        _format_of(start)
        if not stream.seekable():
            return start + stream.read()
        if os.fstat(stream.fileno()).st_size > _LARGEST_READ:
            return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        stream.seek(0)
        return stream.read()


def _format_of(start: bytes) -> str:
    if name := file_format(BytesIO(start)):
        return name
    raise ValueError("it is not a JPEG, PNG, WebP, TIFF, GIF, HEIC, AVIF or BMP image")


def _check_count(frames: int) -> None:
    if frames > _MOST_FRAMES:
        raise ValueError(f"it has over {_MOST_FRAMES:,} frames or pages; split it, or make it a video")


def _without_extras(image: pyvips.Image, kinds: tuple[int, ...]) -> pyvips.Image:
    """Of a TIFF's extra channels, only one that is marked as alpha shows. The rest are editors' notes."""
    colours = image.bands - len(kinds)
    if not kinds or colours < 1:
        return image
    kept = image.extract_band(0, n=colours)
    alpha = next((colours + index for index, kind in enumerate(kinds) if kind in (1, 2)), None)
    return kept if alpha is None else kept.bandjoin(image[alpha])
