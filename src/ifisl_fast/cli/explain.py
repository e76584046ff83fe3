"""The command explain."""

import argparse

from ..atomic import Inputs
from .options import Commands, add_command, add_hints, hints_of, make_detector, save_figure
from .streams import file_name, image_source


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "explain", "draw each stage of one detection")
    parser.add_argument("image", type=file_name, metavar="IMAGE", help="a file, or - for stdin")
    parser.add_argument(
        "-o", "--output", type=file_name, required=True, metavar="FIGURE", help=".png, .svg, .pdf or -"
    )
    add_hints(parser, "the upright image")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from ..figures.stages import figure

    Inputs([options.image, options.model]).protect(options.output)
    result = make_detector(options).analyze(image_source(options.image), **hints_of(options).keywords())
    save_figure(figure(result), options.output)
    return 0
