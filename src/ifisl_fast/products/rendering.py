"""`render`: from an image file's bytes to those of its map, cut-out or crop."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..compositing.canvas import Canvas, around, check_output_size
from ..compositing.cutout import Backdrop, Background, Colour, cut_out, parse_colour
from ..compositing.limits import Allowance, Size
from ..detection.detector import Detector, Stream
from ..detection.hints import BoxLike, HintKeywords, Hints, Points
from ..detection.result import ZOOMS, Box, Result, checked_crop
from ..detection.settings import check_choice
from ..errors import ImageError
from ..images import FILE_TYPES, ImageLike, Picture, load
from ..images.picture import has_transparency
from .findings import Finding, Geometry, summary, where
from .parsing import AUTO
from .placing import cuts, steady_box

if TYPE_CHECKING:
    from ..images.decoding import ImageFile, Timing

type _Made = tuple[list[Picture], list[Finding]]


class Rendered(NamedTuple):
    content: bytes
    """The file."""
    geometry: Geometry | None
    """`size`, `confidence`, `focus`, `boxes`, `heads`, a crop's `crop` and a cut-out's `bounds`, for JSON."""
    format: str
    """Such as "jpeg". The media type is "image/" and this."""
    notes: tuple[str, ...] = ()
    """A sentence for each thing in the input that the file could not hold, or that the task missed."""


class _Job(NamedTuple):
    detector: Detector
    hints: Hints
    allowance: Allowance
    describe: bool
    """False lets a task leave its findings out."""
    before_frame: Callable[[], object] | None = None

    def turns(self, frames: list[Picture]) -> Iterator[tuple[Detector | Stream, Picture, HintKeywords]]:
        """What detects each frame, and with which hints: a stream carries the first frame's to the rest."""
        finder = self.detector.stream() if self.hints and len(frames) > 1 else self.detector
        for index, frame in enumerate(frames):
            if self.before_frame:
                self.before_frame()
            yield finder, frame, {} if index else self.hints.keywords()


@dataclass(frozen=True)
class Map:
    """The saliency map, as 8-bit grey."""

    def _least_size(self, size: Size) -> Size:
        return size

    def _make(self, job: _Job, frames: list[Picture]) -> _Made:
        maps, findings = [], []
        for finder, frame, hinted in job.turns(frames):
            if job.describe:
                result = finder.analyze(frame, **hinted)
                levels = result.levels
                findings.append(Finding.of(result))
                del result  # and its copy of the pixels
            else:
                levels = finder.detect(frame, dtype=np.uint8, **hinted)
            maps.append(Picture(levels[..., None], frame.size, dpi=frame.dpi))
        return maps, findings


@dataclass(frozen=True)
class Cutout:
    """The objects, with alpha or on a background.

    Args:
        background: a CSS colour, or sRGB levels in 0..255; "blur"; or an image, which is read only once.
        size, padding: of a canvas, as for `Result.cutout`.
    """

    background: Background = None
    size: tuple[int, int] | None = None
    padding: float | None = None
    shadow: bool = False
    _backdrops: dict[tuple[str, int], Backdrop] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        Canvas.of(self.size, self.padding)

    def __reduce__(self) -> tuple[Any, ...]:
        return Cutout, (self.background, self.size, self.padding, self.shadow)

    def backdrop(self, detector: Detector) -> Backdrop:
        order, limit = key = detector.channel_order, detector.max_pixels
        if key not in self._backdrops:
            loader = partial(load, channel_order=order, max_pixels=limit)
            self._backdrops[key] = Backdrop.of(self.background, loader=loader)
        return self._backdrops[key]

    def _least_size(self, size: Size) -> Size:
        canvas = Canvas.of(self.size, self.padding)
        return canvas.size_around((1, 1)) if canvas else size

    def _make(self, job: _Job, frames: list[Picture]) -> _Made:
        """One place on the canvas for all the frames, or the object would not move."""
        backdrop, canvas = self.backdrop(job.detector), Canvas.of(self.size, self.padding)
        layers, found = [], []
        for finder, frame, hinted in job.turns(frames):
            grey = frame.pixels.shape[2] < 3
            if grey and backdrop.has_hue:
                frame = frame.without_profile()
            result = finder.analyze(frame, **hinted)
            layers.append((frame, result.alpha, grey and not backdrop.has_hue))
            found.append((Finding.of(result).geometry, result.bounds))
            del result  # and its copy of the pixels
        cutouts, bounds = [], around([box for _, box in found if box])
        if canvas:
            job.allowance.spend([canvas.size_around(bounds[2:] if bounds else frames[0].size)] * len(frames))
        for frame, alpha, grey in layers:
            if canvas:
                pixels = canvas.draw(frame, alpha, backdrop, bounds, job.detector.max_pixels)
            else:
                pixels = cut_out(frame, alpha, backdrop)
            size = pixels.shape[1], pixels.shape[0]
            cutouts.append(replace(frame, pixels=pixels[..., 2:] if grey else pixels, size=size))
        shared = {"bounds": list(bounds) if bounds else None}
        return cutouts, [Finding(geometry | shared, box is not None) for geometry, box in found]


@dataclass(frozen=True)
class Crop:
    """The crop that best keeps the objects.

    Args:
        aspect: width / height. None: that of `size`, or else a square.
        size: (width, height) to resize the crop to.
        protect: regions to keep, each (x, y, width, height).
        zoom: None, "head" or "object", as for `crop_box`.
        pad: fill the aspect out instead of cutting: with this colour, or if True, with that of the
            picture's edge.
    """

    aspect: float | None = None
    size: tuple[int, int] | None = None
    protect: Sequence[Sequence[int]] = ()
    zoom: str | None = None
    pad: Colour | bool = False

    def __post_init__(self) -> None:
        check_choice("zoom", self.zoom, ZOOMS)
        if self._fill is not None:
            parse_colour(self._fill)
        if self.size is None:
            return
        check_output_size(self.size)
        if self.aspect not in (None, self.size[0] / self.size[1]):
            raise ValueError(f"aspect {self.aspect!r} does not fit size {self.size!r}; leave it out")

    @property
    def _fill(self) -> Colour | None:
        return None if isinstance(self.pad, bool) or self._is_auto else self.pad

    @property
    def _is_auto(self) -> bool:
        return isinstance(self.pad, str) and self.pad == AUTO

    @cached_property
    def _shape(self) -> tuple[float, list[Box]]:
        """The aspect and the regions to protect, checked."""
        aspect = self.size[0] / self.size[1] if self.size else 1.0 if self.aspect is None else self.aspect
        return checked_crop(aspect, self.protect)

    def _least_size(self, size: Size) -> Size:
        aspect, _ = self._shape
        if self.size:
            return self.size
        width, height = (1, 1) if self.zoom else size
        choose = min if self.pad is False or self._is_auto else max
        sides = choose(width, height * aspect), choose(height, width / aspect)
        width, height = (int(min(max(side, 1), sys.maxsize)) for side in sides)
        return width, height

    def _make(self, job: _Job, frames: list[Picture]) -> _Made:
        from .framing import framed

        locations = [finder.locate(frame, **hinted) for finder, frame, hinted in job.turns(frames)]
        placing = locations
        if job.hints and len(frames) > 1:  # a stream's crops trail its subject, so each is placed on its own
            placing = [
                job.detector.locate(frame, box=around(at.boxes)) if at.boxes else at
                for frame, at in zip(frames, locations, strict=True)
            ]
        box = steady_box(placing, *self._shape, self.zoom, AUTO if self._is_auto else self.pad is not False)
        job.allowance.spend([self.size or (box[2], box[3])] * len(frames))
        crops = [framed(frame, box, self.size, self._fill) for frame in frames]
        return crops, [Finding.of(location, crop=box) for location in locations]

    def _cut_regions(self, findings: Sequence[Finding], unit: str) -> Iterator[str]:
        for region in self._shape[1]:
            cut = [cuts(geometry["crop"], region, geometry["size"]) for geometry, _ in findings]
            if any(cut):
                yield f"the crop cuts the protected box {tuple(region)}{where(cut, unit)}"


Task = Map | Cutout | Crop  # not a `type` alias, which `isinstance` refuses


def render(
    detector: Detector,
    image: ImageLike | Result,
    task: Task,
    format: str | None = None,
    *,
    geometry: bool = True,
    quality: int | None = None,
    keep_credits: bool = False,
    keep: Points | None = None,
    remove: Points | None = None,
    box: BoxLike | None = None,
    before_frame: Callable[[], object] | None = None,
) -> Rendered:
    """The file that `task` makes of `image`: upright, with its colours, resolution and frames.

    Args:
        image: the bytes of an image file, or any other image.
        task: `Map()`, `Cutout(...)` or `Crop(...)`.
        format: "png", "jpeg", "webp", "avif", "tiff" or "gif", or a suffix such as ".jpg". None: for a
            crop, the input's own if that can be written; else PNG.
        geometry: False leaves it out, which makes a `Map` a little faster.
        keep, remove, box: hints, as for `Detector`. They hold through an animation, and for each page.
        before_frame: called before each frame or page is detected. It may raise, to give the work up.
    """
    from ..images.decoding import ImageFile
    from ..images.encoding import FORMATS, encode, format_named, frame_times

    if not isinstance(task, Task):
        raise TypeError(f"task must be Map(), Cutout(...) or Crop(...), not {task!r}")
    hints = Hints.of(keep, remove, box)
    if isinstance(image, Result):
        image, hints = image.picture, hints or image.hints
    file = ImageFile(image, detector.max_pixels) if isinstance(image, FILE_TYPES) else None
    if format is None:
        format = file.format if file and file.format in FORMATS and isinstance(task, Crop) else "png"
    format = format_named(format)
    if isinstance(task, Cutout) and not task.backdrop(detector).is_opaque and not FORMATS[format].alpha:
        raise ValueError("a JPEG has no transparency; write a PNG, or pass an opaque colour (--background)")

    allowance = Allowance(detector.max_pixels, format, FORMATS[format].longest_side)
    allowance.check([task._least_size((1, 1))])  # what the options alone rule out

    if file:
        # Twice the output's size leaves the resampling, not the decoder, to set the sharpness. A zoom may
        # need every pixel.
        shrink_to = (
            max(512, 2 * max(task.size)) if isinstance(task, Crop) and task.size and not task.zoom else None
        )
        file.check_sizes = lambda sizes: allowance.check(_least_either_way(task, size) for size in sizes)
        frames, timing, left_out = _read(file, format, shrink_to)
    else:
        frames = [load(image, channel_order=detector.channel_order, max_pixels=detector.max_pixels)]
        timing, left_out = None, None
    allowance.check(task._least_size(frame.size) for frame in frames)
    job = _Job(detector, hints, allowance, geometry or len(frames) > 1, before_frame)
    # An animation's frames belong together, and a document's pages do not.
    parts = [task._make(job, run) for run in ([frames] if timing else ([f] for f in frames))]
    del frames
    kept = 1
    if file and left_out and isinstance(task, Cutout) and not parts[0][1][0].has_object:
        kept, parts[0] = _first_with_object(file, task, job) or (kept, parts[0])
    pictures = [picture for made, _ in parts for picture in made]
    findings = [finding for _, found in parts for finding in found]

    notes = [_only_one(left_out, kept, format)] if left_out else []
    notes += _missed(task, findings, "frame" if timing else "page")
    if file and file.is_hdr and not isinstance(task, Map):
        notes.append("its HDR colours were mapped to sRGB")
    if not FORMATS[format].alpha and any(has_transparency(picture.pixels) for picture in pictures):
        notes.append("a JPEG has no transparency, so it was put on white")
    if timing and (lost := len(pictures) - len(frame_times(timing, format))):
        notes.append(f"{lost} of its frames were left out, as a {format.upper()} cannot play so fast")
    content = encode(pictures, format, timing, is_map=isinstance(task, Map))
    return Rendered(content, summary(findings) if geometry else None, format, tuple(notes))


def _read(
    file: ImageFile, format: str, shrink_to: int | None
) -> tuple[list[Picture], Timing | None, str | None]:
    """As many pictures as `format` holds. If the file has more, the last value is "frame" or "page"."""
    from ..images.encoding import FORMATS

    left_out = None
    if file.is_animated():
        if FORMATS[format].animation:
            return *file.animation(), None
        left_out = "frame"
    elif file.has_pages():
        if format == "tiff":
            return file.pages(), None, None
        left_out = "page"
    return [file.first(shrink_to)], None, left_out


def _least_either_way(task: Task, size: Size) -> Size:
    """The output's least sides, the shorter first, for a picture that may yet be turned upright."""
    short, long = map(min, sorted(task._least_size(size)), sorted(task._least_size(size[::-1])), strict=True)
    return short, long


def _first_with_object(file: ImageFile, task: Cutout, job: _Job) -> tuple[int, _Made] | None:
    """The frame or page, and its number, to write in place of a blank first one."""
    file.check_sizes = None  # only one of them is written
    with suppress(ImageError):
        pictures = file.animation()[0] if file.is_animated() else file.pages()
        for number, picture in enumerate(pictures[1:], 2):
            allowance = job.allowance.renewed()
            allowance.check([task._least_size(picture.size)])
            made = task._make(job._replace(allowance=allowance), [picture])
            if made[1][0].has_object:
                return number, made
    return None


def _only_one(unit: str, number: int, format: str) -> str:
    if number > 1:
        kept = f"{unit} {number}, the first with an object,"
    else:
        kept = "its first frame" if unit == "frame" else "the first of its pictures"
    remedy = (
        f", as a {format.upper()} holds no animation" if unit == "frame" else "; a TIFF would hold them all"
    )
    return f"only {kept} was kept{remedy}"


def _missed(task: Task, findings: Sequence[Finding], unit: str) -> Iterator[str]:
    empty = [not finding.has_object for finding in findings]
    if any(empty) and (len(empty) > 1 or isinstance(task, Cutout)):
        yield f"no object was found{where(empty, unit)}"
    if isinstance(task, Crop):
        yield from task._cut_regions(findings, unit)
