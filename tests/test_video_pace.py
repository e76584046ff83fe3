"""A video's rate, length and frame, where the container states them oddly or not at all."""

import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from ifisl_fast import Detector
from ifisl_fast.detection.jobs import JobPool
from ifisl_fast.video import convert
from tests.scenes import RED, with_balls

PICTURE = with_balls((62, 48, 28, RED), width=160, height=120)[0]
JOBS = [{}, {"background": "white"}, {"aspect": 1}]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record(
    name, times, codec="libx264", *, layout="yuv420p", last=0, sound=0, turn=0, pixels=PICTURE, **muxer
):
    """`times` and `last`, the last frame's duration, are in milliseconds; `sound` is in seconds."""
    with av.open(name, "w", container_options=muxer) as file:
        video = file.add_stream(codec, 30, width=pixels.shape[1], height=pixels.shape[0], pix_fmt=layout)
        context = video.codec_context
        video.time_base = context.time_base = Fraction(1, 1000)
        context.colorspace = context.color_primaries = context.color_trc = context.color_range = 1
        video.set_display_rotation(turn)
        packets = []
        if sound:
            audio = file.add_stream("aac", 48000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 48000 * sound), "f"), "flt", "mono")
            silence.sample_rate, silence.pts = 48000, 0
            packets += audio.encode(silence) + audio.encode()
        for time in [*times, None]:
            frame = None if time is None else av.VideoFrame.from_ndarray(pixels, "rgb24")
            if frame:
                frame.pts, frame.time_base = time, context.time_base
            for packet in video.encode(frame):
                packet.duration = last if packet.pts == times[-1] else 0
                packets.append(packet)
        file.mux(packets)
    return name


def patch(name, change):
    data = bytearray(Path(name).read_bytes())
    change(data)
    Path(name).write_bytes(data)
    return name


def void(size):
    return bytes([0xEC, 128 | size - 2]) + bytes(size - 2)


def seconds(name):
    with av.open(name) as file:
        return file.duration / av.time_base


def played(name):
    with av.open(name) as file:
        return [
            (round(1000 * frame.time), frame.to_ndarray(format="rgb24")) for frame in file.decode(video=0)
        ]


@pytest.mark.parametrize("target", ["out.mp4", "out.mkv", "out.webm"])
@pytest.mark.parametrize(("step", "job"), [(17, JOBS[0]), (34, JOBS[1]), (100, JOBS[2])])
def test_a_browsers_recording_gets_its_real_rate(detector, target, step, job):
    def drop_rate(data):
        at = data.index(b"\x23\xe3\x83")
        data[at : at + 8] = void(8)

    steps = np.random.default_rng(0).integers(step * 3 // 4, step * 5 // 4, 24, endpoint=True)
    times = [0, *np.cumsum(steps).tolist()]
    convert(patch(record("in.webm", times, "libvpx", live="1"), drop_rate), target, detector.stream(), **job)
    with av.open(target) as file:
        video = file.streams.video[0]
        for rate in video.average_rate, video.guessed_rate:
            assert float(rate) == pytest.approx(1000 / steps.mean(), rel=0.06)
        assert target == "out.webm" or video.codec_context.level <= 13  # 1,000 frames a second need 3.1
    assert [time for time, _ in played(target)] == times


@pytest.mark.parametrize(
    ("target", "job"),
    [("out.mp4", JOBS[1]), ("out.mov", JOBS[0]), ("out.mkv", JOBS[2]), ("out.webm", JOBS[0])],
)
@pytest.mark.parametrize(
    ("name", "times", "options"),
    [
        ("in.mkv", [*range(0, 300, 33), 4967], {}),
        ("in.mkv", [0, *range(4700, 4990, 33)], {}),
        ("in.mkv", range(0, 300, 33), {"last": 4703}),
        ("in.mp4", range(0, 300, 33), {"sound": 5}),
    ],
    ids=["before the last frame", "at the start", "in the last frame", "under the sound"],
)
def test_a_recording_with_a_pause_keeps_its_length(detector, target, job, name, times, options):
    convert(record(name, times, **options), target, detector.stream(), **job)
    assert seconds(target) == pytest.approx(seconds(name), abs=0.04)
    assert seconds(target) > 4.9


def test_a_pause_that_only_the_header_states_is_told_from_a_loss(detector):
    def lengthen(data):
        struct.pack_into(">d", data, data.index(b"\x44\x89\x88") + 3, 5000)

    whole = Path(patch(record("in.mkv", range(0, 300, 33), write_crc32="0"), lengthen)).read_bytes()
    convert("in.mkv", "out.mp4", detector.stream())
    assert seconds("out.mp4") == pytest.approx(5, abs=0.01)
    for damaged in whole[:-150], whole[:-150] + bytes(150):
        Path("in.mkv").write_bytes(damaged)
        with pytest.raises(ValueError, match="cut short"):
            convert("in.mkv", "out.mp4", detector.stream())


@pytest.mark.parametrize("format", ["gif", "png"])
@pytest.mark.parametrize(("stated", "shown"), [(0, 100), (10, 100), (20, 20), (70, 70)])
def test_an_animation_plays_as_long_as_in_a_browser(detector, format, stated, shown):
    first, *others = (Image.fromarray(np.roll(PICTURE, shift, 1)) for shift in range(5))
    first.save(f"in.{format}", save_all=True, append_images=others, duration=stated, loop=0)
    convert(f"in.{format}", "out.mp4", detector.stream())
    assert [time for time, _ in played("out.mp4")] == [shown * n for n in range(5)]
    assert seconds("out.mp4") == pytest.approx(5 * shown / 1000, abs=0.005)


def pixel_crop(data):
    """Matroska's, in place of the colour tags: 10 from the bottom, 20 from the top, 31 left and 49 right."""
    at = data.index(b"\x55\xb0", data.index(b"V_"))
    size = 3 + data[at + 2] - 128
    data[at : at + size] = b"\x54\xaa\x81\x0a\x54\xbb\x81\x14\x54\xcc\x81\x1f\x54\xdd\x81\x31" + void(
        size - 16
    )


def clean_aperture(data):
    """QuickTime's, for the same pixels: a size, and an offset from the centre. The index comes last."""
    box = struct.pack(">I4s8i", 40, b"clap", 80, 1, 90, 1, -9, 1, 5, 1)
    at = data.rindex(b"avcC") - 4
    for name in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1":
        start = data.rindex(name, 0, at) - 4
        struct.pack_into(">I", data, start, struct.unpack_from(">I", data, start)[0] + len(box))
    data[at:at] = box


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    ("name", "codec", "layout", "crop"),
    [
        ("in.mkv", "libx264", "yuv420p", pixel_crop),
        ("in.webm", "libvpx-vp9", "yuva420p", pixel_crop),
        ("in.mov", "libx264", "yuv420p", clean_aperture),
    ],
)
def test_a_containers_crop_and_rotation_are_applied(detector, name, codec, layout, crop, turn):
    patch(record(name, [0, 33], codec, layout=layout, turn=turn), crop)
    expected = np.rot90(PICTURE[20:110, 31:111], turn // 90)[..., 0] > 120
    for job in {"background": "black"}, {"aspect": expected.shape[1] / expected.shape[0]}:
        convert(name, "out.mp4", detector.stream(), **job)
        shown = played("out.mp4")[0][1][..., 0] > 120
        assert shown.shape == expected.shape
        assert (shown != expected).mean() < 0.03


@pytest.mark.parametrize("job", JOBS)
def test_a_video_past_a_limit_is_refused_before_any_detection(monkeypatch, detector, job):
    monkeypatch.setattr(JobPool, "_lend", lambda pool: pytest.fail("it detected"))
    with pytest.raises(ValueError, match="max_pixels"):
        convert(record("in.mp4", [0]), "out.mp4", Detector(max_pixels=10_000).stream(), **job)
    if "aspect" not in job:
        wide = record("in.mkv", [0], "ffv1", pixels=np.zeros((2, 17000, 3), np.uint8))
        with pytest.raises(ValueError, match="16384 pixels a side"):
            convert(wide, "out.mp4", detector.stream(), **job)
    assert not Path("out.mp4").exists()
