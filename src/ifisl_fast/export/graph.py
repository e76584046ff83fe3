"""Writes ONNX graphs in float32. `Int8Graph` writes the same layers in 8 bits."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from .ops import CLUE_SCALE, CLUE_ZERO, PIXEL_MEAN, PIXEL_STD, Array, Filter


@dataclass(frozen=True)
class Coded:
    """A feature map in a graph, whose real value is scale * (stored - zero)."""

    name: str
    scale: float = 1.0
    zero: int = 0


def geometry(kernel: Filter) -> dict[str, Any]:
    """A convolution's attributes."""
    return {
        "kernel_shape": list(kernel.weight.shape[2:]),
        "strides": [kernel.stride] * 2,
        "dilations": [kernel.dilation] * 2,
        "pads": [kernel.padding] * 4,
    }


class Graph:
    """`Ops` on the input "image", uint8 [1, side, side, 3]; any size if `side` is None.

    Rounding to 8 bits, layer after layer, turns a difference in a float's last bit into a visible one in the
    map. So this avoids LayerNormalization, whose bits change with ONNX Runtime's version, and Softmax, whose
    bits change with the CPU's vector width.
    """

    def __init__(self, side: int | None) -> None:
        self.side = side
        self.inputs: dict[str, list[int | str]] = {"image": [1, side or "height", side or "width", 3]}
        self.activations: list[str] = []  # the maps that need a range to be held in 8 bits
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self.grid = 0  # of a transformer's patches
        self._tokens = 0
        self._log_sizes: str | None = None  # where each token stands for a group

    def constant(self, value: ArrayLike, dtype: type = np.float32) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def node(self, op: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        """Adds an operator, such as "Add" or "com.microsoft.Gelu", and returns its output's name."""
        domain, _, op = op.rpartition(".")
        name = name or f"t{len(self._nodes)}"
        self._nodes.append(helper.make_node(op, inputs, [name], name, domain=domain, **attributes))
        return name

    def reshape(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self.constant(shape, np.int64))

    def linear(self, name: str, x: str, weight: Array, bias: Array) -> str:
        return self.node("Add", self.node("MatMul", x, self.constant(weight.T)), self.constant(bias))

    def stem(self, name: str, kernel: Filter) -> Coded:
        x = self.node("Cast", self.node("Transpose", "image", perm=[0, 3, 1, 2]), to=onnx.TensorProto.FLOAT)
        x = self.node("Sub", x, self.constant(PIXEL_MEAN[:, None, None]))
        weight = kernel.weight / PIXEL_STD[:, None, None]
        return self.conv(name, Coded(x), Filter(weight, kernel.bias, kernel.stride))

    def clues(self) -> Coded:
        x = self.node(
            "DequantizeLinear", "clues", self.constant(CLUE_SCALE), self.constant(CLUE_ZERO, np.uint8)
        )
        return Coded(self.node("Transpose", x, perm=[0, 3, 1, 2]))

    def conv(self, name: str, x: Coded, kernel: Filter, *, relu: bool = True) -> Coded:
        weight, bias = self.constant(kernel.weight), self.constant(kernel.bias)
        return self._activation(name, relu, "Conv", x.name, weight, bias, **geometry(kernel))

    def add(self, name: str, a: Coded, b: Coded) -> Coded:
        return self._activation(name, True, "Add", a.name, b.name)

    def mean(self, name: str, x: Coded) -> Coded:
        return self._activation(name, False, "GlobalAveragePool", x.name)

    def max_pool(self, x: Coded, size: int) -> Coded:
        return Coded(self.node("MaxPool", x.name, **self._halving(size)))

    def unfold(self, x: Coded, channels: int) -> Coded:
        return Coded(self.node("DepthToSpace", x.name, blocksize=2))

    def from_floats(self, name: str, x: str) -> Coded:
        return self._activation(name, False, "Transpose", x, perm=[0, 3, 1, 2])

    def to_floats(self, x: Coded) -> str:
        return self.node("Transpose", x.name, perm=[0, 2, 3, 1])

    def embed(self, weight: Array, places: Array, first: Array) -> str:
        size, self.grid = len(weight), round(len(places) ** 0.5)
        self._tokens = 1 + len(places)
        rows = self.reshape("image", self.grid, size, self.grid, 3 * size)
        x = self.reshape(self.node("Transpose", rows, perm=[0, 2, 1, 3]), 1, len(places), -1)
        # This product stays in float: 7 bits are too few for its filters' fine detail.
        x = self.node("Cast", x, to=onnx.TensorProto.FLOAT)
        x = self.node("MatMul", x, self.constant(weight.reshape(-1, weight.shape[-1])), name="embed.weight")
        x = self.node("Add", x, self.constant(places), name="embed.places")
        return self.node("Concat", self.constant(first), x, name="embed.first", axis=1)

    def on_groups(self, count: int, sizes: str) -> Self:
        """Writes to the same graph, for `count` tokens that each draw the attention of `sizes` tokens."""
        view = copy.copy(self)
        view._tokens, view._log_sizes = count, self.node("Log", sizes)
        return view

    def least(self, x: str, count: int) -> str:
        """The indices of a vector's `count` least values."""
        name = self.node("TopK", x, self.constant([count], np.int64), largest=0)
        self._nodes[-1].output.insert(0, f"{name}.values")
        return name

    def standardize(self, x: str) -> str:
        ones = np.ones(self._tokens)  # to this operator, a token is a channel
        return self.node(
            "InstanceNormalization", x, self.constant(ones), self.constant(0 * ones), epsilon=1e-6
        )

    def attend(self, parts: Sequence[str], heads: int, width: int) -> str:
        # At a few hundred tokens this is faster than ONNX Runtime's fused attention.
        query, key, value = (
            self.node("Transpose", self.reshape(x, -1, heads, width // heads), perm=[1, 0, 2]) for x in parts
        )
        scores = self.node("com.microsoft.FusedMatMul", query, key, transB=1, alpha=(width // heads) ** -0.5)
        if self._log_sizes:
            scores = self.node("Add", scores, self._log_sizes)
        shares = self.node("Exp", self.node("Sub", scores, self.node("ReduceMax", scores, axes=[-1])))
        totals = self.node("ReduceSum", shares, self.constant([-1], np.int64))
        x = self.node("Div", self.node("MatMul", shares, value), totals)
        return self.reshape(self.node("Transpose", x, perm=[1, 0, 2]), 1, -1, width)

    def patches(self, name: str, x: str) -> Coded:
        return self.from_floats(name, self.on_grid(x))

    def on_grid(self, x: str) -> str:
        bounds = [self.constant([value], np.int64) for value in (1, 1 + self.grid**2, 1)]
        return self.reshape(self.node("Slice", x, *bounds), 1, self.grid, self.grid, -1)

    def output(self, name: str, x: str) -> None:
        self._declare(self.node("Identity", x, name=name), onnx.TensorProto.FLOAT)

    def output_unscaled(self, name: str, x: Coded) -> None:
        """Returns some positive multiple of a ReLU's map."""
        self.output(name, self.to_floats(x))

    def model(self) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info(name, onnx.TensorProto.UINT8, shape)
            for name, shape in self.inputs.items()
        ]
        graph = helper.make_graph(self._nodes, "ifisl", inputs, self._outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9, producer_name="ifisl_fast")

    def _activation(self, name: str, relu: bool, op: str, *inputs: str, **attributes: Any) -> Coded:
        self.activations.append(name)
        if relu:
            return Coded(self.node("Relu", self.node(op, *inputs, **attributes), name=name))
        return Coded(self.node(op, *inputs, name=name, **attributes))

    def _declare(self, name: str, element: int) -> None:
        self._outputs.append(helper.make_tensor_value_info(name, element, [1, None, None, None]))

    @staticmethod
    def _halving(size: int) -> dict[str, Any]:
        return {"kernel_shape": [size] * 2, "strides": [2, 2], "pads": [(size - 1) // 2] * 4}
