"""`render`: from an image file's bytes to those of its map, cut-out or crop."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ..compositing.limits import Allowance, Size
from ..detection.detector import Detector
from ..detection.hints import BoxLike, Hints, Points
from ..detection.result import Result
from ..errors import ImageError
from ..images import FILE_TYPES, ImageLike, Picture, load
from ..images.picture import has_transparency
from .findings import Finding, Geometry, summary, where
from .tasks import Crop, Cutout, Job, Made, Map, Task, at_size

if TYPE_CHECKING:
    from ..images.decoding import ImageFile, Timing

__all__ = ["Crop", "Cutout", "Map", "Rendered", "Task", "render", "render_sizes"]

# A JPEG is decoded this much larger than its thumbnail, so that the resampling sets the sharpness, and with
# a shorter side that the networks need.
_OVERSAMPLING, _LEAST_DECODED_SIDE = 1.25, 256


class Rendered(NamedTuple):
    content: bytes
    """The file."""
    geometry: Geometry | None
    """A `Location`'s values, a crop's `crop` and a cut-out's `bounds`, for JSON."""
    format: str
    """Such as "jpeg". The media type is "image/" and this."""
    notes: tuple[str, ...] = ()
    """A sentence for each thing in the input that the file could not hold, or that the task missed."""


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
        image: the bytes of an image file, or any other image; or a `Result`, which is not detected again.
        task: `Map()`, `Cutout(...)` or `Crop(...)`.
        format: "png", "jpeg", "webp", "avif", "tiff" or "gif", or a suffix such as ".jpg". None: for a
            crop, the input's own if that can be written; else PNG.
        geometry: False leaves it out, which makes a `Map` a little faster.
        quality: of a JPEG, WebP or AVIF, from 1 to 100. The other formats are lossless, or have a palette.
        keep_credits: write the input's author and copyright notice, and still no other metadata.
        keep, remove, box: hints, as for `Detector`. They hold through an animation, and for each page.
            With a `Result` they replace its own, as in `refine`.
        before_frame: called before each frame or page is detected. It may raise, to give the work up.
    """
    hints = Hints.of(keep, remove, box)
    options = geometry, quality, keep_credits, before_frame
    return render_sizes(detector, image, task, [None], format, hints, *options)[0]


def render_sizes(
    detector: Detector,
    image: ImageLike | Result,
    task: Task,
    sizes: Sequence[Size | None],
    format: str | None,
    hints: Hints,
    geometry: bool,
    quality: int | None,
    keep_credits: bool,
    before_frame: Callable[[], object] | None = None,
) -> list[Rendered]:
    """As `render` for each size, from one decoding and one detection. None is the task's own size."""
    from ..images.decoding import ImageFile
    from ..images.encoding import FORMATS, check_quality, credits_of, encode

    if not isinstance(task, Task):
        raise TypeError(f"task must be Map(), Cutout(...) or Crop(...), not {task!r}")
    check_quality(quality)
    file = ImageFile(image, detector.max_pixels) if isinstance(image, FILE_TYPES) else None
    format = _format_for(detector, task, file, format)
    sized = [at_size(task, size) for size in sizes]
    limits = Allowance(detector.max_pixels, format, FORMATS[format].longest_side)

    def check(inputs: list[Size], upright: bool = True) -> None:
        for each in sized:
            limits.check(each._least_size(s) if upright else _least_either_way(each, s) for s in inputs)

    check([(1, 1)])  # what the options alone rule out
    result = timing = left_out = None
    if file:
        file.check_sizes = lambda inputs: check(inputs, upright=False)
        frames, timing, left_out = _read(file, format, _decoded_side(sized))
    elif isinstance(image, Result):
        frames = [load(image.picture, max_pixels=detector.max_pixels)]
        result = image.refine(**hints.keywords()) if hints else image
        hints = result.hints
    else:
        frames = [load(image, channel_order=detector.channel_order, max_pixels=detector.max_pixels)]
    check([frame.size for frame in frames])

    job = Job(detector, hints, geometry or len(frames) > 1, result, before_frame)
    allowances = [limits.renewed() for _ in sizes]
    # An animation's frames belong together, and a document's pages do not.
    runs = [frames] if timing else [[frame] for frame in frames]
    parts = [_made(task, job, run, sizes, allowances) for run in runs]
    del frames, runs
    kept = 1
    if file and left_out and isinstance(task, Cutout) and not _has_object(parts[0]):
        kept, parts[0] = _first_with_object(file, task, job, sizes, limits) or (kept, parts[0])

    outputs = []
    for made in zip(*parts, strict=True):
        pictures = [picture for run, _ in made for picture in run]
        findings = [finding for _, found in made for finding in found]
        notes = [_only_one(left_out, kept, format)] if left_out else []
        notes += _missed(task, findings, "frame" if timing else "page")
        if file and file.is_hdr and not isinstance(task, Map):
            notes.append("its HDR colours were mapped to sRGB")
        notes += _not_held(pictures, format, timing)
        if keep_credits and format == "gif" and credits_of(pictures[0]):
            notes.append("a GIF holds no author or copyright notice")
        content = encode(
            pictures, format, timing, is_map=isinstance(task, Map), quality=quality, keep_credits=keep_credits
        )
        outputs.append(Rendered(content, summary(findings) if geometry else None, format, tuple(notes)))
    return outputs


def _format_for(detector: Detector, task: Task, file: ImageFile | None, name: str | None) -> str:
    from ..images.encoding import FORMATS, format_named

    if name is None:
        name = file.format if file and file.format in FORMATS and isinstance(task, Crop) else "png"
    format = format_named(name)
    if isinstance(task, Cutout) and not task.backdrop(detector).is_opaque and not FORMATS[format].alpha:
        raise ValueError("a JPEG has no transparency; write a PNG, or pass an opaque colour (--background)")
    return format


def _decoded_side(tasks: Sequence[Task]) -> int | None:
    """The least that a JPEG's sides may shrink to. Only a thumbnail with no zoom can spare pixels."""
    sides = [max(task.size) for task in tasks if isinstance(task, Crop) and task.size and not task.zoom]
    return (
        max(_LEAST_DECODED_SIDE, math.ceil(_OVERSAMPLING * max(sides))) if len(sides) == len(tasks) else None
    )


def _made(
    task: Task, job: Job, frames: list[Picture], sizes: Sequence[Size | None], allowances: Sequence[Allowance]
) -> list[Made]:
    return list(map(task._detect(job, frames), sizes, allowances, strict=True))


def _has_object(made: Sequence[Made]) -> bool:
    _, findings = made[0]
    return findings[0].has_object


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


def _first_with_object(
    file: ImageFile, task: Cutout, job: Job, sizes: Sequence[Size | None], limits: Allowance
) -> tuple[int, list[Made]] | None:
    """The frame or page, and its number, to write in place of a blank first one."""
    file.check_sizes = None  # only one of them is written
    with suppress(ImageError):
        pictures = file.animation()[0] if file.is_animated() else file.pages()
        for number, picture in enumerate(pictures[1:], 2):
            limits.check([at_size(task, sizes[0])._least_size(picture.size)])
            if _has_object(made := _made(task, job, [picture], sizes, [limits.renewed() for _ in sizes])):
                return number, made
    return None


def _not_held(pictures: Sequence[Picture], format: str, timing: Timing | None) -> Iterator[str]:
    from ..images.encoding import FORMATS, frame_times

    if not FORMATS[format].alpha and any(has_transparency(picture.pixels) for picture in pictures):
        yield "a JPEG has no transparency, so it was put on white"
    if timing and (lost := len(pictures) - len(frame_times(timing, format))):
        yield f"{lost} of its frames were left out, as a {format.upper()} cannot play so fast"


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
