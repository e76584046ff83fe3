"""The sizes that, with its weights, define a network."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class HeadShape:
    """Lists have one entry for each level, from stride 4 to the coarsest."""

    widths: list[int]
    dilations: list[list[int]]  # one residual 3 x 3 convolution for each
    scene: list[bool]  # whether the level is told the whole image's mean
    pixel_widths: list[int] = field(default_factory=list)  # strides 4 and 8, for a backbone without them
    branch_width: int = 0  # of the branches that give heads and the expected IoU; 0 for neither
    lettering_width: int = 0  # of the branch that finds lettering and graphics; 0 for none


@dataclass(frozen=True)
class Architecture:
    backbone: str
    side: int
    layers: list[int]  # VGG: convolutions a block; ResNet: blocks a stage; DINOv2: the layers to read
    head: HeadShape | None = None

    @classmethod
    def parse(cls, entries: Mapping[str, Any]) -> Architecture:
        head = entries.get("head")
        return cls(entries["backbone"], entries["side"], entries["layers"], head and HeadShape(**head))


@dataclass(frozen=True)
class MatteShape:
    input: list[int]  # height, width and clues
    widths: list[int]  # from stride 2 to the coarsest
    dilations: list[list[int]]  # on the way up, one residual 3 x 3 convolution for each

    @property
    def pyramid(self) -> HeadShape:
        return HeadShape(self.widths, self.dilations, [False] * len(self.widths))
