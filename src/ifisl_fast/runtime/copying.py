"""A large photo takes as long to copy as to detect, so a spare thread does that meanwhile."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..images.turning import as_stored

_WORTH_A_THREAD = 4 << 20  # bytes


@contextmanager
def copying(pixels: NDArray[Any], threads: int) -> Iterator[NDArray[Any]]:
    """Gives a copy in the same layout, which is complete when the block ends."""
    copy, helper = as_stored(pixels, np.empty_like), None
    if threads > 1 and pixels.nbytes >= _WORTH_A_THREAD:
        helper = threading.Thread(target=np.copyto, args=(copy, pixels), name="ifisl_fast")
        try:
            helper.start()
        except RuntimeError:  # the interpreter is exiting, or the process may have no more threads
            helper = None
    if helper is None:
        np.copyto(copy, pixels)
    try:
        yield copy
    finally:
        if helper:
            helper.join()
