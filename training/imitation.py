"""Losses that hold a network to the outputs of a finished one. Tensors are [N, H, W, C]."""

from collections.abc import Mapping

from torch import Tensor
from torch.nn import functional


def divergence(logits: Tensor, taught: Tensor) -> Tensor:
    """Each cell's cross-entropy with the teacher's chance, less the least that it can be."""
    entropy, chances = functional.binary_cross_entropy_with_logits, taught.sigmoid()
    return entropy(logits, chances, reduction="none") - entropy(taught, chances, reduction="none")


def _votes(votes: Tensor, taught: Tensor) -> Tensor:
    boxes = functional.smooth_l1_loss(votes[..., 1:], taught[..., 1:], reduction="none", beta=0.2)
    near = taught[..., :1].sigmoid().square()
    return 30 * divergence(votes[..., 0], taught[..., 0]).mean() + 3 * (near * boxes).sum(-1).mean()


def _gaze(logits: Tensor, taught: Tensor) -> Tensor:
    ours, theirs = (x.flatten(1).log_softmax(1) for x in (logits, taught))
    return 0.5 * functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)


def framing_losses(outputs: Mapping[str, Tensor], taught: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """For those of the teacher's outputs that place a crop."""
    measures = {
        "heads": lambda *pair: 5 * divergence(*pair).mean(),
        "lettering": lambda *pair: 3 * divergence(*pair).mean(),
        "graphic": lambda *pair: 0.1 * divergence(*pair).mean(),
        "faces": _votes,
        "gaze": _gaze,
    }
    return {
        role: measure(outputs[role], taught[role]) for role, measure in measures.items() if role in taught
    }
