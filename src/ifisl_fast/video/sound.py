"""Sound tracks, carried over with their channels, their language and their timing."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, BinaryIO

import av

from .clock import Clock
from .source import describe, open_container, read_only
from .target import Target

_RATE = 48000
_BITS_A_CHANNEL = 96000
# Those that both AAC and Opus have, from narrow to wide.
_LAYOUTS = "mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"
# In samples. Less drift than this is the rounding of stamps, and a longer gap is not worth filling.
_DRIFT, _LONGEST_SILENCE = _RATE // 25, 60 * _RATE


def survey(file: BinaryIO) -> dict[int, av.AudioLayout]:
    """The widest layout of each track that decodes, by index: a broadcast can go from stereo to 5.1."""
    widest: dict[int, av.AudioLayout] = {}
    with open_container(file) as container:
        tracks = [track for track in container.streams.audio if track.codec_context is not None]
        for packet in read_only(container, tracks) if tracks else ():
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    known = widest.get(packet.stream.index)
                    if known is None or frame.layout.nb_channels > known.nb_channels:
                        widest[packet.stream.index] = frame.layout
    return widest


class Sound:
    """One track, from its packets to the target."""

    def __init__(
        self, track: Any, widest: av.AudioLayout, target: Target, clock: Clock, notes: set[str]
    ) -> None:
        self._track, self._target, self._clock, self._notes = track, target, clock, notes
        self._layout = _choose_layout(widest, target.format.sound_codec)
        if self._layout.nb_channels < widest.nb_channels:
            notes.add(f"{describe(track)} is mixed down from {widest.name} to {self._layout.name}")
        bit_rate = _BITS_A_CHANNEL * self._layout.nb_channels
        self._encoder = target.add_sound(_RATE, self._layout, bit_rate)
        self._encoder.disposition = track.disposition.value
        self._encoder.metadata.update({k: v for k, v in track.metadata.items() if k in ("language", "title")})
        self._form: tuple[str, str, int] | None = None
        self._resampler = av.AudioResampler()
        self._position = 0

    def carry(self, packet: Any) -> None:
        try:
            frames = packet.decode()
        except av.FFmpegError:
            self._notes.add(f"{describe(self._track)} has damaged parts, which are silent")
            return
        for frame in frames:
            stamp = None if frame.pts is None else frame.pts * self._track.time_base
            time = self._clock.time(self._track.index, stamp, Fraction(frame.samples, frame.sample_rate))
            gap = round(time * _RATE) - self._position
            if gap < -_DRIFT:
                continue
            if gap > (_DRIFT if self._position else 0):
                self._bridge(gap)
            for resampled in self._resample(frame):
                self._encode(resampled)

    def finish(self) -> None:
        for resampled in self._resampler.resample(None):
            self._encode(resampled)
        self._target.mux(self._encoder.encode(None))

    def _resample(self, frame: av.AudioFrame) -> Iterator[av.AudioFrame]:
        form = frame.format.name, frame.layout.name, frame.sample_rate
        if form != self._form:
            yield from self._resampler.resample(None)
            self._form, self._resampler = form, av.AudioResampler("fltp", self._layout, _RATE)
        yield from self._resampler.resample(frame)

    def _bridge(self, samples: int) -> None:
        """With silence, since many players would close a gap and run ahead of the picture."""
        self._position += max(0, samples - _LONGEST_SILENCE)
        for left in range(min(samples, _LONGEST_SILENCE), 0, -_RATE):
            silence = av.AudioFrame("fltp", self._layout, min(left, _RATE))
            for plane in silence.planes:
                plane.update(bytes(plane.buffer_size))
            silence.sample_rate = _RATE
            self._encode(silence)

    def _encode(self, frame: av.AudioFrame | None) -> None:
        if frame is not None:
            frame.pts, frame.time_base = self._position, Fraction(1, _RATE)
            self._position += frame.samples
            self._target.mux(self._encoder.encode(frame))


def _choose_layout(own: av.AudioLayout, codec: str) -> av.AudioLayout:
    """The track's own if the codec has it, or else the narrowest with a place for each of its channels."""
    # Surround speakers at the side and at the back are one thing to these codecs.
    name = own.name.removesuffix("(side)")
    standard = [av.AudioLayout(layout) for layout in _LAYOUTS]
    speakers = {channel.name for channel in own.channels}
    if speakers == {"NONE"}:  # The file only counts its channels.
        return next((layout for layout in standard if layout.nb_channels >= own.nb_channels), standard[-1])
    if name in _LAYOUTS or _can_encode(codec, name):
        return av.AudioLayout(name)
    return next((s for s in standard if speakers <= {channel.name for channel in s.channels}), standard[-1])


def _can_encode(codec: str, layout: str) -> bool:
    encoder: Any = av.CodecContext.create(codec, "w")
    encoder.sample_rate, encoder.layout, encoder.format = _RATE, layout, encoder.codec.audio_formats[0]
    try:
        encoder.open()
    except av.FFmpegError:
        return False
    return True
