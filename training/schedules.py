"""How each shipped model was trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# How often each kind of scene is made; the names are methods of `Scenes`.
SHARES = {
    "cropped": 58,
    "close_up": 4,
    "zoomed_out": 6,
    "pasted": 4,
    "adjoined": 1,
    "portrait": 10,
    "group": 1.5,
    "product": 9.5,
    "background": 3,
    "landscape": 2,
    "blank": 1,
}
_TEACHERS = {
    "cropped": 51,
    "close_up": 4,
    "zoomed_out": 6,
    "pasted": 5,
    "adjoined": 1,
    "portrait": 13,
    "group": 1.5,
    "product": 11,
    "background": 4,
    "faint_landscape": 2,
    "blank": 1.5,
}


@dataclass(frozen=True)
class Round:
    """Each round starts from the one before it."""

    learning: str  # matches the names of the backbone's tensors that are trained
    steps: int
    batch: int
    backbone_rate: float  # as a share of each row's size
    head_rate: float
    model_labels: bool = True
    cooling: float = 0.6  # the last share of the steps, over which the rates fall to zero
    shares: Mapping[str, float] = field(default_factory=lambda: SHARES)


_RESNET, _DINOV2 = r"layer[234].*", r"block[4-9].*"

SCHEDULES = {
    "fast": [
        Round(_RESNET, 1500, 32, 1.3e-3, 3e-3, cooling=0.4),
        Round(_RESNET, 3900, 32, 1e-3, 2e-3, cooling=0.8),
        Round(".*", 400, 32, 2e-4, 2e-4, cooling=0.8),
    ],
    "quality": [
        Round(_DINOV2, 1200, 12, 1.2e-3, 3e-3, model_labels=False, shares=_TEACHERS),
        Round(_DINOV2, 4600, 12, 1.2e-3, 2e-3, cooling=0.7),
    ],
}
TEACHER = "quality"  # after its first round

# Users' ideas of what is salient differ, so no made-up object is added to their photos.
_YOURS = {"cropped": 78, "close_up": 3, "zoomed_out": 9, "adjoined": 2, "background": 5, "blank": 3}
FINE_TUNING = {
    "fast": Round(_RESNET, 400, 16, 1e-3, 1e-3, shares=_YOURS),
    "quality": Round(_DINOV2, 300, 8, 6e-4, 1e-3, shares=_YOURS),
}


@dataclass(frozen=True)
class Distilling:
    widths: Mapping[str, int]  # how many inputs each of these layers keeps
    learning: str
    steps: int
    batch: int
    faces: int  # of each batch: crowds with marked faces
    graphics: int  # and pages with lettering
    backbone_rate: float
    head_rate: float
    feature_weight: float
    shares: Mapping[str, float]
    cooling: float = 0.8


_MENDED = SHARES | {"box": 7, "corner": 8, "cartoon": 14, "white": 12}

_HARDEST = SHARES | {"box": 40, "corner": 6, "blank": 5, "cartoon": 60, "white": 14}

# Each round learns from the one before it.
DISTILLING = {
    "fast": [
        Distilling({}, "", 600, 16, 0, 5, 0, 5e-4, 0, _MENDED | {"corner": 18, "cartoon": 6, "white": 5})
    ],
    "quality": [
        Distilling({}, "", 520, 12, 0, 3, 0, 6e-4, 0, _MENDED),
        Distilling({}, "block[789].*", 240, 8, 0, 1, 1.5e-3, 5e-4, 0.2, _HARDEST, cooling=0.5),
        # Drawings teach that lines enclose an object. Wheels and frames teach when they do not.
        Distilling({}, "block[789].*", 150, 8, 0, 1, 1.2e-3, 4e-4, 0.2, _HARDEST | {"box": 12, "drawn": 55}),
    ],
}


@dataclass(frozen=True)
class MatteRound:
    steps: int
    batch: int
    rate: float
    backbone_rate: float = 0
    cooling: float = 0.7


# By the roles of `studio`'s graphs.
MATTE_SCHEDULES = {"mask": MatteRound(4700, 10, 1.5e-3, 1e-3), "edges": MatteRound(2600, 24, 1e-3)}
MATTE_FINE_TUNING = MatteRound(300, 8, 4e-4, 3e-4)
