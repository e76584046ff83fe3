"""VGG16 and VGG19 (Simonyan and Zisserman, 2015), from timm's or torchvision's tensors."""

from ..errors import ModelError
from .architecture import Architecture
from .ops import Filter, Map, Ops, Weights


def fold(published: Weights, architecture: Architecture) -> Weights:
    """VGG has no norms to fold."""
    return published


def features(ops: Ops, weights: Weights, architecture: Architecture) -> list[Map]:
    """The first pooling layer and the last convolution."""
    blocks, index, inputs = architecture.layers, 0, 3
    maps: list[Map] = []
    for block, convolutions in enumerate(blocks):
        outputs = min(64 << block, 512)
        for _ in range(convolutions):
            name = f"features.{index}"
            kernel = _filter(weights, name, outputs, inputs)
            maps.append(ops.conv(name, maps[-1], kernel) if maps else ops.stem(name, kernel))
            index, inputs = index + 2, outputs  # torchvision numbers the ReLU and pooling layers too
        if block < len(blocks) - 1:
            maps.append(ops.max_pool(maps[-1], 2))
            index += 1
    return [maps[blocks[0]], maps[-1]]


def _filter(weights: Weights, name: str, outputs: int, inputs: int) -> Filter:
    weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    if (weight.shape, bias.shape) != ((outputs, inputs, 3, 3), (outputs,)):
        raise ModelError(
            f"{name} has a weight of shape {weight.shape} and a bias of shape {bias.shape}; pass the "
            f"weights of a plain VGG, where it is a 3 x 3 convolution from {inputs} to {outputs} channels"
        )
    return Filter(weight, bias)
