"""A video file, opened so that it can open nothing else, and read so that no loss goes unseen."""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import InputContainer
from av.stream import Discard, Disposition

from ..atomic import STANDARD

_ANIMATIONS = "gif", "apng", "webp_anim"
# In seconds. Browsers show an animation's frame that is this brief for the usual time.
_TOO_BRIEF, _USUAL_DELAY = Fraction(1, 100), Fraction(1, 10)
_JOINABLE: Any = av.format.Flags.ts_discont.value
# FFmpeg's own decoders pass over the alpha that WebM keeps beside each frame.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


@contextmanager
def seekable(path: Path) -> Iterator[BinaryIO]:
    """The file, or a copy of what a pipe holds: sound is read twice, and an MP4's index may come last."""
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == STANDARD else stack.enter_context(path.open("rb"))
        if path == STANDARD or not file.seekable():
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, copy)
            copy.flush()
            file = copy
        yield file


@contextmanager
def open_container(file: BinaryIO) -> Iterator[InputContainer]:
    """FFmpeg gets no name and may use no protocol, so a playlist reaches no other file and no host."""
    with open(file.fileno(), "rb", buffering=0, closefd=False) as nameless:
        container = _open(nameless)
        if container.format.name == "apng":  # whose delays of 0 only the demuxer sees
            container.close()
            container = _open(nameless, default_fps=str(1 / _USUAL_DELAY))
        with container:
            yield container


def _open(file: BinaryIO, **options: str) -> InputContainer:
    file.seek(0, os.SEEK_SET)
    try:
        return av.open(file, "r", container_options={"protocol_whitelist": "none", **options})
    except (av.FFmpegError, OSError) as error:
        raise ValueError("it is no video, is damaged, or is a list of other files") from error


def read_only(container: InputContainer, tracks: Collection[Any]) -> Iterator[Any]:
    """The packets of `tracks`, without the cost of reading the others."""
    for track in container.streams:
        if track not in tracks:
            track.discard = Discard.all
    return container.demux(list(tracks))


def describe(track: Any) -> str:
    """Such as "sound track 2 (fra)", numbered as ffprobe does."""
    kind = "sound" if track.type == "audio" else track.type
    language = "" if track.language in (None, "und") else f" ({track.language})"
    return f"{kind} track {track.index}{language}"


class Source:
    """What is damaged or cut short is refused. A broadcast may have gaps, and those go to `notes`."""

    def __init__(self, container: InputContainer, notes: set[str]) -> None:
        self.container, self._notes = container, notes
        self.is_broadcast = bool(container.format.flags & _JOINABLE)
        self.video = _main_video(container)
        self.stated_rate, self.tick = Fraction(self.video.guessed_rate or 25), Fraction(self.video.time_base)
        # AVI has no times of display, and FFmpeg's guesses put B-frames out of order.
        self.by_decoding_time = container.format.name == "avi"
        self.side_data: dict[str, bytes] = self.video.codec_context.coded_side_data
        """What the container says about the picture."""
        self.decoder = _decoder(self.video)
        self._packets = self._frames = 0

    def packets(self) -> Iterator[Any]:
        """Every track's packets."""
        packets = self.container.demux()
        for packet in _as_in_browsers(packets) if self.container.format.name in _ANIMATIONS else packets:
            if packet.is_corrupt:
                self._damaged()
            yield packet
        # Here a packet is always a frame, and these decoders pass over a ruined one in silence.
        is_framed = self.container.format.name.startswith(("mov", "matroska"))
        if is_framed and self.decoder.name in ("h264", "hevc") and (lost := self._packets - self._frames) > 0:
            self._notes.add(f"{lost} of its frames cannot be decoded, and are left out")

    def decode(self, packet: Any) -> list[av.VideoFrame]:
        self._packets += packet.size > 0 and not packet.is_discard
        try:
            frames: list[av.VideoFrame] = self.decoder.decode(packet)
        except av.InvalidDataError:
            # A recording or a cut can begin between key frames.
            if self._frames or packet.is_keyframe:
                self._damaged()
            return []
        self._frames += len(frames)
        if any(frame.is_corrupt for frame in frames):
            self._notes.add("some frames are damaged, and are patched as a player would")
        return frames

    def _damaged(self) -> None:
        if not self.is_broadcast:
            raise ValueError("it is damaged or cut short")
        self._notes.add("some packets are missing or damaged, and are passed over as a player would")


def _as_in_browsers(packets: Iterator[Any]) -> Iterator[Any]:
    """An animation's frames, with the times that browsers give them."""
    time = 0
    for packet in packets:
        if packet.size:
            if (packet.duration or 0) * packet.time_base <= _TOO_BRIEF:
                packet.duration = round(_USUAL_DELAY / packet.time_base)
            packet.pts = packet.dts = time
            time += packet.duration
        yield packet


def _main_video(container: InputContainer) -> Any:
    tracks = [track for track in container.streams.video if not track.disposition & Disposition.attached_pic]
    if not tracks:
        raise ValueError("it has no video")
    tracks = [track for track in tracks if track.codec_context is not None]
    if not tracks:
        raise ValueError("there is no decoder for its video")
    best = container.streams.best("video")
    return best if best in tracks else tracks[0]


def _decoder(video: Any) -> Any:
    decoder = own = video.codec_context
    tags = {name.lower(): value for name, value in video.metadata.items()}
    if tags.get("alpha_mode") == "1" and own.name in _ALPHA_DECODERS:
        decoder = av.CodecContext.create(_ALPHA_DECODERS[own.name], "r")
        for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(decoder, tag, getattr(own, tag))
    # Not frame threads, with which PyAV loses the errors of the last frames.
    decoder.thread_type = "SLICE"
    return decoder
