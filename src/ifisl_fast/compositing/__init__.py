"""Puts a picture with its map over a background, or on a canvas."""
