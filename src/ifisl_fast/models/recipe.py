"""Reads onnx_models/NAME/recipe.toml, which says how a model is built."""

import tomllib
from dataclasses import dataclass, field
from typing import Any

from .cache import DATA


@dataclass(frozen=True)
class Source:
    """A `model.safetensors` on the Hugging Face hub."""

    repository: str
    revision: str = "main"
    sha256: str | None = None


@dataclass(frozen=True)
class HeadShape:
    """Lists have one entry for each level, from stride 4 to the coarsest."""

    widths: list[int]
    dilations: list[list[int]]  # one residual 3 x 3 convolution for each
    scene: list[bool]  # whether the level is told the whole image's mean
    pixel_widths: list[int] = field(default_factory=list)  # strides 4 and 8, for a backbone without them


@dataclass(frozen=True)
class Recipe:
    name: str
    preset: str
    backbone: str
    side: int
    source: Source
    layers: list[int]  # VGG: convolutions a block; ResNet: blocks a stage; DINOv2: the layers to read
    head: HeadShape | None = None
    tuning: dict[str, Any] = field(default_factory=dict)  # see export.model_file.Tuning


def read_recipe(name: str) -> Recipe:
    entries = tomllib.loads((DATA / name / "recipe.toml").read_text(encoding="utf-8"))
    entries["source"] = Source(**entries["source"])
    if "head" in entries:
        entries["head"] = HeadShape(**entries["head"])
    return Recipe(name, **entries)
