"""The commands detect, cutout and crop: their options, and the tasks that those stand for."""

import argparse
from collections.abc import Callable

from ..batch.review import DOUBTFUL
from ..compositing.limits import Size
from ..detection.result import ZOOMS
from ..images.encoding import SUFFIXES
from ..models.registry import CUTOUT_PRESET, PRESETS
from ..products import parsing
from ..products.rendering import Crop, Cutout, Map
from .options import Commands, add_background, add_command, add_hints, argument, positive
from .runs import background_file, run, several_sizes
from .streams import file_name


def add_commands(commands: Commands) -> None:
    detect = _add(commands, "detect", "write saliency maps", "png")
    detect.set_defaults(task=lambda options: Map(), sizes=[])
    add_cutout_command(commands, "cutout", "write the objects without their backgrounds")
    _add_crop_command(commands)


def add_cutout_command(commands: Commands, name: str, summary: str) -> argparse.ArgumentParser:
    """A command with all of cutout's options. The functions in `runs` take what it parses."""
    parser = _add(commands, name, summary, "png", CUTOUT_PRESET)
    add = parser.add_argument
    add_background(add, "default: transparent")
    _add_sizes(add, "of a canvas, with the object centred on it")
    add(
        "--padding",
        type=argument(parsing.padding),
        metavar="SHARE",
        help="of the canvas, free on each side; default with --size: 0.1",
    )
    add("--shadow", action="store_true", help="put a soft shadow under the object")
    parser.set_defaults(task=_cutout)
    return parser


def _add_crop_command(commands: Commands) -> None:
    parser = _add(commands, "crop", "write crops that keep the object", None)
    add, shape = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    shape("--aspect", type=argument(parsing.aspect), metavar="W:H", help="default: 1:1")
    _add_sizes(shape, "crop to this shape, and resize to it")
    region = argument(parsing.region)
    add("--protect", type=region, action="append", default=[], metavar="X,Y,W,H", help="a region to keep")
    add("--zoom", choices=ZOOMS[1:], help="crop tightly; default: the largest crop")
    add(
        "--pad",
        type=argument(parsing.pad),
        nargs="?",
        const=True,
        default=False,
        metavar="COLOUR|auto",
        help="pad to the shape, not cut; auto: only to keep lettering or a graphic whole; "
        "default: with the edge's colour",
    )
    parser.set_defaults(task=lambda o: Crop(o.aspect, _only_size(o), (*o.protect,), o.zoom, o.pad))


def _add_sizes(add: Callable[..., object], summary: str) -> None:
    add(
        "--size",
        type=argument(parsing.size),
        action="append",
        default=[],
        dest="sizes",
        metavar="WxH",
        help=f"{summary}; if repeated, each size gets a folder in OUT",
    )


def _add(
    commands: Commands, name: str, summary: str, default_format: str | None, preset: str = PRESETS[0]
) -> argparse.ArgumentParser:
    parser = add_command(commands, name, summary, preset)
    add = parser.add_argument
    add("inputs", type=file_name, nargs="+", metavar="INPUT", help="image files, folders, or - for stdin")
    add("-o", "--output", required=True, metavar="OUT", help="a folder; for one image, also a file or -")
    formats = [suffix[1:] for suffix in SUFFIXES]
    add("--format", choices=formats, help="default: " + (default_format or "each input's own"))
    add("--quality", type=argument(parsing.quality), metavar="1..100", help="of a JPEG, WebP or AVIF")
    add("--keep-credits", action="store_true", help="keep each input's author and copyright notice")
    add("--json", type=file_name, metavar="FILE", help="write boxes and focus as JSON Lines (- for stdout)")
    add("--review", type=file_name, metavar="FILE", help="list the doubtful results likewise, worst first")
    add(
        "--review-below",
        type=argument(parsing.share),
        metavar="CONFIDENCE",
        help=f"for --review; default: {DOUBTFUL}",
    )
    add("--overwrite", action="store_true", help="replace files in OUT that are not these inputs' outputs")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--wait", type=positive, default=20, metavar="SECONDS", help="for a cluster's workers; default: 20")
    add_hints(parser, "each upright image")(
        "--forget-hints", action="store_true", help="drop the hints that OUT keeps for these inputs"
    )
    parser.set_defaults(run=run, default_format=default_format)
    return parser


def _cutout(options: argparse.Namespace) -> Cutout:
    """A background's file is read here, as a cluster's workers may not have it."""
    file = background_file(options)
    background = file.read_bytes() if file else options.background
    return Cutout(background, _only_size(options), options.padding, options.shadow)


def _only_size(options: argparse.Namespace) -> Size | None:
    """Of several sizes, each route names its own."""
    return options.sizes[0] if options.sizes and not several_sizes(options) else None
