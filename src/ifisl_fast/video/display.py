"""Decoded frames as a player shows them: deinterlaced, cropped, upright, and in 8 bits of BT.709."""

import struct
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import av
import av.filter
from av.sidedata.sidedata import SideDataContainer
from numpy.typing import NDArray

from .colour import UNSPECIFIED, Colours, table
from .source import Source

_NOT_CARRIED = {
    "A53_CC": "closed captions are left out",
    "SPHERICAL": "the tag for 360-degree video is left out",
    "STEREO3D": "the tag for 3D video is left out",
    "ICC_PROFILE": "the ICC profile is left out, and the colour tags are used",
}
# A frame's name for what the container says. Only the track's own decoder passes that on to its frames.
_FROM_CONTAINER = {
    "display_matrix": "DISPLAYMATRIX",
    "spherical": "SPHERICAL",
    "stereo_3d": "STEREO3D",
    "icc_profile": "ICC_PROFILE",
}


class Shown(NamedTuple):
    frame: av.VideoFrame
    time: Fraction
    duration: Fraction
    pixel_aspect: Fraction
    colours: Colours
    """The source's tags."""

    @property
    def pixels(self) -> NDArray[Any]:
        return self.frame.to_ndarray()


class Ending(NamedTuple):
    """The filters that end the chain."""

    opaque: tuple[str, ...]
    with_alpha: tuple[str, ...]
    accepted: tuple[str, ...] = ()
    """The pixel formats that need none, and so keep their matrix and range."""

    def filters(self, form: _Form) -> tuple[str, ...]:
        if form.pixel_format in self.accepted and not form.colours.needs_table:
            return ()
        return self.with_alpha if form.has_alpha else self.opaque


_EXACTLY = "scale=flags=bilinear+accurate_rnd+full_chroma_int:sws_dither=none"
_TO_YUV = f"{_EXACTLY}:out_color_matrix=bt709:out_range=tv", "format=yuv420p"
QUICK_RGB = Ending(("format=rgb24",), ("format=rgba",))
"""Several times as fast as the next, and up to two levels darker."""
EXACT_RGB = Ending((_EXACTLY, "format=rgb24"), (_EXACTLY, "format=rgba"))
YUV = Ending(_TO_YUV, ("format=gbrap", "premultiply=inplace=1", *_TO_YUV), ("yuv420p", "yuvj420p"))
"""4:2:0, which for most files is as it was decoded. What is transparent becomes black."""


class _Form(NamedTuple):
    """All that decides a frame's filters. Any of it can change within a file."""

    width: int
    height: int
    pixel_format: str
    has_alpha: bool
    range: int
    colours: Colours
    crop: tuple[str, ...]
    turns: tuple[str, ...]
    pixel_aspect: Fraction
    interlaced: bool


class Display:
    def __init__(self, source: Source, notes: set[str], ending: Ending) -> None:
        self._source, self._notes, self._ending = source, notes, ending
        self._coded_aspect = source.video.codec_context.sample_aspect_ratio
        self._stated = {
            name: source.side_data[key] for key, name in _FROM_CONTAINER.items() if key in source.side_data
        }
        self._interlaced = False
        self._filters: _Filters | None = None

    def show(self, frame: av.VideoFrame) -> Iterator[Shown]:
        """The frames that are ready. Deinterlacing holds one back."""
        form = self._form_of(frame)
        if self._filters is None or form != self._filters.form:
            yield from self.flush()
            self._filters = _Filters(form, self._source.tick, self._ending)
        # The scaler refuses some curves, though it is not asked to apply any.
        frame.color_primaries = frame.color_trc = UNSPECIFIED
        frame.colorspace = form.colours.matrix
        yield from self._filters.run(frame)

    def flush(self) -> Iterator[Shown]:
        if self._filters is not None:
            yield from self._filters.run(None)

    def _form_of(self, frame: av.VideoFrame) -> _Form:
        # Unlike frame.side_data, this makes no cycle of references, which would keep the pixels alive.
        entries: Any = SideDataContainer(frame)  # type: ignore[call-arg]
        side_data = self._stated | {kind.name: data for kind, data in entries.items()}
        self._notes.update(note for kind, note in _NOT_CARRIED.items() if kind in side_data)
        colours = Colours.of(frame)
        if colours.is_hdr:
            self._notes.add("HDR is tone-mapped to SDR")
        elif "DOVI_METADATA" in side_data and colours.guessed:
            raise ValueError("it is Dolby Vision with no HDR10, HLG or SDR layer; export it as one of those")
        self._interlaced |= bool(frame.interlaced_frame)
        return _Form(
            frame.width,
            frame.height,
            frame.format.name,
            frame.format.has_palette or any(component.is_alpha for component in frame.format.components),
            frame.color_range,
            colours,
            self._crop(frame),
            self._turns(side_data.get("DISPLAYMATRIX")),
            self._pixel_aspect(),
            self._interlaced,
        )

    def _crop(self, frame: av.VideoFrame) -> tuple[str, ...]:
        """The filter for Matroska's pixel crop or QuickTime's clean aperture, which no decoder applies."""
        top, bottom, left, right = struct.unpack_from(
            "<4I", self._source.side_data.get("frame_cropping", bytes(16))
        )
        width, height = frame.width - left - right, frame.height - top - bottom
        if min(width, height) < 1 or (width, height) == (frame.width, frame.height):
            return ()
        return (f"crop={width}:{height}:{left}:{top}:exact=1",)

    def _turns(self, matrix: Any) -> tuple[str, ...]:
        """The filters for a display matrix, which shows the pixel (x, y) at (ax + cy, bx + dy)."""
        a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else struct.unpack_from("=5i", matrix)
        straight, crossed = abs(a) + abs(d), abs(b) + abs(c)
        if min(straight, crossed) > 0.02 * max(straight, crossed):
            self._notes.add("its rotation is rounded to a right angle")
        if crossed > straight:
            return (f"transpose={(c < 0) + 2 * (b < 0)}",)
        return tuple(flip for flip, sign in (("hflip", a), ("vflip", d)) if sign < 0)

    def _pixel_aspect(self) -> Fraction:
        """The container's word counts, until the stream itself changes."""
        coded = self._source.decoder.sample_aspect_ratio
        stated = self._source.video.sample_aspect_ratio
        changed = coded and self._coded_aspect and coded != self._coded_aspect
        return Fraction((coded if changed else stated) or 1)


class _Filters:
    def __init__(self, form: _Form, tick: Fraction, ending: Ending) -> None:
        self.form = form
        self._graph: Any = av.filter.Graph()
        last = self._input = self._graph.add(
            "buffer",
            f"video_size={form.width}x{form.height}:pix_fmt={form.pixel_format}:time_base={tick}"
            f":colorspace={form.colours.matrix}:range={form.range}",
        )
        if form.interlaced:
            last = self._chain(last, "bwdif=mode=send_frame:deint=interlaced")
        if form.colours.needs_table:
            last = self._chain(last, "format=gbrap16" if form.has_alpha else "format=gbrp16")
            with TemporaryDirectory() as folder:  # Windows lets nobody else open a NamedTemporaryFile.
                file = Path(folder, "table.cube")
                file.write_bytes(table(form.colours.primaries, form.colours.transfer).encode())
                lookup = self._graph.add("lut3d", file=str(file))
            last.link_to(lookup)
            last = lookup
        self._output = self._chain(last, *ending.filters(form), *form.crop, *form.turns, "buffersink")
        self._graph.configure()
        crossed = any(turn.startswith("transpose") for turn in form.turns)
        self._pixel_aspect = 1 / form.pixel_aspect if crossed else form.pixel_aspect
        # The filters keep the frames' order, but not their time base.
        self._times: deque[tuple[Fraction, Fraction]] = deque()
        self._tick = tick

    def run(self, frame: av.VideoFrame | None) -> Iterator[Shown]:
        if frame is not None:
            self._times.append(((frame.pts or 0) * self._tick, frame.duration * self._tick))
        self._input.push(frame)
        while self._times:
            try:
                shown = self._output.pull()
            except BlockingIOError, EOFError:
                return
            yield Shown(shown, *self._times.popleft(), self._pixel_aspect, self.form.colours)

    def _chain(self, last: Any, *filters: str) -> Any:
        for text in filters:
            following = self._graph.add(*text.split("=", 1))
            last.link_to(following)
            last = following
        return last
