"""A video's real rate and length, from the times of its packets. Headers often state neither."""

import os
from array import array
from fractions import Fraction
from typing import BinaryIO, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from .clock import STEP_BACK
from .source import Source, open_container

# A whole file can state a little more than its packets add up to.
_MISSING_SECONDS = 1
# Sound ends up to a few of its own frames after the picture.
_OVERHANG = Fraction(1, 8)
_PAUSE = 4  # times the median step between frames
_RATE_ERROR = 0.05
_PROGRESSIVE = 1  # FFmpeg's field order; 0 is unknown


class Pace(NamedTuple):
    rate: Fraction
    """Frames a second, without the pauses."""
    frames: int
    hold: Fraction
    """Seconds from the last frame to the end of the file. 0 if that is about the frame's own duration."""
    is_even: bool
    """Each frame stays about as long as the others."""


def measure(file: BinaryIO) -> Pace:
    """Reads the file without decoding it, and refuses one that is cut short."""
    with open_container(file) as container:
        source = Source(container, set())
        stamps, frames, end, last = array("q"), 0, Fraction(0), None
        for packet in source.packets():
            if not packet.size or packet.is_discard:
                continue
            is_frame = packet.stream is source.video
            frames += is_frame
            if (stamp := packet.dts if source.by_decoding_time else packet.pts) is None:
                continue
            if is_frame:
                stamps.append(stamp)
                last = max(last or (stamp, 0), (stamp, packet.duration or 0))
            if packet.stream.type in ("video", "audio") and packet.time_base:
                end = max(end, (stamp + (packet.duration or 0)) * Fraction(packet.time_base))
        # FFmpeg ends quietly where a file is cut short. Other containers' durations can be guesses.
        if container.format.name.startswith(("mov", "matroska")):
            stated = Fraction(container.duration or 0, av.time_base)
            if end < stated - _MISSING_SECONDS and not _is_whole_matroska(file):
                raise ValueError(
                    f"it is cut short, after {float(end):.1f} of its {float(stated):.1f} seconds"
                )
            end = max(end, stated)
        steps = _steps(np.array(stamps) * float(source.tick))
        # The steps are not those of frames where only some have a time, or where a packet may be a field.
        by_frame = len(stamps) == frames and source.video.codec_context.field_order <= _PROGRESSIVE
        rate = _rate(steps, source.stated_rate) if by_frame and len(steps) else source.stated_rate
        hold = Fraction(0)
        if last and not source.is_broadcast and end - sum(last) * source.tick > _OVERHANG:
            hold = end - last[0] * source.tick
        stays = np.append(steps, float(hold or (last[1] if last else 0) * source.tick or 1 / rate))
        return Pace(rate, frames, hold, bool(np.ptp(stays) < 0.5 / rate))


def _steps(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """From each frame to the next that is shown, within each of any recordings that were joined."""
    recordings = np.split(times, np.flatnonzero(np.diff(times) < -float(STEP_BACK)) + 1)
    return np.concatenate([np.diff(np.unique(recording)) for recording in recordings])


def _rate(steps: NDArray[np.float64], stated: Fraction) -> Fraction:
    """The stated one is exact, if it is right at all. For a browser's recording, it is the clock's."""
    real = 1 / steps[steps <= _PAUSE * np.median(steps)].mean()
    return stated if abs(real / stated - 1) <= _RATE_ERROR else Fraction(f"{real:.4g}")


def _is_whole_matroska(file: BinaryIO) -> bool:
    """Whether its data is as long as it says, so that time after the last frame is a pause, and no loss.

    The file is two elements, a header and the data. Each is a 4-byte id, a size, and that many bytes.
    A size has one byte more than it has leading zero bits, and the first set bit is no part of it.
    """
    end = 0
    for identifier in b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67":
        file.seek(end)
        start = file.read(12)
        if len(start) < 12 or not start.startswith(identifier):
            return False
        length = 9 - start[4].bit_length()
        end += 4 + length + int.from_bytes(start[4 : 4 + length]) % 2 ** (7 * length)
    if file.seek(0, os.SEEK_END) != end:
        return False
    file.seek(end - 16)
    return any(file.read())  # a download that broke off can end in zeros
