"""Crops that follow the subject. The frames stay in YUV, and only a few each second are detected."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from .. import _core
from ..detection.detector import Stream
from ..detection.hints import NO_HINTS, Hints
from ..detection.result import Box, Reframer
from ..images import Picture
from .display import Shown

SECONDS_BETWEEN_KEYS = 0.19
_MOST_WAITING = 120  # frames, whatever their times say
_DETECTED_SIDE = 480
_CUT_SIDE = 96  # samples of luma, among which cuts are found for far less than a detection


def _planes(frame: av.VideoFrame) -> list[NDArray[np.uint8]]:
    planes: Any = frame.planes
    rows = (np.frombuffer(p, np.uint8, p.height * p.line_size).reshape(p.height, -1) for p in planes)
    return [row[:, : plane.width] for row, plane in zip(rows, planes, strict=True)]


def _thinned_luma(frame: av.VideoFrame) -> NDArray[np.uint8]:
    step = max(frame.width, frame.height) // _CUT_SIDE + 1
    return _planes(frame)[0][::step, ::step, None]


def reframed(
    frames: Iterator[Shown], stream: Stream, hints: Hints, aspect: float
) -> Iterator[tuple[Shown, Box]]:
    """Each frame with the box to crop it to. `aspect` is on the screen."""
    cuts, shrinker, waiting = _core.CutDetector(), VideoReformatter(), deque[Shown]()
    reframer, pixel_aspect, due = Reframer(aspect), None, 0.0

    def release(until: float) -> Iterator[tuple[Shown, Box]]:
        while waiting and (waiting[0].time <= until or len(waiting) > _MOST_WAITING):
            oldest = waiting.popleft()
            yield oldest, _even(reframer.crop_at(float(oldest.time)))

    for shown in frames:
        if shown.pixel_aspect != pixel_aspect:
            yield from release(np.inf)
            pixel_aspect, due = shown.pixel_aspect, -np.inf
            reframer = Reframer(aspect / pixel_aspect)
        if (cut := cuts.is_cut(_thinned_luma(shown.frame))) or shown.time >= due:
            location = stream.locate(small_picture(shown.frame, shrinker), **hints.keywords())
            reframer.add(location, float(shown.time), cut)
            hints, due = NO_HINTS, float(shown.time) + SECONDS_BETWEEN_KEYS
        waiting.append(shown)
        yield from release(float(shown.time) - Reframer.LOOK_AHEAD)
    yield from release(np.inf)


def small_picture(frame: av.VideoFrame, shrinker: VideoReformatter) -> Picture:
    scale = min(1, _DETECTED_SIDE / max(frame.width, frame.height))
    width, height = (max(1, round(scale * side)) for side in (frame.width, frame.height))
    pixels = shrinker.reformat(frame, width, height, "rgb24", interpolation="AREA").to_ndarray()
    return Picture(pixels, (frame.width, frame.height))


def _even(box: Box) -> Box:
    """On even pixels, as 4:2:0 needs."""
    if min(box.width, box.height) < 2:
        raise ValueError("at that aspect, its crop would be under 2 pixels across")
    return Box(*(number // 2 * 2 for number in box))


def cropped(frame: av.VideoFrame, box: Box) -> av.VideoFrame:
    """The target converts the matrix and range, for these pixels alone."""
    crop = av.VideoFrame(box.width, box.height, "yuv420p")
    crop.colorspace, crop.color_range = frame.colorspace, frame.color_range
    for to, plane, shrink in zip(_planes(crop), _planes(frame), (1, 2, 2), strict=True):
        to[:] = plane[box.y // shrink :, box.x // shrink :][: to.shape[0], : to.shape[1]]
    return crop
