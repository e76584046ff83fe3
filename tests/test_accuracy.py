"""Floors on the tuning sets, a little under the figures of docs/results.md."""

import pytest

from ifisl_fast import Detector
from ifisl_fast.evaluation import Scores, pairs, read_mask


@pytest.mark.parametrize("method", ["ifisl", "point-to-set"])
@pytest.mark.parametrize(
    ("options", "max_f", "mae"),
    [
        ({"preset": "fast"}, 0.845, 0.097),
        pytest.param({"preset": "quality"}, 0.88, 0.080, marks=pytest.mark.slow),
        pytest.param({"preset": "paper", "backbone": "dinov2-small"}, 0.795, 0.15, marks=pytest.mark.slow),
        pytest.param({"backbone": "vgg16"}, 0.72, 0.185, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_sod(data, options, method, max_f, mae):
    images, masks = zip(*pairs(data / "sod"), strict=True)
    scores = Scores()
    for saliency, mask in zip(Detector(**options, method=method).detect_many(images), masks, strict=True):
        scores.add(saliency, read_mask(mask))
    assert scores.summary().max_f >= max_f
    assert scores.summary().mae <= mae
