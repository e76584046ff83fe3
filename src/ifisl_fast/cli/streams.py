"""`-` for stdin and stdout."""

import sys
from pathlib import Path

from ..atomic import STANDARD


def file_name(text: str) -> Path:
    """An argument's type. `./-` is a file, though `Path` would shorten it to `-`."""
    path = Path(text)
    return path.absolute() if path == STANDARD and text != "-" else path


def image_source(path: Path) -> Path | bytes:
    """What the decoders take for `path`."""
    return sys.stdin.buffer.read() if path == STANDARD else path
