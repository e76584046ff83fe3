"""Runs detect, cutout or crop on a file or on folders, from their parsed options."""

import argparse
import json
import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .. import __version__
from ..atomic import STANDARD, Inputs, is_stdout, is_stream, write
from ..batch.attempt import Request, attempt_sizes, by_photo
from ..batch.digests import digest
from ..batch.journal import Marks, absolute, journal_that_lists, journals_over, open_for_run
from ..batch.photos import gather
from ..batch.plan import Route, own_suffix, plan
from ..batch.review import DOUBTFUL, record_of, to_review
from ..batch.run import FolderRun, Outcome, Wishes
from ..batch.tasks import Work
from ..compositing.limits import Size
from ..detection.hints import Hints
from ..detection.settings import choose_model
from ..images.encoding import SUFFIXES
from ..images.finding import has_image_suffix
from ..models import cached_model
from ..products.rendering import Cutout, Rendered
from ..runtime import default_threads
from ..runtime.parallel import ordered_map
from .options import (
    hints_of,
    make_detector,
    progress,
    report,
)
from .streams import file_name, image_source


class FolderPlan(NamedTuple):
    home: Path
    """The folder whose journal records the outputs."""
    routes: list[Route]
    is_complete: bool
    """False if some folder could not be listed."""


def run(options: argparse.Namespace) -> int:
    first, output = options.inputs[0], file_name(options.output)
    names_a_file = has_image_suffix(output) and not (output.is_dir() or options.output[-1] in "/\\")
    if not (names_a_file or is_stream(output)):
        return run_folder(options, plan_folder(options, output))
    if names_a_file and output.suffix.lower() not in SUFFIXES:
        raise ValueError(
            f"cannot write {output.suffix} files; pass a name that ends in {', '.join(SUFFIXES)}"
        )
    if len(options.inputs) > 1 or (first != STANDARD and first.is_dir()):
        raise ValueError(f"{output} names one file; for several images pass a folder, such as out/")
    if several_sizes(options):
        raise ValueError(f"{output} names one file; for several sizes pass a folder, such as out/")
    if names_a_file and options.format and f".{options.format}" != output.suffix.lower():
        raise ValueError(f"--format {options.format} does not fit the name {output}; leave it out")
    return _run_file(options, Route(first, output))


def _run_file(options: argparse.Namespace, route: Route) -> int:
    Inputs([route.source, options.model, background_file(options)]).protect(
        route.target, options.json, options.review
    )
    _check_lists(options)
    hints = hints_of(options)
    if folder := _journal_for(route, hints):
        return account(options, recorded(options, folder, [route], overwrite=True))["failed"]
    work = work_of(options, 1 if options.scheduler else None)
    source = image_source(route.source)
    suffix = route.target.suffix if has_image_suffix(route.target) else _suffix(options) or own_suffix(source)
    [rendered] = render_requests(options, work, [Request(source, suffix, hints)])
    if isinstance(rendered, str):
        raise ValueError(f"{route.source}: {rendered}")
    write(route.target, rendered.content)
    outcome = Outcome(route, rendered.geometry, note="; ".join(rendered.notes), marks=Marks(hints))
    return account(options, [outcome])["failed"]


def _journal_for(route: Route, hints: Hints) -> Path | None:
    """The folder whose journal must hear of one file: it is a run's output, or a mend in the place of one."""
    source, target = route.source, route.target
    if source == STANDARD or not source.is_file() or is_stream(target):
        return None
    if folder := journal_that_lists(target.parent, [target]):
        return folder
    return next(journals_over(target.parent), None) if hints and source.stem == target.stem else None


def plan_folder(options: argparse.Namespace, folder: Path) -> FolderPlan:
    """Each input's output. A plan that would write over an input is refused."""
    if STANDARD in options.inputs:
        raise ValueError("stdin has no name to give its output; pass it alone, with a file or - for -o")
    if folder.is_file():
        raise ValueError(f"{folder} is a file; pass a folder, or an image's name, to -o")
    unlisted: list[OSError] = []
    photos, outputs = gather(options.inputs, folder, unlisted.append)
    for error in unlisted:
        report(f"{error.filename}: {error.strerror}")
    if outputs and not (options.quiet and photos):
        report(f"passed over {len(outputs)} outputs of other runs, such as {outputs[0]}")
    if not photos:
        raise ValueError(f"found no images in {', '.join(map(str, options.inputs))}")
    routes = plan(photos, folder, _suffix(options), several_sizes(options))
    if file := background_file(options):
        background = Inputs([file])
        background.protect(*(route.target for route in routes if route.target in background))
    if options.json or options.review:
        Inputs([options.model, *(route.source for route in routes)]).protect(options.json, options.review)
    _check_lists(options)
    # A mend may name a part of an output tree.
    home = folder if absolute(folder) in journals_over(folder) else None
    home = home or journal_that_lists(folder, [route.target for route in routes]) or folder
    return FolderPlan(home, routes, not unlisted)


def run_folder(options: argparse.Namespace, planned: FolderPlan) -> int:
    """Bring the outputs up to date, with a progress bar and a summary. Gives the exit status."""
    home, routes, is_complete = planned
    outcomes = recorded(options, home, routes, options.overwrite)
    with closing(outcomes), progress(options, len(routes), "images", outcomes) as bar:
        counts = account(options, bar, bar.write)
    if not options.quiet:
        report(", ".join(f"{count} {state}" for state, count in counts.items()))
    return 1 if counts["failed"] or not is_complete else 0


def recorded(
    options: argparse.Namespace, folder: Path, routes: Sequence[Route], overwrite: bool
) -> Generator[Outcome]:
    """Bring the outputs up to date, with the journal of `folder`."""
    # One thread an image is the best throughput, and gives the same bytes whatever --threads is.
    work = work_of(options, threads=1)
    wishes = wishes_of(options, work, overwrite)
    folder.mkdir(parents=True, exist_ok=True)
    with open_for_run(folder, lambda: report(f"waiting for another run into {folder}")) as journal:
        yield from FolderRun(journal, wishes, partial(render_requests, options, work))(routes)


def wishes_of(options: argparse.Namespace, work: Work, overwrite: bool) -> Wishes:
    return Wishes(
        _settings(options, work),
        describe=work.describe,
        overwrite=overwrite,
        set_aside=not options.overwrite,
        hints=hints_of(options),
        forget_hints=options.forget_hints,
    )


def _suffix(options: argparse.Namespace) -> str | None:
    name = options.format or options.default_format
    return f".{name}" if name else None


def work_of(options: argparse.Namespace, threads: int | None) -> Work:
    task = options.task(options)
    # A cut-out's geometry tells whether anything was found.
    describe = bool(options.json or options.review) or isinstance(task, Cutout)
    work = Work(task, make_detector(options, threads), describe, options.quality, options.keep_credits)
    if file := background_file(options):
        try:
            task.backdrop(work.detector)
        except ValueError as error:
            raise ValueError(f"{file}: {error}") from None
    return work


def _settings(options: argparse.Namespace, work: Work) -> str:
    """All that decides an output, besides its input."""
    detector = work.detector
    model = options.model or cached_model(choose_model(detector.preset, detector.backbone))
    parameters = {name: value for name, value in detector.parameters.items() if name != "max_pixels"}
    task = work.task
    if isinstance(task, Cutout) and isinstance(task.background, bytes):
        task = replace(task, background=digest(task.background))
    encoding = work.quality, work.keep_credits
    return repr((__version__, task, encoding, digest(model.read_bytes()), detector.method, parameters))


def render_requests(
    options: argparse.Namespace, work: Work, requests: Sequence[Request]
) -> Generator[Rendered | str]:
    if options.scheduler:
        from ..batch.cluster import render_on_cluster

        on_wait = partial(report, f"the cluster has no workers; waiting up to {options.wait} seconds")
        yield from render_on_cluster(work, requests, options.scheduler, options.wait, on_wait)
    else:
        photos = list(by_photo(requests))
        workers = min(options.threads or default_threads(), max(len(photos), 1))
        for outputs in ordered_map(partial(attempt_sizes, work), photos, workers):
            yield from outputs


def check_list_name(option: str, path: Path | None, example: str) -> None:
    """`--json *.jpg` would take the first photo for this file, and `--json *.mp4` the first clip."""
    if path is None or path == STANDARD:
        return
    if path.is_dir() or has_image_suffix(path) or path.suffix.lower() in (".mp4", ".mov", ".mkv", ".webm"):
        raise ValueError(f"{option} got {path}; pass a file's name, such as {example}.jsonl, or -")


def _check_lists(options: argparse.Namespace) -> None:
    check_list_name("--json", options.json, "boxes")
    check_list_name("--review", options.review, "review")
    if options.review_below is not None and not options.review:
        raise ValueError("--review-below needs --review, with a file or - for the list")


def account(
    options: argparse.Namespace, outcomes: Iterable[Outcome], show: Callable[[str], None] = print
) -> dict[str, int]:
    """Report failures, write the lists, and count the outcomes. `show` writes a line to stdout."""
    counts = {"written": 0, "up to date": 0, "failed": 0}
    lines, seen, hinted, given = [], [], 0, hints_of(options)
    live, said = options.json and is_stdout(options.json), ""
    for outcome in outcomes:
        route, geometry, failure, kept, note, marks = outcome
        if options.review:
            seen.append(outcome)
        counts["failed" if failure else "up to date" if kept else "written"] += 1
        hinted += bool(marks.hints) and marks.hints != given
        if (failure or note) and (message := f"{route.source}: {failure or note}") != said:
            report(said := message)  # once for all of a photo's sizes
        if options.json and geometry:
            line = json.dumps(record_of(outcome))
            if live:
                show(line)
                sys.stdout.flush()
            else:
                lines.append(line + "\n")
    if hinted and not options.quiet:
        report(f"{hinted} kept the hints of earlier runs; --forget-hints drops them")
    # If every file failed, an earlier run's lines stay with its outputs.
    if options.json and not live and (lines or not options.json.is_file()):
        write(options.json, "".join(lines).encode())
    if options.review:
        below = DOUBTFUL if options.review_below is None else options.review_below
        doubtful = to_review(seen, below)
        write(options.review, "".join(json.dumps(record) + "\n" for record in doubtful).encode())
        counts["to review"] = len(doubtful)
    return counts


def several_sizes(options: argparse.Namespace) -> list[Size]:
    """The sizes that each get a folder: none, if there is only one."""
    sizes = list(dict.fromkeys(options.sizes))
    return sizes if len(sizes) > 1 else []


def background_file(options: argparse.Namespace) -> Path | None:
    background = getattr(options, "background", None)
    return background if isinstance(background, Path) else None
