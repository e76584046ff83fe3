"""From one video file to another, with each frame drawn anew."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from ..atomic import Inputs
from ..compositing.cutout import Backdrop, Background, cut_out
from ..compositing.limits import Allowance
from ..detection.detector import Stream
from ..detection.hints import NO_HINTS, BoxLike, Hints, Points
from ..images import Picture, load
from ..images.picture import check_size
from ..products.findings import Finding, Geometry
from ..products.tasks import Crop
from .clock import Clock, FrameTimes, gapless
from .display import EXACT_RGB, QUICK_RGB, YUV, Display, Shown
from .pace import measure
from .pipeline import ahead
from .reframing import cropped, reframed, small_picture
from .sound import Sound, survey
from .source import Source, describe, open_container, seekable
from .target import Format, Target, choose_format, open_target

type _Drawn = tuple[Shown, av.VideoFrame | NDArray[np.uint8], Geometry]


def convert(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    stream: Stream,
    *,
    background: Background = None,
    aspect: float | None = None,
    size: tuple[int, int] | None = None,
    format: str | None = None,
    on_frame: Callable[[int], None] = lambda total: None,
    on_geometry: Callable[[Geometry], None] | None = None,
    keep: Points | None = None,
    remove: Points | None = None,
    box: BoxLike | None = None,
) -> list[str]:
    """Write each frame's map, as a player shows the frame and at its own time.

    With `background`, write the object on that instead, and keep the sound: a colour, "blur", an image, or
    "transparent" for a WebM, MKV or MOV with alpha. With `aspect`, width over height, write the largest such
    crop that follows the subject, with the sound; `size`, (width, height), does that and resizes it too.
    `-` is stdin or stdout. `format`, such as "webm", is for a target whose name does not tell. `keep`,
    `remove` and `box` are hints on the first frame, and hold until a scene cut.

    After each frame, `on_frame` is called with the number of frames in all, and `on_geometry` with the
    frame's number, time, boxes and crop.

    Returns a sentence for each thing that could not be carried over.
    """
    source, target = Path(source), Path(target)
    detector = stream.detector
    if size is not None:
        if background is not None:
            raise ValueError("size is for a crop, and so goes with no background")
        Crop(aspect, size)  # which checks them
        aspect = size[0] / size[1]
    loader = partial(load, channel_order=detector.channel_order, max_pixels=detector.max_pixels)
    backdrop = None if background is None else Backdrop.of(background, loader=loader)
    Inputs([source, Path(background) if isinstance(background, os.PathLike) else None]).protect(target)
    form = choose_format(
        target, format, alpha=bool(backdrop and not backdrop.is_opaque), is_map=not (backdrop or aspect)
    )
    if aspect is not None and (backdrop or not 0 < aspect < math.inf):
        raise ValueError(f"aspect must be a positive number, with no background; it is {aspect!r}")
    if size:
        Allowance(detector.max_pixels).check([size])
        form.codec.check_size(*size)
    keeps_sound = bool(backdrop or aspect)
    margin = backdrop.colour if backdrop and not (backdrop.blur or backdrop.picture) else 0
    hints = Hints.of(keep, remove, box)
    notes: set[str] = set()
    stream.reset()
    try:
        with ExitStack() as stack:
            enter = stack.enter_context
            file = enter(seekable(source))
            with open_container(file) as container:
                _check_size(Source(container, notes).video.codec_context, detector.max_pixels, form, aspect)
            pace, layouts = measure(file), survey(file) if keeps_sound else {}
            reader = Source(enter(open_container(file)), notes)
            writer = enter(open_target(target, form, pace, reader.tick))
            clock, total = Clock(reader), pace.frames
            sounds = _sounds(reader, layouts, writer, clock, notes) if keeps_sound else {}
            display = Display(reader, notes, YUV if aspect else EXACT_RGB if backdrop else QUICK_RGB)
            played = _play(reader, display, sounds, FrameTimes(reader, clock, pace.rate), detector.max_pixels)
            frames = enter(ahead(gapless(played, pace.hold)))
            described = on_geometry is not None
            drawn = (
                _crop(frames, stream, hints, aspect, described)
                if aspect
                else _draw(frames, stream, hints, backdrop, notes, described)
            )
            for number, (shown, picture, geometry) in enumerate(enter(ahead(drawn))):
                if isinstance(picture, av.VideoFrame):
                    writer.write_frame(picture, shown, size)
                else:
                    writer.write(picture, shown, margin)
                if on_geometry:
                    on_geometry({"frame": number, "time": round(float(shown.time), 4), **geometry})
                on_frame(total)
            writer.finish()
    except (av.FFmpegError, ValueError) as error:
        raise ValueError(f"cannot convert {source}: {getattr(error, 'strerror', error)}") from error
    return sorted(notes)


def _check_size(header: Any, max_pixels: int, form: Format, aspect: float | None) -> None:
    check_size(header.width, header.height, max_pixels)
    if not aspect:
        form.codec.check_size(header.width, header.height)


def _play(
    source: Source, display: Display, sounds: dict[int, Sound], times: FrameTimes, max_pixels: int
) -> Iterator[Shown]:
    """The frames in order. The sound is carried over on the way."""
    for packet in source.packets():
        if packet.stream is source.video:
            for frame in source.decode(packet):
                check_size(frame.width, frame.height, max_pixels)  # it may differ from the header
                times.stamp(frame)
                yield from display.show(frame)
        elif sound := sounds.get(packet.stream.index):
            sound.carry(packet)
    yield from display.flush()
    for sound in sounds.values():
        sound.finish()


def _crop(
    frames: Iterator[Shown], stream: Stream, hints: Hints, aspect: float, described: bool
) -> Iterator[_Drawn]:
    """Crops rest on a few of the frames. Another stream describes them all, and so moves no crop."""
    describer, shrinker = stream.detector.stream(), VideoReformatter()
    for number, (shown, box) in enumerate(reframed(frames, stream, hints, aspect)):
        geometry = {}
        if described:
            hinted = (NO_HINTS if number else hints).keywords()
            location = describer.locate(small_picture(shown.frame, shrinker), **hinted)
            geometry = Finding.of(location, crop=list(box)).geometry
        yield shown, cropped(shown.frame, box), geometry


def _draw(
    frames: Iterator[Shown],
    stream: Stream,
    hints: Hints,
    backdrop: Backdrop | None,
    notes: set[str],
    described: bool,
) -> Iterator[_Drawn]:
    """Each frame with its map, or with its object on the background."""
    found, squeezed = False, lru_cache(maxsize=1)(_squeezed)
    for shown in frames:
        picture = Picture.of(shown.pixels)
        if described:
            result = stream.analyze(picture, **hints.keywords())
            saliency, geometry = result.levels, Finding.of(result).geometry
        else:
            saliency, geometry = stream.detect(picture, dtype=np.uint8, **hints.keywords()), {}
        hints = NO_HINTS
        found = found or bool(saliency.max() > 127)
        drawn = cut_out(picture, saliency, squeezed(backdrop, shown.pixel_aspect)) if backdrop else saliency
        yield shown, drawn, geometry
    if not found:
        notes.add("no object was found in any frame")


def _squeezed(backdrop: Backdrop, pixel_aspect: Fraction) -> Backdrop:
    """So that its picture keeps its shape, in pixels that a player stretches."""
    if backdrop.picture is None or abs(pixel_aspect - 1) < 0.01:
        return backdrop
    from ..images.resizing import resized

    width, height = backdrop.picture.size
    stretch = float(pixel_aspect)
    size = round(width / max(stretch, 1)), round(height * min(stretch, 1))
    return Backdrop(picture=resized(backdrop.picture, (max(1, size[0]), max(1, size[1]))))


def _sounds(
    source: Source, layouts: dict[int, av.AudioLayout], target: Target, clock: Clock, notes: set[str]
) -> dict[int, Sound]:
    """The sound tracks by index. All else that the file holds beside its video is named."""
    sounds = {}
    for track in source.container.streams:
        if track.index in layouts:
            sounds[track.index] = Sound(track, layouts[track.index], target, clock, notes)
        elif track is not source.video:
            reason = ", since it cannot be decoded" if track.type == "audio" else ""
            notes.add(f"{describe(track)} is left out{reason}")
    if source.container.chapters():
        notes.add("the chapters are left out")
    return sounds
