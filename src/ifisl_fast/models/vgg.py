"""VGG16 and VGG19 (Simonyan and Zisserman, 2015), from timm's or torchvision's tensors."""

from collections.abc import Sequence

from ..errors import ModelError
from .graph import Filter, Graph, Map, Weights


def vgg(graph: Graph, weights: Weights, blocks: Sequence[int]) -> list[Map]:
    """The first pooling layer and the last convolution. `blocks` counts each block's convolutions."""
    index, inputs = 0, 3
    maps: list[Map] = []
    for block, convolutions in enumerate(blocks):
        outputs = min(64 << block, 512)
        for _ in range(convolutions):
            name = f"features.{index}"
            kernel = _filter(weights, name, outputs, inputs)
            maps.append(graph.conv(name, maps[-1], kernel) if maps else graph.stem(name, kernel))
            index, inputs = index + 2, outputs  # torchvision numbers the ReLU and pooling layers too
        if block < len(blocks) - 1:
            maps.append(graph.max_pool(maps[-1], 2))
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
