import numpy as np
import pytest

from tests.scenes import RED, with_balls


def test_without_smoothing_a_stream_is_detect(detector, photo):
    stream = detector.stream()
    for shift in (0, 3):
        np.testing.assert_array_equal(stream.detect(photo[:, shift:]), detector.detect(photo[:, shift:]))


def test_smoothing_starts_afresh_at_a_cut_a_reset_and_a_new_shape(detector, photo):
    stream, ball = detector.stream(0.9), with_balls((200, 150, 60, RED))[0]
    for frame in (photo[:, :400], ball, photo[:100]):
        np.testing.assert_array_equal(stream.detect(frame), detector.detect(frame))
    stream.detect(photo[:, 5:405])
    assert (stream.detect(photo[:, :400]) != detector.detect(photo[:, :400])).any()
    stream.reset()
    np.testing.assert_array_equal(stream.detect(photo[:, 5:405]), detector.detect(photo[:, 5:405]))


def test_a_moving_object_leaves_no_trail(detector):
    stream = detector.stream(0.8)
    for x in range(100, 300, 12):
        frame, (ball,) = with_balls((x, 150, 50, RED))
        saliency = stream.detect(frame)
    assert ((saliency > 0.5) != ball).sum() < 0.1 * ball.sum()


@pytest.mark.parametrize("smoothing", [-0.1, 1, float("nan")])
def test_bad_smoothing(detector, smoothing):
    with pytest.raises(ValueError, match="smoothing"):
        detector.stream(smoothing)
