"""A network whose weights can be trained."""

import re
from collections.abc import Mapping
from typing import cast

import torch
from torch import Tensor

from ifisl_fast.export import read_outs
from ifisl_fast.export.architecture import Architecture
from ifisl_fast.export.assembly import BACKBONES, at_stride_16
from ifisl_fast.export.head import Layers, head
from ifisl_fast.export.ops import Array, Filter, Weights

from .torch_graph import TorchGraph, fast_floats

# How the names of the head's layers start.
_HEAD = f"pixels|top|level|logits|heads|trust|lettering|graphic|{read_outs.NAMES}"


def as_tensor(values: Array) -> Tensor:
    tensor = torch.tensor(values, dtype=torch.float32)
    return tensor.contiguous(memory_format=torch.channels_last) if tensor.ndim == 4 else tensor


class NewLayers(Layers):
    """Makes each filter that the weights lack. Residual branches and outputs start small."""

    def filter(
        self, name: str, x: Tensor | None, channels: int, size: int, stride: int, dilation: int
    ) -> Filter:
        if f"{name}.weight" not in self.weights:
            inputs, level = (3, 1) if x is None else (x.shape[1], x.float().square().mean().sqrt().item())
            gain = 0.15 if name.endswith((".conv", ".scene", "logits", "trust")) else 1
            weight = torch.randn(channels, inputs, size, size) * gain / (level * size * inputs**0.5)
            made = cast("dict[str, Tensor]", self.weights)
            made[f"{name}.weight"] = as_tensor(weight.numpy())
            made[f"{name}.bias"] = torch.full([channels], -3.0 if name == "heads.logits" else 0.0)
        return super().filter(name, x, channels, size, stride, dilation)


class Backbone:
    """Weights as `fold` gives them. Those whose names match `learning` are trained.

    With the norms folded in, a backbone's rows differ in size a thousandfold. So what is trained is each
    tensor's `changes`, in units of its rows' sizes, and one learning rate suits them all.
    """

    def __init__(self, weights: Weights, learning: str) -> None:
        self._start = {name: as_tensor(x) for name, x in weights.items()}
        self._units = {name: self._unit(name) for name in self._start if re.fullmatch(learning, name)}
        self.changes = {name: torch.zeros_like(self._start[name], requires_grad=True) for name in self._units}

    def _unit(self, name: str) -> Tensor:
        weight = self._start[name.replace(".bias", ".weight")]
        rows = weight.square().mean(tuple(range(1, weight.ndim)), keepdim=True).sqrt()
        return rows if name.endswith(".weight") else 4 * rows.flatten()

    def weights(self) -> dict[str, Tensor]:
        changed = {name: self._start[name].addcmul(x, self._units[name]) for name, x in self.changes.items()}
        return self._start | changed

    def optimizer(self, rate: float) -> tuple[torch.optim.Optimizer, float]:
        return torch.optim.AdamW(
            self.changes.values(), betas=(0.9, 0.99), weight_decay=0.01, fused=True
        ), rate


class Network:
    """A backbone, of which the tensors that match `learning` are trained, and its head."""

    def __init__(self, architecture: Architecture, weights: Weights, learning: str = "") -> None:
        self.architecture = architecture
        self.head = {name: as_tensor(values) for name, values in weights.items() if re.match(_HEAD, name)}
        # The projection is fitted to finished features, and a change to those voids it.
        others = f"{_HEAD}|projection"
        self.backbone = Backbone(
            {name: x for name, x in weights.items() if not re.match(others, name)}, learning
        )

    def complete(self, images: Tensor) -> None:
        """Makes the head's missing layers, scaled to their inputs on `images`, and lets the head learn."""
        with torch.no_grad():
            self(images, NewLayers)
        for tensor in self.head.values():
            tensor.requires_grad_()

    def features(self, ops: TorchGraph) -> list[Tensor]:
        return BACKBONES[self.architecture.backbone].features(ops, self.backbone.weights(), self.architecture)

    def __call__(
        self, images: Tensor, layers: type[Layers] = Layers, maps: list[Tensor] | None = None
    ) -> Mapping[str, Tensor]:
        """By role, [N, H, W, C], for uint8 `images` [N, side, side, 3]; and the "features" at stride 16.

        The backbone's `maps` are computed unless they are given.
        """
        assert self.architecture.head is not None
        ops = TorchGraph(images)
        with fast_floats():
            maps = maps or self.features(ops)
            outputs = head(layers(ops, self.head), maps, self.architecture.head)
            if read_outs.has_read_outs(self.head):
                outputs |= read_outs.read_outs(layers(ops, self.head), at_stride_16(maps))
            return outputs | {"features": at_stride_16(maps).permute(0, 2, 3, 1)}

    def weights(self) -> tuple[dict[str, Array], dict[str, Array]]:
        """The backbone's and the head's."""
        backbone, head = (
            {n: x.detach().contiguous().numpy() for n, x in w.items()}
            for w in (self.backbone.weights(), self.head)
        )
        return backbone, head
