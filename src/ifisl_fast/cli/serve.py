"""The command serve."""

import argparse

from ..models.registry import CUTOUT_PRESET, PRESETS
from .options import Commands, add_command, positive

# The defaults are `create_app`'s, which cannot be imported without the `server` extra.
_LIMITS = {
    "max_body": (50_000_000, "bytes in a request"),
    "max_frames": (300, "frames or pages of a picture"),
    "max_waiting": (64, "requests that wait for a thread"),
    "upload_seconds": (60, "for a request's body to arrive"),
}


def add_commands(commands: Commands) -> None:
    usual = f"{CUTOUT_PRESET} for cut-outs and {PRESETS[0]} for the rest"
    parser = add_command(commands, "serve", "answer HTTP requests for maps, cut-outs and crops", usual)
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in; default: %(default)s")
    add("--port", type=int, default=7000, metavar="N", help="0 takes a free one; default: %(default)s")
    add(
        "--allow-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="a site whose pages may call, such as https://example.com, or *; may be repeated",
    )
    add = parser.add_argument_group("limits").add_argument
    for name, (default, summary) in _LIMITS.items():
        option = f"--{name.replace('_', '-')}"
        add(option, type=positive, default=default, metavar="N", help=f"{summary}; default: {default}")
    parser.set_defaults(run=_run, max_pixels=50_000_000)


def _run(options: argparse.Namespace) -> int:
    from ..server import create_app
    from ..server.listening import Listener

    names = "preset", "method", "backbone", "model", "threads", "max_pixels", *_LIMITS
    settings = {name: getattr(options, name) for name in names} | dict(options.set)
    try:
        app = create_app(allow_origins=options.allow_origin, **settings)
    except TypeError as error:
        raise ValueError(str(error)) from None
    with Listener(options.host, options.port) as listener:
        print(listener.address, flush=True)
        listener.run(app)
    return 0
