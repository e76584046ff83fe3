"""`studio`'s mask network: it redraws a map on a close-up of the object, from ResNet-18's features.

Its inputs are "image", and "clues" at a quarter of that size: the map so far, the nearness of a click to
keep and of one to remove, and the box. cpp/src/matte/mask_input.hpp has their coding.
"""

import numpy as np

from . import resnet
from .architecture import MatteShape
from .head import Layers, pyramid
from .ops import Floats, Map, Ops

CLUE_STRIDE, CLUES = 4, 4
STAGES = 3
BACKBONE = "conv1|layer"  # how the names of its pretrained tensors start
MOST_LOGIT = 8
HARD_GAIN = 3.0  # on the logits; it leaves a hard edge about a pixel wide

# How much a cell belongs to the sure object, the sure background, a click to keep and a click to remove, is
# relu(clues @ _SELECTION + _THRESHOLDS).
_SELECTION = np.array([[1, -1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]], np.float32)
_THRESHOLDS = np.array([-0.3, -0.3, -0.8, -0.8], np.float32)
_EMBEDDING = 48
_HALVING = {"kernel_shape": [2, 2], "strides": [2, 2]}


def mask_logits(layers: Layers, shape: MatteShape) -> dict[str, Floats]:
    """The mask at the image's size, and its softness and error at a quarter of that."""
    ops, weights, clues = layers.ops, layers.weights, layers.ops.clues()
    fine = resnet.stem(ops, weights)
    x = resnet.stage(ops, weights, 1, 2, ops.max_pool(fine, 3))
    told = ops.add(
        "told",
        layers.conv("told.features", x, shape.widths[1], relu=False),
        layers.conv("told.clues", clues, shape.widths[1], 3, relu=False),
    )
    # The later stages hear of the map too, so that their depth serves this task.
    x = ops.add("guided", x, layers.conv("guided.conv", told, 64, relu=False))
    levels, groups = [fine, told], _groups(ops, clues)
    for number in range(2, STAGES + 1):
        x, groups = resnet.stage(ops, weights, number, 2, x), ops.node("AveragePool", groups, **_HALVING)
        levels.append(_with_resemblance(layers, f"stage{number}", x, groups, shape.widths[number]))
    levels.append(layers.conv("context", levels[-1], shape.widths[-1], 3, stride=2))
    levels = pyramid(layers, levels, shape.pyramid)
    remarks = layers.conv("remarks", levels[1], 16, 3)
    return {
        "mask": layers.logits("logits", levels[0]),
        "softness": ops.to_floats(layers.conv("softness.logits", remarks, 1, relu=False)),
        "error": ops.to_floats(layers.conv("error.logits", remarks, 1, relu=False)),
    }


def mask_outputs(layers: Layers, shape: MatteShape) -> dict[str, Floats]:
    """By role, each in 0..1. A hard edge's alpha is decided: doubt there would show as a haze."""
    ops, node, logits = layers.ops, layers.ops.node, mask_logits(layers, shape)
    softness = node("Sigmoid", logits["softness"])
    gain = node("Sub", ops.constant(HARD_GAIN), node("Mul", softness, ops.constant(HARD_GAIN - 1)))
    gain = node("Resize", gain, "", ops.constant([1.0, CLUE_STRIDE, CLUE_STRIDE, 1.0]), mode="linear")
    return {
        "alpha": node("Sigmoid", node("Mul", logits["mask"], gain)),
        "softness": softness,
        "error": node("Sigmoid", logits["error"]),
    }


def _groups(ops: Ops, clues: Map) -> Floats:
    """Each cell's weight in the four groups, as [N, 4, H, W]."""
    chosen = ops.node("MatMul", ops.to_floats(clues), ops.constant(_SELECTION))
    return ops.node(
        "Transpose", ops.node("Relu", ops.node("Add", chosen, ops.constant(_THRESHOLDS))), perm=[0, 3, 1, 2]
    )


def _with_resemblance(layers: Layers, name: str, x: Map, groups: Floats, width: int) -> Map:
    """The features, told the cosine between each cell's and each group's mean, however far apart they lie."""
    ops, node = layers.ops, layers.ops.node
    cells = ops.to_floats(layers.conv(f"{name}.embedding", x, _EMBEDDING, relu=False))
    cells = node("LpNormalization", cells, axis=-1)
    sums = node("MatMul", ops.reshape(groups, 0, 4, -1), ops.reshape(cells, 0, -1, _EMBEDDING))
    means = node("Transpose", node("LpNormalization", sums, axis=-1), perm=[0, 2, 1])
    cosines = ops.from_floats(
        f"{name}.cosines", node("MatMul", cells, ops.reshape(means, 0, 1, _EMBEDDING, 4))
    )
    return ops.add(
        name,
        layers.conv(f"{name}.features", x, width, relu=False),
        layers.conv(f"{name}.resemblance", cosines, width, relu=False),
    )
