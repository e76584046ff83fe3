"""What a detection gives: geometry, and the outputs that are made from the pixels on request."""

import numbers
import operator
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cutout import Colour, cut_out
from .engine import Detection
from .images import Picture
from .stages import Stages


class Box(NamedTuple):
    """In pixels of the upright image, from its top left corner."""

    x: int
    y: int
    width: int
    height: int


class Location:
    """Where the objects are, in an image whose `size` is (width, height)."""

    def __init__(self, detection: Detection, size: tuple[int, int]) -> None:
        self.size = size
        self._geometry = detection.core.locate(*size)

    @property
    def confidence(self) -> float:
        """0..1. Under 0.5, nothing stands out and there are no boxes."""
        return self._geometry.confidence

    @property
    def focus(self) -> tuple[float, float]:
        """(x, y) of the main object's centre, or of the image's."""
        return self._geometry.focus

    @property
    def boxes(self) -> list[Box]:
        """One for each object, the most salient first."""
        return [Box(*box) for box in self._geometry.boxes]

    def crop_box(self, aspect: float, protect: Iterable[Sequence[int]] = ()) -> Box:
        """The largest crop with width / height = aspect.

        It keeps the `protect` boxes first, then as much of the objects as fits, favouring the main one's
        head. It is the centre crop when nothing stands out.
        """
        if not isinstance(aspect, numbers.Real):
            raise TypeError(f"aspect must be a number, width / height, such as 16 / 9, not {aspect!r}")
        try:
            return Box(
                *self._geometry.crop_box(float(aspect), [Box(*map(operator.index, box)) for box in protect])
            )
        except TypeError:
            raise TypeError(
                f"protect must be a list of (x, y, width, height) in whole pixels, not {protect!r}"
            ) from None

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(size={self.size}, confidence={self.confidence:.2f}, boxes={self.boxes})"
        )


class Result(Location):
    """A detection with its picture."""

    def __init__(self, detection: Detection, picture: Picture) -> None:
        super().__init__(detection, picture.size)
        self.picture = picture
        self._detection = detection

    @cached_property
    def saliency(self) -> NDArray[np.float32]:
        """(height, width), 0..1."""
        return self._detection.render(self.picture.in_srgb())

    @cached_property
    def stages(self) -> Stages:
        """The pipeline's intermediate values and times."""
        return Stages.of(self._detection)

    def mask(self, threshold: float = 0.5) -> NDArray[np.bool_]:
        """True on the objects."""
        if not 0 <= threshold <= 1:
            raise ValueError(f"threshold must be from 0 to 1, not {threshold}")
        return self.saliency > threshold

    def cutout(self, background: Colour | None = None) -> NDArray[Any]:
        """The objects with straight alpha, (height, width, 4); or 3 channels, on a `background` colour."""
        return cut_out(self.picture, self.saliency, background)

    def _repr_png_(self) -> bytes:
        from .explain import preview_png

        return preview_png(self)
