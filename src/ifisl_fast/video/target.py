"""The video file that is written."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from numpy.typing import NDArray

from ..atomic import is_stream, replacing
from .colour import BT601, BT709, UNSPECIFIED, assumed_matrix
from .display import Shown
from .pace import Pace

# A change of matrix goes through RGB, and without these comes back several levels darker.
_EXACTLY = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_SHARPLY = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


class Codec(NamedTuple):
    name: str
    options: dict[str, str]
    pixel_format: str
    odd_pixel_format: str
    """Every player takes 4:2:0, but H.264 has it only for even sides."""
    longest_side: int = 65535

    def check_size(self, width: int, height: int) -> None:
        if (side := max(width, height)) > self.longest_side:
            raise ValueError(f"{self.name} writes up to {self.longest_side} pixels a side, not {side}")


class Format(NamedTuple):
    muxer: str
    muxer_options: dict[str, str]
    codec: Codec
    sound_codec: str


# The encoders' defaults are far slower. With its index first, an MP4 plays from a pipe or a web server.
# Without force-cfr, H.264 states its clock's rate for its own. The frames keep their times either way.
_H264_OPTIONS = {"crf": "18", "preset": "veryfast", "x264-params": "force-cfr=1"}
_H264 = Codec("libx264", _H264_OPTIONS, "yuv420p", "yuv444p", 16384)
# A map is mostly flat, and small without the searches that would take most of a run's time.
_H264_MAP = _H264._replace(
    options=_H264_OPTIONS | {"preset": "ultrafast", "x264-params": "force-cfr=1:cabac=1:deblock=0,0"}
)
_VP9_OPTIONS = {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}
_VP9 = Codec("libvpx-vp9", _VP9_OPTIONS, "yuv420p", "yuv420p")
_VP9_ALPHA = Codec("libvpx-vp9", _VP9_OPTIONS, "yuva420p", "yuva420p")
# A fixed quantiser, 2 in FFmpeg's units of 118, is five times as fast as the search for a bit rate.
_PRORES_OPTIONS = {"profile": "4444", "vendor": "apl0", "flags": "+qscale", "global_quality": "236"}
_PRORES_4444 = Codec("prores_ks", _PRORES_OPTIONS, "yuva444p10le", "yuva444p10le")
_FORMATS = {
    "mp4": Format("mp4", {"movflags": "faststart"}, _H264, "aac"),
    "mov": Format("mov", {"movflags": "faststart"}, _H264, "aac"),
    "mkv": Format("matroska", {}, _H264, "aac"),
    "webm": Format("webm", {}, _VP9, "libopus"),
}
_ALPHA_CODECS = {"mov": _PRORES_4444, "mkv": _VP9_ALPHA, "webm": _VP9_ALPHA}


def choose_format(path: Path, name: str | None, *, alpha: bool, is_map: bool) -> Format:
    """By the path's suffix, or else by `name`. A stream with neither gets MP4."""
    suffix = path.suffix[1:].lower()
    if name and suffix in _FORMATS and name != suffix:
        raise ValueError(f"the format {name} does not fit the name {path}; leave it out")
    chosen = name or ("mp4" if suffix not in _FORMATS and is_stream(path) else suffix)
    if chosen not in _FORMATS:
        raise ValueError(f"cannot write {name or path}; the formats are .{', .'.join(_FORMATS)}")
    if alpha and chosen not in _ALPHA_CODECS:
        raise ValueError(
            f"an {chosen.upper()} has no transparency; write .{', .'.join(_ALPHA_CODECS)}, "
            "or pass an opaque colour (--background)"
        )
    form = _FORMATS[chosen]
    if alpha:
        return form._replace(codec=_ALPHA_CODECS[chosen])
    return form._replace(codec=_H264_MAP) if is_map and form.codec is _H264 else form


class Target:
    """The first frame sets the size and the tags. Another thread may hand over the sound."""

    def __init__(self, container: OutputContainer, form: Format, pace: Pace, tick: Fraction) -> None:
        self.format, self._container, self._tick = form, container, tick
        self._encoder: Any = container.add_stream(form.codec.name, pace.rate, dict(form.codec.options))
        context: Any = self._encoder.codec_context
        if not pace.is_even:
            # B-frames are stored out of order, and an MP4's length then misses a pause near its end.
            context.max_b_frames = 0
        # PyAV's own choice is slices, which wait for each other.
        context.thread_type = "AUTO"
        self._encoder.time_base = context.time_base = tick
        # One for all frames: setting it up costs more than using it.
        self._reformatter = VideoReformatter()
        self._shape: Fraction | None = None
        self._durations: dict[int, int] = {}
        self._waiting: deque[Any] = deque()

    def add_sound(self, rate: int, layout: av.AudioLayout, bit_rate: int) -> Any:
        sound: Any = self._container.add_stream(
            self.format.sound_codec, rate, layout=layout, bit_rate=bit_rate
        )
        sound.codec_context.open()  # or its first frame and the file's header would race to
        return sound

    def mux(self, packets: list[Any]) -> None:
        """They are written with the next frame. Sound can come first, but a frame has to give the size."""
        self._waiting += packets

    def write(self, pixels: NDArray[np.uint8], shown: Shown, margin: tuple[int, ...] | int) -> None:
        """`pixels`, grey, RGB or RGBA, in place of `shown`. A frame of another shape is set in a `margin`."""
        if self._shape is None:
            self._shape = self._configure(pixels.shape[1], pixels.shape[0], shown, grey=pixels.ndim == 2)
        context = self._encoder.codec_context
        boxed = _letterboxed(
            pixels, self._shape / shown.pixel_aspect, (context.width, context.height), margin
        )
        self.write_frame(_frame_of(boxed), shown)

    def write_frame(self, frame: av.VideoFrame, shown: Shown, size: tuple[int, int] | None = None) -> None:
        """A frame of the first one's shape. If that one is BT.601, so is the file, which saves converting.

        With `size`, the file has that many square pixels.
        """
        context = self._encoder.codec_context
        if self._shape is None:
            square = shown._replace(pixel_aspect=Fraction(1)) if size else shown
            self._shape = self._configure(*size or (frame.width, frame.height), square, grey=False)
            if frame.colorspace in BT601:
                context.colorspace = frame.colorspace
        frame = self._reformatter.reformat(
            frame,
            context.width,
            context.height,
            context.pix_fmt,
            dst_colorspace=Colorspace.ITU601 if context.colorspace in BT601 else Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.BILINEAR if frame.format.is_rgb else _SHARPLY if size else _EXACTLY,
        )
        frame.pts, frame.time_base = round(shown.time / self._tick), self._tick
        self._durations[frame.pts] = round(shown.duration / self._tick)
        self._encode(frame)

    def finish(self) -> None:
        if self._shape is None:
            raise ValueError("it has no frames")
        self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        packets = self._encoder.encode(frame)
        for packet in packets:
            # Only this says how long the last frame stays.
            packet.duration = self._durations.pop(packet.pts, 0)
        self.mux(packets)
        self._container.mux([self._waiting.popleft() for _ in range(len(self._waiting))])

    def _configure(self, width: int, height: int, shown: Shown, *, grey: bool) -> Fraction:
        """Gives the shape on the screen: width over height."""
        context, colours, codec = self._encoder.codec_context, shown.colours, self.format.codec
        codec.check_size(width, height)
        context.width, context.height = width, height
        context.pix_fmt = codec.odd_pixel_format if width % 2 or height % 2 else codec.pixel_format
        context.sample_aspect_ratio = shown.pixel_aspect
        context.colorspace, context.color_range = BT709, ColorRange.MPEG
        if colours.needs_table or grey:
            context.color_primaries = context.color_trc = BT709
        else:
            context.color_primaries, context.color_trc = map(_known, (colours.primaries, colours.transfer))
            if colours.guessed and colours.matrix == assumed_matrix(width, height) == BT709:
                # Players differ on untagged HD. Left untagged, it looks in each as its source did.
                context.colorspace = UNSPECIFIED
        return Fraction(width, height) * shown.pixel_aspect


@contextmanager
def open_target(path: Path, form: Format, pace: Pace, tick: Fraction) -> Iterator[Target]:
    path.parent.mkdir(parents=True, exist_ok=True)
    # The temporary path is absolute, so FFmpeg cannot take it for an address.
    with (
        replacing(path) as temporary,
        av.open(str(temporary), "w", form.muxer, container_options=form.muxer_options) as container,
    ):
        yield Target(container, form, pace, tick)


def _frame_of(pixels: NDArray[np.uint8]) -> av.VideoFrame:
    height, width = pixels.shape[:2]
    if pixels.ndim == 3 or height % 2 or width % 2:
        return av.VideoFrame.from_numpy_buffer(pixels, _layout(pixels))
    # Grey is luma already. x - x // 7 + 16 takes 0..255 to 16..235, much faster than FFmpeg does.
    planes = np.empty((height * 3 // 2, width), np.uint8)
    luma = planes[:height]
    np.subtract(pixels, np.floor_divide(pixels, 7, out=luma), out=luma)
    luma += 16
    planes[height:] = 128
    frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
    frame.colorspace, frame.color_range = BT709, ColorRange.MPEG
    return frame


def _known(tag: int) -> int:
    return UNSPECIFIED if tag in (0, 3) else tag


def _letterboxed(
    pixels: NDArray[np.uint8], aspect: Fraction, size: tuple[int, int], margin: tuple[int, ...] | int
) -> NDArray[np.uint8]:
    """`aspect` is the output's shape in these pixels. They are scaled first, or the margin could be huge."""
    excess = pixels.shape[1] / pixels.shape[0] / aspect
    if abs(excess - 1) < 0.03:
        return pixels
    width, height = max(1, round(size[0] * min(excess, 1))), max(1, round(size[1] / max(excess, 1)))
    frame = av.VideoFrame.from_numpy_buffer(pixels, _layout(pixels))
    canvas = np.full((size[1], size[0], *pixels.shape[2:]), margin, np.uint8)
    top, left = (size[1] - height) // 2, (size[0] - width) // 2
    canvas[top : top + height, left : left + width] = frame.reformat(width, height).to_ndarray()
    return canvas


def _layout(pixels: NDArray[np.uint8]) -> str:
    return "gray" if pixels.ndim == 2 else "rgb24" if pixels.shape[2] == 3 else "rgba"
