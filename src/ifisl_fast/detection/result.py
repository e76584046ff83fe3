"""What a detection gives: geometry, and the outputs that are made from the pixels on request."""

import dataclasses
import math
import numbers
import operator
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _core
from ..compositing.canvas import Canvas
from ..compositing.cutout import Backdrop, Background
from ..compositing.layout import composed
from ..compositing.limits import Allowance
from ..images import Picture, load
from .hints import BoxLike, Hints, Points
from .settings import check_choice
from .stages import Stages

ZOOMS = None, "head", "object"  # in the order of the core's Zoom
PADS = False, True, "auto"  # and of its Pad


class Box(NamedTuple):
    """In pixels of the upright image, from its top left corner."""

    x: int
    y: int
    width: int
    height: int


def checked_crop(aspect: float, protect: Iterable[Sequence[int]]) -> tuple[float, list[Box]]:
    if not isinstance(aspect, numbers.Real):
        raise TypeError(f"aspect must be a number, width / height, such as 16 / 9, not {aspect!r}")
    if not 0 < float(aspect) < math.inf:
        raise ValueError(f"aspect must be a positive number, width / height, not {aspect!r}")
    try:
        regions = [Box(*map(operator.index, box)) for box in protect]
        if any(abs(number) >= 2**31 for region in regions for number in region):
            raise TypeError
    except TypeError:
        raise TypeError(
            f"protect must be a list of (x, y, width, height) in whole pixels, not {protect!r}"
        ) from None
    if any(min(region.width, region.height) < 1 for region in regions):
        raise ValueError(f"both sides of a region to protect must be at least 1, not as in {regions}")
    return float(aspect), regions


@dataclasses.dataclass(frozen=True, eq=False)
class Scene:
    """A picture, and all that `Detector.solve` needs to know of it."""

    picture: Picture
    _described: _core.Scene = dataclasses.field(repr=False)
    _in_srgb: Picture = dataclasses.field(repr=False)


def render_map(result: _core.Result, picture: Picture, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """The full-size map, from the picture in sRGB."""
    if np.dtype(dtype) not in (np.float32, np.uint8):
        raise TypeError(f"dtype must be float32 or uint8, not {np.dtype(dtype)}")
    saliency = np.empty(picture.pixels.shape[:2], dtype)
    result.render(picture.pixels, picture.bgr, saliency)
    return saliency


class Location:
    """Where the objects are, in an image whose `size` is (width, height)."""

    def __init__(self, solved: _core.Result, size: tuple[int, int]) -> None:
        self.size = size
        self._geometry = solved.locate(*size)

    @property
    def confidence(self) -> float:
        """The mask's expected IoU, and lower where a matte may have wisps or holes. Under 0.5, doubt it."""
        return self._geometry.confidence

    @property
    def focus(self) -> tuple[float, float]:
        """(x, y) for a crop to centre on: the main face, or the main object's centre, or the image's."""
        return self._geometry.focus

    @property
    def boxes(self) -> list[Box]:
        """One for each object, the most salient first."""
        return [Box(*box) for box in self._geometry.boxes]

    @property
    def heads(self) -> list[Box]:
        """One for each head of a person or an animal, the largest first. The `paper` preset finds none."""
        return [Box(*box) for box in self._geometry.heads]

    @property
    def head_scores(self) -> list[float]:
        """How sure each of `heads` is, from 0 to 1."""
        return self._geometry.head_scores

    @property
    def lettering(self) -> list[Box]:
        """One for each block of prominent text, the largest first."""
        return [Box(*box) for box in self._geometry.lettering]

    @property
    def bounds(self) -> Box | None:
        """Around all that the cut-out keeps, estimated from the small map. None if it keeps nothing."""
        return Box(*box) if (box := self._geometry.bounds) else None

    def crop_box(
        self,
        aspect: float,
        protect: Iterable[Sequence[int]] = (),
        *,
        zoom: str | None = None,
        pad: bool | Literal["auto"] = False,
    ) -> Box:
        """A crop with width / height = aspect.

        It keeps the `protect` boxes first, then whole heads (or the face, where a head does not fit), then
        titles whole or not at all, then as much of the objects as fits. It is the centre crop where nothing
        can be trusted.

        Args:
            zoom: None for the largest crop, "head" for the main head and its shoulders, or "object" for all
                the objects. With no head, "head" is as "object"; with no object, that is as None.
            pad: cut nothing to fit the aspect, but let the box reach outside the image. "auto" does so only
                where the crop would cut through a title, or into a graphic such as a logo or a slide.
        """
        check_choice("zoom", zoom, ZOOMS)
        if (pad := pad if isinstance(pad, str) else bool(pad)) not in PADS:
            raise ValueError(f'pad must be False, True or "auto", not {pad!r}')
        return Box(
            *self._geometry.crop_box(*checked_crop(aspect, protect), ZOOMS.index(zoom), PADS.index(pad))
        )

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(size={self.size}, confidence={self.confidence:.2f}, boxes={self.boxes})"
        )


class Solver(Protocol):
    """What a result needs of its detector."""

    channel_order: str
    max_pixels: int

    def __call__(self, scene: Scene, hints: Hints) -> Result: ...


class Result(Location):
    """A detection with its picture, and the hints that it was given."""

    def __init__(
        self, solved: _core.Result, picture: Picture, in_srgb: Picture, hints: Hints, solver: Solver
    ) -> None:
        super().__init__(solved, picture.size)
        self.picture = picture
        self.hints = hints
        self._in_srgb = in_srgb
        self._solved = solved
        self._solver = solver

    def refine(
        self, *, keep: Points | None = None, remove: Points | None = None, box: BoxLike | None = None
    ) -> Result:
        """A new result for the same picture, from these hints alone. The backbone does not run again."""
        return self._solver(
            Scene(self.picture, self._solved.scene(), self._in_srgb), Hints.of(keep, remove, box)
        )

    @cached_property
    def saliency(self) -> NDArray[np.float32]:
        """(height, width), 0..1."""
        return render_map(self._solved, self._in_srgb)

    @cached_property
    def levels(self) -> NDArray[np.uint8]:
        """The map in 0..255."""
        return render_map(self._solved, self._in_srgb, np.uint8)

    @property
    def alpha(self) -> NDArray[Any]:
        """The map, no deeper than the picture."""
        return self.levels if self.picture.pixels.dtype == np.uint8 else self.saliency

    @cached_property
    def bounds(self) -> Box | None:
        """Around all that the cut-out keeps, to the pixel. None if it keeps nothing."""
        box = _core.bounds_of(self.alpha)
        return Box(*box) if box else None

    @cached_property
    def stages(self) -> Stages:
        """The pipeline's intermediate values and times."""
        return Stages.of(self._solved)

    def mask(self, threshold: float = 0.5) -> NDArray[np.bool_]:
        """True on the objects."""
        if not 0 <= threshold <= 1:
            raise ValueError(f"threshold must be from 0 to 1, not {threshold}")
        return self.saliency > threshold

    def cutout(
        self,
        background: Background = None,
        *,
        size: tuple[int, int] | None = None,
        padding: float | None = None,
        shadow: bool = False,
    ) -> NDArray[Any]:
        """The objects with straight alpha, (height, width, 4); or 3 channels, on an opaque `background`.

        Args:
            background: a colour; "blur" for the picture's own, blurred; or an image, scaled to cover.
            size: (width, height) of a canvas, on which the objects are centred and scaled to fit. Specks are
                left out, and objects that the photo cuts off stand on that side.
            padding: the least share of the canvas that stays free on each side; 0.1 if only `size` is given.
                Without `size`, the canvas fits the objects at their own resolution.
            shadow: put a soft contact shadow under the objects.
        """
        canvas, limit = Canvas.of(size, padding), self._solver.max_pixels
        loader = partial(load, channel_order=self._solver.channel_order, max_pixels=limit)
        backdrop = Backdrop.of(background, self.picture.bgr, loader)
        layer = [self.picture], [self.alpha]
        return next(composed(*layer, backdrop, canvas, Allowance(limit), shadow=shadow, keep=self.hints.keep))

    def _repr_png_(self) -> bytes:
        from ..compositing.preview import preview_png

        return preview_png(self.picture, self.levels, self.boxes, self.focus, self.confidence)


class Reframer:
    """Crops for a recorded clip, which may look `LOOK_AHEAD` seconds ahead. See <ifisl/reframer.hpp>."""

    LOOK_AHEAD = _core.LOOK_AHEAD

    def __init__(self, aspect: float) -> None:
        self._core = _core.Reframer(aspect)

    def add(self, location: Location, seconds: float, cut: bool) -> None:
        self._core.add(location._geometry, seconds, cut)

    def crop_at(self, seconds: float) -> Box:
        return Box(*self._core.crop_at(seconds))
