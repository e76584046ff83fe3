"""DINOv2-small (Oquab et al., 2023), from the tensors of Hugging Face's `Dinov2Model`."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from .architecture import Architecture
from .ops import PIXEL_MEAN, PIXEL_STD, Array, Floats, Map, Ops, Weights

WIDTH = 384
HEAD_WIDTH = 64
# DINOv2's 14-pixel filters are stretched to 16, so that its grid lines up with strides 4 and 8.
PATCH = 16


def cubic_resampling(source: int, target: int) -> Array:
    """The [target, source] matrix of bicubic resizing, as torch does it."""
    centres = (np.arange(target) + 0.5) * source / target - 0.5
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    d = np.abs(taps - centres[:, None])
    gains = np.where(d <= 1, (1.25 * d - 2.25) * d * d + 1, -0.75 * (((d - 5) * d + 8) * d - 4))
    matrix = np.zeros((target, source))
    np.add.at(matrix, (np.arange(target)[:, None], taps.clip(0, source - 1)), gains)
    return matrix


def _resample(matrix: Array, planes: Array) -> Array:
    """Applies `matrix` along the last two axes. Unlike BLAS, einsum sums alike at any thread count."""
    return np.asarray(np.einsum("xj,...yj->...yx", matrix, np.einsum("yi,...ij->...yj", matrix, planes)))


def _fold_embedding(published: Weights, grid: int) -> dict[str, Array]:
    kernel = published["embeddings.patch_embeddings.projection.weight"] / PIXEL_STD[:, None, None]
    kernel = _resample(cubic_resampling(PATCH, kernel.shape[-1]).T, kernel)
    bias = published["embeddings.patch_embeddings.projection.bias"] - (kernel.sum((2, 3)) * PIXEL_MEAN).sum(1)
    positions = published["embeddings.position_embeddings"][0]
    trained = round((len(positions) - 1) ** 0.5)
    places = _resample(cubic_resampling(trained, grid), positions[1:].T.reshape(WIDTH, trained, trained))
    return {
        "embed.weight": kernel.transpose(2, 3, 1, 0),
        "embed.places": places.reshape(WIDTH, -1).T + bias,
        "embed.first": published["embeddings.cls_token"] + positions[0],
    }


def _fold_block(published: Weights, prefix: str) -> dict[str, tuple[Array, Array]]:
    def pair(name: str) -> tuple[Array, Array]:
        return published[f"{prefix}.{name}.weight"], published[f"{prefix}.{name}.bias"]

    def after_norm(norm: str, *names: str) -> tuple[Array, Array]:
        weight, bias = map(np.concatenate, zip(*map(pair, names), strict=True))
        gain, shift = pair(norm)
        return weight * gain, bias + (weight * shift).sum(1)

    def before_scale(name: str, scale: str) -> tuple[Array, Array]:
        (weight, bias), gain = pair(name), published[f"{prefix}.{scale}.lambda1"]
        return weight * gain[:, None], bias * gain

    return {
        "qkv": after_norm("norm1", *(f"attention.attention.{part}" for part in ("query", "key", "value"))),
        "mix": before_scale("attention.output.dense", "layer_scale1"),
        "widen": after_norm("norm2", "mlp.fc1"),
        "narrow": before_scale("mlp.fc2", "layer_scale2"),
    }


def fold(published: Weights, architecture: Architecture) -> dict[str, Array]:
    """Four matrices for each block that is used, with the norms' and the layer scales' factors folded in."""
    weights = _fold_embedding(published, architecture.side // PATCH)
    for index in range(max(architecture.layers)):
        for name, (weight, bias) in _fold_block(published, f"encoder.layer.{index}").items():
            weights[f"block{index + 1}.{name}.weight"], weights[f"block{index + 1}.{name}.bias"] = (
                weight,
                bias,
            )
    return weights


def embedding(ops: Ops, weights: Weights) -> Floats:
    return ops.embed(weights["embed.weight"], weights["embed.places"], weights["embed.first"])


def block(ops: Ops, weights: Weights, number: int, x: Floats) -> Floats:
    """The weights' shapes say how many heads and hidden units it has, since pruning leaves fewer."""

    def linear(name: str, x: Floats, rows: slice = slice(None)) -> Floats:
        name = f"block{number}.{name}"
        weight, bias = (weights[f"{name}.{part}"][rows] for part in ("weight", "bias"))
        return ops.linear(f"{name}:{rows.start}" if rows.start else name, x, weight, bias)

    # Three products, since ONNX Runtime would split the output of one on a single thread.
    entering, width = ops.standardize(x), len(weights[f"block{number}.qkv.bias"]) // 3
    parts = [linear("qkv", entering, slice(part * width, (part + 1) * width)) for part in range(3)]
    attended = ops.attend(parts, width // HEAD_WIDTH, width)
    x = ops.node("Add", x, linear("mix", attended))
    hidden = ops.node("com.microsoft.Gelu", linear("widen", ops.standardize(x)))
    return ops.node("Add", x, linear("narrow", hidden))


def blocks(ops: Ops, weights: Weights, count: int) -> Iterator[Floats]:
    """The tokens after each of the first `count` blocks."""
    x = embedding(ops, weights)
    for number in range(1, count + 1):
        x = block(ops, weights, number, x)
        yield x


def read(ops: Ops, outputs: Iterable[Floats], layers: Sequence[int]) -> list[Map]:
    """One map at stride 16: the standardised patch tokens of those blocks' `outputs`, side by side."""
    tapped = [ops.standardize(x) for number, x in enumerate(outputs, 1) if number in layers]
    return [ops.patches("tokens", ops.node("Concat", *tapped, axis=2))]


def features(ops: Ops, weights: Weights, architecture: Architecture) -> list[Map]:
    return read(ops, blocks(ops, weights, max(architecture.layers)), architecture.layers)
