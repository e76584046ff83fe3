"""ResNet-18 (He et al., 2016), from timm's or torchvision's tensors."""

import numpy as np

from .architecture import Architecture
from .ops import Array, Filter, Map, Ops, Weights


def fold(published: Weights, architecture: Architecture) -> dict[str, Array]:
    """The weight and bias of each convolution that is used, with its batch norm folded in."""
    layers = {"conv1": ("conv1", "bn1")}
    for stage, count in enumerate(architecture.layers, 1):
        for name in (f"layer{stage}.{index}" for index in range(count)):
            layers |= {f"{name}.conv{n}": (f"{name}.conv{n}", f"{name}.bn{n}") for n in (1, 2)}
        if stage > 1:
            name = f"layer{stage}.0.downsample"
            layers[name] = f"{name}.0", f"{name}.1"
    weights = {}
    for name, (conv, norm) in layers.items():
        gain = published[f"{norm}.weight"] / np.sqrt(published[f"{norm}.running_var"] + 1e-5)
        weights[f"{name}.weight"] = published[f"{conv}.weight"] * gain[:, None, None, None]
        weights[f"{name}.bias"] = published[f"{norm}.bias"] - gain * published[f"{norm}.running_mean"]
    return weights


def stem(ops: Ops, weights: Weights) -> Map:
    """At stride 2. The first stage takes its `max_pool`."""
    return ops.stem("conv1", Filter.named(weights, "conv1", 2))


def stage(ops: Ops, weights: Weights, number: int, blocks: int, x: Map) -> Map:
    """Counted from 1. Each but the first halves the map."""

    def conv(name: str, x: Map, stride: int, *, relu: bool) -> Map:
        return ops.conv(name, x, Filter.named(weights, name, stride), relu=relu)

    for index in range(blocks):
        name, stride = f"layer{number}.{index}", 2 if number > 1 and index == 0 else 1
        change = conv(f"{name}.conv2", conv(f"{name}.conv1", x, stride, relu=True), 1, relu=False)
        x = ops.add(name, conv(f"{name}.downsample", x, stride, relu=False) if stride > 1 else x, change)
    return x


def features(ops: Ops, weights: Weights, architecture: Architecture) -> list[Map]:
    """The four stages' outputs, at strides 4, 8, 16 and 32."""
    stages = [ops.max_pool(stem(ops, weights), 3)]
    for number, blocks in enumerate(architecture.layers, 1):
        stages.append(stage(ops, weights, number, blocks, stages[-1]))
    return stages[1:]
