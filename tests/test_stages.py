"""Each stage of the core against an independent oracle, at every instruction set."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, special
from skimage import color, measure, segmentation
from sklearn.metrics import adjusted_rand_score
from sklearn.svm import SVC

import ifisl_fast
from ifisl_fast import _core
from ifisl_fast.detection import settings
from reference import ifisl, objectness, refinement
from reference.resampling import resized
from tests.bindings import import_internals, parameters

internals = import_internals()
pytestmark = pytest.mark.usefixtures("instruction_set")


@pytest.fixture(scope="module")
def small(photo):
    return np.asarray(Image.fromarray(photo).resize((192, 128), Image.Resampling.BOX))


def test_lab_is_scikit_images():
    pixels = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    pixels[:32] //= 8
    assert np.abs(np.dstack(internals.WorkingImage(pixels).lab) - color.rgb2lab(pixels)).max() < 0.1


@pytest.mark.parametrize("size", [(50, 37), (64, 700), (901, 333), (1, 1)])
def test_network_input_is_the_area_mean_or_bilinear(detector, size):
    pixels = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    got = _core.Job(detector._jobs.model.info, detector._parameters).describe(pixels, False)[1]["image"][0]
    assert np.abs(got - resized(pixels, got.shape)).max() < 0.501


@pytest.mark.parametrize("count", [4, 60, 300, 1500])
@pytest.mark.parametrize("noisy", [False, True])
def test_superpixels_are_connected_and_know_their_neighbours(small, count, noisy):
    pixels = np.random.default_rng(0).integers(0, 256, small.shape, np.uint8) if noisy else small
    found = internals.WorkingImage(pixels).superpixels(parameters(superpixels=count))
    labels = found.labels
    assert (
        measure.label(labels, background=-1, connectivity=1).max()
        == len(np.unique(labels))
        == labels.max() + 1
    )
    assert noisy or 0.7 * count <= labels.max() + 1 <= 1.3 * count
    for i, row in enumerate(ifisl.adjacency(labels)):
        assert found.neighbours(i) == np.flatnonzero(row).tolist()


def test_superpixels_explain_the_colours_as_well_as_scikit_images(small):
    lab = color.rgb2lab(small)
    ours = internals.WorkingImage(small).superpixels(parameters()).labels
    theirs = segmentation.slic(
        small, ours.max() + 1, 20, int(parameters().get("slic_iterations")), start_label=0
    )
    errors = [np.mean((ifisl.pool(lab, labels)[labels] - lab) ** 2) for labels in (ours, theirs)]
    assert errors[0] < 1.05 * errors[1]


@pytest.mark.parametrize("shape", [(1, 1, 5), (7, 9, 32), (64, 96, 70), (200, 300, 3)])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_pooling_equals_enlarging_then_averaging(small, shape, dtype):
    found = internals.WorkingImage(small).superpixels(parameters())
    features = np.random.default_rng(0).uniform(0, 255, shape).astype(dtype)
    zoom = (128 / shape[0], 192 / shape[1])
    enlarged = ndimage.zoom(features[..., -1].astype(float), zoom, order=1, mode="nearest", grid_mode=True)
    pooled = found.pool(features[None])
    np.testing.assert_allclose(
        pooled[:, -1], ndimage.mean(enlarged, found.labels, range(len(pooled))), atol=0.01
    )
    np.testing.assert_allclose(pooled, ifisl.pool(features, found.labels), atol=0.01)


@pytest.mark.parametrize(
    ("seed", "cost", "linear"), list(itertools.product(range(3), [0.1, 3, 100], [True, False]))
)
def test_svm_is_scikit_learns(seed, cost, linear):
    random = np.random.default_rng(seed)
    points = random.normal(size=(150, 6)) / 4
    samples = np.where(points[:, 0] + random.normal(size=150) / 8 > 0.1, 1, -1) * (random.random(150) < 0.7)
    kernel = points @ points.T if linear else np.exp(-np.linalg.norm(points[:, None] - points, axis=2))
    used = samples != 0
    oracle = SVC(C=cost, kernel="precomputed", tol=1e-6).fit(kernel[used][:, used], samples[used])
    decisions = internals.classify_by_svm(kernel, samples.tolist(), cost)
    np.testing.assert_allclose(decisions, oracle.decision_function(kernel[:, used]), atol=0.02)


def test_spectral_residual_is_the_fourier_one(photo):
    ours = internals.WorkingImage(photo[:, :448]).multiscale_saliency()
    np.testing.assert_allclose(ours, objectness.multiscale_saliency(photo[:, :448]), atol=0.01)


def test_window_objectness_is_the_references(photo):
    """Given the same segments: scikit-image's join diagonal neighbours too."""
    pixels = resized(photo, (96, 96)).round().astype(np.uint8)
    image, p = internals.WorkingImage(pixels), parameters(spectral_cue=1, edge_cue=1, location_cue=1)
    values = SimpleNamespace(**settings.values_of(p))
    expected = objectness.from_windows(pixels, np.dstack(image.lab), values, image.segments(500, 30))
    np.testing.assert_allclose(image.window_objectness(p), expected, atol=0.01)


def test_segments_recover_noisy_patches():
    random = np.random.default_rng(0)
    truth = np.arange(12).reshape(3, 4).repeat(20, 0).repeat(16, 1)
    pixels = (random.integers(10, 245, (12, 3))[truth] + random.integers(-3, 4, (60, 64, 3))).astype(np.uint8)
    assert adjusted_rand_score(truth.ravel(), internals.WorkingImage(pixels).segments(300, 20).ravel()) == 1


@pytest.mark.parametrize("cue", ["spectral_cue", "colour_cue", "straddling_cue", "edge_cue"])
def test_each_image_cue_finds_an_object_off_the_centre(cue):
    random = np.random.default_rng(0)
    pixels = random.normal((60, 120, 60), 2, (128, 128, 3))
    pixels[16:48, 80:112] = random.normal((220, 140, 90), 2, (32, 32, 3))
    cues = {name: name == cue for name in ifisl_fast.parameter_help() if name.endswith("_cue")}
    heat = internals.WorkingImage(pixels.astype(np.uint8)).window_objectness(
        parameters(**cues, best_windows=30)
    )
    assert heat[16:48, 80:112].mean() > 0.6
    # Straddling also favours windows around nearly the whole image, which cut nothing either.
    assert heat[64:, :64].mean() < (heat[16:48, 80:112].mean() if cue == "straddling_cue" else 0.3)


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("radius", [1, 2, 16])
def test_the_guided_filter_is_the_references(small, radius, grey):
    guide = small[..., :1].repeat(3, 2) if grey else small
    values = (np.random.default_rng(0).random((8, 12)) > 0.5).repeat(16, 0).repeat(16, 1)
    *gains, offset = internals.WorkingImage(guide).guided_filter(values, radius, 50)
    expected = refinement.guided_filter(guide, values, radius, 50)
    np.testing.assert_allclose((np.dstack(gains) * guide).sum(2) + offset, expected, atol=2e-3)


@pytest.mark.parametrize(
    "options",
    [
        {"backbone": "vgg16"},
        {"backbone": "vgg16", "isolation_threshold": 0.2, "compactness_radius": 0.25, "sample_margin": 0.05},
        {"backbone": "vgg16", "feature_contrast": False, "sample_margin": 0.95, "smoothing": False},
        {"preset": "fast", "rounds": 3},
    ],
    ids=str,
)
def test_the_loop_is_the_references(photo, options):
    """Given the same superpixels, features and objectness."""
    detector = ifisl_fast.Detector(**options, working_side=160)
    model, p = detector._jobs.model, SimpleNamespace(**detector.parameters)
    graph, inputs = _core.Job(model.info, detector._parameters).describe(photo, False)
    image = inputs["image"]
    outputs = {name: value[0] for name, value in model.run(graph, inputs, detector.threads).items()}
    stages = detector.analyze(photo).stages
    labels, learned = stages.superpixels, "objectness" in outputs

    deep = ifisl.pool(outputs["deep"], labels)
    if learned:
        working = resized(image[0], labels.shape).round().astype(np.uint8)
        scene = ifisl.describe(labels, deep, ifisl.pool(color.rgb2lab(working), labels), p)
        prior = special.expit(p.head_slope * resized(outputs["objectness"], labels.shape) + p.head_bias)
        np.testing.assert_allclose(stages.priors["objectness"], ifisl.pool(prior, labels)[:, 0], atol=1e-4)
    else:
        scene = ifisl.describe(labels, np.sqrt(deep), np.sqrt(ifisl.pool(outputs["shallow"], labels)), p)
    for name, prior in zip(("background", "contrast"), ifisl.contrast_priors(scene, p), strict=True):
        np.testing.assert_allclose(stages.priors[name], prior, atol=1e-3)

    expected = ifisl.feedback_rounds(
        scene, stages.priors["objectness"], "probability" if learned else "rank", p
    )
    for ours, theirs in zip(stages.rounds, expected, strict=True):
        np.testing.assert_allclose(ours.coarse, theirs.coarse, atol=2e-3)
        np.testing.assert_array_equal(ours.samples, theirs.samples)
        for rule, marks in theirs.removed.items():
            np.testing.assert_array_equal(ours.removed[rule], marks)
        np.testing.assert_allclose(ours.saliency, theirs.saliency, atol=0.01)
    np.testing.assert_allclose(stages.smoothed, ifisl.smooth(stages.rounds[-1].saliency, scene, p), atol=3e-3)
    if "isolation_threshold" in options:
        assert all(marks.any() for marks in stages.rounds[0].removed.values())
