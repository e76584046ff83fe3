"""The detector, and the results that it gives."""
