"""The paper preset from pixels to map, on a float model."""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
from PIL import Image
from skimage.color import rgb2lab
from skimage.segmentation import slic

from . import attention, ifisl, objectness
from .resampling import Array, resized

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


def window_heat(working: Array, p: SimpleNamespace) -> Array:
    return objectness.from_windows(working, rgb2lab(working), p)


def as_prior(heat: Array, labels: Array) -> Array:
    return ifisl.stretch(np.bincount(labels.ravel(), heat.ravel()) / np.bincount(labels.ravel()))


def enlarge(saliency: Array, shape: tuple[int, ...], p: SimpleNamespace) -> Array:
    sharpened = (0.5 + p.sharpness * (saliency - 0.5)).astype(np.float32)
    return np.clip(Image.fromarray(sharpened).resize((shape[1], shape[0]), Image.Resampling.BILINEAR), 0, 1)


def detect(
    image: Array,
    network: Network,
    input_side: int,
    p: SimpleNamespace,
    classifiers: tuple[ifisl.Classifier, ...] = (ifisl.svm,),
    *,
    square: bool = False,
) -> list[Array]:
    """A map for each classifier. `square` is for a network that takes one shape alone."""
    if square:
        shrunk = np.asarray(Image.fromarray(image).resize((input_side,) * 2, Image.Resampling.BILINEAR))
    else:
        shrunk = fit_area(image, input_side)
    outputs, working = network(shrunk[None]), fit_area(image, p.working_side)
    labels = find_superpixels(working, p)
    scale: ifisl.Scale
    if "attention" in outputs:
        deep, scale = outputs["deep"][0], "centred rank"
        scene = ifisl.describe(labels, ifisl.pool(deep, labels), ifisl.pool(rgb2lab(working), labels), p)
        heat = resized(attention.spread(outputs["attention"][0, ..., 0], deep, p), labels.shape)
    else:
        scene, scale = describe(labels, outputs, p), "rank"
        heat = window_heat(working, p)
    prior = as_prior(heat, labels)

    def run(classify: ifisl.Classifier) -> Array:
        smoothed = ifisl.smooth(
            ifisl.feedback_rounds(scene, prior, scale, p, classify)[-1].saliency, scene, p
        )
        saliency = (1 - p.detail_weight) * smoothed[labels] + p.detail_weight * heat
        return enlarge(saliency, image.shape, p)

    return [run(classify) for classify in classifiers]
