"""Removes the heads, hidden units and channels that matter least, and refits each layer that read them.

It is the optimal brain surgeon (Hassibi and Stork, 1993), layer by layer. An error in a layer's output counts
by the mean squared gradient of the map's loss there.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from ifisl_fast.export.assembly import BACKBONES
from ifisl_fast.export.dinov2 import HEAD_WIDTH
from ifisl_fast.export.head import Layers, head
from ifisl_fast.export.ops import Array, Filter

from ..losses import Batch, losses
from ..network import Network
from ..torch_graph import TorchGraph, fast_floats

# The layer that makes a layer's input, and how many of those inputs go at a time.
_SOURCES = {"mix": ("qkv", HEAD_WIDTH), "narrow": ("widen", 1), "conv2": ("conv1", 1)}
_UNITS_A_STEP = 16


@dataclass
class Statistics:
    moments: Tensor  # the products of the layer's inputs, and of a constant 1 after them
    sensitivity: Tensor  # of each output


class _Recording(TorchGraph):
    def __init__(self, images: Tensor, seen: dict[str, Statistics]) -> None:
        super().__init__(images)
        self._seen = seen

    def linear(self, name: str, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return self._record(name, x, super().linear(name, x, weight, bias), -1)

    def conv(self, name: str, x: Tensor, kernel: Filter, *, relu: bool = True) -> Tensor:
        return self._record(name, x, super().conv(name, x, kernel, relu=relu), 1)

    def _record(self, name: str, x: Tensor, y: Tensor, axis: int) -> Tensor:
        if name.rpartition(".")[2] in _SOURCES:
            rows = torch.nn.functional.pad(
                x.detach().movedim(axis, -1).flatten(0, -2).float(), (0, 1), value=1
            )
            seen = self._seen.setdefault(name, Statistics(torch.zeros(()), torch.zeros(())))
            with torch.autocast("cpu", enabled=False):
                seen.moments = seen.moments + rows.T @ rows

            def note(slope: Tensor) -> None:
                squares = slope.movedim(axis, -1).flatten(0, -2).float().square()
                seen.sensitivity = seen.sensitivity + squares.mean(0)

            y.requires_grad_().register_hook(note)
        return y


def measure(network: Network, batches: list[Batch]) -> dict[str, Statistics]:
    """By the name of each layer whose inputs can be pruned."""
    seen: dict[str, Statistics] = {}
    architecture = network.architecture
    assert architecture.head is not None
    for batch in batches:
        ops = _Recording(batch.images, seen)
        with fast_floats():
            maps = BACKBONES[architecture.backbone].features(ops, network.backbone.weights(), architecture)
            outputs = head(Layers(ops, network.head), maps, architecture.head)
        losses(outputs, batch)["map"].backward()
    return seen


def removals(
    name: str, weight: Tensor, bias: Tensor, seen: Statistics
) -> Iterator[tuple[Tensor, Tensor, float]]:
    """After each step: the inputs that are left, the refitted rows with their bias last, and the error added.

    A filter has a row for each output and place.
    """
    group, places = _SOURCES[name.rpartition(".")[2]][1], weight[0, 0].numel()
    rows = weight.movedim(1, -1).flatten(0, -2).double()
    rows = torch.column_stack([rows, bias.double().repeat_interleave(places) / places])
    worth = seen.sensitivity.double().repeat_interleave(places)[:, None]
    moments = seen.moments.double()
    inverse = torch.linalg.inv(moments + 1e-4 * moments.diag().median() * torch.eye(len(moments)))
    left = torch.arange(weight.shape[1])
    while len(left) > max(group, _UNITS_A_STEP):
        groups = torch.arange(len(left)).reshape(-1, group)
        blocks = torch.linalg.inv(inverse[groups[:, :, None], groups[:, None]])
        parts = (worth.sqrt() * rows[:, :-1]).T.reshape(len(groups), group, -1)
        costs, order = (blocks @ parts * parts).sum((1, 2)).sort()
        count = max(1, _UNITS_A_STEP // group)
        gone = groups[order[:count]].flatten()
        stays = torch.ones(len(inverse), dtype=torch.bool).index_fill_(0, gone, False)
        change = torch.linalg.solve(inverse[gone][:, gone], inverse[gone][:, stays])
        rows = rows[:, stays] - rows[:, gone] @ change
        inverse = inverse[stays][:, stays] - inverse[stays][:, gone] @ change
        left = left[stays[:-1]]
        yield left, rows, float(costs[:count].sum())


def pruned(network: Network, batches: list[Batch], widths: Mapping[str, int]) -> dict[str, Array]:
    """The backbone's weights, where each layer in `widths` has that many inputs."""
    weights, seen = network.backbone.weights(), measure(network, batches)
    for name, width in widths.items():
        weight, (prefix, _, kind) = weights[f"{name}.weight"], name.rpartition(".")
        steps = removals(name, weight, weights[f"{name}.bias"], seen[name])
        left, rows = next((left, rows) for left, rows, _ in steps if len(left) <= width)
        weights[f"{name}.weight"] = rows[:, :-1].reshape(len(weight), *weight.shape[2:], -1).movedim(-1, 1)
        weights[f"{name}.bias"] = rows[:, -1].reshape(len(weight), -1).sum(1)
        for part in (f"{prefix}.{_SOURCES[kind][0]}.{part}" for part in ("weight", "bias")):
            # Queries, keys and values lie one above the other.
            weights[part] = weights[part].unflatten(0, (-1, weight.shape[1]))[:, left].flatten(0, 1)
    return {name: x.float().contiguous().numpy() for name, x in weights.items()}
