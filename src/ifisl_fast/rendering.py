"""`render`: from an image file's bytes to those of its map, cut-out or crop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .canvas import Canvas, around, check_output_size
from .cutout import Backdrop, Background, Colour, cut_out, parse_colour
from .detector import Detector, Stream
from .hints import BoxLike, HintKeywords, Hints, Points
from .images import FILE_TYPES, ImageLike, Picture, load
from .images.picture import check_size, has_transparency
from .result import ZOOMS, Location
from .settings import check_choice

if TYPE_CHECKING:
    from .images.decoding import ImageFile, Timing

type Geometry = dict[str, Any]
type _Made = tuple[list[Picture], Geometry | None]

_FRAMES_THAT_PLACE_A_CROP = 9


class Rendered(NamedTuple):
    content: bytes
    """The file."""
    geometry: Geometry | None
    """`size`, `confidence`, `focus`, `boxes`, `heads`, a crop's `crop` and a cut-out's `bounds`, for JSON."""
    format: str
    """Such as "jpeg". The media type is "image/" and this."""
    notes: tuple[str, ...] = ()
    """A sentence for each thing in the input that the file could not hold, and for an empty cut-out."""


def _turns(
    detector: Detector, frames: list[Picture], hints: Hints
) -> Iterator[tuple[Detector | Stream, Picture, HintKeywords]]:
    """What detects each frame, and with which hints: a stream carries the first frame's to the rest."""
    finder = detector.stream() if hints and len(frames) > 1 else detector
    for index, frame in enumerate(frames):
        yield finder, frame, {} if index else hints.keywords()


@dataclass(frozen=True)
class Map:
    """The saliency map, as 8-bit grey."""

    def _make(self, detector: Detector, frames: list[Picture], hints: Hints, geometry: bool) -> _Made:
        maps: list[Picture] = []
        described = None
        for finder, frame, hinted in _turns(detector, frames, hints):
            if geometry and not maps:
                result = finder.analyze(frame, **hinted)
                saliency, described = result.saliency, _geometry(result)
                del result  # on a huge photo, its pixels or a second float map would double the memory
                saliency *= 255
                levels = np.rint(saliency, out=saliency).astype(np.uint8)
            else:
                levels = finder.detect(frame, dtype=np.uint8, **hinted)
            maps.append(Picture(levels[..., None], frame.size, dpi=frame.dpi))
        return maps, described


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
    _backdrops: dict[tuple[str, int], Backdrop] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        Canvas.of(self.size, self.padding)

    def __reduce__(self) -> tuple[Any, ...]:
        return Cutout, (self.background, self.size, self.padding)

    def _backdrop(self, detector: Detector) -> Backdrop:
        order, limit = key = detector.channel_order, detector.max_pixels
        if key not in self._backdrops:
            loader = partial(load, channel_order=order, max_pixels=limit)
            self._backdrops[key] = Backdrop.of(self.background, loader=loader)
        return self._backdrops[key]

    def _make(self, detector: Detector, frames: list[Picture], hints: Hints, geometry: bool) -> _Made:
        """One place on the canvas for all the frames, or the object would not move."""
        backdrop, canvas = self._backdrop(detector), Canvas.of(self.size, self.padding)
        layers, boxes, described = [], [], None
        for finder, frame, hinted in _turns(detector, frames, hints):
            grey = frame.pixels.shape[2] < 3
            if grey and backdrop.has_hue:
                frame = frame.without_profile()
            result = finder.analyze(frame, **hinted)
            layers.append((frame, result._alpha, grey and not backdrop.has_hue))
            if described is None or (result.bounds and not boxes):
                described = _geometry(result)
            boxes += [result.bounds] if result.bounds else []
            del result  # and its copy of the pixels
        cutouts, bounds = [], around(boxes)
        for frame, alpha, grey in layers:
            if canvas:
                pixels = canvas.draw(frame, alpha, backdrop, bounds, detector.max_pixels // len(frames))
            else:
                pixels = cut_out(frame, alpha, backdrop)
            size = pixels.shape[1], pixels.shape[0]
            cutouts.append(replace(frame, pixels=pixels[..., 2:] if grey else pixels, size=size))
        return cutouts, described and described | {"bounds": list(bounds) if bounds else None}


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
        if not isinstance(self.pad, bool):
            parse_colour(self.pad)
        if self.size is None:
            return
        check_output_size(self.size)
        if self.aspect not in (None, self.size[0] / self.size[1]):
            raise ValueError(f"aspect {self.aspect!r} does not fit size {self.size!r}; leave it out")

    def _make(self, detector: Detector, frames: list[Picture], hints: Hints, geometry: bool) -> _Made:
        """One box for all the frames, since a crop that moved would shake the picture."""
        from .framing import framed

        aspect = self.size[0] / self.size[1] if self.size else 1.0 if self.aspect is None else self.aspect
        stride = -(-len(frames) // _FRAMES_THAT_PLACE_A_CROP)
        turns = _turns(detector, frames if hints else frames[::stride], hints)  # a stream needs every frame
        locations = [finder.locate(frame, **hinted) for finder, frame, hinted in turns]
        if hints and len(frames) > 1:  # a stream's crops trail its subject, so each is placed on its own
            sampled = list(zip(frames, locations, strict=True))[::stride]
            locations = [detector.locate(f, box=at.boxes[0]) if at.boxes else at for f, at in sampled]
        locations = [location for location in locations if location.boxes] or locations
        boxes = np.array(
            [
                location.crop_box(aspect, self.protect, zoom=self.zoom, pad=self.pad is not False)
                for location in locations
            ]
        )
        typical = int(np.abs(boxes[:, None] - boxes).sum(axis=(1, 2)).argmin())
        box = boxes[typical].tolist()
        width, height = self.size or box[2:]
        check_size(width, height, detector.max_pixels // len(frames))
        crops = [
            framed(frame, box, self.size, None if isinstance(self.pad, bool) else self.pad)
            for frame in frames
        ]
        return crops, _geometry(locations[typical]) | {"crop": box}


Task = Map | Cutout | Crop  # not a `type` alias, which `isinstance` refuses


def render(
    detector: Detector,
    image: ImageLike,
    task: Task,
    format: str | None = None,
    *,
    geometry: bool = True,
    keep: Points | None = None,
    remove: Points | None = None,
    box: BoxLike | None = None,
) -> Rendered:
    """The file that `task` makes of `image`: upright, with its colours, resolution and frames.

    Args:
        image: the bytes of an image file, or any other image.
        task: `Map()`, `Cutout(...)` or `Crop(...)`.
        format: "png", "jpeg", "webp", "avif", "tiff" or "gif", or a suffix such as ".jpg". None: for a
            crop, the input's own if that can be written; else PNG.
        geometry: False leaves it out, which makes a `Map` a little faster.
        keep, remove, box: hints, as for `Detector`. They hold through an animation, and for each page.
    """
    from .images.decoding import ImageFile
    from .images.encoding import FORMATS, encode, format_named

    if not isinstance(task, Task):
        raise TypeError(f"task must be Map(), Cutout(...) or Crop(...), not {task!r}")
    hints = Hints.of(keep, remove, box)
    file = ImageFile(image, detector.max_pixels) if isinstance(image, FILE_TYPES) else None
    if format is None:
        format = file.format if file and file.format in FORMATS and isinstance(task, Crop) else "png"
    format = format_named(format)
    if isinstance(task, Cutout) and not task._backdrop(detector).is_opaque and not FORMATS[format].alpha:
        raise ValueError("a JPEG has no transparency; write a PNG, or pass an opaque colour (--background)")

    if file:
        # Twice the output's size leaves the resampling, not the decoder, to set the sharpness. A zoom may
        # need every pixel.
        shrink_to = (
            max(512, 2 * max(task.size)) if isinstance(task, Crop) and task.size and not task.zoom else None
        )
        frames, timing, notes = _read(file, format, shrink_to)
    else:
        frames = [load(image, channel_order=detector.channel_order, max_pixels=detector.max_pixels)]
        timing, notes = None, []
    # An animation's frames belong together, and a document's pages do not.
    parts = [
        task._make(detector, run, hints, geometry) for run in ([frames] if timing else ([f] for f in frames))
    ]
    del frames
    pictures = [picture for made, _ in parts for picture in made]
    if isinstance(task, Cutout) and not all(found and found["bounds"] for _, found in parts):
        notes.append("no object was found" + (" on some of its pages" if len(parts) > 1 else ""))
    if file and file.is_hdr and not isinstance(task, Map):
        notes.append("its HDR colours were mapped to sRGB")
    if not FORMATS[format].alpha and any(has_transparency(picture.pixels) for picture in pictures):
        notes.append("a JPEG has no transparency, so it was put on white")
    content = encode(pictures, format, timing, is_map=isinstance(task, Map))
    return Rendered(content, parts[0][1] if geometry else None, format, tuple(notes))


def _read(
    file: ImageFile, format: str, shrink_to: int | None
) -> tuple[list[Picture], Timing | None, list[str]]:
    """As many frames or pages as `format` holds, and a note if the file has more."""
    from .images.encoding import FORMATS

    notes = []
    if file.is_animated():
        if FORMATS[format].animation:
            return *file.animation(), []
        notes.append(f"only its first frame was kept, as a {format.upper()} holds no animation")
    elif file.has_pages():
        if format == "tiff":
            return file.pages(), None, []
        notes.append("only the first of its pictures was kept; a TIFF would hold them all")
    return [file.first(shrink_to)], None, notes


def _geometry(location: Location) -> Geometry:
    return {
        "size": list(location.size),
        "confidence": round(location.confidence, 4),
        "focus": [round(coordinate, 1) for coordinate in location.focus],
        "boxes": [list(box) for box in location.boxes],
        "heads": [list(box) for box in location.heads],
    }
