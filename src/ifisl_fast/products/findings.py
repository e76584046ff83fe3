"""What was found in each of a file's frames or pages, and what that says about the file."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..detection.result import Location

type Geometry = dict[str, Any]

_MOST_RANGES = 10


class Finding(NamedTuple):
    geometry: Geometry
    has_object: bool

    @classmethod
    def of(cls, location: Location, **more: Any) -> Finding:
        geometry = {
            "size": list(location.size),
            "confidence": round(location.confidence, 4),
            "focus": [round(coordinate, 1) for coordinate in location.focus],
            "boxes": [list(box) for box in location.boxes],
            "heads": [list(box) for box in location.heads],
            "head_scores": [round(score, 3) for score in location.head_scores],
            "lettering": [list(box) for box in location.lettering],
        }
        return cls(geometry | more, bool(location.boxes))


def summary(findings: Sequence[Finding]) -> Geometry:
    """The first that has an object, with the confidence of the worst."""
    described = next((each for each in findings if each.has_object), findings[0]).geometry
    if len(findings) == 1:
        return described
    confidences = [each.geometry["confidence"] for each in findings]
    return described | {"confidence": min(confidences), "worst": confidences.index(min(confidences)) + 1}


def where(flags: Sequence[bool], unit: str) -> str:
    """Such as " in frames 2-5, 8", counted from 1. Empty if that is all of them."""
    if all(flags):
        return ""
    ranges, first = [], 1
    for flag, run in groupby(flags):
        last = first + len(list(run)) - 1
        if flag:
            ranges.append(f"{first}-{last}" if last > first else str(first))
        first = last + 1
    rest = f" and others, {sum(flags)} in all" if len(ranges) > _MOST_RANGES else ""
    return f" in {unit}{'s' * (sum(flags) > 1)} {', '.join(ranges[:_MOST_RANGES])}{rest}"
