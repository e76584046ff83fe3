"""The command explain."""

import argparse
from pathlib import Path

from ..atomic import Inputs
from .options import Commands, add_command, make_detector, save_figure


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "explain", "draw each stage of one detection")
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FIGURE", help=".png, .svg or .pdf"
    )
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from ..explain import figure

    Inputs([options.image]).protect(options.output)
    save_figure(figure(make_detector(options).analyze(options.image)), options.output)
    return 0
