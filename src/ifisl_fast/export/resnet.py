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


def features(ops: Ops, weights: Weights, architecture: Architecture) -> list[Map]:
    """The four stages' outputs, at strides 4, 8, 16 and 32."""

    def conv(name: str, x: Map, stride: int, *, relu: bool) -> Map:
        return ops.conv(name, x, Filter.named(weights, name, stride), relu=relu)

    def block(name: str, x: Map, stride: int) -> Map:
        change = conv(f"{name}.conv2", conv(f"{name}.conv1", x, stride, relu=True), 1, relu=False)
        return ops.add(name, conv(f"{name}.downsample", x, stride, relu=False) if stride > 1 else x, change)

    x = ops.max_pool(ops.stem("conv1", Filter.named(weights, "conv1", 2)), 3)
    stages = []
    for stage, count in enumerate(architecture.layers, 1):
        for index in range(count):
            x = block(f"layer{stage}.{index}", x, 2 if stage > 1 and index == 0 else 1)
        stages.append(x)
    return stages
