"""What `render` can make. Each task detects once, and then draws at any number of sizes."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ..compositing.canvas import Canvas, check_output_size
from ..compositing.cutout import Backdrop, Background, Colour, parse_colour
from ..compositing.footprint import Footprint, around
from ..compositing.layout import composed
from ..compositing.limits import Allowance, Size
from ..detection.detector import Detector
from ..detection.hints import Hints
from ..detection.result import ZOOMS, Box, Location, Result, checked_crop
from ..detection.settings import check_choice
from ..images import Picture, load
from .findings import Finding, where
from .parsing import AUTO
from .placing import cuts, steady_box

type Made = tuple[list[Picture], list[Finding]]
type Draw = Callable[[Size | None, Allowance], Made]
"""Draws what was detected. A size replaces the task's own."""


class Job(NamedTuple):
    detector: Detector
    hints: Hints
    describe: bool
    """False lets a task leave its findings out."""
    result: Result | None = None
    """Of the only frame, if it has been detected already."""
    before_frame: Callable[[], object] | None = None

    def results(self, frames: list[Picture]) -> Iterator[Result]:
        return iter([self.result]) if self.result else self.each(frames, "analyze")

    def locations(self, frames: list[Picture]) -> list[Location]:
        return [self.result] if self.result else list(self.each(frames, "locate"))

    def each(self, frames: list[Picture], method: str, **options: Any) -> Iterator[Any]:
        """The detector's method on each frame. A stream carries the first frame's hints to the rest."""
        finder = self.detector.stream() if self.hints and len(frames) > 1 else self.detector
        for index, frame in enumerate(frames):
            if self.before_frame:
                self.before_frame()
            yield getattr(finder, method)(frame, **options, **({} if index else self.hints.keywords()))


@dataclass(frozen=True)
class Map:
    """The saliency map, as 8-bit grey."""

    def _least_size(self, size: Size) -> Size:
        return size

    def _detect(self, job: Job, frames: list[Picture]) -> Draw:
        findings = []
        if job.describe or job.result:
            levels = []
            for result in job.results(frames):
                levels.append(result.levels)
                findings.append(Finding.of(result))
                del result  # and its copy of the pixels
        else:
            levels = list(job.each(frames, "detect", dtype=np.uint8))
        maps = [
            Picture(grey[..., None], frame.size, dpi=frame.dpi, credits=frame.credits)
            for frame, grey in zip(frames, levels, strict=True)
        ]
        return lambda size, allowance: (maps, findings)


@dataclass(frozen=True)
class Cutout:
    """The objects, with alpha or on a background.

    Args:
        background: a CSS colour, or sRGB levels in 0..255; "blur"; or an image, which is read only once.
        size, padding: of a canvas, as for `Result.cutout`.
        shadow: put a soft contact shadow under the objects.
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
        return canvas.size_around(Footprint((0, 0, 1, 1))) if canvas else size

    def _detect(self, job: Job, frames: list[Picture]) -> Draw:
        backdrop = self.backdrop(job.detector)
        greys = [frame.pixels.shape[2] < 3 for frame in frames]
        if backdrop.has_hue:
            frames = [f.without_profile() if grey else f for f, grey in zip(frames, greys, strict=True)]
        alphas, found = [], []
        for result in job.results(frames):
            alphas.append(result.alpha)
            found.append((Finding.of(result).geometry, result.bounds))
            del result  # and its copy of the pixels
        bounds = around([box for _, box in found if box])
        shared = {"bounds": list(bounds) if bounds else None}
        findings = [Finding(geometry | shared, box is not None) for geometry, box in found]

        def draw(size: Size | None, allowance: Allowance) -> Made:
            canvas = Canvas.of(size or self.size, self.padding)
            drawn = composed(
                frames, alphas, backdrop, canvas, allowance, shadow=self.shadow, keep=job.hints.keep
            )
            cutouts = []
            for frame, grey, pixels in zip(frames, greys, drawn, strict=True):
                kept = pixels[..., 2:] if grey and not backdrop.has_hue else pixels
                cutouts.append(replace(frame, pixels=kept, size=(pixels.shape[1], pixels.shape[0])))
            return cutouts, findings

        return draw


@dataclass(frozen=True)
class Crop:
    """The crop that best keeps the objects.

    Args:
        aspect: width / height. None: that of `size`, or else a square.
        size: (width, height) to resize the crop to.
        protect: regions to keep, each (x, y, width, height).
        zoom: None, "head" or "object", as for `crop_box`.
        pad: fill the aspect out instead of cutting: with this colour, or if True, with that of the
            picture's edge. "auto" does so only where a crop would slice lettering or a graphic.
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

    def box_for(self, locations: Sequence[Location]) -> list[int]:
        """(x, y, width, height) of the crop, for one picture's location or those of an animation's frames."""
        return steady_box(
            locations, *self._shape, self.zoom, AUTO if self._is_auto else self.pad is not False
        )

    def _least_size(self, size: Size) -> Size:
        aspect, _ = self._shape
        if self.size:
            return self.size
        width, height = (1, 1) if self.zoom else size
        choose = min if self.pad is False or self._is_auto else max
        sides = choose(width, height * aspect), choose(height, width / aspect)
        width, height = (int(min(max(side, 1), sys.maxsize)) for side in sides)
        return width, height

    def _detect(self, job: Job, frames: list[Picture]) -> Draw:
        from .framing import framed

        placing = locations = job.locations(frames)
        if job.hints and len(frames) > 1:  # a stream's crops trail its subject, so each is placed on its own
            placing = [
                job.detector.locate(frame, box=around(at.boxes)) if at.boxes else at
                for frame, at in zip(frames, locations, strict=True)
            ]

        def draw(size: Size | None, allowance: Allowance) -> Made:
            task = replace(self, size=size) if size else self
            box = task.box_for(placing)
            allowance.spend([task.size or (box[2], box[3])] * len(frames))
            crops = [framed(frame, box, task.size, self._fill) for frame in frames]
            return crops, [Finding.of(location, crop=box) for location in locations]

        return draw

    def _cut_regions(self, findings: Sequence[Finding], unit: str) -> Iterator[str]:
        for region in self._shape[1]:
            cut = [cuts(geometry["crop"], region, geometry["size"]) for geometry, _ in findings]
            if any(cut):
                yield f"the crop cuts the protected box {tuple(region)}{where(cut, unit)}"


Task = Map | Cutout | Crop  # not a `type` alias, which `isinstance` refuses


def at_size(task: Task, size: Size | None) -> Task:
    return task if size is None or isinstance(task, Map) else replace(task, size=size)
