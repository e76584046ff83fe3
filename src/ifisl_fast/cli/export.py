"""The command export."""

import argparse
from pathlib import Path

from .. import models
from ..atomic import Inputs, is_stdout
from .options import Commands
from .streams import file_name


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "export", help="make a model file ahead of time", description="Make a model file, and print its path."
    )
    add = parser.add_argument
    add("name", choices=models.NAMES)
    add("-o", "--output", type=file_name, metavar="FILE", help="- for stdout; default: the cache")
    add("--weights", type=Path, metavar="FILE", help="the backbone's weights, in place of a download")
    add("--head", type=Path, metavar="FILE", help="a head that you trained")
    add("--precision", choices=["int8", "float"], default="int8", help="default: int8")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    Inputs(filter(None, [options.weights, options.head])).protect(options.output)
    sources = {"weights": options.weights, "head": options.head}
    path = models.export(options.name, options.output, precision=options.precision, **sources)
    if not is_stdout(path):
        print(path)
    return 0
