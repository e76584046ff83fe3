"""Runs the networks of `ifisl_fast.export` in torch."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ifisl_fast.export.ops import CLUE_SCALE, CLUE_ZERO, PIXEL_MEAN, PIXEL_STD, Filter

_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "Sub": torch.sub,
    "Mul": torch.mul,
    "Div": torch.div,
    "Log": torch.log,
    "Sigmoid": torch.sigmoid,
    "Relu": torch.relu,
    "MatMul": torch.matmul,
    "Transpose": lambda x, perm: x.permute(perm),
    "AveragePool": lambda x, kernel_shape, strides: functional.avg_pool2d(x, kernel_shape, strides),
    "LpNormalization": lambda x, axis: functional.normalize(x.float(), dim=axis, eps=1e-6),
    "Resize": lambda x, _, scales, mode: functional.interpolate(
        x.permute(0, 3, 1, 2), scale_factor=scales[1:3].tolist(), mode=f"bi{mode}"
    ).permute(0, 2, 3, 1),
    "ReduceMean": lambda x, axes: x.mean(axes, keepdim=True),
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "com.microsoft.Gelu": functional.gelu,
}


def fast_floats() -> torch.autocast:
    """bfloat16 where the CPU has it. Without hardware for it, it is many times slower than float32."""
    return torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported())


class TorchGraph:
    """`Ops` on a batch of images, uint8 [N, side, side, 3]. A map is [N, C, H, W], stored channels last."""

    def __init__(self, images: Tensor, clues: Tensor | None = None) -> None:
        """A network that reads clues alone gets them as `images`."""
        self._images, self._clues = images, images if clues is None else clues

    def _normalised(self) -> Tensor:
        # Whole rows, since torch is slow to broadcast over three channels.
        mean, std = (
            torch.tensor(v).float().repeat(self._images.shape[2], 1) for v in (PIXEL_MEAN, PIXEL_STD)
        )
        return self._images.float().sub_(mean).div_(std)

    def stem(self, name: str, kernel: Filter) -> Tensor:
        return self.conv(name, self._normalised().permute(0, 3, 1, 2), kernel)

    def clues(self) -> Tensor:
        kind = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else torch.float32
        return self._clues.to(kind).sub_(CLUE_ZERO).mul_(CLUE_SCALE).permute(0, 3, 1, 2)

    def conv(self, name: str, x: Tensor, kernel: Filter, *, relu: bool = True) -> Tensor:
        y = functional.conv2d(x, kernel.weight, kernel.bias, kernel.stride, kernel.padding, kernel.dilation)
        return y.relu_() if relu else y

    def add(self, name: str, a: Tensor, b: Tensor) -> Tensor:
        return (a + b).relu_()

    def mean(self, name: str, x: Tensor) -> Tensor:
        return functional.adaptive_avg_pool2d(x, 1)

    def max_pool(self, x: Tensor, size: int) -> Tensor:
        return functional.max_pool2d(x, size, 2, (size - 1) // 2)

    def unfold(self, x: Tensor, channels: int) -> Tensor:
        count, _, height, width = x.shape
        cells = x.permute(0, 2, 3, 1).reshape(count, height, width, 2, -1).transpose(2, 3)
        return cells.reshape(count, 2 * height, 2 * width, channels).permute(0, 3, 1, 2)

    def to_floats(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).float()

    def from_floats(self, name: str, x: Tensor) -> Tensor:
        return x.permute(0, 3, 1, 2)

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return x.reshape([length or x.shape[axis] for axis, length in enumerate(shape)])

    def node(self, op: str, *inputs: Tensor, **attributes: Any) -> Tensor:
        return _OPERATORS[op](*inputs, **attributes)

    def constant(self, value: Any) -> Tensor:
        return torch.as_tensor(value)

    def embed(self, weight: Tensor, places: Tensor, first: Tensor) -> Tensor:
        count, size = len(self._images), len(weight)
        grid = self._images.shape[1] // size
        patches = (
            self._images.reshape(count, grid, size, grid, -1).transpose(2, 3).reshape(count, grid**2, -1)
        )
        # Centred pixels keep the product accurate in bfloat16.
        matrix = weight.flatten(0, 2)
        tokens = patches.float().sub_(128) @ matrix + (places + 128 * matrix.sum(0))
        return torch.cat([first.expand(count, -1, -1), tokens], 1)

    def linear(self, name: str, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return functional.linear(x, weight, bias)

    def standardize(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], eps=1e-6)

    def attend(self, parts: Sequence[Tensor], heads: int, width: int) -> Tensor:
        # On a CPU, this takes under half the time of torch's fused attention.
        query, key, value = (x.unflatten(2, (heads, -1)).transpose(1, 2).contiguous() for x in parts)
        shares = (query * (width // heads) ** -0.5 @ key.transpose(2, 3)).softmax(-1)
        return (shares @ value).transpose(1, 2).flatten(2)

    def patches(self, name: str, x: Tensor) -> Tensor:
        grid = round(x.shape[1] ** 0.5)
        return x[:, 1:].unflatten(1, (grid, grid)).permute(0, 3, 1, 2)
