"""Point-to-set (You et al., 2016), as docs/method.md reconstructs it."""

from types import SimpleNamespace

import numpy as np
from scipy.sparse.csgraph import connected_components

from . import ifisl, metric, objectness
from .ifisl import Array, Scene, stretch


def region_scores(scene: Scene, evidence: Array, *, shun_border: bool) -> Array:
    """Each superpixel's mean, over five cuts of the adjacency graph, of its region's mean evidence."""
    links = np.sort(scene.distances[np.triu(scene.adjacent)])
    scores = []
    for percent in (20, 35, 50, 65, 80):
        _, regions = connected_components(
            scene.adjacent & (scene.distances < links[len(links) * percent // 100])
        )
        sizes, border = np.bincount(regions), np.bincount(regions, scene.on_border * shun_border)
        scores.append((np.bincount(regions, evidence) / sizes * np.exp(-(border**2) / (2 * sizes)))[regions])
    return np.mean(scores, axis=0)


def proposals_from_ranks(scene: Scene, heat: Array, p: SimpleNamespace) -> tuple[Array, Array]:
    """Recall and precision, from each superpixel's share of the window cues' heat."""
    background, _ = ifisl.contrast_priors(scene, p)
    regions = region_scores(scene, background, shun_border=True)
    return stretch(heat + background), stretch(regions * (0.5 + heat))


def tip(scene: Scene, prior: Array, chances: Array, labels: Array, p: SimpleNamespace) -> tuple[Array, Array]:
    """Recall and precision: `prior`, raised in boxes that overlap `chances`, and lowered in poor regions."""
    boxes = left, right, top, bottom = objectness.windows()
    inside, total = objectness.sums(chances, boxes), chances.mean() * objectness.GRID**2
    overlaps = inside / ((right - left) * (bottom - top) + total - inside)
    heat = ifisl.means(objectness.heat_map(overlaps, labels.shape, p), labels)
    regions = region_scores(scene, prior, shun_border=False)
    return prior + 0.2 * heat * (1 - prior), prior * (0.8 + 0.2 * regions)


def proposals_from_probabilities(
    scene: Scene, chances: Array, labels: Array, p: SimpleNamespace
) -> tuple[Array, Array]:
    """From a learned objectness of the working size."""
    return tip(scene, ifisl.means(chances, labels), chances, labels, p)


def proposals_from_centred_ranks(
    scene: Scene, attended: Array, labels: Array, p: SimpleNamespace
) -> tuple[Array, Array]:
    """From the spread attention at the working size, by way of IFISL's first coarse map."""
    background, contrast = ifisl.contrast_priors(scene, p)
    priors = [background, stretch(ifisl.means(attended, labels)), contrast]
    coarse = np.dot([p.background_weight, p.objectness_weight, p.contrast_weight], priors)
    return tip(scene, stretch(coarse), attended, labels, p)


def spread(samples: Array, most: int) -> Array:
    """At most half of `most` from each class, at even steps."""
    chosen = []
    for label in (1, -1):
        members = np.flatnonzero(samples == label)
        count = min(len(members), most // 2)
        chosen.append(members[(2 * np.arange(count) + 1) * len(members) // (2 * count)])
    return np.concatenate(chosen)


def classify(scene: Scene, samples: Array, p: SimpleNamespace) -> Array:
    """Eq. 1: half of how much nearer each superpixel is to the object's sets than to the background's."""
    kernel = np.exp(-((scene.distances / (p.metric_width * scene.distances.mean())) ** 2) / 2)
    points, centres = spread(samples, p.point_samples), spread(samples, p.set_samples)
    sets = [[i, *np.flatnonzero(scene.adjacent[i] & (samples == samples[i]))[:5]] for i in centres]
    set_kernel = metric.subspace_kernel_from_gram(sets, kernel, 2)
    wx, wy = metric.learn_metric(kernel[points][:, points], samples[points], set_kernel, samples[centres], p)
    distances = np.abs((kernel[:, points] @ wx)[:, None] - set_kernel @ wy)
    return (distances[:, samples[centres] < 0].mean(1) - distances[:, samples[centres] > 0].mean(1)) / 2
