"""ResNet-18 (He et al., 2016), from timm's or torchvision's tensors."""

from collections.abc import Sequence

from .graph import Filter, Graph, Map, Weights, fold_batch_norm


def resnet(graph: Graph, weights: Weights, blocks: Sequence[int]) -> list[Map]:
    """The four stages' outputs, at strides 4, 8, 16 and 32. Each stage keeps its first `blocks`."""

    def folded(conv: str, norm: str, stride: int = 1) -> Filter:
        return Filter(*fold_batch_norm(weights[f"{conv}.weight"], weights, norm), stride)

    def block(name: str, x: Map, stride: int) -> Map:
        y = graph.conv(f"{name}.conv1", x, folded(f"{name}.conv1", f"{name}.bn1", stride))
        y = graph.conv(f"{name}.conv2", y, folded(f"{name}.conv2", f"{name}.bn2"), relu=False)
        if stride > 1:
            shortcut = folded(f"{name}.downsample.0", f"{name}.downsample.1", stride)
            x = graph.conv(f"{name}.downsample", x, shortcut, relu=False)
        return graph.add(name, x, y)

    x = graph.max_pool(graph.stem("conv1", folded("conv1", "bn1", 2)), 3)
    stages = []
    for stage, count in enumerate(blocks, 1):
        for index in range(count):
            x = block(f"layer{stage}.{index}", x, 2 if stage > 1 and index == 0 else 1)
        stages.append(x)
    return stages
