"""`studio`'s edge network: a small U-Net from the core's clues about each pixel of a tile to its alpha."""

from .architecture import MatteShape
from .head import Layers, pyramid
from .ops import Floats


def edge_outputs(layers: Layers, shape: MatteShape) -> dict[str, Floats]:
    """By role. The alpha overshoots 0 and 1 where it is sure."""
    ops, features = layers.ops, []
    x = clues = ops.clues()
    for level, width in enumerate(shape.widths):
        x = layers.conv(f"down{level}", x, width, 3, stride=2)
        if level:
            x = ops.add(f"down{level}.mixed", x, layers.conv(f"down{level}.conv", x, width, 3, relu=False))
        features.append(x)
    x = pyramid(layers, features, shape.pyramid)[0]
    # A last look at the clues themselves, of which a strand of hair is one pixel wide.
    width = shape.widths[0]
    x = ops.add("last.merged", x, layers.conv("last.clues", clues, width, 3, stride=2, relu=False))
    return {"alpha": layers.logits("logits", layers.conv("last", x, width))}
