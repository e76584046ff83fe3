"""What a folder run left in its output folder."""

from pathlib import Path


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(f.relative_to(folder)): f.read_bytes() for f in files if ".ifisl-fast." not in str(f)}


def set_aside():
    return [file.read_bytes() for file in Path("out/.ifisl-fast.earlier").rglob("*.png")]
