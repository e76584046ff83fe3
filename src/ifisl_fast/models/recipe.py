"""Reads onnx_models/NAME/recipe.toml, which says how a model is built."""

import tomllib
from dataclasses import dataclass
from typing import Any

from ..export.architecture import Architecture, MatteShape
from .cache import folders_of
from .registry import MODELS


@dataclass(frozen=True)
class Source:
    """A `model.safetensors` on the Hugging Face hub."""

    repository: str
    revision: str = "main"
    sha256: str | None = None


@dataclass(frozen=True)
class Recipe:
    name: str
    preset: str
    architecture: Architecture
    source: Source  # the published backbone
    tuning: dict[str, Any]  # as `model_file` takes it
    tokens: dict[int, int]  # how many DINOv2 works on, from each of these blocks on
    matte: dict[str, MatteShape]  # by the roles of their graphs


def read_recipe(name: str) -> Recipe:
    entries: dict[str, Any] = {}
    for folder in folders_of(name):
        own = tomllib.loads((folder / "recipe.toml").read_text(encoding="utf-8"))
        entries |= own | {"tuning": entries.get("tuning", {}) | own.get("tuning", {})}
    matte = {role: MatteShape(**sizes) for role, sizes in entries.get("matte", {}).items()}
    preset = next(preset for (preset, _), model in MODELS.items() if model == name)
    source = Source(**entries["source"])
    tokens = {int(block): count for block, count in entries.get("tokens", {}).items()}
    return Recipe(name, preset, Architecture.parse(entries), source, entries["tuning"], tokens, matte)
