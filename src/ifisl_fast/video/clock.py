"""One time line for all of a file's tracks, which starts at zero and never runs backwards."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import av

from .display import Shown
from .source import Source

# In seconds. Beyond these, a stamp belongs to a new recording that was joined on.
STEP_BACK = Fraction(1, 2)
_BROADCAST_GAP = 10


class Clock:
    def __init__(self, source: Source) -> None:
        self._longest_gap = _BROADCAST_GAP if source.is_broadcast else float("inf")
        self._first_shift = self._latest_shift = -Fraction(
            max(0, source.container.start_time or 0), av.time_base
        )
        self._shifts: dict[int, Fraction] = {}
        self._times: dict[int, tuple[Fraction, Fraction]] = {}

    def time(self, track: int, stamp: Fraction | None, duration: Fraction) -> Fraction:
        """When the track's next frame plays, in seconds. One with no stamp follows the one before."""
        before, expected = self._times.get(track, (None, Fraction(0)))
        if stamp is None:
            time = expected
        else:
            # After a join, the track that met it first sets the shift for all, which keeps them in step.
            for shift in self._shifts.get(track, self._first_shift), self._latest_shift:
                if before is None or -STEP_BACK <= stamp + shift - before <= self._longest_gap:
                    break
            else:
                shift = self._latest_shift = expected - stamp
            self._shifts[track] = shift
            time = stamp + shift
        self._times[track] = time, time + duration
        return time


class FrameTimes:
    """Gives each decoded picture a time of its own and a duration, in its track's time base."""

    def __init__(self, source: Source, clock: Clock, rate: Fraction) -> None:
        self._clock, self._video, self._tick = clock, source.video, source.tick
        self._usual_ticks = max(1, round(1 / rate / self._tick))
        self._by_decoding_time = source.by_decoding_time
        self._decoding_delay: int | None = None
        self._last: int | None = None

    def stamp(self, frame: av.VideoFrame) -> None:
        ticks = self._decoding_time(frame) if self._by_decoding_time else frame.pts
        frame.duration = frame.duration if frame.duration > 0 else self._usual_ticks
        stamp = None if ticks is None else ticks * self._tick
        time = round(self._clock.time(self._video.index, stamp, frame.duration * self._tick) / self._tick)
        if self._last is not None and time <= self._last:
            # Encoders refuse a repeated time, and Matroska counts in milliseconds.
            time = self._last + max(1, round(Fraction(1, 1000) / self._tick))
        frame.pts = self._last = time
        frame.time_base = self._tick

    def _decoding_time(self, frame: av.VideoFrame) -> int | None:
        if frame.dts is None:
            return None
        if self._decoding_delay is None:
            self._decoding_delay = frame.dts - (self._video.start_time or 0)
        return frame.dts - self._decoding_delay


def gapless(frames: Iterable[Shown], hold: Fraction) -> Iterator[Shown]:
    """Each frame stays until the next, whatever its packet said, and the last for `hold` seconds or more."""
    last = None
    for shown in frames:
        if last:
            yield last._replace(duration=shown.time - last.time)
        last = shown
    if last:
        yield last._replace(duration=max(last.duration, hold))
