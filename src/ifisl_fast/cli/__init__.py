"""The `ifisl-fast` command. Each module adds its own subcommands."""

import argparse
import errno
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import MissingExtraError, ModelError
from . import evaluate, explain, export, files, review, serve, video
from .options import report
from .streams import command_line


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 0 if all went well, 1 if anything failed, 2 for bad usage and 130 after Ctrl-C."""
    parser = argparse.ArgumentParser(prog="ifisl-fast", description="Finds the salient object in photos.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (files, review, serve, video, explain, evaluate, export):
        module.add_commands(commands)
    options = parser.parse_args(command_line() if arguments is None else arguments)
    try:
        return int(options.run(options))
    except KeyboardInterrupt:
        report("interrupted")
        return 130
    except (MissingExtraError, ModelError, OSError, ValueError) as error:
        if _is_broken_pipe(error):
            report("the output's reader has gone")
            # Or Python would try stdout again as it exits, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        else:
            report(str(error))
    return 1


def _is_broken_pipe(error: Exception) -> bool:
    if sys.platform == "win32" and type(error) is OSError:
        return error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError)
