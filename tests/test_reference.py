"""The core against the plain reference, from pixels to map, on networks that need no weights."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special
from skimage.color import rgb2lab

from ifisl_fast import Detector, _core
from reference import ifisl, pipeline, point_to_set
from reference.resampling import resized
from tests.scenes import RED, YELLOW, iou, with_balls
from tests.toys import toy_model

PICTURES = {
    "one ball": with_balls((130, 70, 45, RED), width=224, height=160)[0],
    "two balls": with_balls((70, 80, 40, YELLOW), (160, 90, 28, RED), width=224, height=160)[0],
}
TUNING = {"working_side": 128, "superpixels": 150}


def run_both(folder, image, outputs, method="ifisl"):
    detector = Detector(model=toy_model(folder, outputs, input_side=128, tuning=TUNING), method=method)
    model = detector._jobs.model

    def network(pixels):
        return model.run(0, {"image": pixels}, 1)

    shrunk = _core.Job(model.info, detector._parameters).describe(image, False)[1]["image"]
    return detector.analyze(image), network, shrunk, SimpleNamespace(**detector.parameters)


@pytest.mark.parametrize("name", PICTURES)
def test_the_whole_pipeline_is_the_references(tmp_path, name):
    """They share nothing but the network; their superpixels differ, so the maps agree only so far."""
    result, network, _, p = run_both(tmp_path, PICTURES[name], ("deep", "shallow"))
    (expected,) = pipeline.detect(PICTURES[name], network, 128, p)
    assert 0.05 < (expected > 0.5).mean() < 0.5
    assert iou(result.mask(), expected > 0.5) > 0.9
    assert np.abs(result.saliency - expected).mean() < 0.02


def test_with_the_same_superpixels_a_photos_map_is_the_references(tmp_path, monkeypatch, photo):
    image = resized(photo[:, 75:375], (128, 128)).round().astype(np.uint8)  # which neither has to resample
    result, network, _, p = run_both(tmp_path, image, ("deep", "shallow"))
    monkeypatch.setattr(pipeline, "find_superpixels", lambda *_: result.stages.superpixels)
    (expected,) = pipeline.detect(image, network, 128, p)
    assert expected.std() > 0.2
    assert np.abs(result.saliency - expected).mean() < 0.02


@pytest.mark.parametrize("outputs", [("deep", "shallow"), ("deep", "objectness")], ids=str)
def test_point_to_sets_proposals_and_classifier_are_the_references(tmp_path, photo, outputs):
    result, network, shrunk, p = run_both(tmp_path, photo, outputs, "point-to-set")
    stages, features = result.stages, network(shrunk)
    labels = stages.superpixels
    if "shallow" in outputs:
        scene = pipeline.describe(labels, features, p)
        recall, precision = point_to_set.proposals_from_ranks(scene, stages.priors["objectness"], p)
    else:
        colours = ifisl.pool(np.round(8 * rgb2lab(shrunk[0])) / 8, labels)
        scene = ifisl.describe(labels, ifisl.pool(features["deep"][0], labels), colours, p)
        chances = special.expit(p.head_slope * features["objectness"][0, ..., 0] + p.head_bias)
        recall, precision = point_to_set.proposals_from_probabilities(scene, chances, labels, p)
    np.testing.assert_allclose(stages.priors["recall"], recall, atol=2e-3)
    np.testing.assert_allclose(stages.priors["precision"], precision, atol=2e-3)

    assert len(stages.rounds) == 2
    for step in stages.rounds:
        decisions = point_to_set.classify(scene, step.samples.astype(int), p)
        assert decisions.min() < -0.1 < 0.1 < decisions.max()
        np.testing.assert_allclose(step.saliency, special.expit(p.decision_slope * decisions), atol=0.01)
