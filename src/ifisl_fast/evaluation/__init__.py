"""Scoring saliency maps against labelled masks."""

from .boundary import CLEAN, stray
from .dataset import matching, pairs, read_map, read_mask
from .scores import MEASURES, Scores, Summary

__all__ = ["CLEAN", "MEASURES", "Scores", "Summary", "matching", "pairs", "read_map", "read_mask", "stray"]
