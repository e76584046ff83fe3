"""Objectness from a transformer's attention, and the `paper` preset on DINOv2."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special
from skimage.color import rgb2lab

from ifisl_fast import Detector, _core
from ifisl_fast.detection.hints import NO_HINTS
from ifisl_fast.detection.settings import PARAMETERS
from reference import attention, ifisl, pipeline, point_to_set
from reference.resampling import resized
from tests.scenes import iou
from tests.toys import bright_box, toy_file

DINOV2 = {"preset": "paper", "backbone": "dinov2-small"}


def solved(deep, logits, method="ifisl", **tuning):
    """The core's result for a network that gave these outputs."""
    info = _core.read_model_info(
        toy_file(("deep", "attention"), tuning={"working_side": 96, "classifier_weight": 0.5, **tuning})
    )
    job = _core.Job(info, info.parameters(method, {}))
    job.describe(bright_box()[0], False)
    job.resume({"deep": deep[None].copy(), "attention": logits.astype(np.float32)[None, ..., None]})
    job.solve(job.take_scene(), NO_HINTS.on((1, 1)), None)
    return job.take_result()


def map_of(result):
    saliency = np.empty((150, 200), np.float32)
    result.render(bright_box()[0], False, saliency)
    return saliency


@pytest.mark.parametrize(
    ("shape", "values"),
    [
        ((9, 9, 24), (6, 0.2, 3, 2.4)),
        ((5, 13, 7), (0, 0.02, 1, 1)),
        ((7, 4, 3), (20, 1, 0, 0.5)),
        ((8, 8, 5), (2, 1, 9, 1)),
    ],
)
def test_the_spread_is_the_references(instruction_set, shape, values):
    changes = dict(
        zip(("centre_pull", "spread_theta", "spread_steps", "attention_power"), values, strict=True)
    )
    random = np.random.default_rng(0)
    deep, logits = random.normal(size=shape).astype(np.float32), random.normal(size=shape[:2])
    deep[1, 2] = 0
    result = solved(deep, logits, **changes)
    labels = result.superpixels()
    expected = ifisl.pool(attention.spread(logits, deep, SimpleNamespace(**changes))[..., None], labels)
    np.testing.assert_allclose(
        dict(result.stages().priors)["objectness"], ifisl.stretch(expected[:, 0]), atol=1e-3
    )


@pytest.mark.parametrize("method", _core.METHODS)
def test_attention_on_one_part_finds_the_whole_object(method):
    mask = bright_box()[1]
    patches = resized(mask.astype(float), (15, 20)) > 0.5
    deep = np.dstack([patches, ~patches]).astype(np.float32)
    logits = np.zeros(patches.shape)
    logits[5:7, 8:10] = 4
    assert patches[logits > 0].all()
    alone = dict.fromkeys(("centre_pull", "background_weight", "contrast_weight", "classifier_weight"), 0)
    assert iou(map_of(solved(deep, logits, method, **alone)) > 0.5, mask) > 0.85
    assert iou(map_of(solved(deep, logits, method, spread_steps=0, **alone)) > 0.5, mask) < 0.3


@pytest.mark.parametrize("method", _core.METHODS)
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 40, 2), (6, 5, 300)])
@pytest.mark.parametrize("size", [0, 1e-22, 1e14])
def test_any_finite_outputs_give_a_valid_map(method, shape, size):
    deep = (size * np.random.default_rng(1).normal(size=shape)).astype(np.float32)
    saliency = map_of(solved(deep, deep[..., 0], method, spread_theta=0.02, spread_steps=50))
    assert 0 <= saliency.min() <= saliency.max() <= 1


@pytest.mark.parametrize(
    ("deep", "grid", "message"),
    [
        (np.ones((4, 5, 3), np.float32), (5, 4), "the same height and width"),
        (np.ones((4, 5, 3), np.uint8), (4, 5), "'deep' output of f32"),
        (np.ones((65, 64, 1), np.float32), (65, 64), "4160 patches; the most is 4096"),
    ],
)
def test_attention_that_does_not_fit_the_features_is_refused(deep, grid, message):
    with pytest.raises(ValueError, match=message):
        solved(deep, np.zeros(grid))


@pytest.mark.parametrize("method", _core.METHODS)
def test_a_parameter_of_the_priors_is_read_if_and_only_if_it_changes_the_map(method):
    random = np.random.default_rng(2)
    deep, logits = random.normal(size=(9, 9, 6)).astype(np.float32), random.normal(size=(9, 9))
    info, plain = _core.read_model_info(toy_file(("deep", "attention"))), map_of(solved(deep, logits, method))
    names = ["centre_pull", "spread_theta", "spread_steps", "attention_power", "prior_theta", "best_windows"]
    for name in [
        *names,
        "background_weight",
        "objectness_weight",
        "contrast_weight",
        "edge_cue",
        "head_bias",
    ]:
        changed = map_of(solved(deep, logits, method, **{name: PARAMETERS[name].least}))
        assert (changed != plain).any() == info.reads(name, info.parameters(method, {})), name


@pytest.mark.parametrize(
    ("outputs", "name"),
    [
        (("deep", "attention"), "colour_cue"),
        (("deep", "shallow"), "spread_steps"),
        (("deep", "attention", "objectness"), "centre_pull"),
    ],
)
def test_parameters_of_another_objectness_are_refused(outputs, name):
    with pytest.raises(ValueError, match=f"{name} cannot affect"):
        _core.read_model_info(toy_file(outputs)).parameters("ifisl", {name: 2})


def test_the_backbone_alone_still_names_quality():
    assert Detector(backbone="dinov2-small").preset == "quality"
    assert (Detector(**DINOV2).preset, Detector(**DINOV2).backbone) == ("paper", "dinov2-small")


@pytest.fixture(scope="module")
def square(photo):
    """Of a size that neither the core nor the reference has to resample."""
    return resized(photo[:, 75:375], (288, 288)).round().astype(np.uint8)


def run_dinov2(image, method):
    detector = Detector(**DINOV2, method=method, working_side=288, refinement=False)
    outputs = detector._jobs.model.run(0, {"image": image[None]}, detector.threads)
    return detector.analyze(image), outputs, SimpleNamespace(**detector.parameters)


def test_with_the_same_features_and_superpixels_ifisls_map_is_the_references(square, monkeypatch):
    result, outputs, p = run_dinov2(square, "ifisl")
    monkeypatch.setattr(pipeline, "find_superpixels", lambda *_: result.stages.superpixels)
    (expected,) = pipeline.detect(square, lambda _: outputs, 288, p, square=True)
    assert expected.std() > 0.2
    assert np.abs(result.saliency - expected).mean() < 0.01


def test_with_the_same_features_point_to_set_is_the_references(square):
    result, outputs, p = run_dinov2(square, "point-to-set")
    stages, deep = result.stages, outputs["deep"][0]
    labels = stages.superpixels
    scene = ifisl.describe(labels, ifisl.pool(deep, labels), ifisl.pool(rgb2lab(square), labels), p)
    heat = resized(attention.spread(outputs["attention"][0, ..., 0], deep, p), labels.shape)
    recall, precision = point_to_set.proposals_from_centred_ranks(scene, heat, labels, p)
    np.testing.assert_allclose(stages.priors["recall"], recall, atol=2e-3)
    np.testing.assert_allclose(stages.priors["precision"], precision, atol=2e-3)
    for step in stages.rounds:
        votes = special.expit(p.decision_slope * point_to_set.classify(scene, step.samples.astype(int), p))
        expected = p.classifier_weight * votes + (1 - p.classifier_weight) * (recall + precision) / 2
        assert np.ptp(votes) > 0.5
        np.testing.assert_allclose(step.saliency, expected, atol=0.01)
