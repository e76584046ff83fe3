"""A frame's hints hold for the frames that follow."""

import av
import numpy as np
import pytest

from benchmarks.clicks import box_around
from benchmarks.variants import labelled
from ifisl_fast import Detector
from ifisl_fast.cli import main
from tests.scenes import RED, YELLOW, iou, with_balls
from tests.test_video import record


def two_balls(chosen_x, other_x, other_colour=RED):
    image, (_, chosen) = with_balls((other_x, 170, 45, other_colour), (chosen_x, 140, 45, RED))
    return image, chosen


def follow(stream, clip, **hints):
    return [stream.analyze(image, **{} if index else hints).mask() for index, (image, _) in enumerate(clip)]


@pytest.mark.parametrize("smoothing", [0, 0.7])
@pytest.mark.parametrize(
    "hints", [{"box": (25, 85, 110, 110)}, {"remove": [(320, 170)]}], ids=["box", "click"]
)
def test_the_mask_stays_on_one_of_two_twins(detector, hints, smoothing):
    clip = [two_balls(80 + 6 * step, 320 - 2 * step) for step in range(12)]
    masks = follow(detector.stream(smoothing), clip, **hints)
    assert min(iou(mask, truth) for mask, (_, truth) in zip(masks, clip, strict=True)) > 0.85


def test_the_subject_may_pass_another_object(detector):
    clip = [two_balls(70 + 20 * step, 330 - 20 * step, YELLOW) for step in range(13)]
    assert iou(follow(detector.stream(), clip, box=box_around(clip[0][1]))[-1], clip[-1][1]) > 0.85


def test_a_hidden_subject_gives_an_empty_mask_and_is_found_again(detector):
    clip = [two_balls(80 + 4 * step, 320) for step in range(11)]
    for image, _ in clip[3:8]:
        image[60:230, 30:200] = (120, 120, 130)
    masks = follow(detector.stream(), clip, box=box_around(clip[0][1]))
    assert max(mask.mean() for mask in masks[3:8]) < 0.005
    assert iou(masks[-1], clip[-1][1]) > 0.85


def test_later_points_mend_the_subject_and_a_later_box_replaces_it(detector):
    image, (left, middle, right) = with_balls(*((x, 150, 45, RED) for x in (70, 200, 330)))
    stream = detector.stream(0.9)
    steps = [
        ({"box": (10, 90, 250, 120)}, left | middle),
        ({"remove": [(70, 150)]}, middle),
        ({"box": box_around(right)}, right),
    ]
    for hints, wanted in steps:
        assert iou(stream.detect(image, **hints) > 0.5, wanted) > 0.85
        assert iou(stream.detect(image) > 0.5, wanted) > 0.85


def test_a_cut_and_a_reset_end_the_hints_but_a_refused_hint_does_not(detector, photo):
    (image, chosen), stream = two_balls(80, 320), detector.stream()
    for end in (
        stream.reset,
        lambda: [
            np.testing.assert_array_equal(stream.detect(photo), detector.detect(photo)) for _ in range(4)
        ],
    ):
        stream.locate(image, box=box_around(chosen))
        with pytest.raises(ValueError, match="outside"):
            stream.locate(image, keep=[(-1, 0)])
        assert len(stream.locate(image).boxes) == 1
        end()
        np.testing.assert_array_equal(stream.detect(image), detector.detect(image))


def test_a_box_keeps_a_real_clip_on_its_rider(data):
    clip = list(labelled(data / "clips" / "horsejump-high", 2))
    masks = follow(Detector("quality").stream(), clip, box=box_around(clip[0][1]))
    assert np.mean([iou(mask, truth) for mask, (_, truth) in zip(masks, clip, strict=True)]) > 0.7


def test_the_video_command_takes_the_first_frames_hints(tmp_path):
    image, chosen = two_balls(100, 300)
    record(tmp_path / "in.mp4", image)
    assert main(["video", f"{tmp_path}/in.mp4", "-o", f"{tmp_path}/out.mp4", "--box", "45,85,110,110"]) == 0
    with av.open(tmp_path / "out.mp4") as file:
        masks = [frame.to_ndarray(format="gray") > 127 for frame in file.decode(video=0)]
    assert all(mask.sum() == pytest.approx(chosen.sum(), rel=0.15) for mask in masks)
    assert not any(mask[:, 220:].any() for mask in masks)


ODD_FRAMES = {
    "a flash": lambda image, _: np.uint8(np.minimum(1.6 * image + 20, 255)),
    "a dip": lambda image, _: image // 3,
    "white": lambda image, _: np.full_like(image, 255),
    "black": lambda image, _: np.zeros_like(image),
    "a negative": lambda image, _: 255 - image,
    "another picture": lambda _, photo: photo[:, :400],
    "noise": lambda image, _: np.random.default_rng(0).integers(256, size=image.shape, dtype=np.uint8),
}


@pytest.mark.parametrize("length", [1, 2])
@pytest.mark.parametrize("kind", ODD_FRAMES)
def test_a_box_holds_through_odd_frames(detector, photo, kind, length):
    clip = [two_balls(80 + 3 * step, 320) for step in range(7)]
    shown = [
        (ODD_FRAMES[kind](image, photo) if 2 <= step < 2 + length else image, truth)
        for step, (image, truth) in enumerate(clip)
    ]
    masks = follow(detector.stream(0.5), shown, box=box_around(clip[0][1]))
    first = 2 if kind in ("a flash", "a dip") else 2 + length
    assert min(iou(masks[step], clip[step][1]) for step in range(first, 7)) > 0.8


def test_a_box_holds_when_the_light_changes_for_good(detector):
    clip = [two_balls(80 + 4 * step, 320) for step in range(10)]
    shown = [(image if step < 3 else image // 2, truth) for step, (image, truth) in enumerate(clip)]
    assert iou(follow(detector.stream(), shown, box=box_around(clip[0][1]))[-1], clip[-1][1]) > 0.85
