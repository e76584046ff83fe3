"""What the commands share: the detector's options, argument types and messages."""

import argparse
import math
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _core
from ..atomic import write
from ..compositing.cutout import BLUR, parse_colour
from ..detection.detector import Detector
from ..detection.hints import Hints
from ..detection.settings import PARAMETERS
from ..errors import ModelError
from ..images import MAX_PIXELS
from ..models.registry import BACKBONES, PRESETS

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
    add("--max-pixels", type=positive, default=MAX_PIXELS, metavar="N", help=f"default: {MAX_PIXELS}")
    add("--set", type=setting, action="append", default=[], metavar="NAME=VALUE", help="change a parameter")
    add("--help-parameters", action=_ListParameters, nargs=0, help="list the parameters, and exit")
    parser.add_argument("-q", "--quiet", action="store_true", help="no progress bar or summary")
    parser.set_defaults(default_preset=preset)
    return parser


def add_hints(parser: argparse.ArgumentParser, scope: str) -> Callable[..., object]:
    """Gives what adds a further option to their group."""
    add = parser.add_argument_group("hints", f"In pixels of {scope}, from its top left corner.").add_argument
    add("--keep", type=_point, action="append", metavar="X,Y", help="a point on the object; may be repeated")
    add("--remove", type=_point, action="append", metavar="X,Y", help="a point off it; may be repeated")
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


def positive(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"got {text!r}; pass a whole number above 0")
    return int(text)


def _point(text: str) -> tuple[float, ...]:
    if re.fullmatch(r"-?\d{1,9}(\.\d+)?, ?-?\d{1,9}(\.\d+)?", text):
        return tuple(map(float, text.split(",")))
    raise argparse.ArgumentTypeError(f"got {text!r}; pass x,y in pixels, such as 120,80")


def region(text: str) -> tuple[int, ...]:
    if re.fullmatch(r"\d{1,9},\d{1,9}(,[1-9]\d{0,8}){2}", text):
        return tuple(map(int, text.split(",")))
    raise argparse.ArgumentTypeError(f"got {text!r}; pass x,y,width,height in pixels, such as 0,0,120,40")


def aspect(text: str) -> float:
    with suppress(ValueError, ZeroDivisionError):
        width, height = re.split("[:/x]", text) if re.search("[:/x]", text) else (text, "1")
        if 0 < (ratio := float(width) / float(height)) < math.inf:
            return ratio
    raise argparse.ArgumentTypeError(f"got {text!r}; pass width over height, such as 16:9 or 1.5")


def colour(text: str) -> tuple[int, ...]:
    try:
        return parse_colour([int(level) for level in text.split(",")] if text[:1].isdigit() else text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"got {text!r}; pass a colour like white, #ff8800 or 255,136,0"
        ) from None


def background(text: str) -> tuple[int, ...] | str | Path:
    if text.lower() == BLUR:
        return BLUR
    with suppress(argparse.ArgumentTypeError):
        return colour(text)
    if os.path.exists(text):  # noqa: PTH110 (never raises)
        return Path(text).absolute() if text == "-" else Path(text)
    raise argparse.ArgumentTypeError(
        f"got {text!r}; pass a colour like white, #ff8800 or 255,136,0; blur; or an image that exists"
    )


def add_background(add: Callable[..., object], summary: str) -> None:
    add("--background", type=background, metavar="COLOUR|blur|FILE", help=summary)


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
