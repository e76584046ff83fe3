"""The command video."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..atomic import Inputs, replacing
from ..products import parsing
from ..products.findings import Geometry
from .options import (
    Commands,
    add_background,
    add_command,
    add_hints,
    argument,
    hints_of,
    make_detector,
    progress,
    report,
)
from .runs import background_file, check_list_name
from .streams import file_name


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "video", "write a video's saliency, its object cut out, or a crop of it")
    add = parser.add_argument
    add("input", type=file_name, metavar="IN", help="a file, or - for stdin")
    add("-o", "--output", type=file_name, required=True, metavar="OUT", help=".mp4, .mov, .mkv, .webm or -")
    add("--format", metavar="NAME", help="such as webm, if OUT's name does not tell; default for -: mp4")
    add("--smoothing", type=float, default=0.7, help="over time, from 0 (none) to below 1; default: 0.7")
    add("--json", type=file_name, metavar="FILE", help="write each frame's boxes and crop as JSON Lines")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind(
        "--aspect",
        type=argument(parsing.aspect),
        metavar="W:H",
        help="crop to this shape, following the subject, with the sound",
    )
    kind("--size", type=argument(parsing.size), metavar="WxH", help="crop to this shape, and resize to it")
    add_background(kind, "put the object on this, with the sound; transparent needs .webm, .mkv or .mov")
    add_hints(parser, "the first frame as a player shows it")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from ..video import convert

    Inputs([options.input, options.model, background_file(options)]).protect(options.output, options.json)
    check_list_name("--json", options.json, "boxes")
    stream = make_detector(options).stream(options.smoothing)
    with progress(options, None, "frames") as bar, _lines(options.json) as on_geometry:

        def on_frame(total: int) -> None:
            bar.total = total
            bar.update()

        choices = {
            "background": options.background,
            "aspect": options.aspect,
            "size": options.size,
            "format": options.format,
            **hints_of(options).keywords(),
        }
        notes = convert(
            options.input, options.output, stream, on_frame=on_frame, on_geometry=on_geometry, **choices
        )
    for note in notes:
        report(f"{options.input}: {note}")
    return 0


@contextmanager
def _lines(path: Path | None) -> Iterator[Callable[[Geometry], None] | None]:
    """What adds a record to a JSON Lines file, which appears only if the video does."""
    if path is None:
        yield None
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary, temporary.open("w", newline="\n") as file:
        yield lambda record: print(json.dumps(record), file=file)
