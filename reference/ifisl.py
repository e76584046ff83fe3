"""IFISL (Pang et al., 2020), with the repairs of docs/method.md. `p` holds `Detector.parameters`."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Literal

import numpy as np
from scipy import sparse, special
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from .resampling import Array, bilinear_matrix

Classifier = Callable[["Scene", Array, SimpleNamespace], Array]
Scale = Literal["rank", "centred rank", "probability"]  # of window cues, of attention, and of a head


@dataclass
class Scene:
    features: Array  # (N, M), as the linear SVM sees them
    distances: Array  # (N, N), 0..1
    adjacent: Array  # (N, N)
    on_border: Array
    centres: Array  # (N, 2), 0..1


def stretch(values: Array) -> Array:
    return (values - values.min()) / max(np.ptp(values), 1e-12)


def pool(feature_map: Array, labels: Array) -> Array:
    """Each superpixel's mean of the bilinearly enlarged (h, w, C) map."""
    rows, columns = (sparse.csr_array(bilinear_matrix(labels.shape[k], feature_map.shape[k])) for k in (0, 1))
    flat = labels.ravel()
    members = sparse.csr_array((1 / np.bincount(flat)[flat], (flat, np.arange(flat.size))))
    return members @ sparse.kron(rows, columns, "csr") @ feature_map.reshape(-1, feature_map.shape[2])


def means(plane: Array, labels: Array) -> Array:
    """The same, for one plane."""
    return pool(plane[..., None], labels)[:, 0]


def adjacency(labels: Array) -> Array:
    adjacent = np.zeros((labels.max() + 1,) * 2, bool)
    adjacent[labels[:, 1:], labels[:, :-1]] = adjacent[labels[1:], labels[:-1]] = True
    np.fill_diagonal(adjacent, False)
    return adjacent | adjacent.T


def describe(labels: Array, deep: Array, shallow: Array, p: SimpleNamespace) -> Scene:
    """From the superpixels and their pooled features of each layer."""
    features, distances = [], 0.0
    for layer, share in ((deep, p.deep_weight), (shallow, 1 - p.deep_weight)):
        pairwise = cdist(layer, layer)
        features.append(np.sqrt(share) * layer / pairwise.max())
        distances += share * pairwise / pairwise.max()
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    positions = (np.moveaxis(np.indices(labels.shape), 0, 2) + 0.5) / labels.shape
    on_border = np.isin(np.arange(len(deep)), border)
    return Scene(
        np.hstack(features),
        distances / distances.max(),
        adjacency(labels),
        on_border,
        pool(positions, labels),
    )


def contrast_priors(scene: Scene, p: SimpleNamespace) -> tuple[Array, Array]:
    """Eq. 1 and 2."""
    contrast = np.exp(scene.distances / p.prior_theta)
    return stretch(contrast[:, scene.on_border].mean(1)), stretch(contrast.mean(1))


def choose_samples(coarse: Array, scale: Scale, p: SimpleNamespace) -> Array:
    threshold = coarse.mean() if scale == "rank" else 0.5
    samples = (coarse > threshold + p.sample_margin).astype(int) - (coarse < threshold - p.sample_margin)
    if scale == "rank" and (samples > 0).sum() < 2:
        samples[np.argsort(-coarse, kind="stable")[:3]] = 1
    if scale == "rank" and (samples < 0).sum() < 2:
        samples[np.argsort(coarse, kind="stable")[: len(coarse) // 5]] = -1
    return samples


def check_samples(samples: Array, coarse: Array, scene: Scene, p: SimpleNamespace) -> dict[str, Array]:
    """Eq. 3 to 6: what each rule removes."""
    relation = np.outer(samples, samples)
    np.fill_diagonal(relation, 0)
    same, opposite, objects = relation > 0, relation < 0, samples > 0
    affinity = np.exp(-scene.distances / p.rule_theta)
    with np.errstate(invalid="ignore"):
        isolation = (scene.adjacent & opposite).sum(1) / (scene.adjacent & (same | opposite)).sum(1)
        own, other = ((affinity * group).sum(1) / group.sum(1) for group in (same, opposite))
        centre = coarse[objects] @ scene.centres[objects] / coarse[objects].sum()
    far = np.linalg.norm(scene.centres - centre, axis=1) > p.compactness_radius
    removed = {
        "local_consistency": p.local_consistency & (isolation > p.isolation_threshold),
        "feature_contrast": p.feature_contrast & (own < other),
        "spatial_compactness": p.spatial_compactness & objects & far & (coarse <= p.trusted_above),
    }
    kept = samples * ~np.any(list(removed.values()), axis=0)
    spared = [label for label in (1, -1) if (kept == label).sum() < 2]
    return {rule: marks & ~np.isin(samples, spared) for rule, marks in removed.items()}


def svm(scene: Scene, samples: Array, p: SimpleNamespace) -> Array:
    """Eq. 7: every superpixel's decision value."""
    kernel = (
        np.exp(-scene.distances / p.kernel_width) if p.kernel_width else scene.features @ scene.features.T
    )
    used = samples != 0
    machine = SVC(C=p.svm_cost, kernel="precomputed").fit(kernel[used][:, used], samples[used])
    return machine.decision_function(kernel[:, used])


def feedback_rounds(
    scene: Scene, objectness: Array, scale: Scale, p: SimpleNamespace, classify: Classifier = svm
) -> list[SimpleNamespace]:
    """Algorithm 1."""
    background, contrast = contrast_priors(scene, p)
    priors = np.stack([background, objectness, contrast])
    rounds: list[SimpleNamespace] = []
    for _ in range(p.rounds):
        weights = np.array([p.background_weight, p.objectness_weight, p.contrast_weight])
        if rounds:  # eq. 9
            weights = weights * np.exp(-np.abs(priors - rounds[-1].saliency)).mean(1) ** p.feedback_sharpness
        coarse = weights @ priors / weights.sum()  # eq. 8
        coarse = saliency = coarse if scale == "probability" else stretch(coarse)
        samples = choose_samples(coarse, scale, p)
        removed = check_samples(samples, coarse, scene, p)
        checked = samples * ~np.any(list(removed.values()), axis=0)
        if min((checked > 0).sum(), (checked < 0).sum()) >= 2:
            decisions = classify(scene, checked, p)
            votes = special.expit(p.decision_slope * decisions) if p.decision_slope else decisions > 0
            saliency = p.classifier_weight * votes + (1 - p.classifier_weight) * coarse
        rounds.append(SimpleNamespace(coarse=coarse, samples=samples, removed=removed, saliency=saliency))
    return rounds


def smooth(saliency: Array, scene: Scene, p: SimpleNamespace) -> Array:
    """Eq. 10, or the linear system that carries it further."""
    if not p.smoothing:
        return saliency
    weights = scene.adjacent * np.exp(-scene.distances / p.smoothing_theta)
    degrees = weights.sum(1)
    if not p.smoothing_reach:
        return weights @ saliency / degrees
    laplacian = (np.diag(degrees) - weights) / degrees.mean()
    return np.linalg.solve(np.eye(len(saliency)) + p.smoothing_reach * laplacian, saliency)
