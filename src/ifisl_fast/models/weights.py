"""Fetches, checks and reads a backbone's weights."""

import hashlib
import threading
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from ..errors import ModelError
from ..export.ops import Weights
from .recipe import Recipe, Source

_FILE = "model.safetensors"
_FETCHING = threading.Lock()
_LONGEST_WAIT = 86_400  # seconds; a timeout of years, which some mirrors ask for, overflows in the client
_UNUSED = ("pre_logits.", "head.", "classifier.")  # VGG's dense layers, nine tenths of its file
_OTHER_BACKBONES = {"vgg19": ("dinov2-small", "vgg16"), "vgg16": ("dinov2-small",)}


def backbone_weights(recipe: Recipe, file: Path | None) -> tuple[Weights, bool]:
    """The tensors of `file`, or else of the hub's file, and whether that is the very file in the recipe."""
    if file is None:
        return read_weights(_download(recipe)), recipe.source.sha256 is not None
    weights, pinned = read_weights(file), _sha256(file) == recipe.source.sha256
    if not pinned and (recipe.architecture.head or recipe.tuning):
        fitted = "head was trained" if recipe.architecture.head else "parameters were tuned"
        raise ModelError(
            f"{file} is not the file that the {recipe.name} {fitted} on; pass {_FILE} of "
            f"{recipe.source.repository}, whose SHA-256 is {recipe.source.sha256}"
        )
    return weights, pinned


def read_weights(path: Path) -> Weights:
    """The float32 tensors of a safetensors file, or of a torch state dict."""
    try:
        with path.open("rb") as stream:
            pickled = stream.read(9)[8:] != b"{" and path.suffix != ".safetensors"
        tensors = _read_torch(path) if pickled else _read_safetensors(path)
        weights = {name: np.asarray(tensor, np.float32) for name, tensor in tensors.items()}
    except ImportError:
        raise ModelError(
            f"{path} is not a safetensors file; pass one, or install torch to read a .pth file"
        ) from None
    except Exception as error:  # the two readers raise many kinds
        raise ModelError(
            f"cannot read the weights {path}; pass a whole safetensors file or a torchvision state dict "
            f"({type(error).__name__}: {str(error).partition('\n')[0][:120]})"
        ) from error
    for name, tensor in weights.items():
        if not np.isfinite(tensor).all():
            raise ModelError(f"the tensor {name} in {path} holds NaN or infinity; pass an undamaged file")
    return weights


def _read_safetensors(path: Path) -> dict[str, Any]:
    with safe_open(path, "numpy") as file:
        names = file.keys()
        return {name: file.get_tensor(name) for name in names if not name.startswith(_UNUSED)}


def _read_torch(path: Path) -> dict[str, Any]:
    import torch

    state = torch.load(path, map_location="cpu", weights_only=True)
    return {name: t.detach().float().numpy() for name, t in state.items() if not name.startswith(_UNUSED)}


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _fetch(source: Source, *, again: bool) -> Path:
    """Public weights need no token. The client's other settings are global, and are put back."""
    from huggingface_hub import constants, hf_hub_download

    with _FETCHING:
        before = constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_ETAG_TIMEOUT
        constants.HF_HUB_DISABLE_TELEMETRY = True
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
        try:
            return Path(
                hf_hub_download(
                    source.repository, _FILE, revision=source.revision, force_download=again, token=False
                )
            )
        finally:
            constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_ETAG_TIMEOUT = before


def _download(recipe: Recipe) -> Path:
    source = recipe.source
    ways_out = (
        f"Check the connection and the free disk space and try again, or get the weights another way and "
        f"run `ifisl-fast export {recipe.name} --weights FILE`, or pass model= a file exported elsewhere"
    )
    if others := _OTHER_BACKBONES.get(recipe.name):
        choices = (f'backbone="{other}" (--backbone {other})' for other in others)
        ways_out += f', or choose the preset "{recipe.preset}" with {" or ".join(choices)}'
    # The second try replaces a damaged file in the hub's own cache.
    for again in (False, True):
        try:
            path = _fetch(source, again=again)
            if source.sha256 is None or _sha256(path) == source.sha256:
                return path
        except Exception as error:  # the kinds differ between the client's transports
            cause = " ".join(str(error.__cause__ or error).split())
            raise ModelError(
                f"cannot download the {recipe.architecture.backbone} weights from the Hugging Face "
                f"repository {source.repository} ({cause}). {ways_out}"
            ) from error
    raise ModelError(f"{_FILE} of {source.repository} does not have the SHA-256 {source.sha256}. {ways_out}")
