from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import ifisl_fast
from ifisl_fast.detection import settings
from reference import metric
from tests.bindings import import_internals, parameters

internals = import_internals()
PARAMETERS = parameters("point-to-set")


def gaussian(distances, sigma):
    return np.exp(-(distances**2) / (2 * sigma**2))


def classes(random, counts):
    """The classes differ in two dimensions; four louder ones say nothing."""
    labels = np.repeat([1.0, -1.0], counts)
    points = random.normal(size=(len(labels), 6)) * [0.4, 0.4, 2, 2, 2, 2]
    points[:, :2] += 0.7 * labels[:, None]
    return points, labels


def training_set(random, counts):
    points, labels = classes(random, counts)
    sigma = cdist(points, points).mean()
    set_labels = np.repeat([1.0, -1.0], [7, 9])
    sets = [random.permutation(points[labels == label])[:4] for label in set_labels]
    return points, labels, sigma, sets, set_labels


@pytest.mark.parametrize("counts", [(32, 32), (8, 50), (4, 5)])
def test_the_solver_is_numpys(counts):
    points, labels, sigma, sets, set_labels = training_set(np.random.default_rng(0), counts)
    problem = gaussian(cdist(points, points), sigma), labels, metric.subspace_kernel(sets, 2), set_labels
    expected = metric.learn_metric(*problem, SimpleNamespace(**settings.values_of(PARAMETERS)))
    for ours, theirs in zip(internals.learn_metric(*problem, PARAMETERS), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def accuracies(seed):
    random = np.random.default_rng(seed)
    points, labels, sigma, sets, set_labels = training_set(random, (32, 32))
    set_kernel = metric.subspace_kernel(sets, 2)
    wx, wy = internals.learn_metric(
        gaussian(cdist(points, points), sigma), labels, set_kernel, set_labels, PARAMETERS
    )
    unseen, truth = classes(random, (300, 300))
    learned = np.abs((gaussian(cdist(unseen, points), sigma) @ wx)[:, None] - set_kernel @ wy)
    euclidean = np.stack([cdist(unseen, members).min(1) for members in sets], axis=1)
    nearer = [d[:, set_labels < 0].mean(1) - d[:, set_labels > 0].mean(1) for d in (learned, euclidean)]
    return [np.mean(np.sign(margin) == truth) for margin in nearer]


def test_the_learned_metric_classifies_better_than_euclidean_distance():
    learned, euclidean = np.mean([accuracies(seed) for seed in range(10)], axis=0)
    assert learned > max(0.9, euclidean + 0.03)


def test_the_set_kernel_is_that_of_the_projection_distance(photo):
    superpixels = internals.WorkingImage(photo[:96, :128]).superpixels(PARAMETERS)
    random = np.random.default_rng(0)
    points = random.normal(size=(superpixels.labels.max() + 1, 8))
    samples = random.choice([-1, 0, 1], len(points))
    centres = np.flatnonzero(samples)[:20]
    sets = [
        points[[i, *(j for j in superpixels.neighbours(i) if samples[j] == samples[i])][:6]] for i in centres
    ]
    assert min(map(len, sets)) == 1  # a singular one
    kernel = superpixels.set_kernel(centres.tolist(), samples.tolist(), points @ points.T)
    np.testing.assert_allclose(kernel, metric.subspace_kernel(sets, 2), atol=1e-3)


def test_identical_samples_give_finite_projections():
    labels = np.array([1.0, 1, -1, -1])
    assert np.isfinite(
        internals.learn_metric(np.ones((4, 4)), labels, np.ones((4, 4)), labels, PARAMETERS)
    ).all()


@pytest.mark.parametrize("options", [{}, {"backbone": "vgg16"}], ids=str)
@pytest.mark.parametrize(
    "changes", [{"sample_margin": 1}, {"superpixels": 4}, {"set_samples": 2, "point_samples": 2}], ids=str
)
def test_no_seeds_one_class_and_tiny_sets_give_a_map(photo, options, changes):
    result = ifisl_fast.Detector(method="point-to-set", **options, **changes).analyze(photo)
    assert np.isfinite(result.stages.smoothed).all()
    assert 0 <= result.saliency.min() <= result.saliency.max() <= 1


def test_seeds_come_from_the_proposals_and_are_updated(photo):
    stages = ifisl_fast.Detector(method="point-to-set", backbone="vgg16", rounds=2).analyze(photo).stages
    first, second = (each.samples for each in stages.rounds)
    assert stages.priors["precision"][first > 0].min() > stages.priors["precision"].mean()
    assert stages.priors["recall"][first < 0].max() < stages.priors["recall"].mean()
    assert (first != second).any()
