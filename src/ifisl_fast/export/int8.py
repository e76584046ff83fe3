"""Writes graphs in 8 bits, channels last, with the operators that ONNX Runtime runs as they stand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import onnx

from .graph import Coded, Graph, geometry
from .ops import CLUE_SCALE, CLUE_ZERO, PIXEL_MEAN, PIXEL_STD, Array, Filter

Ranges = Mapping[str, Sequence[float]]

# x86 without VNNI sums pairs of products in 16 bits, which saturates with larger weights.
WEIGHT_LIMIT = 63
PIXEL_ZERO = 115  # the grey that pads the image, close to PIXEL_MEAN


def quantize_weight(weight: Array) -> tuple[Array, Array]:
    """7-bit weights and a scale for each output channel.

    Neighbouring inputs are alike, so what matters most is the summed error over a kernel's window
    (or a matrix's row). The weights nearest to a tie are rounded the other way to cancel it.
    """
    peak = np.abs(weight).reshape(len(weight), -1).max(axis=1)
    # The floor keeps a dead channel's bias within 32 bits.
    scale = (np.maximum(peak, max(1e-4 * peak.max(), 1e-12)) / WEIGHT_LIMIT).astype(np.float32)
    window = int(np.prod(weight.shape[2:]))
    exact = weight.reshape(len(weight), -1, window if window > 1 else weight.shape[1]) / scale[:, None, None]
    rounded = np.rint(exact)
    excess = np.rint((rounded - exact).sum(axis=-1, keepdims=True, dtype=np.float64))
    rank = np.argsort(np.argsort(np.sign(excess) * (exact - rounded), kind="stable"), kind="stable")
    rounded -= np.sign(excess) * (rank < np.abs(excess))
    return rounded.clip(-WEIGHT_LIMIT, WEIGHT_LIMIT).astype(np.int8).reshape(weight.shape), scale


class Int8Graph(Graph):
    """`ranges` gives each activation's lowest and highest value. A range from 0 is the ReLU."""

    def __init__(self, side: int | None, ranges: Ranges) -> None:
        super().__init__(side)
        self._ranges = ranges

    def linear(self, name: str, x: str, weight: Array, bias: Array) -> str:
        steps, scale = quantize_weight(weight)
        operands = self.constant(steps.T, np.int8), self.constant(scale), "", self.constant(bias)
        return self.node("com.microsoft.DynamicQuantizeMatMul", x, *operands, name=name)

    def stem(self, name: str, kernel: Filter) -> Coded:
        weight = kernel.weight / PIXEL_STD[:, None, None]
        bias = kernel.bias + (weight.sum(axis=(2, 3)) * (PIXEL_ZERO - PIXEL_MEAN)).sum(axis=1)
        # The vector kernels need channels in fours, so a cell here is 4 pixels of a row, and each
        # output cell holds the 4 / stride outputs that lie over them. Both reshapes are free.
        outputs, _, size, _ = weight.shape
        phases, pad = 4 // kernel.stride, size // 2
        wide = np.zeros((phases, outputs, size, 12, 3))
        for phase in range(phases):
            start = 4 + phase * kernel.stride - pad
            wide[phase, :, :, start : start + size] = weight.transpose(0, 2, 3, 1)
        steps, scale = quantize_weight(wide.reshape(-1, size, 12, 3).transpose(0, 3, 1, 2))
        steps = steps.transpose(0, 2, 3, 1).reshape(-1, size, 3, 12).transpose(0, 3, 1, 2)
        x = Coded(self.reshape("image", 0, 0, -1, 12), 1.0, PIXEL_ZERO)
        layout = {"strides": [kernel.stride, 1], "pads": [pad, 1, pad, 1]}
        y = self._convolve(name, x, steps, scale, np.tile(bias, phases), layout)
        return replace(y, name=self.reshape(y.name, 0, 0, -1, outputs))

    def clues(self) -> Coded:
        return Coded("clues", CLUE_SCALE, CLUE_ZERO)

    def conv(self, name: str, x: Coded, kernel: Filter, *, relu: bool = True) -> Coded:
        return self._convolve(name, x, *quantize_weight(kernel.weight), kernel.bias, geometry(kernel))

    def add(self, name: str, a: Coded, b: Coded) -> Coded:
        y = self._ranged(name)
        self.node(
            "com.microsoft.QLinearAdd", *self._operand(a), *self._operand(b), *self._coding(y), name=name
        )
        return y

    def mean(self, name: str, x: Coded) -> Coded:
        y = self._ranged(name)
        inputs = *self._operand(x), *self._coding(y)
        self.node("com.microsoft.QLinearGlobalAveragePool", *inputs, name=name, channels_last=1)
        return y

    def max_pool(self, x: Coded, size: int) -> Coded:
        return replace(x, name=self.node("com.microsoft.NhwcMaxPool", x.name, **self._halving(size)))

    def unfold(self, x: Coded, channels: int) -> Coded:
        # A 0 in a shape copies that axis's length.
        cells = self.node("Transpose", self.reshape(x.name, 0, 0, 0, 2, -1), perm=[0, 1, 3, 2, 4])
        shape = self.node("Mul", self.node("Shape", x.name, end=3), self.constant([1, 2, 2], np.int64))
        shape = self.node("Concat", shape, self.constant([channels], np.int64), axis=0)
        return replace(x, name=self.node("Reshape", cells, shape))

    def from_floats(self, name: str, x: str) -> Coded:
        y = self._ranged(name)
        self.node("QuantizeLinear", x, *self._coding(y), name=name)
        return y

    def to_floats(self, x: Coded) -> str:
        return self.node("DequantizeLinear", *self._operand(x))

    def output_unscaled(self, name: str, x: Coded) -> None:
        self._declare(self.node("Identity", x.name, name=name), onnx.TensorProto.UINT8)

    def _convolve(
        self, name: str, x: Coded, steps: Array, scale: Array, bias: Array, layout: dict[str, Any]
    ) -> Coded:
        bias = np.rint(bias / (x.scale * scale.astype(np.float64))).clip(-(2**30), 2**30)
        weight = self.constant(steps, np.int8), self.constant(scale), self.constant(0, np.int8)
        y = self._ranged(name)
        inputs = *self._operand(x), *weight, *self._coding(y), self.constant(bias, np.int32)
        self.node("com.microsoft.QLinearConv", *inputs, name=name, channels_last=1, **layout)
        return y

    def _ranged(self, name: str) -> Coded:
        low, high = self._ranges[name]
        scale = float(np.float32(max(high - low, 1e-6) / 255))
        return Coded(name, scale, round(-low / scale))

    def _coding(self, x: Coded) -> tuple[str, str]:
        return self.constant(x.scale), self.constant(x.zero, np.uint8)

    def _operand(self, x: Coded) -> tuple[str, str, str]:
        return x.name, *self._coding(x)
