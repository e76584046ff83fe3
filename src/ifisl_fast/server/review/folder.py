"""The photos under review: how each one stands, and the threads that bring their outputs up to date."""

import itertools
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ...batch.digests import file_state
from ...batch.journal import Journal, Marks, absolute
from ...batch.plan import Route
from ...batch.run import FolderRun, Outcome, Renderer, Scope, Wishes
from ...detection.hints import NO_HINTS

_PHOTOS_AT_ONCE = 48  # Planning reads each output, so a large folder would be slow to show its first photo.
_SETTLE_SECONDS = 0.25  # The browser needs the CPU to show a click, and another click may follow.


@dataclass(eq=False)
class Item:
    """A photo, with a route for each size of output."""

    name: str
    routes: list[Route]
    outcomes: Sequence[Outcome] = ()
    """Empty until the photo has had its turn."""
    output_state: str | None = None
    """The first output's `file_state` at that time."""
    marks: Marks | None = None
    """Set once the page has read or changed them."""
    was_mended: bool = False
    """On the page."""
    saves_asked: int = 0
    saves_done: int = 0
    revision: int = 0

    @property
    def source(self) -> Path:
        return self.routes[0].source

    @property
    def target(self) -> Path:
        return self.routes[0].target

    @property
    def failure(self) -> str | None:
        return next((outcome.failure for outcome in self.outcomes if outcome.failure), None)

    @property
    def status(self) -> str:
        if self.saves_done < self.saves_asked:
            return "saving"
        if self.failure:
            return "unsaved" if self.was_mended else "failed"
        return "ready" if self.outcomes else "waiting"

    def row(self) -> dict[str, Any]:
        first = self.outcomes[0] if self.outcomes else Outcome(self.routes[0])
        marks = self.marks or first.marks
        return {
            "name": self.name,
            "status": self.status,
            "failure": self.failure,
            "note": first.note,
            "confidence": first.geometry["confidence"] if first.geometry else None,
            "accepted": marks.accepted,
            "output": self.output_state,
            "revision": self.revision,
        }


class Folder:
    """Within `with`, one thread makes the missing outputs, and another saves mends.

    Both write as `cutout` does, but neither holds the lock of a run, so `cutout` need not wait for them.
    """

    def __init__(self, home: Path, routes: Sequence[Route], wishes: Wishes, render: Renderer) -> None:
        self.home = home
        self.items = list(_items(routes))
        self._wishes, self._render, self._scope = wishes, render, Scope(routes)
        self._changed = threading.Condition()
        self._revision = 0
        self._to_save: dict[Item, None] = {}
        self._closing = threading.Event()
        self._threads = [threading.Thread(target=work) for work in (self._make_all, self._save_mends)]

    def __enter__(self) -> Self:
        self.home.mkdir(parents=True, exist_ok=True)
        self._caught_up(Journal(self.home))  # a folder that cannot be written is refused before any work
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Waits until every mend is saved."""
        with self._changed:
            self._closing.set()
            self._changed.notify()
        for thread in self._threads:
            thread.join()

    def changes(self, since: int) -> dict[str, Any]:
        """The rows that changed after that revision; all of them after -1."""
        with self._changed:
            rows = [item.row() | {"id": n} for n, item in enumerate(self.items) if item.revision > since]
            return {"revision": self._revision, "photos": rows}

    def outcomes(self) -> Iterator[Outcome]:
        for item in self.items:
            yield from (outcome._replace(marks=item.marks or outcome.marks) for outcome in item.outcomes)

    def show_marks(self, item: Item, marks: Marks) -> None:
        with self._changed:
            item.marks = marks
            self._revise(item)

    def save(self, item: Item) -> None:
        """Have the outputs follow the hints that are in the journal."""
        with self._changed:
            item.saves_asked += 1
            self._to_save[item] = None
            self._revise(item)
            self._changed.notify()

    def _make_all(self) -> None:
        journal = Journal(self.home)
        for batch in itertools.batched(self.items, _PHOTOS_AT_ONCE, strict=False):
            due = [item for item in batch if not item.saves_asked]
            with closing(self._run(journal, self._wishes, due)) as results:
                for item, outcomes in results:
                    with self._changed:
                        if not item.saves_asked:
                            self._record(item, outcomes)
                    if self._closing.is_set():
                        return

    def _save_mends(self) -> None:
        journal, wishes = Journal(self.home), self._wishes._replace(hints=NO_HINTS, forget_hints=False)
        while item := self._next_to_save():
            asked = item.saves_asked
            [(_, outcomes)] = self._run(journal, wishes, [item])
            with self._changed:
                item.saves_done = asked
                self._record(item, outcomes)

    def _next_to_save(self) -> Item | None:
        with self._changed:
            self._changed.wait_for(lambda: self._to_save or self._closing.is_set())
        self._closing.wait(_SETTLE_SECONDS)
        with self._changed:
            if item := next(iter(self._to_save), None):
                del self._to_save[item]
            return item

    def _run(
        self, journal: Journal, wishes: Wishes, items: Sequence[Item]
    ) -> Generator[tuple[Item, list[Outcome]]]:
        """What would end a command, such as a full disk, fails these photos. The page can try them again."""
        done = 0
        try:
            run = FolderRun(self._caught_up(journal), wishes, self._render)
            with closing(run([route for item in items for route in item.routes], self._scope)) as outcomes:
                for item in items:
                    yield item, list(itertools.islice(outcomes, len(item.routes)))
                    done += 1
        except Exception as error:
            reason = str(error) or type(error).__name__
            for item in items[done:]:
                yield item, [Outcome(route, failure=reason) for route in item.routes]

    @staticmethod
    def _caught_up(journal: Journal) -> Journal:
        with journal.locked():
            return journal

    def _record(self, item: Item, outcomes: list[Outcome]) -> None:
        item.outcomes, item.output_state = outcomes, None
        with suppress(OSError):
            item.output_state = None if outcomes[0].failure else file_state(item.target)
        self._revise(item)

    def _revise(self, item: Item) -> None:
        self._revision += 1
        item.revision = self._revision


def _items(routes: Sequence[Route]) -> Iterator[Item]:
    """Each is named by its path below the folder that holds them all."""
    by_source: dict[Path, list[Route]] = {}
    for route in routes:
        by_source.setdefault(route.source, []).append(route)
    levels = zip(*{absolute(source).parent.parts for source in by_source}, strict=False)
    common = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, levels)))
    for source, own in by_source.items():
        yield Item("/".join(absolute(source).parts[common:]), own)
