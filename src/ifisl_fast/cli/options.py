"""What the commands share: the detector's options, argument types and messages."""

import argparse
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _core
from ..atomic import write
from ..detection.detector import Detector
from ..detection.hints import Hints
from ..detection.settings import PARAMETERS
from ..errors import ModelError
from ..images import MAX_PIXELS
from ..models.registry import BACKBONES, PRESETS
from ..products import parsing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_command(
    commands: Commands, name: str, summary: str, preset: str = PRESETS[0]
) -> argparse.ArgumentParser:
    """A command that runs a detector, by default of this preset."""
    parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    add = parser.add_argument_group("detector").add_argument
    add("--preset", help=f"{', '.join(PRESETS)}; default: the model's own, else {preset}")
    add("--method", choices=_core.METHODS, default=_core.METHODS[0], help="default: %(default)s")
    add("--backbone", metavar="NAME", help=f"for a preset that has several: {', '.join(BACKBONES)}")
    add("--model", type=Path, metavar="FILE", help="an exported model")
    add("--threads", type=positive, metavar="N", help="default: the usable CPUs, at most 4")
    add("--max-pixels", type=positive, default=MAX_PIXELS, metavar="N", help="default: %(default)s")
    add("--set", type=setting, action="append", default=[], metavar="NAME=VALUE", help="change a parameter")
    add("--help-parameters", action=_ListParameters, nargs=0, help="list the parameters, and exit")
    parser.add_argument("-q", "--quiet", action="store_true", help="no progress bar or summary")
    parser.set_defaults(default_preset=preset)
    return parser


def add_hints(parser: argparse.ArgumentParser, scope: str) -> Callable[..., object]:
    """Gives what adds a further option to their group."""
    add = parser.add_argument_group("hints", f"In pixels of {scope}, from its top left corner.").add_argument
    point, region = argument(parsing.point), argument(parsing.region)
    add("--keep", type=point, action="append", metavar="X,Y", help="a point on the object; may be repeated")
    add("--remove", type=point, action="append", metavar="X,Y", help="a point off it; may be repeated")
    add("--box", type=region, metavar="X,Y,W,H", help="around the object; nothing outside it is kept")
    return add


def hints_of(options: argparse.Namespace) -> Hints:
    return Hints.of(options.keep, options.remove, options.box)


class _ListParameters(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from .parameters import parameter_table

        with suppress(BrokenPipeError):  # as into `head`
            print(parameter_table(), flush=True)
        parser.exit()


def make_detector(options: argparse.Namespace, threads: int | None = None) -> Detector:
    chosen = options.preset or options.backbone or options.model
    try:
        return Detector(
            preset=options.preset if chosen else options.default_preset,
            method=options.method,
            backbone=options.backbone,
            model=options.model,
            threads=threads or options.threads,
            **{"max_pixels": options.max_pixels, **dict(options.set)},
        )
    except TypeError as error:
        raise ValueError(str(error)) from None
    except ModelError as error:
        if chosen or options.default_preset == PRESETS[0]:
            raise
        raise ModelError(f"{error}\n`--preset {PRESETS[0]}` needs no download and no cache") from error


def progress(options: argparse.Namespace, total: int | None, unit: str, items: Any = None) -> Any:
    """A progress bar, shown on a terminal only. With `items`, it moves as it is iterated."""
    from tqdm import tqdm  # which takes longer than all the work on one photo

    return tqdm(items, total=total, unit=f" {unit}", disable=options.quiet or None, leave=False)


def report(message: str) -> None:
    """Write to stderr. File names can hold a terminal's control codes, so those are spelled out."""
    from tqdm import tqdm

    text = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in message)
    tqdm.write(f"ifisl-fast: {text}", file=sys.stderr)


def save_figure(figure: Figure, path: Path) -> None:
    content = BytesIO()
    figure.savefig(content, format=path.suffix[1:].lower() or "png")
    write(path, content.getvalue())


def argument[Value](parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """`parse` as an argument's type. argparse would replace a `ValueError`'s message with its own."""

    def parsed(text: str) -> Value:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parsed


positive = argument(parsing.positive)


def _background(text: str) -> tuple[int, ...] | str | Path:
    try:
        return parsing.background(text)
    except ValueError as error:
        if not os.path.exists(text):  # noqa: PTH110 (never raises)
            raise ValueError(f"{error}, or an image that exists") from None
    return Path(text).absolute() if text == "-" else Path(text)


def add_background(add: Callable[..., object], summary: str) -> None:
    add("--background", type=argument(_background), metavar="COLOUR|blur|FILE", help=summary)


def setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    name = name.replace("-", "_")
    if name not in PARAMETERS:
        raise argparse.ArgumentTypeError(f"there is no parameter {name!r}; --help-parameters lists them")
    if value.lower() in ("true", "false"):
        return name, value.lower() == "true"
    try:
        return name, int(value) if value.lstrip("+-").isdecimal() else float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"got {text!r}; pass {name}=NUMBER, or true or false") from None
