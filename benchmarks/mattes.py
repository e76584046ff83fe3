"""Mean absolute errors of an alpha against the true one, both in 0..1, in thousandths."""

import numpy as np
from scipy.ndimage import binary_dilation

from reference.resampling import Array


def whole_error(alpha: Array, truth: Array) -> float:
    return 1000 * np.abs(alpha - truth).mean()


def band_error(alpha: Array, truth: Array) -> float:
    """Within 5 pixels of where the truth is partly transparent."""
    band = binary_dilation((truth > 0.02) & (truth < 0.98), iterations=5)
    return whole_error(alpha[band], truth[band])
