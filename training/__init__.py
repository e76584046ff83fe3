"""Labels photos, and trains and exports the learned presets: `python -m training --help`."""
