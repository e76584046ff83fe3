"""The objectness head, written once: training runs it in torch, and export writes it to a graph."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from .graph import Filter, Graph, Map, Weights
from .recipe import HeadShape

X = TypeVar("X")


class Layers(Protocol[X]):
    """The operations that a head is made of. See `Graph` for their meaning."""

    def stem(self, name: str, channels: int, size: int, stride: int) -> X: ...
    def conv(
        self,
        name: str,
        x: X,
        channels: int,
        size: int = 1,
        *,
        stride: int = 1,
        dilation: int = 1,
        relu: bool = True,
    ) -> X: ...
    def add(self, name: str, a: X, b: X) -> X: ...
    def mean(self, name: str, x: X) -> X: ...
    def unfold(self, x: X, channels: int) -> X: ...


def objectness(net: Layers[X], features: Sequence[X], shape: HeadShape) -> X:
    """Logits at stride 2, from feature maps that halve in size from one to the next."""
    levels = list(features)
    if shape.pixel_widths:
        fine, coarse = shape.pixel_widths
        x = net.conv("pixels.4", net.stem("pixels", fine, 7, 4), fine, 3)
        levels = [x, net.conv("pixels.8", x, coarse, 3, stride=2), *levels]

    x = net.conv("top", levels[-1], shape.widths[-1])
    for level in reversed(range(len(levels))):
        name, width = f"level{level}", shape.widths[level]
        if level < len(levels) - 1:
            above = net.unfold(net.conv(f"{name}.above", x, 4 * width, relu=False), width)
            x = net.add(f"{name}.merged", above, net.conv(f"{name}.side", levels[level], width, relu=False))
        if shape.scene[level]:
            scene = net.mean(f"{name}.mean", net.conv(f"{name}.cues", x, width))
            x = net.add(f"{name}.informed", x, net.conv(f"{name}.scene", scene, width, relu=False))
        for index, dilation in enumerate(shape.dilations[level]):
            change = net.conv(f"{name}.{index}.conv", x, width, 3, dilation=dilation, relu=False)
            x = net.add(f"{name}.{index}", x, change)
    return net.unfold(net.conv("logits", x, 4, 3, relu=False), 1)


class GraphLayers:
    """`Layers` that writes trained `weights` to a graph."""

    def __init__(self, graph: Graph, weights: Weights) -> None:
        self._graph, self._weights = graph, weights
        self.add, self.mean, self.unfold = graph.add, graph.mean, graph.unfold

    def stem(self, name: str, channels: int, size: int, stride: int) -> Map:
        return self._graph.stem(name, self._filter(name, stride, 1))

    def conv(
        self,
        name: str,
        x: Map,
        channels: int,
        size: int = 1,
        *,
        stride: int = 1,
        dilation: int = 1,
        relu: bool = True,
    ) -> Map:
        return self._graph.conv(name, x, self._filter(name, stride, dilation), relu=relu)

    def _filter(self, name: str, stride: int, dilation: int) -> Filter:
        return Filter(self._weights[f"{name}.weight"], self._weights[f"{name}.bias"], stride, dilation)
