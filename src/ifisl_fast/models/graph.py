"""Writes ONNX graphs in float32. `Int8Graph` writes the same layers in 8 bits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]
Weights = Mapping[str, Array]

# ImageNet's statistics, on 0..255. Every backbone was trained with them.
PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406])
PIXEL_STD = 255 * np.array([0.229, 0.224, 0.225])


@dataclass(frozen=True)
class Map:
    """A feature map in a graph, whose real value is scale * (stored - zero)."""

    name: str
    scale: float = 1.0
    zero: int = 0


@dataclass(frozen=True)
class Filter:
    """A convolution's weight [out, in, k, k] and bias. The padding keeps size / stride cells."""

    weight: Array
    bias: Array
    stride: int = 1
    dilation: int = 1

    @property
    def geometry(self) -> dict[str, list[int]]:
        size = self.weight.shape[-1]
        return {
            "kernel_shape": [size] * 2,
            "strides": [self.stride] * 2,
            "dilations": [self.dilation] * 2,
            "pads": [self.dilation * (size // 2)] * 4,
        }


def fold_batch_norm(weight: Array, norm: Weights, prefix: str) -> tuple[Array, Array]:
    """The weight and bias of a bias-free convolution followed by the batch norm `prefix`."""
    gain = norm[f"{prefix}.weight"] / np.sqrt(norm[f"{prefix}.running_var"] + 1e-5)
    return weight * gain[:, None, None, None], norm[f"{prefix}.bias"] - gain * norm[f"{prefix}.running_mean"]


class Graph:
    """A network on the input "image", uint8 [1, side, side, 3]; any size if `side` is None.

    A `Map` is in the graph's own layout and type. A plain name is a float32 tensor, channels last.
    """

    def __init__(self, side: int | None) -> None:
        self.side = side
        self.activations: list[str] = []  # the maps that need a range to be held in 8 bits
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def constant(self, value: ArrayLike, dtype: type = np.float32) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def node(self, op: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        """Adds an operator, such as "Add" or "com.microsoft.Gelu", and returns its output's name."""
        domain, _, op = op.rpartition(".")
        name = name or f"t{len(self._nodes)}"
        self._nodes.append(helper.make_node(op, inputs, [name], domain=domain, **attributes))
        return name

    def reshape(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self.constant(shape, np.int64))

    def linear(self, x: str, weight: Array, bias: Array) -> str:
        return self.node("Add", self.node("MatMul", x, self.constant(weight.T)), self.constant(bias))

    def stem(self, name: str, kernel: Filter) -> Map:
        """A convolution and ReLU on the normalised image."""
        x = self.node("Cast", self.node("Transpose", "image", perm=[0, 3, 1, 2]), to=onnx.TensorProto.FLOAT)
        x = self.node("Sub", x, self.constant(PIXEL_MEAN[:, None, None]))
        weight = kernel.weight / PIXEL_STD[:, None, None]
        return self.conv(name, Map(x), Filter(weight, kernel.bias, kernel.stride))

    def conv(self, name: str, x: Map, kernel: Filter, *, relu: bool = True) -> Map:
        weight, bias = self.constant(kernel.weight), self.constant(kernel.bias)
        return self._activation(name, relu, "Conv", x.name, weight, bias, **kernel.geometry)

    def add(self, name: str, a: Map, b: Map) -> Map:
        """The ReLU of a sum."""
        return self._activation(name, True, "Add", a.name, b.name)

    def mean(self, name: str, x: Map) -> Map:
        return self._activation(name, False, "GlobalAveragePool", x.name)

    def max_pool(self, x: Map, size: int) -> Map:
        return Map(self.node("MaxPool", x.name, **self._halving(size)))

    def unfold(self, x: Map, channels: int) -> Map:
        """Spreads each cell's 4 * `channels` values over 2 x 2 cells."""
        return Map(self.node("DepthToSpace", x.name, blocksize=2))

    def from_float(self, name: str, x: str) -> Map:
        return self._activation(name, False, "Transpose", x, perm=[0, 3, 1, 2])

    def output(self, name: str, x: Map, *, real: bool = True) -> None:
        """Returns `x`, channels last. Unless `real`, any positive multiple of it will do."""
        self._declare(self.node("Transpose", x.name, name=name, perm=[0, 2, 3, 1]), onnx.TensorProto.FLOAT)

    def model(self) -> onnx.ModelProto:
        shape = [1, self.side or "height", self.side or "width", 3]
        image = helper.make_tensor_value_info("image", onnx.TensorProto.UINT8, shape)
        graph = helper.make_graph(self._nodes, "ifisl", [image], self._outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9, producer_name="ifisl_fast")

    def _activation(self, name: str, relu: bool, op: str, *inputs: str, **attributes: Any) -> Map:
        self.activations.append(name)
        if relu:
            return Map(self.node("Relu", self.node(op, *inputs, **attributes), name=name))
        return Map(self.node(op, *inputs, name=name, **attributes))

    def _declare(self, name: str, element: int) -> None:
        self._outputs.append(helper.make_tensor_value_info(name, element, [1, None, None, None]))

    @staticmethod
    def _halving(size: int) -> dict[str, Any]:
        return {"kernel_shape": [size] * 2, "strides": [2, 2], "pads": [(size - 1) // 2] * 4}
