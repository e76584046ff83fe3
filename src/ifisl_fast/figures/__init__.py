"""Figures of a result, drawn with Matplotlib."""
