"""One round of training, which can be stopped and resumed."""

from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from tqdm import trange

from ifisl_fast.atomic import replacing

from .collection import Collection
from .frozen import Frozen
from .imitation import framing_losses
from .losses import Batch, losses
from .muon import Muon
from .network import Network
from .scenes import Scenes
from .schedules import Round
from .torch_graph import fast_floats

WARMING_STEPS = 40
SAVING_STEPS = 50

Tensors = Mapping[str, torch.Tensor]
Optimizers = list[tuple[torch.optim.Optimizer, float]]  # each with its full rate


def draw_batch(photos: Collection, side: int, plan: Round, *seed: int) -> Batch:
    scenes = Scenes(photos, side, plan.shares, *seed)
    return Batch.of([scenes.draw() for _ in range(plan.batch)])


def head_optimizers(head: Tensors, rate: float) -> Optimizers:
    """Muon for the hidden filters, and AdamW for the rest."""
    hidden = {name: x for name, x in head.items() if x.ndim > 1 and min(x.shape[:2]) > 4}
    others = [x for name, x in head.items() if name not in hidden]
    return [
        (Muon(hidden.values(), rate, weight_decay=0.05), rate),
        (torch.optim.AdamW(others, weight_decay=0), rate / 2),
    ]


def fit(
    network: Network,
    photos: Collection,
    plan: Round,
    seed: tuple[int, ...],
    checkpoint: Path,
    before: Frozen | None = None,
) -> None:
    """The outputs that place a crop are held to those of `before`, so that they are not forgotten."""
    side = network.architecture.side
    torch.manual_seed(seed[0])
    network.complete(draw_batch(photos, side, plan, *seed).images)
    optimizers = head_optimizers(network.head, plan.head_rate)
    if network.backbone.changes:
        optimizers.append(network.backbone.optimizer(plan.backbone_rate))

    def backward(step: int) -> Tensors:
        batch = draw_batch(photos, side, plan, *seed, step + 1)
        parts = losses(outputs := network(batch.images), batch)
        if before:
            parts |= framing_losses(outputs, before(batch.images.numpy()))
        torch.stack(list(parts.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.head.values(), 2)
        return parts

    descend(
        backward, network.backbone.changes | network.head, optimizers, plan.steps, plan.cooling, checkpoint
    )


def descend(
    backward: Callable[[int], Tensors],
    learned: Tensors,
    optimizers: Optimizers,
    steps: int,
    cooling: float,
    checkpoint: Path,
) -> None:
    """`backward` sets the gradients, and gives the losses. It must depend on the step's number alone,
    so that a resumed run ends like an unbroken one. The rates fall to 0 over the last share of the steps,
    `cooling`.
    """
    first = _resume(checkpoint, learned, optimizers) if checkpoint.exists() else 0
    progress = trange(first, steps, initial=first, total=steps, mininterval=20)
    recent: dict[str, float] = {}
    for step in progress:
        parts = backward(step)
        share = min((step + 1) / min(WARMING_STEPS, steps / 10), 1, (1 - step / steps) / cooling)
        for optimizer, rate in optimizers:
            optimizer.param_groups[0]["lr"] = rate * share
            with fast_floats():
                optimizer.step()
            optimizer.zero_grad()
        recent = {name: 0.98 * recent.get(name, x.item()) + 0.02 * x.item() for name, x in parts.items()}
        progress.set_postfix(recent, refresh=False)
        if (step + 1) % SAVING_STEPS == 0:
            with replacing(checkpoint) as temporary, temporary.open("wb") as file:
                torch.save((step + 1, learned, [each.state_dict() for each, _ in optimizers]), file)


def _resume(checkpoint: Path, learned: Tensors, optimizers: Optimizers) -> int:
    step, tensors, states = torch.load(checkpoint, weights_only=True)
    for name, tensor in learned.items():
        tensor.data.copy_(tensors[name])
    for (optimizer, _), state in zip(optimizers, states, strict=True):
        optimizer.load_state_dict(state)
    return int(step)
