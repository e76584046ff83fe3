"""What training gives, and its file: safetensors, with the architecture and the 8-bit ranges as metadata."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import ModelError
from .architecture import Architecture
from .int8 import Ranges
from .matte import MatteNetwork, matte_networks, matte_tensors
from .ops import Array, Weights

FORMAT = 3
_CHANGE, _STEP = ".change", ".step"  # format 2 held a change to a matrix in 8 bits, with a step for each row


@dataclass(frozen=True)
class Trained:
    architecture: Architecture
    tensors: Weights
    ranges: Ranges
    base: str | None = None
    """The SHA-256 of the published backbone that the tensors go with; None if they hold the backbone too."""
    format: int = FORMAT
    mattes: Mapping[str, MatteNetwork] = field(default_factory=dict)
    """By role, those of `studio`'s further networks that were trained too."""

    def onto(self, backbone: Weights) -> dict[str, Array]:
        """All the network's weights. A tensor that `backbone` has too is a change to it."""
        return {**backbone, **{name: x + backbone.get(name, 0) for name, x in self.tensors.items()}}


def serialized(trained: Trained) -> bytes:
    """Tensors are float16."""
    tensors = matte_tensors(trained.mattes) | {
        name: x.astype(np.float16) for name, x in trained.tensors.items()
    }
    facts = {"format": FORMAT, "base": trained.base, **asdict(trained.architecture), "ranges": trained.ranges}
    facts["mattes"] = {role: network.ranges for role, network in trained.mattes.items()}
    # One entry, since safetensors writes several in a random order.
    return save({name: np.ascontiguousarray(x) for name, x in tensors.items()}, {"ifisl": json.dumps(facts)})


def _from_format_1(facts: dict[str, Any]) -> dict[str, Any]:
    """Format 1 held a head alone. Only DINOv2's had convolutions on the pixels."""
    fits = facts["fits"]
    backbone = "dinov2-small" if fits["shape"]["pixel_widths"] else "resnet18"
    return {
        **facts,
        **fits,
        "format": 1,
        "base": fits["weights"],
        "backbone": backbone,
        "head": fits["shape"],
    }


def read_trained(path: Path) -> Trained:
    advice = "pass a head that `python -m training` wrote"
    try:
        with safe_open(path, "numpy") as file:
            facts = json.loads(file.metadata()["ifisl"])
            facts = facts if "format" in facts else _from_format_1(facts)
            if facts["format"] > FORMAT:
                raise ModelError(
                    f"the head {path} has the newer format {facts['format']}; upgrade ifisl-fast"
                )
            names = file.keys()
            stored = {name: file.get_tensor(name).astype(np.float32) for name in names}
        for name in [name.removesuffix(_CHANGE) for name in stored if name.endswith(_CHANGE)]:
            stored[name] = stored.pop(name + _CHANGE) * stored.pop(name + _STEP)
        own = {name: x for name, x in stored.items() if "/" not in name}
        mattes = matte_networks(stored, facts.get("mattes", {}))
        trained = Trained(
            Architecture.parse(facts), own, facts["ranges"], facts["base"], facts["format"], mattes
        )
    except (OSError, SafetensorError) as error:
        raise ModelError(f"cannot read the head {path}: {error}; {advice}") from error
    except KeyError, TypeError, ValueError:
        raise ModelError(f"{path} is not a head; {advice}") from None
    if not all(np.isfinite(tensor).all() for tensor in stored.values()):
        raise ModelError(f"the head {path} holds NaN or infinity; pass an undamaged file")
    return trained
