"""Finds the salient object in a photo: `ifisl_fast.detect(image)`."""

from .detection.detector import Detector, Stream, detect
from .detection.hints import Hints
from .detection.result import Box, Location, Result, Scene
from .detection.settings import parameter_help
from .detection.stages import Round, Stages
from .errors import ImageError, ModelError
from .products.rembg import new_session, remove
from .products.rendering import Crop, Cutout, Map, Rendered, render

__version__ = "0.2.0"

__all__ = [
    "Box",
    "Crop",
    "Cutout",
    "Detector",
    "Hints",
    "ImageError",
    "Location",
    "Map",
    "ModelError",
    "Rendered",
    "Result",
    "Round",
    "Scene",
    "Stages",
    "Stream",
    "detect",
    "new_session",
    "parameter_help",
    "remove",
    "render",
]
