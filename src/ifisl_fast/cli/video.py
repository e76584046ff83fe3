"""The command video."""

import argparse

from ..atomic import Inputs
from ..products import parsing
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
from .streams import file_name


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "video", "write a video's saliency, its object cut out, or a crop of it")
    add = parser.add_argument
    add("input", type=file_name, metavar="IN", help="a file, or - for stdin")
    add("-o", "--output", type=file_name, required=True, metavar="OUT", help=".mp4, .mov, .mkv, .webm or -")
    add("--format", metavar="NAME", help="such as webm, if OUT's name does not tell; default for -: mp4")
    add("--smoothing", type=float, default=0.7, help="over time, from 0 (none) to below 1; default: 0.7")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind(
        "--aspect",
        type=argument(parsing.aspect),
        metavar="W:H",
        help="crop to this shape, following the subject, with the sound",
    )
    add_background(kind, "put the object on this, with the sound; transparent needs .webm, .mkv or .mov")
    add_hints(parser, "the first frame as a player shows it")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from ..video import convert

    Inputs([options.model]).protect(options.output)
    stream = make_detector(options).stream(options.smoothing)
    with progress(options, None, "frames") as bar:

        def on_frame(total: int) -> None:
            bar.total = total
            bar.update()

        choices = {
            "background": options.background,
            "aspect": options.aspect,
            "format": options.format,
            **hints_of(options).keywords(),
        }
        notes = convert(options.input, options.output, stream, on_frame=on_frame, **choices)
    for note in notes:
        report(f"{options.input}: {note}")
    return 0
