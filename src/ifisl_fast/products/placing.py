"""One crop for all of an animation's frames, since a crop that moved would shake the picture."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..compositing.footprint import around
from ..detection.result import Location

type Region = Sequence[int]

_THINNEST = 8


def steady_box(
    locations: Sequence[Location],
    aspect: float,
    protect: Sequence[Region],
    zoom: str | None,
    pad: bool | Literal["auto"],
) -> list[int]:
    """As `crop_box`. It holds the subject in every frame if it can, and is else the most typical frame's."""
    locations = [location for location in locations if location.boxes] or locations
    if len(locations) == 1:
        return list(locations[0].crop_box(aspect, protect, zoom=zoom, pad=pad))
    boxes = np.array([location.crop_box(aspect, protect, zoom=zoom, pad=pad) for location in locations])
    index = int(np.abs(boxes - np.median(boxes, axis=0)).sum(axis=1).argmin())
    typical, box = locations[index], list(map(int, boxes[index]))
    subjects = [_subject(location, zoom) for location in locations if location.boxes]
    if not (sweep := around(subjects)) or not cuts(box, sweep, typical.size):
        return box
    wide = typical.crop_box(aspect, [*protect, sweep], zoom=zoom, pad=pad)
    needed = protect if zoom else [*protect, sweep]  # a zoom opens up even if that is not enough
    if pad is True or not any(cuts(wide, region, typical.size) for region in needed):
        return list(wide)
    return list(typical.crop_box(aspect, protect)) if zoom else box


def cuts(box: Region, region: Region, size: tuple[int, int]) -> bool:
    """Whether the box leaves out any of the region's pixels in a picture of that size."""
    first, last = np.clip(region[:2], 0, size), np.clip(np.add(region[:2], region[2:]), 0, size)
    return bool((first < last).all() and ((first < box[:2]) | (last > np.add(box[:2], box[2:]))).any())


def _subject(location: Location, zoom: str | None) -> Region:
    """What a crop should show of one frame. For a zoom, that is its box at the subject's own aspect."""
    subject = location.heads[0] if zoom == "head" and location.heads else around(location.boxes)
    assert subject
    aspect = min(max(subject[2] / subject[3], 1 / _THINNEST), _THINNEST)
    return location.crop_box(aspect, zoom=zoom, pad=True) if zoom else subject
