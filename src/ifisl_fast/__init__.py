"""Finds the salient object in a photo: `ifisl_fast.detect(image)`."""

from .detector import Detector, Stream, detect
from .errors import ImageError, ModelError
from .result import Box, Location, Result
from .settings import parameter_help
from .stages import Round, Stages

__version__ = "0.1.0"

__all__ = [
    "Box",
    "Detector",
    "ImageError",
    "Location",
    "ModelError",
    "Result",
    "Round",
    "Stages",
    "Stream",
    "detect",
    "parameter_help",
]
