"""Every stage of a result in one figure: `figure(result)`."""

from .figures.stages import figure

__all__ = ["figure"]
