"""Steady crops: from a stream, and from the command, which looks ahead."""

import json

import av
import numpy as np
import pytest
from PIL import Image

from ifisl_fast import _core
from ifisl_fast.cli import main
from tests.scenes import RED, YELLOW, with_balls
from tests.test_video import TIMES, play, record

WIDTH, HEIGHT, WINDOW = 320, 180, 101


def frame_with(*balls):
    return with_balls(*balls, width=WIDTH, height=HEIGHT)[0]


def lefts(detector, frames, **options):
    stream = detector.stream()
    return np.array([stream.locate(frame).crop_box(9 / 16, **options).x for frame in frames])


def jerk(xs):
    return np.abs(np.diff(xs, 2)).mean()


@pytest.mark.parametrize("zoom", [None, "object"])
def test_a_stream_holds_still_while_its_subject_fidgets(detector, zoom):
    frames = [frame_with((200 + 3 * (step % 3 - 1), 90, 26, RED)) for step in range(20)]
    assert np.ptp(lefts(detector, frames, zoom=zoom)) <= 1


def test_a_stream_pans_smoothly_after_its_subject(detector):
    places = np.arange(60, 260, 4)
    xs = lefts(detector, (frame_with((x, 90, 24, RED)) for x in places))
    assert ((xs < places - 8) & (places + 8 < xs + WINDOW)).all()
    assert jerk(xs) < 1 and np.diff(xs).min() >= 0


def test_a_stream_stays_with_one_of_two_and_outlasts_a_blink(detector):
    pairs = [
        frame_with((60, 90, 30 - 4 * (n % 2), RED), (260, 90, 26 + 4 * (n % 2), YELLOW)) for n in range(16)
    ]
    pairs[8:11] = [frame_with((260, 90, 30, YELLOW))] * 3
    assert len({detector.locate(frame).crop_box(9 / 16).x > 110 for frame in pairs}) == 2
    assert np.ptp(lefts(detector, pairs)) < 10


def test_a_stream_jumps_at_a_cut(detector):
    other = frame_with((260, 90, 26, YELLOW))[::-1, :, ::-1] // 2
    xs = lefts(detector, [frame_with((60, 90, 26, RED))] * 3 + [other] * 3)
    assert xs[0] == xs[2] < 35 and xs[3] == xs[5] > 185


def test_the_reframer_refuses_misuse(detector, photo):
    reframer, location = _core.Reframer(1), detector.locate(photo)._geometry
    with pytest.raises(ValueError, match="no frame"):
        reframer.crop_at(0)
    reframer.add(location, 1, False)
    for time in (0.5, float("nan")):
        with pytest.raises(ValueError, match="does not fall"):
            reframer.add(location, time, False)
    with pytest.raises(ValueError, match="aspect"):
        _core.Reframer(0)


def test_the_command_follows_the_subject_and_jumps_on_the_very_frame_of_a_cut(tmp_path):
    places = [*range(60, 160, 4), *[262] * 12]
    frames = [frame_with((x, 90, 24, RED)) for x in places]
    frames[25:] = [np.where(frame[..., :1] > 140, frame, frame + 70) for frame in frames[25:]]
    with av.open(tmp_path / "in.mp4", "w") as file:
        video = file.add_stream("libx264", 25, {"crf": "10"}, width=WIDTH, height=HEIGHT)
        for frame in frames:
            file.mux(video.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        file.mux(video.encode())
    assert main(["video", str(tmp_path / "in.mp4"), "-o", str(tmp_path / "out.mp4"), "--aspect", "9:16"]) == 0
    xs = []
    for frame, crop in zip(frames, play(tmp_path / "out.mp4")[1], strict=True):
        errors = [
            np.abs(frame[::4, x : x + 100].astype(int) - crop[::4]).mean() for x in range(0, WIDTH - 99, 2)
        ]
        assert crop.shape == (HEIGHT, 100, 3) and min(errors) < 4
        xs.append(2 * np.argmin(errors))
    assert all(x < place - 12 and place + 12 < x + 100 for x, place in zip(xs, places, strict=True))
    assert jerk(xs[:25]) < 2 and xs[25] - xs[24] > 60 and np.ptp(xs[25:]) <= 2


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_a_phone_video_is_reframed_upright_with_its_times_and_sound(tmp_path, photo, suffix):
    small = photo[:300:2, :400:2]
    source, target = record(tmp_path / "in.mp4", np.rot90(small), -90), tmp_path / f"out.{suffix}"
    assert main(["video", source, "-o", str(target), "--aspect", "1:1"]) == 0
    times, crops = play(target)
    assert times == TIMES
    assert min(np.abs(small[:, x : x + 150].astype(int) - crops[0]).mean() for x in range(51)) < 5
    with av.open(target) as file:
        assert np.hstack([frame.to_ndarray()[0] for frame in file.decode(audio=0)]).std() > 0.2


@pytest.mark.parametrize(("width", "height"), [(54, 96), (45, 81), (200, 200)])
def test_a_size_resizes_the_crop_that_the_json_names(tmp_path, width, height):
    frame = frame_with((240, 90, 26, RED))
    source, target, lines = record(tmp_path / "in.mp4", frame), tmp_path / "out.mp4", tmp_path / "a.jsonl"
    command = ["video", source, "-o", str(target), "--size", f"{width}x{height}"]
    assert main(command) == 0
    plain = play(target)[1]
    assert main([*command, "--json", str(lines)]) == 0
    (times, crops), records = play(target), [json.loads(line) for line in lines.read_text().splitlines()]
    assert np.array_equal(crops, plain)
    assert times == TIMES == [round(1000 * each["time"]) for each in records]
    for number, (crop, each) in enumerate(zip(crops, records, strict=True)):
        x, y, across, down = each["crop"]
        seen = Image.fromarray(np.roll(frame, 4 * number, axis=1)[y : y + down, x : x + across])
        assert np.abs(crop - np.asarray(seen.resize((width, height)), float)).mean() < 5
        assert each["frame"] == number
        assert abs(each["boxes"][0][0] - (214 + 4 * number)) < 8
    with av.open(target) as file:
        assert file.streams.audio
        assert file.streams.video[0].sample_aspect_ratio == 1


def test_json_changes_no_map_and_replaces_no_input(tmp_path, capsys):
    source = record(tmp_path / "in.mp4", frame_with((240, 90, 26, RED)))
    assert main(["video", source, "-o", str(tmp_path / "a.mp4")]) == 0
    assert main(["video", source, "-o", str(tmp_path / "b.mp4"), "--json", "-"]) == 0
    assert np.array_equal(play(tmp_path / "a.mp4")[1], play(tmp_path / "b.mp4")[1])
    assert [len(json.loads(line)["boxes"]) for line in capsys.readouterr().out.splitlines()] == [1] * len(
        TIMES
    )
    assert main(["video", source, "-o", str(tmp_path / "c.mp4"), "--json", source]) == 1
    assert "is an input" in capsys.readouterr().err
