"""What a person says about a picture: points to keep, points to remove, and a box around the object."""

import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypedDict

from .. import _core

type Points = Iterable[Iterable[float]]
type BoxLike = Iterable[float]

_FARTHEST = 10**9  # the core's boxes are 32-bit


class HintKeywords(TypedDict, total=False):
    """In pixels of the upright image, from its top left corner."""

    keep: Points | None
    """Each (x, y) ends on the object."""
    remove: Points | None
    """Each (x, y) ends on the background."""
    box: BoxLike | None
    """(x, y, width, height) around the object. Nothing outside it is kept."""


@dataclass(frozen=True)
class Hints:
    """Hints in their plain form. The core checks them against the picture."""

    keep: tuple[tuple[float, float], ...] = ()
    remove: tuple[tuple[float, float], ...] = ()
    box: tuple[int, int, int, int] | None = None

    @classmethod
    def of(
        cls, keep: Points | None = None, remove: Points | None = None, box: BoxLike | None = None
    ) -> Hints:
        if keep is None and remove is None and box is None:
            return NO_HINTS
        return cls(_points("keep", keep), _points("remove", remove), None if box is None else _box(box))

    def __bool__(self) -> bool:
        return bool(self.keep or self.remove or self.box)

    def then(self, newer: Hints) -> Hints:
        """These and the newer ones, without any of these that the newer contradict."""
        if not (self and newer):
            return self or newer
        box = newer.box or (self.box if all(_holds(self.box, point) for point in newer.keep) else None)
        taken = set(map(_pixel, newer.keep + newer.remove))
        keep = [p for p in self.keep if _holds(box, p) and (p in newer.keep or _pixel(p) not in taken)]
        remove = [p for p in self.remove if p in newer.remove or _pixel(p) not in taken]
        return Hints(
            tuple(dict.fromkeys([*keep, *newer.keep])), tuple(dict.fromkeys([*remove, *newer.remove])), box
        )

    def keywords(self) -> HintKeywords:
        return {"keep": self.keep, "remove": self.remove, "box": self.box}

    def on(self, size: tuple[int, int]) -> _core.Hints:
        """For the core, on a picture whose full size is (width, height)."""
        return _core.Hints(self.keep, self.remove, self.box, *size)


NO_HINTS = Hints()


def _pixel(point: tuple[float, float]) -> tuple[int, int]:
    return math.floor(point[0]), math.floor(point[1])


def _holds(box: tuple[int, int, int, int] | None, point: tuple[float, float]) -> bool:
    return box is None or (0 <= point[0] - box[0] < box[2] and 0 <= point[1] - box[1] < box[3])


def _numbers(given: Any, count: int) -> tuple[float, ...]:
    values = tuple(islice(given, count + 1))
    if len(values) != count or not all(isinstance(value, numbers.Real) for value in values):
        raise TypeError
    return tuple(
        float(max(min(value, 1e300), -1e300) if isinstance(value, int) else value) for value in values
    )


def _points(name: str, given: Points | None) -> tuple[tuple[float, float], ...]:
    if given is None:
        return ()
    try:
        pairs = [_numbers(point, 2) for point in islice(given, _core.MAX_HINT_POINTS + 1)]
    except TypeError:
        raise TypeError(f"{name} must be a list of (x, y), such as [(120, 80)], not {given!r:.200}") from None
    return tuple((x, y) for x, y in pairs)


def _box(given: BoxLike) -> tuple[int, int, int, int]:
    """The whole pixels that it touches."""
    try:
        x, y, width, height = values = _numbers(given, 4)
    except TypeError:
        raise TypeError(f"box must be (x, y, width, height), not {given!r:.200}") from None
    if not (all(abs(value) <= _FARTHEST for value in values) and width > 0 and height > 0):
        raise ValueError(f"box must be (x, y, width, height) in pixels, with sides above 0, not {given!r}")
    left, top = math.floor(x), math.floor(y)
    return left, top, math.ceil(x + width) - left, math.ceil(y + height) - top
