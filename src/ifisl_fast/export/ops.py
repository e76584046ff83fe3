"""The operations that the networks are made of.

Each network is a function of an `Ops` and its weights, so it is written once: `Graph` and `Int8Graph` turn it
into ONNX, and training runs it in torch. Weights are NumPy arrays for the first two, and tensors for torch.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Weights = Mapping[str, Any]
Map = Any  # a feature map, in the layout and type that the `Ops` prefers
Floats = Any  # a float tensor, channels last

# ImageNet's statistics, on 0..255. Every backbone was trained with them.
PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406])
PIXEL_STD = 255 * np.array([0.229, 0.224, 0.225])
CLUE_ZERO, CLUE_SCALE = 128, 1 / 64


@dataclass(frozen=True)
class Filter:
    """A convolution's weight [out, in, k, k] and bias. The padding keeps size / stride cells."""

    weight: Any
    bias: Any
    stride: int = 1
    dilation: int = 1

    @classmethod
    def named(cls, weights: Weights, name: str, stride: int = 1, dilation: int = 1) -> Filter:
        return cls(weights[f"{name}.weight"], weights[f"{name}.bias"], stride, dilation)

    @property
    def padding(self) -> int:
        return int(self.dilation * (self.weight.shape[-1] // 2))


class Ops(Protocol):
    """The input is an 8-bit RGB image. A `name` is the key of an activation's 8-bit range."""

    def stem(self, name: str, kernel: Filter) -> Map:
        """A convolution and ReLU on the normalised image."""

    def clues(self) -> Map:
        """A second input, of any 8-bit channels: (level - CLUE_ZERO) * CLUE_SCALE."""

    def conv(self, name: str, x: Map, kernel: Filter, *, relu: bool = True) -> Map: ...

    def add(self, name: str, a: Map, b: Map) -> Map:
        """The ReLU of a sum."""

    def mean(self, name: str, x: Map) -> Map:
        """Each channel's mean, as a map of one cell."""

    def max_pool(self, x: Map, size: int) -> Map:
        """Halves the map."""

    def unfold(self, x: Map, channels: int) -> Map:
        """Spreads each cell's 4 * `channels` values over 2 x 2 cells."""

    def to_floats(self, x: Map) -> Floats: ...

    def from_floats(self, name: str, x: Floats) -> Map: ...

    def reshape(self, x: Floats, *shape: int) -> Floats:
        """A 0 keeps that axis's length."""

    def node(self, op: str, *inputs: Floats, **attributes: Any) -> Floats:
        """An ONNX operator, such as "Add" or "com.microsoft.Gelu"."""

    def constant(self, value: Any) -> Floats: ...

    def embed(self, weight: Any, places: Any, first: Any) -> Floats:
        """Tokens: `first`, then each patch's pixels times `weight` [p, p, 3, width], plus its place's row."""

    def linear(self, name: str, x: Floats, weight: Any, bias: Any) -> Floats: ...

    def standardize(self, x: Floats) -> Floats:
        """Gives each token mean 0 and variance 1."""

    def attend(self, parts: Sequence[Floats], heads: int, width: int) -> Floats:
        """Self-attention, from the tokens' queries, keys and values."""

    def patches(self, name: str, x: Floats) -> Map:
        """The tokens but the first, on their grid."""
