"""What a command does with one file. Nothing here writes, so it can run on any thread or machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..compositing.limits import Size
from ..detection.detector import Detector
from ..detection.hints import Hints
from ..products.rendering import Rendered, Task, render_sizes


@dataclass(frozen=True)
class Work:
    """A task with all that it needs. `describe` asks for each image's geometry too."""

    task: Task
    detector: Detector
    describe: bool
    quality: int | None = None
    keep_credits: bool = False

    def __call__(
        self, source: Path | bytes, suffix: str, hints: Hints, sizes: Sequence[Size | None]
    ) -> list[Rendered] | str:
        """The output at each size, where None is the task's own; or why this file has none."""
        options = self.describe, self.quality, self.keep_credits
        try:
            return render_sizes(self.detector, source, self.task, sizes, suffix, hints, *options)
        except ValueError as error:
            return str(error).removeprefix(f"cannot read {source}: " if isinstance(source, Path) else "")
        except MemoryError:
            return "there is not enough memory for it; try fewer --threads"
