from fractions import Fraction

import av
import numpy as np
import pytest

from ifisl_fast.cli import main

TIMES = [0, 40, 80, 200, 240, 400]


def record(path, photo, rotation=0, times=TIMES):
    """A pan with uneven frame times, in milliseconds, and half a second of sound."""
    with av.open(path, "w", options={"movflags": "faststart"}) as file:
        video = file.add_stream("libx264", 25, {"crf": "10"})
        video.height, video.width, video.pix_fmt = *photo.shape[:2], "yuv444p"
        video.set_display_rotation(rotation)
        audio = file.add_stream("aac", 44100, layout="mono")
        tone = av.AudioFrame.from_ndarray(np.sin(np.arange(22050, dtype="f")[None] / 9) / 2, "flt", "mono")
        tone.sample_rate, tone.pts = 44100, 0
        file.mux(audio.encode(tone) + audio.encode())
        for step, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(np.roll(photo, 4 * step, axis=1), "rgb24")
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            file.mux(video.encode(frame))
        file.mux(video.encode())
    return str(path)


def play(path):
    with av.open(path) as file:
        frames = list(file.decode(video=0))
    return [round(1000 * (f.time - frames[0].time)) for f in frames], [
        f.to_ndarray(format="rgb24") for f in frames
    ]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm"])
@pytest.mark.parametrize("width", [200, 201])
def test_each_frame_gets_its_map_at_its_own_time(tmp_path, detector, photo, suffix, width):
    source, target = record(tmp_path / "a:b.mp4", photo[:300:2, ::2][:, :width]), tmp_path / f"out.{suffix}"
    assert main(["video", source, "-o", str(target)]) == 0
    times, maps = play(target)
    assert times == TIMES
    stream = detector.stream(0.7)
    for frame, saliency in zip(play(source)[1], maps, strict=True):
        assert np.abs(saliency[..., 1] - 255 * stream.detect(frame)).mean() < 3


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_a_phone_video_is_cut_out_upright_with_its_sound(tmp_path, detector, photo, suffix):
    small = photo[:300:2, :400:2]
    source, target = record(tmp_path / "in.mp4", np.rot90(small), -90), tmp_path / f"out.{suffix}"
    assert main(["video", source, "-o", str(target), "--background", "lime"]) == 0
    assert np.abs(play(target)[1][0].astype(int) - detector.analyze(small).cutout("lime")).mean() < 10
    with av.open(target) as file:
        sound = np.hstack([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    assert len(sound) / 48000 == pytest.approx(0.5, abs=0.08)
    assert sound.std() > 0.2


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv"])
@pytest.mark.parametrize("share", [0.001, 0.8])
def test_a_video_cut_short_is_named_and_leaves_no_file(tmp_path, photo, capsys, share, name):
    source = tmp_path / name
    record(source, photo[::2, ::2], times=range(0, 9000, 1000))
    source.write_bytes(source.read_bytes()[: int(share * source.stat().st_size)])
    assert main(["video", str(source), "-o", str(tmp_path / "out.mp4")]) == 1
    assert name in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [source]
