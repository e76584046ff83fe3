"""Recovers a network's weights from its 8-bit graph.

The wheel has room for each preset only once, and as a model that is ready to run. Its float export and its
fine-tuning start from here.
"""

from collections import defaultdict

import numpy as np
import onnx
from onnx import numpy_helper

from .dinov2 import PATCH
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
    """Each filter and matrix, as it was rounded, and each activation's range."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    pixels = {node.output[0] for node in model.graph.node if node.input[:1] == ["image"]}
    parts: defaultdict[str, list[Array]] = defaultdict(list)
    ranges = {}

    def add(name: str, weight: Array, bias: Array) -> None:
        parts[f"{name}.weight"].append(weight)
        parts[f"{name}.bias"].append(bias)

    for node in model.graph.node:
        operands = [constants.get(name, np.zeros(0)).astype(np.float64) for name in node.input]
        if node.name.startswith("embed."):
            tensor = max(operands, key=np.size)
            parts[node.name].append(
                tensor.reshape(PATCH, PATCH, 3, -1) if node.op_type == "MatMul" else tensor
            )
        elif node.op_type == "DynamicQuantizeMatMul":  # a name with a colon is for some of a matrix's rows
            _, steps, scale, _, bias = operands
            add(node.name.partition(":")[0], (steps * scale).T, bias)
        elif node.op_type == "QLinearConv":
            _, input_scale, _, steps, scale, _, *operands, bias = operands
            pair = steps * scale[:, None, None, None], bias * scale * input_scale
            stride = onnx.helper.get_node_attr_value(node, "strides")[0]
            add(node.name, *_stem(*pair, stride) if node.input[0] in pixels else pair)
        if node.op_type.startswith(("QLinear", "QuantizeLinear")):
            step, zero = map(float, operands[-2:])
            ranges[node.name] = [-zero * step, (255 - zero) * step]
    return {name: np.concatenate(each).astype(np.float32) for name, each in parts.items()}, ranges
