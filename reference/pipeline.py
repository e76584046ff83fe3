"""The paper preset from pixels to map, on a float model."""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
from PIL import Image
from skimage.color import rgb2lab
from skimage.segmentation import slic

from . import ifisl, objectness
from .resampling import Array

Network = Callable[[Array], dict[str, Array]]


def fit_area(image: Array, side: int) -> Array:
    stretch = np.sqrt(np.clip(image.shape[1] / image.shape[0], 1 / 4, 4))
    size = 16 * round(side * stretch / 16), 16 * round(side / stretch / 16)
    return np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BILINEAR))


def find_superpixels(working: Array, p: SimpleNamespace) -> Array:
    return slic(working, p.superpixels, p.compactness, p.slic_iterations, start_label=0)


def describe(labels: Array, outputs: dict[str, Array], p: SimpleNamespace) -> ifisl.Scene:
    deep, shallow = (np.sqrt(ifisl.pool(outputs[name][0], labels)) for name in ("deep", "shallow"))
    return ifisl.describe(labels, deep, shallow, p)


def objectness_prior(working: Array, labels: Array, p: SimpleNamespace) -> Array:
    heat = objectness.from_windows(working, rgb2lab(working), p)
    return ifisl.stretch(np.bincount(labels.ravel(), heat.ravel()) / np.bincount(labels.ravel()))


def paint(saliency: Array, labels: Array, shape: tuple[int, ...], p: SimpleNamespace) -> Array:
    sharpened = (0.5 + p.sharpness * (saliency - 0.5)).astype(np.float32)[labels]
    return np.clip(Image.fromarray(sharpened).resize((shape[1], shape[0]), Image.Resampling.BILINEAR), 0, 1)


def detect(
    image: Array,
    network: Network,
    input_side: int,
    p: SimpleNamespace,
    classifiers: tuple[ifisl.Classifier, ...] = (ifisl.svm,),
) -> list[Array]:
    """A map for each classifier."""
    outputs = network(fit_area(image, input_side)[None])
    working = fit_area(image, p.working_side)
    labels = find_superpixels(working, p)
    scene, prior = describe(labels, outputs, p), objectness_prior(working, labels, p)
    results = (
        ifisl.feedback_rounds(scene, prior, False, p, classify)[-1].saliency for classify in classifiers
    )
    return [paint(ifisl.smooth(saliency, scene, p), labels, image.shape, p) for saliency in results]
