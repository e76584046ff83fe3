"""Scoring saliency maps against labelled masks."""

from .boundary import stray
from .dataset import matching, pairs, read_map, read_mask
from .scores import Scores, Summary

__all__ = ["Scores", "Summary", "matching", "pairs", "read_map", "read_mask", "stray"]
