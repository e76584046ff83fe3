"""A trained head on disk: float16 safetensors, with the whole model's activation ranges as metadata."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..atomic import replacing
from ..errors import ModelError
from .graph import Weights
from .int8 import Ranges
from .recipe import Recipe
from .weights import read_weights


def _fit(recipe: Recipe) -> dict[str, Any]:
    """What a head depends on."""
    shape = recipe.head and asdict(recipe.head)
    return {"weights": recipe.source.sha256, "side": recipe.side, "layers": recipe.layers, "shape": shape}


def save_head(path: Path, recipe: Recipe, head: Weights, ranges: Ranges) -> None:
    tensors = {name: np.ascontiguousarray(tensor, np.float16) for name, tensor in head.items()}
    # One entry, since safetensors writes several in a random order.
    metadata = {"ifisl": json.dumps({"fits": _fit(recipe), "ranges": ranges})}
    with replacing(path) as temporary:
        temporary.write_bytes(save(tensors, metadata))


def load_head(path: Path, recipe: Recipe) -> tuple[Weights, Ranges]:
    advice = f"pass a head from `python -m onnx_models.training {recipe.name}`"
    try:
        with safe_open(path, "numpy") as file:
            facts = json.loads(file.metadata()["ifisl"])
        fits, ranges = facts["fits"], facts["ranges"]
    except (OSError, SafetensorError) as error:
        raise ModelError(f"cannot read the head {path}: {error}; {advice}") from error
    except (KeyError, TypeError, ValueError):
        raise ModelError(f"{path} is not a head; {advice}") from None
    if fits != _fit(recipe):
        raise ModelError(f"the head {path} was trained for another model or recipe; {advice}")
    return read_weights(path), ranges
