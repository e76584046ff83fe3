"""What a command does with one file. Nothing here writes, so it can run on any thread or machine."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..compositing.limits import Size
from ..detection.detector import Detector
from ..detection.hints import Hints
from ..detection.result import Result
from ..products.rendering import Map, Rendered, Task, render


@dataclass(frozen=True)
class Work:
    """A task with all that it needs. `describe` asks for each image's geometry too."""

    task: Task
    detector: Detector
    describe: bool
    quality: int | None = None
    keep_credits: bool = False

    def __call__(
        self, source: Path | bytes | Result, suffix: str, hints: Hints, size: Size | None = None
    ) -> Rendered | str:
        """The output, or why this file has none."""
        task = self.task if size is None or isinstance(self.task, Map) else replace(self.task, size=size)
        try:
            return render(
                self.detector,
                source,
                task,
                suffix,
                geometry=self.describe,
                quality=self.quality,
                keep_credits=self.keep_credits,
                **hints.keywords(),
            )
        except ValueError as error:
            return str(error).removeprefix(f"cannot read {source}: " if isinstance(source, Path) else "")
        except MemoryError:
            return "there is not enough memory for it; try fewer --threads"
