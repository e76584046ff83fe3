"""Video files in and out, through PyAV (the `video` extra)."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from numpy.typing import NDArray

from .atomic import Inputs, replacing
from .cutout import Colour, cut_out
from .images import Picture

if TYPE_CHECKING:
    from .detector import Stream

# The encoder for each type of file, its options, and the sound encoder. The defaults are far slower.
_H264 = "libx264", {"crf": "18", "preset": "veryfast"}, "aac"
_VP9 = "libvpx-vp9", {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6"}, "libopus"
_CODECS = {".mp4": _H264, ".mov": _H264, ".mkv": _H264, ".webm": _VP9}
# A whole file can state a little more than its packets add up to.
_MISSING_SECONDS = 1


def convert(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    stream: "Stream",
    *,
    background: Colour | None = None,
    on_frame: Callable[[int], None] = lambda total: None,
) -> None:
    """Write each frame's map, upright and at the frame's own time.

    With `background`, write the object on that colour instead, and keep the sound. `on_frame` is called
    after each frame with the number of frames in all, or 0 if the file does not say.
    """
    source, target = Path(source), Path(target)
    Inputs([source]).protect(target)
    if target.suffix.lower() not in _CODECS:
        raise ValueError(f"cannot write {target}; pass a name that ends in {', '.join(_CODECS)}")

    def draw(pixels: NDArray[Any]) -> av.VideoFrame:
        picture = Picture.of(pixels)
        saliency = stream.detect(picture, dtype=np.uint8)
        if background is None:
            return av.VideoFrame.from_ndarray(saliency, format="gray")
        return av.VideoFrame.from_ndarray(cut_out(picture, saliency, background), format="rgb24")

    stream.reset()
    try:
        # Absolute paths, which FFmpeg cannot take for addresses.
        with av.open(str(source.absolute())) as reader:
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target.absolute()) as temporary, av.open(str(temporary), "w") as writer:
                codecs = _CODECS[target.suffix.lower()]
                _transcode(reader, writer, codecs, draw, on_frame, sound=background is not None)
    except (av.FFmpegError, ValueError) as error:
        raise ValueError(f"cannot convert {source}: {getattr(error, 'strerror', error)}") from error


def _transcode(
    reader: InputContainer,
    writer: OutputContainer,
    codecs: tuple[str, dict[str, str], str],
    draw: Callable[[NDArray[Any]], av.VideoFrame],
    on_frame: Callable[[int], None],
    *,
    sound: bool,
) -> None:
    video: Any = reader.streams.best("video")
    if video is None:
        raise ValueError("it has no video")
    codec, options, sound_codec = codecs
    rate = video.guessed_rate or 25
    encoder: Any = writer.add_stream(codec, rate, options)
    encoder.time_base = encoder.codec_context.time_base = video.time_base
    tracks: dict[Any, Any] = {
        track: writer.add_stream(sound_codec, 48000) for track in (reader.streams.audio if sound else ())
    }
    # Sound can come first, but nothing can be written until a frame has given the size.
    waiting: list[Any] = []
    frames, last = 0, None
    for packet in _whole_packets(reader):
        if packet.stream is not video and packet.stream not in tracks:
            continue
        for frame in packet.decode():
            if packet.stream is not video:
                waiting += tracks[packet.stream].encode(frame)
                continue
            drawn = draw(np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90)))
            if not frames:
                _configure(encoder, drawn, video.sample_aspect_ratio, turned=frame.rotation % 180 != 0)
            # Raw streams have no times, and encoders refuse a repeated one.
            time = round(frames / rate / video.time_base) if frame.pts is None else frame.pts
            last = time if last is None else max(time, last + 1)
            drawn = drawn.reformat(
                encoder.width,
                encoder.height,
                encoder.pix_fmt,
                dst_colorspace="ITU709",
                dst_color_range="MPEG",
            )
            drawn.pts, drawn.time_base = last, video.time_base
            writer.mux(waiting + encoder.encode(drawn))
            waiting.clear()
            frames += 1
            on_frame(video.frames)
    if not frames:
        raise ValueError("it has no frames")
    writer.mux(waiting)
    for output in (encoder, *tracks.values()):
        writer.mux(output.encode(None))


def _whole_packets(reader: InputContainer) -> Iterator[Any]:
    """Every stream's packets. FFmpeg ends quietly where a file is cut short, so that is checked here."""
    end = 0.0
    for packet in reader.demux():
        if packet.is_corrupt:
            raise ValueError("it is damaged or cut short")
        if packet.pts is not None and packet.time_base:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        yield packet
    # Other containers' durations can be guesses.
    stated = (
        (reader.duration or 0) / av.time_base if reader.format.name.startswith(("mov", "matroska")) else 0
    )
    if end < stated - _MISSING_SECONDS:
        raise ValueError(f"it is cut short, after {end:.1f} of its {stated:.1f} seconds")


def _configure(encoder: Any, frame: av.VideoFrame, pixel_aspect: Any, *, turned: bool) -> None:
    encoder.width, encoder.height = frame.width, frame.height
    # Every player takes 4:2:0, but it needs even sides.
    encoder.pix_fmt = "yuv444p" if frame.width % 2 or frame.height % 2 else "yuv420p"
    context = encoder.codec_context
    context.colorspace = context.color_range = 1  # BT.709, limited range
    if pixel_aspect:
        context.sample_aspect_ratio = 1 / pixel_aspect if turned else pixel_aspect
