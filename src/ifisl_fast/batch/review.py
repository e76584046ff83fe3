"""A run's outcomes as records for JSON Lines, and those that a person should look at."""

from collections.abc import Iterable
from typing import Any

from .run import Outcome

DOUBTFUL = 0.5


def record_of(outcome: Outcome) -> dict[str, Any]:
    source, target = outcome.route.source, outcome.route.target
    if outcome.geometry is None:
        return {"input": str(source), "confidence": 0.0, "failure": outcome.failure}
    record = {"input": str(source), "output": str(target), **outcome.geometry}
    return record | {"hints": hints.keywords()} if (hints := outcome.marks.hints) else record


def to_review(outcomes: Iterable[Outcome], below: float) -> list[dict[str, Any]]:
    """The files with a confidence under `below`, the lowest first, but for those that a person accepted.

    One that failed has none.
    """
    unsettled = (outcome for outcome in outcomes if outcome.failure or not outcome.marks.accepted)
    records = (record for record in map(record_of, unsettled) if record["confidence"] < below)
    return sorted(records, key=lambda record: record["confidence"])
