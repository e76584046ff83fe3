"""The trained head: a feature pyramid that gives the map, heads, lettering and the expected IoU."""

from collections.abc import Sequence

from .architecture import HeadShape
from .ops import Filter, Floats, Map, Ops, Weights


class Layers:
    """Convolutions by name. Training overrides `filter`, to make the weights that a new head lacks."""

    def __init__(self, ops: Ops, weights: Weights) -> None:
        self.ops, self.weights = ops, weights

    def filter(
        self, name: str, x: Map | None, channels: int, size: int, stride: int, dilation: int
    ) -> Filter:
        return Filter.named(self.weights, name, stride, dilation)

    def stem(self, name: str, channels: int, size: int, stride: int) -> Map:
        return self.ops.stem(name, self.filter(name, None, channels, size, stride, 1))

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
        return self.ops.conv(name, x, self.filter(name, x, channels, size, stride, dilation), relu=relu)

    def logits(self, name: str, x: Map) -> Floats:
        """One channel, twice as fine as `x`."""
        return self.ops.to_floats(self.ops.unfold(self.conv(name, x, 4, 3, relu=False), 1))


def head(layers: Layers, features: Sequence[Map], shape: HeadShape) -> dict[str, Floats]:
    """The outputs by their roles, from feature maps that halve in size from one to the next."""
    levels = pyramid(layers, features, shape)
    outputs = {"objectness": layers.logits("logits", levels[0])}
    if width := shape.branch_width:
        outputs["heads"] = layers.logits("heads.logits", layers.conv("heads.hidden", levels[1], width, 3))
        outputs["expected_iou"] = _expected_iou(layers, levels[-1], outputs["objectness"], width)
    if width := shape.lettering_width:
        outputs |= _lettering(
            layers, features[1] if len(features) > 2 else levels[1], features[:3][-1], width
        )
    return outputs


def _lettering(layers: Layers, fine: Map, coarse: Map, width: int) -> dict[str, Floats]:
    """From the maps at strides 8 and 16: where the titles are, and whether the picture is a graphic."""
    ops = layers.ops
    cues = layers.conv("lettering.cues", coarse, 4 * width)
    above = ops.unfold(layers.conv("lettering.above", cues, 4 * width, 3, relu=False), width)
    merged = ops.add("lettering.merged", above, layers.conv("lettering.side", fine, width, relu=False))
    graphic = layers.conv("graphic.logits", ops.mean("graphic.mean", cues), 1, relu=False)
    return {
        "lettering": layers.logits("lettering.logits", layers.conv("lettering.hidden", merged, width, 3)),
        "graphic": ops.to_floats(graphic),
    }


def pyramid(layers: Layers, features: Sequence[Map], shape: HeadShape) -> list[Map]:
    """Each level, from the finest up, once it has heard from the coarser ones."""
    ops, inputs = layers.ops, list(features)
    if shape.pixel_widths:
        fine, coarse = shape.pixel_widths
        x = layers.conv("pixels.4", layers.stem("pixels", fine, 7, 4), fine, 3)
        inputs = [x, layers.conv("pixels.8", x, coarse, 3, stride=2), *inputs]

    x, levels = layers.conv("top", inputs[-1], shape.widths[-1]), []
    for level in reversed(range(len(inputs))):
        name, width = f"level{level}", shape.widths[level]
        if level < len(inputs) - 1:
            above = ops.unfold(layers.conv(f"{name}.above", x, 4 * width, relu=False), width)
            x = ops.add(
                f"{name}.merged", above, layers.conv(f"{name}.side", inputs[level], width, relu=False)
            )
        if shape.scene[level]:
            scene = ops.mean(f"{name}.mean", layers.conv(f"{name}.cues", x, width))
            x = ops.add(f"{name}.informed", x, layers.conv(f"{name}.scene", scene, width, relu=False))
        for index, dilation in enumerate(shape.dilations[level]):
            change = layers.conv(f"{name}.{index}.conv", x, width, 3, dilation=dilation, relu=False)
            x = ops.add(f"{name}.{index}", x, change)
        levels.append(x)
    return levels[::-1]


def _expected_iou(layers: Layers, top: Map, logits: Floats, width: int) -> Floats:
    """The IoU that the map's own probabilities promise, corrected for the kind of scene that this is.

    The promise is mean(p * p) / mean(p + p - p * p): the overlap of two masks drawn from the probabilities p.
    """
    ops = layers.ops
    node, tiny = ops.node, ops.constant(2e-4)
    p = node("Sigmoid", logits)
    both = node("ReduceMean", node("Mul", p, p), axes=[1, 2])
    disputed = node("Sub", node("ReduceMean", p, axes=[1, 2]), both)
    odds = node("Div", node("Add", both, ops.constant(1e-5)), node("Add", disputed, tiny))
    summary = ops.mean("trust.mean", layers.conv("trust.cues", top, 2 * width))
    correction = ops.to_floats(layers.conv("trust", summary, 1, relu=False))
    return node("Sigmoid", node("Add", node("Log", odds), correction))
