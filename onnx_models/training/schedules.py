"""How each shipped head was trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    steps: int
    fresh_scenes: int  # made for each step; the rest of a batch is recent ones
    focus_shifted: float  # the share of photos whose object is softened


# On ResNet's features, a longer run learns the dataset's habits, and does no better on other photos.
SCHEDULES = {
    "fast": Schedule(steps=2000, fresh_scenes=12, focus_shifted=0),
    "quality": Schedule(steps=3500, fresh_scenes=6, focus_shifted=0.3),
}
