"""The head's operations in torch."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ifisl_fast.models.graph import PIXEL_MEAN, PIXEL_STD, Array, fold_batch_norm
from ifisl_fast.models.head import objectness
from ifisl_fast.models.recipe import HeadShape


class Head(nn.Module):
    """`Layers` that creates each layer when it is first used, so call it once before optimising."""

    def __init__(self, shape: HeadShape) -> None:
        super().__init__()
        self._shape = shape
        self._named: dict[str, nn.Sequential] = {}
        self._pixels = torch.empty(0)
        self.layers = nn.ModuleList()

    def forward(self, pixels: Tensor, features: Sequence[Tensor]) -> Tensor:
        """Logits [N, 1, side / 2, side / 2] from uint8 `pixels` [N, 3, side, side] and their features."""
        self._pixels = pixels
        return objectness(self, features, self._shape)

    def stem(self, name: str, channels: int, size: int, stride: int) -> Tensor:
        # Whole planes, since torch is slow to broadcast over three channels.
        planes = (torch.tensor(v).float().repeat(*self._pixels.shape[2:], 1) for v in (PIXEL_MEAN, PIXEL_STD))
        mean, std = (plane.permute(2, 0, 1) for plane in planes)
        return self.conv(name, self._pixels.float().sub_(mean).div_(std), channels, size, stride=stride)

    def conv(
        self,
        name: str,
        x: Tensor,
        channels: int,
        size: int = 1,
        *,
        stride: int = 1,
        dilation: int = 1,
        relu: bool = True,
    ) -> Tensor:
        if name not in self._named:
            normed = name != "logits" and x.shape[-1] > 1
            conv = nn.Conv2d(
                x.shape[1], channels, size, stride, dilation * (size // 2), dilation, bias=not normed
            )
            layer = nn.Sequential(conv, nn.BatchNorm2d(channels)) if normed else nn.Sequential(conv)
            self._named[name] = layer.to(memory_format=torch.channels_last)
            self.layers.append(layer)
        y = self._named[name](x)
        return y.relu_() if relu else y

    def add(self, name: str, a: Tensor, b: Tensor) -> Tensor:
        return (a + b).relu_()

    def mean(self, name: str, x: Tensor) -> Tensor:
        return functional.adaptive_avg_pool2d(x, 1)

    def unfold(self, x: Tensor, channels: int) -> Tensor:
        count, _, height, width = x.shape
        cells = x.permute(0, 2, 3, 1).reshape(count, height, width, 2, -1).transpose(2, 3)
        return cells.reshape(count, 2 * height, 2 * width, channels).permute(0, 3, 1, 2)

    def folded(self) -> dict[str, Array]:
        """The weight and bias of each convolution, with its batch norm folded in."""
        weights = {}
        for name, layer in self._named.items():
            state = {key: value.numpy() for key, value in layer.state_dict().items()}
            weight = state["0.weight"]
            pair = fold_batch_norm(weight, state, "1") if len(layer) > 1 else (weight, state["0.bias"])
            weights[f"{name}.weight"], weights[f"{name}.bias"] = pair
        return weights
