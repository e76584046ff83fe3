"""What a command does with one file. Nothing here writes, so it can run on any thread or machine."""

from dataclasses import dataclass
from pathlib import Path

from ..detection.detector import Detector
from ..detection.hints import Hints
from ..products.rendering import Rendered, Task, render


@dataclass(frozen=True)
class Work:
    """A task with all that it needs. `describe` asks for each image's geometry too."""

    task: Task
    detector: Detector
    describe: bool

    def __call__(self, source: Path | bytes, suffix: str, hints: Hints) -> Rendered | str:
        """The output, or why this file has none."""
        try:
            return render(
                self.detector, source, self.task, suffix, geometry=self.describe, **hints.keywords()
            )
        except ValueError as error:
            return str(error).removeprefix(f"cannot read {source}: " if isinstance(source, Path) else "")
        except MemoryError:
            return "there is not enough memory for it; try fewer --threads"
