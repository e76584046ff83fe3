"""The command video."""

import argparse
from pathlib import Path

from .options import Commands, add_command, colour, make_detector, progress


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "video", "write a video's saliency, or its object on a colour")
    add = parser.add_argument
    add("input", type=Path, metavar="IN")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="such as maps.mp4, .mkv or .webm")
    add("--smoothing", type=float, default=0.7, help="over time, from 0 (none) to below 1; default: 0.7")
    add("--background", type=colour, metavar="COLOUR", help="put the object on this colour, with the sound")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from ..video import convert

    stream = make_detector(options).stream(options.smoothing)
    with progress(options, None, "frames") as bar:

        def on_frame(total: int) -> None:
            bar.total = total or None
            bar.update()

        convert(options.input, options.output, stream, background=options.background, on_frame=on_frame)
    return 0
