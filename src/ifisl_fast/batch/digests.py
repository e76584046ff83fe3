"""Short names for contents, to tell whether a file has changed."""

from pathlib import Path

_LENGTH = 24
_SAMPLES, _SAMPLE_BYTES = 32, 4096
WHOLLY_SAMPLED = _SAMPLES * _SAMPLE_BYTES
"""Up to this size, `fingerprint` sees every byte."""


def digest(content: bytes) -> str:
    import hashlib  # slow to import, and one photo does not need it

    return hashlib.sha256(content).hexdigest()[:_LENGTH]


def file_digest(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]


def fingerprint(path: Path) -> str:
    """A digest of the size and of evenly spread samples, which is how journals of format 2 know a photo."""
    size = path.stat().st_size
    samples = [str(size).encode()]
    with path.open("rb", buffering=0) as file:
        for start in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
            file.seek(start)
            samples.append(file.read(_SAMPLE_BYTES))
    return digest(b"".join(samples))


def file_state(path: Path) -> str:
    """Changes whenever the content does, even if the modification time is put back."""
    status = path.stat()
    return digest(repr((status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
