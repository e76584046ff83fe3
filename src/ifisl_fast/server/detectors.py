"""Which detector answers a request."""

from functools import cache, partial
from typing import Any

from ..detection.detector import Detector
from ..models.registry import CUTOUT_PRESET, PRESETS

# Any other would have to be downloaded, which a request must not cause.
OFFERED = "fast", "quality", "studio"


class Detectors:
    """The one that `options` choose; or else one for each preset. Each takes one thread for an image."""

    def __init__(self, **options: Any) -> None:
        self._chosen = None
        self._of = cache(partial(Detector, threads=1, **options))
        if any(options.get(name) for name in ("preset", "backbone", "model")):
            self._chosen = self._of()
        else:  # so that a bad option or a damaged model stops the start
            for preset in (PRESETS[0], CUTOUT_PRESET):
                self._of(preset=preset)

    def nearest(self, preset: str) -> Detector:
        if not (self._chosen or preset in OFFERED):
            raise ValueError(f"this service has no preset {preset!r}; pass one of {', '.join(OFFERED)}")
        return self._chosen or self._of(preset=preset)

    def exactly(self, preset: str) -> Detector:
        if (detector := self.nearest(preset)).preset != preset:
            raise ValueError(f"this service has only the preset {detector.preset!r}; leave preset out")
        return detector
