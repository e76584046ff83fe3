"""Recovers a convolutional network's weights from its 8-bit graph.

The wheel has room for `fast` only once, and as a model that is ready to run. Its float export and its
fine-tuning start from here.
"""

import numpy as np
import onnx
from onnx import numpy_helper

from .int8 import PIXEL_ZERO, Ranges
from .ops import PIXEL_MEAN, PIXEL_STD, Array


def _stem(weight: Array, bias: Array, stride: int) -> tuple[Array, Array]:
    """Undoes `Int8Graph.stem`."""
    outputs, size = len(weight) * stride // 4, weight.shape[2]
    start = 4 - size // 2
    wide = weight[:outputs].transpose(0, 2, 3, 1).reshape(outputs, size, 12, 3)
    weight = wide[:, :, start : start + size].transpose(0, 3, 1, 2)
    bias = bias[:outputs] - (weight.sum(axis=(2, 3)) * (PIXEL_ZERO - PIXEL_MEAN)).sum(axis=1)
    return weight * PIXEL_STD[:, None, None], bias


def read_back(model: onnx.ModelProto) -> tuple[dict[str, Array], Ranges]:
    """Each filter, as it was rounded, and each activation's range."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    weights: dict[str, Array] = {}
    ranges = {}
    for node in model.graph.node:
        if not node.op_type.startswith("QLinear"):
            continue
        operands = [constants.get(name, np.zeros(0)).astype(np.float64) for name in node.input]
        if node.op_type == "QLinearConv":
            _, input_scale, _, steps, scale, _, *operands, bias = operands
            pair = steps * scale[:, None, None, None], bias * scale * input_scale
            if not weights:
                pair = _stem(*pair, onnx.helper.get_node_attr_value(node, "strides")[0])
            weights[f"{node.name}.weight"], weights[f"{node.name}.bias"] = (
                x.astype(np.float32) for x in pair
            )
        step, zero = map(float, operands[-2:])
        ranges[node.name] = [-zero * step, (255 - zero) * step]
    return weights, ranges
