import io

import numpy as np
import pytest
from PIL import Image

from ifisl_fast import Detector
from ifisl_fast.explain import figure


@pytest.mark.parametrize("method", ["ifisl", "point-to-set"])
def test_the_figure_shows_every_stage(photo, method):
    result = Detector(method=method).analyze(photo)
    stages = result.stages
    panels = [(axes.get_title(), axes.images[0].get_array()) for axes in figure(result).axes]
    maps = [*stages.priors.values(), stages.smoothed]
    maps += [values for step in stages.rounds for values in (step.coarse, step.saliency)]
    for values in maps:
        assert any(np.array_equal(shown, stages.paint(values).clip(0, 1)) for _, shown in panels)
    removals = [title for title, _ in panels if title.startswith("Removed")]
    assert len(removals) == (len(stages.rounds) if method == "ifisl" else 0)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000, 2), (40, 9, 4)])
def test_flat_and_thin_images_are_drawn(detector, shape):
    content = io.BytesIO()
    figure(detector.analyze(np.ones(shape, np.float32))).savefig(content, dpi=30)
    assert np.ptp(Image.open(content)) > 0


def test_a_notebook_shows_true_colours_for_either_channel_order(detector, photo):
    results = detector.analyze(photo), Detector(channel_order="bgr").analyze(photo[..., ::-1])
    rgb, bgr = (np.asarray(Image.open(io.BytesIO(result._repr_png_())), float) for result in results)
    assert np.abs(rgb - bgr).mean() < 0.5
    assert rgb[..., 0].mean() > rgb[..., 2].mean() + 3, "the cat is ginger"
