"""Crops and smoothing, by the benchmark's own measures."""

import numpy as np

from benchmarks.uses import crop_shift, flicker, panned_maps, shares_kept
from ifisl_fast.evaluation import pairs


def test_our_crops_keep_more_of_the_object_than_attention_or_the_centre(detector, data):
    ours, *others = shares_kept(detector, pairs(data / "msra-val")[::5]).values()
    assert (ours > np.max(others, axis=0)).all()


def test_nine_in_ten_photos_get_the_crops_of_their_enlargement(detector, data):
    shifts = [crop_shift(detector, image) for image, _ in pairs(data / "msra-val")[::5]]
    assert np.quantile(shifts, 0.9) <= 0.03


def test_smoothing_halves_the_flicker_of_a_pan(detector, photo_path):
    plain, smoothed = (
        sum(
            flicker(panned_maps(detector, photo, smoothing, frames=20))
            for photo in photo_path.parent.glob("*.jpg")
        )
        for smoothing in (0, 0.7)
    )
    assert 0 < smoothed <= plain / 2
