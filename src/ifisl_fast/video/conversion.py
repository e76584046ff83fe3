"""From one video file to another, with each frame drawn anew."""

import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import av
import numpy as np
from numpy.typing import NDArray

from ..atomic import Inputs
from ..cutout import Colour, cut_out, parse_colour
from ..hints import NO_HINTS, BoxLike, Hints, Points
from ..images import Picture
from .clock import Clock, FrameTimes
from .display import EXACT_RGB, QUICK_RGB, YUV, Display, Shown
from .reframing import reframed
from .sound import Sound, survey
from .source import Source, describe, open_container, seekable
from .target import Target, choose_format, open_target

if TYPE_CHECKING:
    from ..detector import Stream


def convert(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    stream: "Stream",
    *,
    background: Colour | None = None,
    aspect: float | None = None,
    format: str | None = None,
    on_frame: Callable[[int], None] = lambda total: None,
    keep: Points | None = None,
    remove: Points | None = None,
    box: BoxLike | None = None,
) -> list[str]:
    """Write each frame's map, as a player shows the frame and at its own time.

    With `background`, write the object on that colour instead, and keep the sound. With `aspect`, width
    over height, write the largest such crop that follows the subject, with the sound. `-` is stdin or stdout.
    `format`, such as "webm", is for a target whose name does not tell. `on_frame` is called after each frame
    with the number of frames in all, or 0 if the file does not say. `keep`, `remove` and `box` are hints
    on the first frame, and hold until a scene cut.

    Returns a sentence for each thing that could not be carried over.
    """
    source, target = Path(source), Path(target)
    Inputs([source]).protect(target)
    form = choose_format(target, format)
    colour = None if background is None else parse_colour(background)
    if colour and len(colour) > 3:
        raise ValueError("a video's background cannot have alpha; pass an opaque colour")
    if aspect is not None and (colour or not 0 < aspect < math.inf):
        raise ValueError(f"aspect must be a positive number, with no background; it is {aspect!r}")
    keeps_sound = bool(colour or aspect)
    hints = Hints.of(keep, remove, box)
    notes: set[str] = set()
    stream.reset()
    try:
        with seekable(source) as file:
            layouts = survey(file) if keeps_sound else {}
            with open_container(file) as container:
                reader = Source(container, notes)
                with open_target(target, form, reader.rate, reader.video.time_base) as writer:
                    clock = Clock(reader)
                    sounds = _sounds(reader, layouts, writer, clock, notes) if keeps_sound else {}
                    display = Display(reader, notes, YUV if aspect else EXACT_RGB if colour else QUICK_RGB)
                    frames = _counted(
                        _play(reader, display, sounds, clock), lambda: on_frame(reader.video.frames)
                    )
                    if aspect:
                        for shown, crop in reframed(frames, stream, hints, aspect):
                            writer.write_frame(crop, shown)
                    else:
                        for shown, drawn in _draw(frames, stream, hints, colour, notes):
                            writer.write(drawn, shown, colour or 0)
                    writer.finish()
    except (av.FFmpegError, ValueError) as error:
        raise ValueError(f"cannot convert {source}: {getattr(error, 'strerror', error)}") from error
    return sorted(notes)


def _play(source: Source, display: Display, sounds: dict[int, Sound], clock: Clock) -> Iterator[Shown]:
    """The frames in order. The sound is carried over on the way."""
    times = FrameTimes(source, clock)
    for packet in source.packets():
        if packet.stream is source.video:
            for frame in source.decode(packet):
                times.stamp(frame)
                yield from display.show(frame)
        elif sound := sounds.get(packet.stream.index):
            sound.carry(packet)
    yield from display.flush()
    for sound in sounds.values():
        sound.finish()


def _counted(frames: Iterator[Shown], count: Callable[[], None]) -> Iterator[Shown]:
    for shown in frames:
        yield shown
        count()


def _draw(
    frames: Iterator[Shown],
    stream: "Stream",
    hints: Hints,
    background: tuple[int, ...] | None,
    notes: set[str],
) -> Iterator[tuple[Shown, NDArray[np.uint8]]]:
    """Each frame with its map, or with its object on the background."""
    found = False
    for shown in frames:
        picture = Picture.of(shown.pixels)
        saliency = stream.detect(picture, dtype=np.uint8, **hints.keywords())
        hints = NO_HINTS
        found = found or saliency.max() > 127
        yield shown, saliency if background is None else cut_out(picture, saliency, background)
    if not found:
        notes.add("no object was found in any frame")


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
